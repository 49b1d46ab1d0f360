// Quadratic extensions, and Fp2 = Fp[u]/(u^2 + 1) in particular.
#pragma once

#include "prime_field.hpp"

namespace crypto::gmp {

template <class T>
struct Quadratic {
    T c0, c1;

    static Quadratic zero() { return {}; }
    static Quadratic one() { return {T::one(), T::zero()}; }
    bool is_zero() const { return c0.is_zero() && c1.is_zero(); }
};

template <class T>
[[gnu::noinline]] bool operator==(const Quadratic<T> &a, const Quadratic<T> &b) {
    return a.c0 == b.c0 && a.c1 == b.c1;
}

template <class T>
[[gnu::noinline]] Quadratic<T> operator+(const Quadratic<T> &a, const Quadratic<T> &b) {
    return {a.c0 + b.c0, a.c1 + b.c1};
}

template <class T>
[[gnu::noinline]] Quadratic<T> operator-(const Quadratic<T> &a, const Quadratic<T> &b) {
    return {a.c0 - b.c0, a.c1 - b.c1};
}

template <class T>
[[gnu::noinline]] Quadratic<T> operator-(const Quadratic<T> &a) {
    return {-a.c0, -a.c1};
}

template <class T>
[[gnu::noinline]] Quadratic<T> conjugate(const Quadratic<T> &a) {
    return {a.c0, -a.c1};
}

template <class C>
using Fp2 = Quadratic<Fp<C>>;

template <class C>
using WideFp2 = Quadratic<WideFp<C>>;

// With 4p < R, two unreduced sums multiply to less than pR.
template <class C>
constexpr bool has_spare_bits = C::field_bits + 2 <= Fp<C>::size *GMP_LIMB_BITS;

// a + b, good only as a factor of a product.
template <class C>
[[gnu::noinline]] Fp<C> factor_sum(const Fp<C> &a, const Fp<C> &b) noexcept {
    Fp<C> out;
    if constexpr (has_spare_bits<C>)
        mpn_add_n(out.data(), a.data(), b.data(), Fp<C>::size);
    else
        Fp<C>::modulus.add(out.data(), a.data(), b.data());
    return out;
}

template <class C>
[[gnu::noinline]] WideFp2<C> wide_product(const Fp2<C> &a, const Fp2<C> &b) noexcept {
    WideFp2<C> out{wide_product(a.c0, b.c0),
                   wide_product(factor_sum(a.c0, a.c1), factor_sum(b.c0, b.c1))};
    const WideFp<C> imaginary = wide_product(a.c1, b.c1);
    if constexpr (has_spare_bits<C>) {
        // The sums were exact, so Karatsuba's middle term cannot go below zero.
        mpn_sub_n(out.c1.data(), out.c1.data(), out.c0.data(), 2 * Fp<C>::size);
        mpn_sub_n(out.c1.data(), out.c1.data(), imaginary.data(), 2 * Fp<C>::size);
    } else {
        out.c1 = out.c1 - out.c0 - imaginary;
    }
    Fp<C>::modulus.subtract_wide(out.c0.data(), out.c0.data(), imaginary.data());
    return out;
}

template <class C>
[[gnu::noinline]] WideFp2<C> wide_square(const Fp2<C> &a) {
    return {wide_product(factor_sum(a.c0, a.c1), a.c0 - a.c1),
            wide_product(factor_sum(a.c0, a.c0), a.c1)};
}

template <class C>
[[gnu::noinline]] Fp2<C> reduce(WideFp2<C> &&wide) {
    return {reduce(std::move(wide.c0)), reduce(std::move(wide.c1))};
}

template <class C>
[[gnu::noinline]] Fp2<C> operator*(const Fp2<C> &a, const Fp2<C> &b) {
    return reduce(wide_product(a, b));
}

template <class C>
[[gnu::noinline]] Fp2<C> operator*(const Fp2<C> &a, const Fp<C> &b) {
    return {a.c0 * b, a.c1 * b};
}

template <class C>
[[gnu::noinline]] Fp2<C> square(const Fp2<C> &a) {
    return reduce(wide_square(a));
}

template <class C>
Fp<C> norm(const Fp2<C> &a) {
    return square(a.c0) + square(a.c1);
}

template <class C>
[[gnu::noinline]] Fp2<C> inverse(const Fp2<C> &a) {
    return conjugate(a) * inverse(norm(a));
}

template <class C>
bool is_square(const Fp2<C> &a) {
    return is_square(norm(a));
}

// For an element of norm 1, whose square is (2 c0^2 - 1) + ((c0 + c1)^2 - 1) u.
template <class C>
Fp2<C> cyclotomic_square(const Fp2<C> &a) {
    return {doubled(square(a.c0)) - Fp<C>::one(), square(a.c0 + a.c1) - Fp<C>::one()};
}

} // namespace crypto::gmp
