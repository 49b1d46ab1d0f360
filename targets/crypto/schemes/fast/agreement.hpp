// Static ECDH and ECMQV, alone and combined with the verification of the peer's certificate.
#pragma once

#include "schemes/fast/verifier.hpp"

namespace crypto::fast {

template <class A>
struct Certificate {
    typename A::G1 key;
    Fast<A> signature;

    static Certificate issue(const KeyPair<A> &authority, const typename A::G1 &key) {
        return {key, authority.sign(sha256(encode(key)))};
    }
    Bytes digest() const { return sha256(encode(key)); }
};

// What one party knows. ECDH leaves the ephemeral keys unused.
template <class A>
struct Party {
    KeyPair<A> own, own_ephemeral;
    Certificate<A> peer;
    typename A::G1 peer_ephemeral;
};

// A protocol gives the terms of its key, or none if a point of the peer is not usable.
template <class A>
struct Ecdh {
    using Term = typename Sum<A>::Term;

    static std::vector<Term> key_terms(const Party<A> &party) {
        if (!is_usable(party.peer.key))
            return {};
        return {{party.own.secret.value(), party.peer.key}};
    }
};

template <class A>
struct Ecmqv {
    using Integer = typename A::Integer;
    using Scalar = typename A::Scalar;
    using Term = typename Sum<A>::Term;

    static std::vector<Term> key_terms(const Party<A> &party) {
        const auto &B = party.peer.key, &Y = party.peer_ephemeral;
        if (!is_usable(B) || !is_usable(Y))
            return {};
        const KeyPair<A> &X = party.own_ephemeral;
        const Scalar sigma = X.secret + bar(X.point) * party.own.secret;
        return {{sigma.value(), Y}, {(sigma * bar(Y)).value(), B}};
    }

    static Scalar bar(const typename A::G1 &point) {
        const Integer top = Integer(1) << half_bits(Scalar::order());
        return Scalar(Integer::from_bytes(point.affine().x) % top + top);
    }
};

// The shared secret is the x coordinate of the sum.
template <class A>
std::optional<Bytes> secret_of(const std::vector<typename Sum<A>::Term> &terms) {
    const auto K = Sum<A>::sparse(terms);
    return K.is_infinity() ? std::nullopt : std::optional(K.affine().x);
}

template <class Protocol, class A>
std::optional<Bytes> agree(const Party<A> &party) {
    return secret_of<A>(Protocol::key_terms(party));
}

// K + lambda ((eG + rQ) / s - R), which is K only if the certificate is valid under Q.
template <class Protocol, class A>
std::optional<Bytes> combined(const Party<A> &party, const typename A::G1 &Q,
                              size_t multiplier_bits) {
    using Scalar = typename A::Scalar;
    auto terms = Protocol::key_terms(party);
    const auto plain = to_ordinary(party.peer.signature);
    if (terms.empty() || !plain)
        return std::nullopt;
    const Scalar lambda = random_multiplier<A>(multiplier_bits);
    const Scalar scale = lambda * Scalar(plain->s).inverse();
    // This order pairs (B, Q) and (G, R) for ECDH, and (Y, B) and (Q, G) for ECMQV.
    terms.push_back({(scale * Scalar(plain->r)).value(), Q});
    terms.push_back({(scale * digest_scalar<A>(party.peer.digest())).value(), A::G1::generator()});
    terms.push_back({-lambda.value(), party.peer.signature.R});
    return secret_of<A>(terms);
}

} // namespace crypto::fast
