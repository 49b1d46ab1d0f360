#include "schemes/sh_ibs.hpp"

#include "driver/identity.hpp"
#include "driver/modulus.hpp"

using namespace crypto;

template <class A, bool secure>
static void bench(const Cell &cell) {
    using Strength = typename ShIbs<A>::Strength;
    using Modulus = typename A::Modulus;
    const int bits = modulus_bits<A>(cell);
    const Strength strength = secure ? Strength::secure(bits) : Strength::published();
    const Bytes id = identity();
    const auto works = [&](const ShIbs<A> &ibs, const auto &s_id) {
        return ibs.verify(id, {}, ibs.sign(s_id, {}));
    };

    measure_key_generation(
        bits, [&] { return random_rsa_key(bits, strength.e); },
        [&](const auto &made) {
            const ShIbs<A> ibs{Modulus(made.n), strength};
            return works(ibs, ibs.extract(made.d, id));
        });
    const auto master = seeded_rsa_key(bits, strength.e);
    const ShIbs<A> ibs{Modulus(master.n), strength};
    const auto extract = [&] { return ibs.extract(master.d, id); };
    measure("extract", extract, [&](const auto &made) { return works(ibs, made); });
    const auto s_id = extract();
    measure_signature(
        ibs, [&](const Bytes &m) { return ibs.sign(s_id, m); },
        [&](const Bytes &m, const auto &signature) { return ibs.verify(id, m, signature); });
}

static const Scheme published("sh-ibs", {"bits"}, bench<Backend, false>);
static const Scheme secure("sh-ibs-secure", {"bits"}, bench<Backend, true>);
