// The three forms of an ECDSA signature: ordinary (r, s), fast (R, s), and friendly, which is an
// ordinary one whose R has an even y. Signing, and the conversions that need no key.
#pragma once

#include "schemes/ecdsa.hpp"

namespace crypto::fast {

template <class A>
using Ordinary = EcdsaSignature<typename A::Integer>;

template <class A>
struct Fast {
    typename A::G1 R;
    typename A::Integer s;
};

template <class A>
struct FastFormat {
    void layout(Wire &wire, Fast<A> &signature) const {
        wire.g1(signature.R);
        wire.integer(signature.s, A::Scalar::width());
    }
};

template <class A>
bool in_range(const typename A::Integer &x) {
    return typename A::Integer(0) < x && x < A::Scalar::order();
}

// A point is on the curve by construction. The subgroup check is free on prime-order curves and a
// trace on binary ones; without it, an even multiplier would hide a component of order two.
template <class G1>
bool is_usable(const G1 &point) {
    return !point.is_infinity() && point.in_subgroup();
}

template <class A>
typename A::Integer r_of(const typename A::G1 &R) {
    return A::Integer::from_bytes(R.affine().x) % A::Scalar::order();
}

// Gives nothing unless R, r and s are all admissible.
template <class A>
std::optional<Ordinary<A>> to_ordinary(const Fast<A> &signature) {
    if (!is_usable(signature.R) || !in_range<A>(signature.s))
        return std::nullopt;
    Ordinary<A> ordinary{r_of<A>(signature.R), signature.s};
    return in_range<A>(ordinary.r) ? std::optional(std::move(ordinary)) : std::nullopt;
}

// (R, s) is valid exactly if (-R, -s) is.
template <class A>
std::optional<Ordinary<A>> to_friendly(const Fast<A> &signature) {
    auto friendly = to_ordinary(signature);
    if (friendly && signature.R.affine().odd)
        friendly->s = A::Scalar::order() - friendly->s;
    return friendly;
}

// What a friendly signature can stand for on a prime-order curve: x(R) is r or, rarely, r + n.
template <class A>
std::vector<Fast<A>> fast_candidates(const Ordinary<A> &signature) {
    std::vector<Fast<A>> candidates;
    if (!in_range<A>(signature.r) || !in_range<A>(signature.s))
        return candidates;
    const Curve &curve = current_curve();
    for (const auto &x : {signature.r, signature.r + A::Scalar::order()})
        if (x.bits() <= size_t(curve.field_bits)) // lift_x refuses the rest of those from p on
            if (auto R = A::G1::lift_x(x.to_bytes(curve.field_bytes()), false))
                candidates.push_back({std::move(*R), signature.s});
    return candidates;
}

template <class A>
struct KeyPair {
    using Scalar = typename A::Scalar;

    Scalar secret = Scalar::random();
    typename A::G1 point = A::G1::mul_generator(secret).normalized();

    Fast<A> sign(const Bytes &digest) const {
        for (;;) {
            const Scalar k = Scalar::random();
            auto R = A::G1::mul_generator(k).normalized();
            const Scalar r(r_of<A>(R));
            const Scalar s = k.inverse() * (digest_scalar<A>(digest) + r * secret);
            if (!r.is_zero() && !s.is_zero())
                return {std::move(R), s.value()};
        }
    }
};

// A secret factor of up to `bits` bits that keeps a sender from choosing an error term. With no
// bits it is 1, and protects nothing.
template <class A>
typename A::Scalar random_multiplier(size_t bits) {
    using Integer = typename A::Integer;
    if (bits == 0)
        return typename A::Scalar(Integer(1));
    return typename A::Scalar(random_below(std::min(Integer(1) << bits, A::Scalar::order())));
}

} // namespace crypto::fast
