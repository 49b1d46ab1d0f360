// Points of y^2 = x^3 + ax + b over the field F. Every formula is right for every pair of points.
#pragma once

#include "field_bytes.hpp"
#include "square_root.hpp"

namespace crypto::gmp {

// A process has one curve over each field type.
template <class F>
struct Equation {
    enum class Shape { a_zero, a_one, a_minus_three, general };

    inline static F a, b;
    inline static Shape shape;

    [[gnu::cold]] static void set(const F &new_a, const F &new_b) {
        a = new_a;
        b = new_b;
        shape = a.is_zero()               ? Shape::a_zero
                : a == F::one()           ? Shape::a_one
                : a == -tripled(F::one()) ? Shape::a_minus_three
                                          : Shape::general;
    }

    [[gnu::noinline]] static F y_squared(const F &x) { return (square(x) + a) * x + b; }

    // 3x^2 + az^4, the numerator of the tangent's slope at (x / z^2, y / z^3).
    static F tangent(const F &x, const F &z) {
        return shape == Shape::a_zero ? tripled(square(x)) : tangent_given(x, square(z));
    }

    [[gnu::noinline]] static F tangent_given(const F &x, const F &zz) {
        if (shape == Shape::a_minus_three)
            return tripled((x - zz) * (x + zz));
        return tripled(square(x)) + (shape == Shape::a_one ? square(zz) : a * square(zz));
    }
};

// The root of a square whose sgn0 is `odd`.
template <class F>
[[gnu::noinline]] F signed_root(const F &y_squared, bool odd) {
    const F y = square_root(y_squared);
    return is_odd(y) == odd ? y : -y;
}

template <class F>
struct AffinePoint {
    F x, y;
    bool is_infinity = false;

    AffinePoint operator-() const { return {x, -y, is_infinity}; }
};

// (x / z^2, y / z^3), or infinity if z is zero.
template <class F>
struct Jacobian {
    using Entry = AffinePoint<F>; // what tables of multiples hold

    F x, y, z;

    static const Jacobian identity;

    static Jacobian from(const Entry &p) {
        return p.is_infinity ? identity : Jacobian{p.x, p.y, F::one()};
    }

    bool is_infinity() const { return z.is_zero(); }
    Jacobian operator-() const { return {x, -y, z}; }

    [[gnu::noinline]] Entry affine() const {
        return z == F::one() ? Entry{x, y} : scaled(inverse(z));
    }

    // With one inversion for all. Scratch holds 2 * count values.
    [[gnu::noinline]] static void to_entries(const Jacobian *points, Entry *out, F *scratch,
                                             size_t count) {
        for (size_t i = 0; i < count; ++i)
            scratch[i] = points[i].is_infinity() ? F::one() : points[i].z;
        invert_all(scratch, scratch + count, count);
        for (size_t i = 0; i < count; ++i)
            out[i] = points[i].scaled(scratch[i]);
    }

    [[gnu::noinline]] Jacobian twice() const {
        if (is_infinity())
            return identity;
        return twice_given(Equation<F>::tangent(x, z), doubled(square(y)));
    }

    [[gnu::noinline]] Jacobian twice_given(const F &slope, const F &two_yy) const {
        const F s = doubled(x * two_yy);
        const F new_x = square(slope) - doubled(s);
        return {new_x, slope * (s - new_x) - doubled(square(two_yy)), doubled(y * z)};
    }

    [[gnu::noinline]] Jacobian operator+(const Entry &q) const {
        if (q.is_infinity)
            return *this;
        if (is_infinity())
            return from(q);
        const F zz = square(z);
        return add_differences(x, y, z, q.x * zz - x, q.y * zz * z - y);
    }

    [[gnu::noinline]] Jacobian operator+(const Jacobian &q) const {
        if (is_infinity() || q.is_infinity())
            return is_infinity() ? q : *this;
        if (q.z == F::one())
            return *this + Entry{q.x, q.y};
        if (z == F::one())
            return q + Entry{x, y};
        const F zz = square(z), q_zz = square(q.z);
        const F common_x = x * q_zz, common_y = y * q_zz * q.z;
        return add_differences(common_x, common_y, z * q.z, q.x * zz - common_x,
                               q.y * zz * z - common_y);
    }

    [[gnu::noinline]] bool operator==(const Jacobian &q) const {
        if (is_infinity() || q.is_infinity())
            return is_infinity() && q.is_infinity();
        const F zz = square(z), q_zz = square(q.z);
        return x * q_zz == q.x * zz && y * q_zz * q.z == q.y * zz * z;
    }

    // (x, y, z) + (x + dx, y + dy, z)
    [[gnu::noinline]] static Jacobian add_differences(const F &x, const F &y, const F &z,
                                                      const F &dx, const F &dy) {
        if (dx.is_zero())
            return dy.is_zero() ? Jacobian{x, y, z}.twice() : identity;
        const F dx2 = square(dx);
        const F dx3 = dx2 * dx;
        const F v = x * dx2;
        const F new_x = square(dy) - dx3 - doubled(v);
        return {new_x, reduce(wide_product(dy, v - new_x) - wide_product(y, dx3)), z * dx};
    }

private:
    [[gnu::noinline]] Entry scaled(const F &z_inverse) const {
        const F factor = square(z_inverse);
        return {x * factor, y * factor * z_inverse, is_infinity()};
    }
};

template <class F>
const Jacobian<F> Jacobian<F>::identity{};

} // namespace crypto::gmp
