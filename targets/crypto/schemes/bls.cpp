#include "schemes/bls.hpp"

#include "driver/scheme.hpp"

using namespace crypto;

template <class A>
static void bench(A) {
    const auto setup = [] {
        const auto x = A::Scalar::random();
        return std::pair(Bls<A>::setup(x), x);
    };
    measure("setup", setup,
            [](const auto &made) { return made.first.verify({}, Bls<A>::sign(made.second, {})); });
    const auto made = setup();
    measure_signature(
        made.first, [&](const Bytes &M) { return Bls<A>::sign(made.second, M); },
        [&](const Bytes &M, const auto &sigma) { return made.first.verify(M, sigma); });
}

static const Scheme bls("bls", {"curve"},
                        with_pairing([](auto algebra, const Cell &) { bench(algebra); }));
