// Ordinary and fast verification, which differ only in the sum that they give the engine.
// Public keys are taken to be validated.
#pragma once

#include "schemes/fast/euclid.hpp"
#include "schemes/fast/forms.hpp"
#include "schemes/fast/multiscalar.hpp"

namespace crypto::fast {

// Sums as the slides make them. Only G1 = tG is computed in advance.
template <class A>
struct SparseSums {
    using Integer = typename A::Integer;
    using Term = typename Sum<A>::Term;
    using Point = typename A::G1;

    Point G = Point::generator();
    Point tG = Point::mul_generator(typename A::Scalar(Integer(1) << half_bits(A::Scalar::order())))
                   .normalized();

    Point full(const Integer &of_G, const Term &Q) const { return Sum<A>::sparse({{of_G, G}, Q}); }

    Point halves(const Integer &of_G, const Integer &of_tG, const Term &Q, const Term &R) const {
        return Sum<A>::sparse({{of_G, G}, {of_tG, tG}, Q, R});
    }
};

// The same sums with wide tables for the known points, and windows for the others.
template <class A>
struct WindowedSums {
    using Integer = typename A::Integer;
    using Term = typename Sum<A>::Term;
    using Point = typename A::G1;

    FixedBase<Point> G{Point::generator()}, tG{SparseSums<A>().tG};

    Point full(const Integer &of_G, const Term &Q) const {
        return Sum<A>().add_fixed(of_G, G).add_windowed(Q).total();
    }

    Point halves(const Integer &of_G, const Integer &of_tG, const Term &Q, const Term &R) const {
        Sum<A> sum;
        return sum.add_fixed(of_G, G).add_fixed(of_tG, tG).add_windowed(Q).add_windowed(R).total();
    }
};

template <class A, class Sums = SparseSums<A>>
class Verifier {
    using Integer = typename A::Integer;
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;

public:
    bool ordinary(const G1 &Q, const Bytes &digest, const Ordinary<A> &signature) const {
        return recover(Q, digest, signature).has_value();
    }

    bool fast(const G1 &Q, const Bytes &digest, const Fast<A> &signature) const {
        const auto error = scaled_error(Q, digest, signature);
        return error && error->delta.is_infinity();
    }

    bool friendly(const G1 &Q, const Bytes &digest, const Ordinary<A> &signature) const {
        for (const Fast<A> &candidate : fast_candidates<A>(signature))
            if (fast(Q, digest, candidate))
                return true;
        return false;
    }

    // Takes any ordinary signature, and guesses that y is even. If R was -R, the error is -2 mu R.
    bool guessing(const G1 &Q, const Bytes &digest, const Ordinary<A> &signature) const {
        for (const Fast<A> &guess : fast_candidates<A>(signature)) {
            const auto error = scaled_error(Q, digest, guess);
            if (error && (error->delta.is_infinity() ||
                          error->delta == Sum<A>::sparse({{Integer(-2) * error->mu, guess.R}})))
                return true;
        }
        return false;
    }

    // Gives nothing for a signature that is not valid.
    std::optional<Fast<A>> to_fast(const G1 &Q, const Bytes &digest,
                                   const Ordinary<A> &signature) const {
        const auto R = recover(Q, digest, signature);
        return R ? std::optional(Fast<A>{R->normalized(), signature.s}) : std::nullopt;
    }

private:
    std::optional<G1> recover(const G1 &Q, const Bytes &digest,
                              const Ordinary<A> &signature) const {
        if (!in_range<A>(signature.r) || !in_range<A>(signature.s))
            return std::nullopt;
        const Scalar w = Scalar(signature.s).inverse();
        G1 R = sums.full((digest_scalar<A>(digest) * w).value(),
                         {(Scalar(signature.r) * w).value(), Q});
        if (R.is_infinity() || r_of<A>(R) != signature.r)
            return std::nullopt;
        return R;
    }

    struct ScaledError {
        Integer mu;
        G1 delta; // mu ((eG + rQ) / s - R)
    };

    std::optional<ScaledError> scaled_error(const G1 &Q, const Bytes &digest,
                                            const Fast<A> &signature) const {
        const auto plain = to_ordinary(signature);
        if (!plain)
            return std::nullopt;
        const Integer &n = Scalar::order();
        const Scalar w = Scalar(plain->s).inverse();
        const auto [lambda, mu] = half_size_fraction((Scalar(plain->r) * w).value(), n);
        const Integer alpha = (Scalar(mu) * digest_scalar<A>(digest) * w).value();
        const Integer high = alpha >> half_bits(n), low = alpha - (high << half_bits(n));
        return ScaledError{mu, sums.halves(low, high, {lambda, Q}, {-mu, signature.R})};
    }

    Sums sums;
};

} // namespace crypto::fast
