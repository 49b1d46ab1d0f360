// Fp6 = Fp2[v]/(v^3 - xi) and Fp12 = Fp6[w]/(w^2 - v), with xi = C::xi_real + u.
// Products stay wide until the last sum, so that one in Fp12 takes 12 reductions and not 54.
#pragma once

#include "quadratic.hpp"

namespace crypto::gmp {

template <class T>
struct Cubic {
    T c0, c1, c2;

    static Cubic zero() { return {}; }
    static Cubic one() { return {T::one(), T::zero(), T::zero()}; }
    bool is_zero() const { return c0.is_zero() && c1.is_zero() && c2.is_zero(); }
};

template <class T>
bool operator==(const Cubic<T> &a, const Cubic<T> &b) {
    return a.c0 == b.c0 && a.c1 == b.c1 && a.c2 == b.c2;
}

template <class T>
[[gnu::noinline]] Cubic<T> operator+(const Cubic<T> &a, const Cubic<T> &b) {
    return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2};
}

template <class T>
[[gnu::noinline]] Cubic<T> operator-(const Cubic<T> &a, const Cubic<T> &b) {
    return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2};
}

template <class T>
Cubic<T> operator-(const Cubic<T> &a) {
    return {-a.c0, -a.c1, -a.c2};
}

template <class T, class Visit>
void for_each_coefficient(Cubic<T> &a, Visit &&visit) {
    for (T *part : {&a.c0, &a.c1, &a.c2})
        for_each_coefficient(*part, visit);
}

template <class C>
using Fp6 = Cubic<Fp2<C>>;

template <class C>
using WideFp6 = Cubic<WideFp2<C>>;

template <class C>
using Fp12 = Quadratic<Fp6<C>>;

// Part is Fp or WideFp.
template <template <class> class Part, class C>
[[gnu::noinline]] Quadratic<Part<C>> times_xi(const Quadratic<Part<C>> &a) {
    static_assert(C::xi_real == 1 || C::xi_real == 4);
    if constexpr (C::xi_real == 1) {
        return {a.c0 - a.c1, a.c0 + a.c1};
    } else {
        const Quadratic<Part<C>> scaled = doubled(doubled(a));
        return {scaled.c0 - a.c1, a.c0 + scaled.c1};
    }
}

// a + b v
template <class T>
[[gnu::noinline]] Cubic<T> plus_times_v(const Cubic<T> &a, const Cubic<T> &b) {
    return {a.c0 + times_xi(b.c2), a.c1 + b.c0, a.c2 + b.c1};
}

template <class C>
[[gnu::noinline]] Fp6<C> reduce(WideFp6<C> &&wide) {
    return {reduce(std::move(wide.c0)), reduce(std::move(wide.c1)), reduce(std::move(wide.c2))};
}

// Karatsuba's a0 b1 + a1 b0, given the products a0 b0 and a1 b1.
template <class T, class Wide>
[[gnu::noinline]] Wide cross_terms(const T &a0, const T &a1, const T &b0, const T &b1,
                                   const Wide &a0b0, const Wide &a1b1) {
    return wide_product(a0 + a1, b0 + b1) - a0b0 - a1b1;
}

template <class C>
[[gnu::noinline]] WideFp6<C> wide_product(const Fp6<C> &a, const Fp6<C> &b) {
    const WideFp2<C> t0 = wide_product(a.c0, b.c0);
    const WideFp2<C> t1 = wide_product(a.c1, b.c1);
    const WideFp2<C> t2 = wide_product(a.c2, b.c2);
    return {t0 + times_xi(cross_terms(a.c1, a.c2, b.c1, b.c2, t1, t2)),
            cross_terms(a.c0, a.c1, b.c0, b.c1, t0, t1) + times_xi(t2),
            cross_terms(a.c0, a.c2, b.c0, b.c2, t0, t2) + t1};
}

// a (b0 + b1 v)
template <class C>
[[gnu::noinline]] WideFp6<C> sparse_product(const Fp6<C> &a, const Fp2<C> &b0, const Fp2<C> &b1) {
    const WideFp2<C> t0 = wide_product(a.c0, b0);
    const WideFp2<C> t1 = wide_product(a.c1, b1);
    return {t0 + times_xi(wide_product(a.c2, b1)), cross_terms(a.c0, a.c1, b0, b1, t0, t1),
            wide_product(a.c2, b0) + t1};
}

template <class C>
Fp6<C> operator*(const Fp6<C> &a, const Fp6<C> &b) {
    return reduce(wide_product(a, b));
}

template <class C>
[[gnu::noinline]] Fp6<C> inverse(const Fp6<C> &a) {
    const Fp2<C> t0 = square(a.c0) - times_xi(a.c1 * a.c2);
    const Fp2<C> t1 = times_xi(square(a.c2)) - a.c0 * a.c1;
    const Fp2<C> t2 = square(a.c1) - a.c0 * a.c2;
    const Fp2<C> scale = inverse(a.c0 * t0 + times_xi(a.c2 * t1 + a.c1 * t2));
    return {t0 * scale, t1 * scale, t2 * scale};
}

template <class C>
[[gnu::noinline]] Fp12<C> operator*(const Fp12<C> &a, const Fp12<C> &b) {
    const WideFp6<C> t0 = wide_product(a.c0, b.c0);
    const WideFp6<C> t1 = wide_product(a.c1, b.c1);
    return {reduce(plus_times_v(t0, t1)), reduce(cross_terms(a.c0, a.c1, b.c0, b.c1, t0, t1))};
}

template <class C>
[[gnu::noinline]] Fp12<C> square(const Fp12<C> &a) {
    const Fp6<C> mixed = a.c0 * a.c1;
    return {(a.c0 + a.c1) * plus_times_v(a.c0, a.c1) - plus_times_v(mixed, mixed), doubled(mixed)};
}

template <class C>
[[gnu::noinline]] Fp12<C> inverse(const Fp12<C> &a) {
    const Fp6<C> scale = inverse(plus_times_v(a.c0 * a.c0, -(a.c1 * a.c1)));
    return {a.c0 * scale, -(a.c1 * scale)};
}

// The p-power map, which sends w^i to factors[i] w^i.
template <class C>
struct Frobenius {
    inline static std::array<Fp2<C>, 6> factors;

    [[gnu::cold]] static void set() {
        const Fp2<C> first = power(times_xi(Fp2<C>::one()), (Fp<C>::prime - 1) / 6);
        factors[0] = Fp2<C>::one();
        for (size_t i = 1; i < factors.size(); ++i)
            factors[i] = factors[i - 1] * first;
    }
};

template <class C>
[[gnu::noinline]] Fp12<C> frobenius(const Fp12<C> &a) {
    const auto &factors = Frobenius<C>::factors;
    return {{conjugate(a.c0.c0), conjugate(a.c0.c1) * factors[2], conjugate(a.c0.c2) * factors[4]},
            {conjugate(a.c1.c0) * factors[1], conjugate(a.c1.c1) * factors[3],
             conjugate(a.c1.c2) * factors[5]}};
}

} // namespace crypto::gmp
