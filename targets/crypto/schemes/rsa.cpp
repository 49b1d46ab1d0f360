#include "schemes/rsa.hpp"

#include "driver/modulus.hpp"

using namespace crypto;

template <class A>
static void bench(const Cell &cell) {
    const int bits = modulus_bits<A>(cell);
    auto rsa = rsa_with<A>(seeded_rsa_key(bits, typename A::Integer(usual_exponent)));
    const Bytes digest = sha256({});
    measure_key_generation(
        bits, [&] { return decltype(rsa)::generate(bits); },
        [&](auto &made) { return made.verify(digest, made.sign(digest)); });
    Signing signing;
    signing.variety = 2; // the exponent never varies, and signing with a large key is slow
    measure_signature(
        Opaque{size_t(bits) / 8}, [&](const Bytes &m) { return rsa.sign(sha256(m)); },
        [&](const Bytes &m, const Bytes &signature) { return rsa.verify(sha256(m), signature); },
        signing);
}

static const Scheme rsa("rsa", {"bits"}, bench<Backend>);
