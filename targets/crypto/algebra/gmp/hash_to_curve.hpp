// RFC 9380's hashing to a curve, up to the clearing of the cofactor.
#pragma once

#include "algebra/common/hash.hpp"
#include "jacobian.hpp"

namespace crypto::gmp {

template <template <class> class Map, class F>
[[gnu::noinline]] Jacobian<F> hash_to_curve(const Map<F> &map, std::string_view tag,
                                            const Bytes &message) {
    const size_t width = unbiased_bytes(static_cast<size_t>(current_curve().field_bits));
    const size_t length = coefficient_count<F>() * width;
    const Bytes uniform = expand_message(tag, message, 2 * length);
    return map(reduce_bytes<F>(uniform, 0, width)) + map(reduce_bytes<F>(uniform, length, width));
}

// The map of Shallue and van de Woestijne (section 6.6.1), which suits any curve.
template <class F>
class GeneralMap {
    using Curve = Equation<F>;

public:
    [[gnu::cold]] GeneralMap() {
        // The first of 1, -1, 2, -2... that suits, as in appendix H.1.
        for (F size = F::one(); !use(size) && !use(-size);)
            size = size + F::one();
    }

    [[gnu::noinline]] Jacobian<F> operator()(const F &u) const {
        const F t = square(u) * g_z;
        const F plus = F::one() + t, minus = F::one() - t;
        const F scale = inverse(plus * minus);
        const F offset = u * minus * scale * root;
        F x = centre - offset;
        if (!is_square(Curve::y_squared(x))) {
            x = centre + offset;
            if (!is_square(Curve::y_squared(x)))
                x = z + ratio * square(square(plus) * scale);
        }
        return {x, signed_root(Curve::y_squared(x), is_odd(u)), F::one()};
    }

private:
    [[gnu::cold]] bool use(const F &candidate) {
        z = candidate;
        g_z = Curve::y_squared(z);
        centre = -z * inverse(doubled(F::one()));
        const F h = -(tripled(square(z)) + doubled(doubled(Curve::a)));
        const F radicand = g_z * h;
        if (radicand.is_zero() || !is_square(radicand))
            return false;
        root = signed_root(radicand, false);
        ratio = doubled(doubled(g_z)) * inverse(h);
        return is_square(g_z) || is_square(Curve::y_squared(centre));
    }

    F z, g_z, centre, root, ratio;
};

// The simplified SWU map onto y^2 = x^3 + ax + b, then an isogeny from there (section 6.6.3).
template <class F>
class IsogenyMap {
public:
    // Suite is one of those in bls12_381_isogenies.hpp; `read` turns its constants into F.
    template <class Suite, class Read>
    [[gnu::cold]] IsogenyMap(const Suite &suite, Read read)
        : a(read(suite.a)), b(read(suite.b)), z(read(suite.z)), minus_b_over_a(-b * inverse(a)),
          x_numerator(read_all(suite.x_numerator, read)),
          x_denominator(read_all(suite.x_denominator, read)),
          y_numerator(read_all(suite.y_numerator, read)),
          y_denominator(read_all(suite.y_denominator, read)) {}

    [[gnu::noinline]] Jacobian<F> operator()(const F &u) const {
        const F t = z * square(u);
        const F divisor = square(t) + t;
        F x = minus_b_over_a * (divisor.is_zero() ? -inverse(z) : F::one() + inverse(divisor));
        if (!is_square(y_squared(x)))
            x = t * x;
        return isogeny(x, signed_root(y_squared(x), is_odd(u)));
    }

private:
    using Polynomial = std::vector<F>; // the constant term first

    template <class Constants, class Read>
    [[gnu::cold]] static Polynomial read_all(const Constants &constants, Read read) {
        Polynomial polynomial(std::size(constants));
        for (size_t i = 0; i < polynomial.size(); ++i)
            polynomial[i] = read(constants[i]);
        return polynomial;
    }

    [[gnu::noinline]] static F evaluate(const Polynomial &polynomial, const F &x) {
        F sum = polynomial.back();
        for (size_t i = polynomial.size() - 1; i-- > 0;)
            sum = sum * x + polynomial[i];
        return sum;
    }

    F y_squared(const F &x) const { return (square(x) + a) * x + b; }

    // The denominators go into the Jacobian z, so a point of the kernel gives infinity.
    Jacobian<F> isogeny(const F &x, const F &y) const {
        const F below_x = evaluate(x_denominator, x), below_y = evaluate(y_denominator, x);
        const F both = below_x * below_y;
        return {evaluate(x_numerator, x) * below_y * both,
                y * evaluate(y_numerator, x) * below_x * square(both), both};
    }

    F a, b, z, minus_b_over_a;
    Polynomial x_numerator, x_denominator, y_numerator, y_denominator;
};

} // namespace crypto::gmp
