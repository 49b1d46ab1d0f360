// Squaring and powers in the subgroup of Fp12 of order p^4 - p^2 + 1, which holds GT.
// The formulas view Fp12 as Fp4[w]/(w^3 - s), with s^2 = xi, and an element as A + B w + C w^2.
#pragma once

#include "recoding.hpp"
#include "tower.hpp"

namespace crypto::gmp {

template <class C>
[[gnu::noinline]] Quadratic<Fp2<C>> fp4_square(const Fp2<C> &a0, const Fp2<C> &a1) {
    const WideFp2<C> t0 = wide_square(a0);
    const WideFp2<C> t1 = wide_square(a1);
    return {reduce(t0 + times_xi(t1)), reduce(wide_square(a0 + a1) - t0 - t1)};
}

// 3a - 2b
template <class C>
[[gnu::noinline]] Fp2<C> thrice_less_twice(const Fp2<C> &a, const Fp2<C> &b) {
    return doubled(a - b) + a;
}

// 3a + 2b
template <class C>
[[gnu::noinline]] Fp2<C> thrice_plus_twice(const Fp2<C> &a, const Fp2<C> &b) {
    return doubled(a + b) + a;
}

// B and C alone, which square without A and determine it (Karabina).
template <class C>
struct Compressed {
    Fp2<C> b0, b1, c0, c1;

    static Compressed from(const Fp12<C> &f) { return {f.c1.c0, f.c0.c2, f.c0.c1, f.c1.c2}; }
    Fp12<C> with(const Fp2<C> &a0, const Fp2<C> &a1) const { return {{a0, c0, b1}, {b0, a1, c1}}; }

    [[gnu::noinline]] Compressed squared() const {
        const auto b = fp4_square(b0, b1);
        const auto c = fp4_square(c0, c1);
        return {thrice_plus_twice(times_xi(c.c1), b0), thrice_less_twice(c.c0, b1),
                thrice_less_twice(b.c0, c0), thrice_plus_twice(b.c1, c1)};
    }

    Fp2<C> divisor() const { return doubled(doubled(b0)); }

    [[gnu::noinline]] Fp12<C> expand(const Fp2<C> &inverted_divisor) const {
        const Fp2<C> a1 =
            (times_xi(square(c1)) + thrice_less_twice(square(c0), b1)) * inverted_divisor;
        const Fp2<C> sum = doubled(square(a1)) + b0 * c1 - tripled(b1 * c0);
        return with(times_xi(sum) + Fp2<C>::one(), a1);
    }
};

// Granger and Scott.
template <class C>
[[gnu::noinline]] Fp12<C> cyclotomic_square(const Fp12<C> &f) {
    const auto a = fp4_square(f.c0.c0, f.c1.c1);
    return Compressed<C>::from(f).squared().with(thrice_less_twice(a.c0, f.c0.c0),
                                                 thrice_plus_twice(a.c1, f.c1.c1));
}

template <class C>
bool is_cyclotomic(const Fp12<C> &f) {
    const Fp12<C> second = frobenius(frobenius(f));
    return !f.is_zero() && frobenius(frobenius(second)) * f == second;
}

// Square and multiply, for any digits in {-1, 0, 1}.
template <class C>
[[gnu::noinline]] Fp12<C> uncompressed_power(const Fp12<C> &f, const Naf &exponent) {
    Fp12<C> result = Fp12<C>::one();
    for (size_t i = exponent.size(); i-- > 0;) {
        result = cyclotomic_square(result);
        if (exponent[i] != 0)
            result = result * (exponent[i] > 0 ? f : conjugate(f));
    }
    return result;
}

// f^x for the family's x, whose C::x_weight non-zero digits are few: square in compressed form,
// and expand only the powers that count, with one inversion for all.
template <class C>
[[gnu::noinline]] Fp12<C> sparse_power(const Fp12<C> &f, const Naf &x) {
    std::array<Compressed<C>, C::x_weight> kept;
    std::array<Fp2<C>, C::x_weight> divisors, scratch;
    std::array<bool, C::x_weight> inverted;
    size_t count = 0;
    Compressed<C> running = Compressed<C>::from(f);
    for (size_t i = 0; i < x.size(); ++i) {
        if (i > 0)
            running = running.squared();
        if (x[i] == 0)
            continue;
        if (running.b0.is_zero()) // As for f = 1: expand() would divide by zero.
            return uncompressed_power(f, x);
        kept.at(count) = running;
        divisors[count] = running.divisor();
        inverted[count++] = x[i] < 0;
    }
    invert_all(divisors.data(), scratch.data(), count);

    Fp12<C> result = Fp12<C>::one();
    for (size_t i = 0; i < count; ++i) {
        Fp12<C> factor = kept[i].expand(divisors[i]);
        if (inverted[i])
            factor.c1 = -factor.c1;
        result = i == 0 ? factor : result * factor;
    }
    return result;
}

} // namespace crypto::gmp
