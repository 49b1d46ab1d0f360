#include "schemes/tso_ibs.hpp"

#include "driver/identity.hpp"

using namespace crypto;

template <class A>
static void bench(A) {
    const Bytes id = identity(), sample(TsoIbs<A>::l1());
    const auto made = measure_authority<A>(TsoIbs<A>::setup, [&](const auto &ibs, const auto &key) {
        return ibs.recover(id, ibs.sign(key, id, sample)) == sample;
    });
    const auto &ibs = made.first;
    measure_signature(
        ibs, [&](const Bytes &m) { return ibs.sign(made.second, id, m); },
        [&](const Bytes &m, const auto &signature) { return ibs.recover(id, signature) == m; },
        {"sign", sample.size()});
}

static const Scheme tso_ibs("tso-ibs", {"curve"},
                            with_pairing([](auto algebra, const Cell &) { bench(algebra); }));
