// The identity-based signature with message recovery of Tso, Gu, Okamoto and Okamoto (2007).
// One text serves symmetric and asymmetric pairings.
#pragma once

#include "algebra/algebra.hpp"
#include "schemes/layout.hpp"

namespace crypto {

template <class A>
struct TsoIbs {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;
    using G2 = typename A::G2;
    using GT = typename A::GT;

    struct Signature {
        Bytes r2; // never reduced: its bits carry the message
        G1 U;
    };

    G2 P_pub;
    GT mu;

    static TsoIbs setup(const Scalar &s) {
        return {G2::mul_generator(s).normalized(), A::pair(G1::generator(), G2::generator())};
    }

    // In bytes. A message has l1.
    static size_t l1() { return Scalar::width() / 2; }
    static size_t l2() { return Scalar::width() - l1(); }

    static Scalar H(const Bytes &id) { return Scalar::hash("tso-ibs H", {id}); }
    static Bytes H1(const Bytes &id, const GT &g) {
        return hash_bytes("tso-ibs H1", {id, g.to_bytes()}, l1() + l2());
    }
    static Bytes F1(const Bytes &m) { return hash_bytes("tso-ibs F1", {m}, l2()); }
    static Bytes F2(const Bytes &f) { return hash_bytes("tso-ibs F2", {f}, l1()); }

    G1 extract(const Scalar &s, const Bytes &id) const {
        return G1::mul_generator((H(id) + s).inverse()).normalized();
    }

    Signature sign(const G1 &S_id, const Bytes &id, const Bytes &m) const {
        const Scalar r1 = Scalar::random();
        const Bytes alpha = H1(id, mu.pow(r1)), f = F1(m);
        const Bytes r2 = alpha ^ (f + (F2(f) ^ m));
        return {r2, (r1 + Scalar::reduce(r2)) * S_id};
    }

    std::optional<Bytes> recover(const Bytes &id, const Signature &signature) const {
        const auto &[r2, U] = signature;
        const G2 P_id = G2::mul_generator(H(id)) + P_pub;
        const Bytes beta = r2 ^ H1(id, A::pair(U, P_id) * mu.pow(-Scalar::reduce(r2)));
        const Bytes f = slice(beta, 0, l2());
        const Bytes m = slice(beta, l2(), l1()) ^ F2(f);
        if (f != F1(m))
            return std::nullopt;
        return m;
    }

    void layout(Wire &wire, Signature &signature) const {
        wire.bytes(signature.r2, l1() + l2());
        wire.g1(signature.U);
    }
};

} // namespace crypto
