// A starting point for your own scheme: bench scheme=my-scheme curve=p256, on any back end.
// It holds a Schnorr signature. algebra/README.md lists what the algebra A offers.
#include "driver/scheme.hpp"

using namespace crypto;

template <class A>
struct MyScheme {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;
    struct Signature {
        Scalar e, s;
    };

    Scalar x = Scalar::random();
    G1 X = G1::mul_generator(x);

    static Scalar H(const G1 &R, const Bytes &m) {
        return Scalar::hash("my-scheme", {encode(R), m});
    }

    Signature sign(const Bytes &m) const {
        const Scalar k = Scalar::random(), e = H(G1::mul_generator(k), m);
        return {e, k + e * x};
    }

    bool verify(const Bytes &m, const Signature &sig) const {
        return sig.e == H(G1::mul_generator_add(sig.s, -sig.e, X), m);
    }

    // The fields in order. Encoding, decoding and the size all follow from this.
    void layout(Wire &wire, Signature &sig) const {
        wire.scalar(sig.e);
        wire.scalar(sig.s);
    }
};

// The scheme's name, its parameters, and its bench.
static const Scheme registered("my-scheme", {"curve"}, [](const Cell &cell) {
    use_curve<Backend>(cell);
    const MyScheme<Backend> key;
    // Times and checks sign, decode and verify. For other operations, see driver/measure.hpp.
    measure_signature(
        key, [&](const Bytes &m) { return key.sign(m); },
        [&](const Bytes &m, const auto &sig) { return key.verify(m, sig); });
});
