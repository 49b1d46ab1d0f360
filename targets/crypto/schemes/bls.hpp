// Boneh, Lynn and Shacham's short signature (ASIACRYPT 2001), with signatures in G1.
#pragma once

#include "algebra/algebra.hpp"
#include "schemes/layout.hpp"

namespace crypto {

template <class A>
struct Bls {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;
    using G2 = typename A::G2;

    G2 pk;

    static Bls setup(const Scalar &x) { return {G2::mul_generator(x).normalized()}; }

    // This tag makes it the CFRG draft's basic scheme on bls12-381.
    static G1 H(const Bytes &M) {
        return G1::hash("BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_", M);
    }

    static G1 sign(const Scalar &x, const Bytes &M) { return x * H(M); }

    bool verify(const Bytes &M, const G1 &sigma) const {
        return A::pair_product({{-sigma, G2::generator()}, {H(M), pk}}) == typename A::GT();
    }

    void layout(Wire &wire, G1 &sigma) const { wire.g1(sigma); }
};

} // namespace crypto
