// The pairing-free identity-based signature of Cao, Kou, Dang and Zhao (2008).
#pragma once

#include "algebra/algebra.hpp"
#include "schemes/layout.hpp"

namespace crypto {

template <class A>
struct VbnnIbs {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;

    struct Key {
        G1 R;
        Scalar s;
    };
    struct Signature {
        G1 R;
        Bytes h;
        Scalar z;
    };

    G1 P0;
    size_t hash_length;

    static VbnnIbs setup(const Scalar &x, size_t hash_length) {
        return {G1::mul_generator(x).normalized(), hash_length};
    }

    static Scalar H1(const Bytes &id, const Bytes &R) {
        return Scalar::hash("vbnn-ibs H1", {id, R});
    }

    Bytes H2(const Bytes &id, const Bytes &m, const Bytes &R, const G1 &Y) const {
        return hash_bytes("vbnn-ibs H2", {id, m, R, encode(Y)}, hash_length);
    }

    Key extract(const Scalar &x, const Bytes &id) const {
        const Scalar r = Scalar::random();
        const G1 R = G1::mul_generator(r).normalized();
        return {R, r + H1(id, encode(R)) * x};
    }

    Signature sign(const Key &key, const Bytes &id, const Bytes &m) const {
        const Scalar y = Scalar::random();
        const Bytes h = H2(id, m, encode(key.R), G1::mul_generator(y));
        return {key.R, h, y + Scalar::reduce(h) * key.s};
    }

    bool verify(const Bytes &id, const Bytes &m, const Signature &signature) const {
        const auto &[R, h, z] = signature;
        const Bytes encoded_R = encode(R);
        const G1 T = G1::mul_generator_add(z, Scalar::reduce(h), -(R + H1(id, encoded_R) * P0));
        return h == H2(id, m, encoded_R, T);
    }

    void layout(Wire &wire, Signature &signature) const {
        wire.g1(signature.R);
        wire.bytes(signature.h, hash_length);
        wire.scalar(signature.z);
    }
};

} // namespace crypto
