// Square roots in Fp and Fp2. The argument must be a square; either root may come back.
#pragma once

#include "quadratic.hpp"

namespace crypto::gmp {

// p - 1 = 2^twos * odd
template <class C>
struct RootConstants {
    inline static size_t twos;
    inline static Integer half_odd;    // (odd - 1) / 2
    inline static Fp<C> root_of_unity; // of order 2^twos
    inline static Fp<C> half;

    [[gnu::cold]] static void set() {
        const Integer even = Fp<C>::prime - 1;
        twos = mpz_scan1(even.get(), 0);
        const Integer odd = even >> twos;
        const Fp<C> two = doubled(Fp<C>::one());
        Fp<C> non_square = two;
        while (is_square(non_square))
            non_square = non_square + Fp<C>::one();
        half_odd = odd >> 1;
        root_of_unity = power(non_square, odd);
        half = inverse(two);
    }
};

// Tonelli and Shanks. For p = 3 mod 4 the loop never runs, which leaves one exponentiation.
template <class C>
[[gnu::noinline]] Fp<C> square_root(const Fp<C> &a) {
    if (a.is_zero())
        return a;
    using Constants = RootConstants<C>;
    const Fp<C> shared = power(a, Constants::half_odd);
    Fp<C> root = a * shared;
    Fp<C> error = root * shared; // root^2 / a
    Fp<C> unity = Constants::root_of_unity;
    for (size_t twos = Constants::twos; !(error == Fp<C>::one());) {
        size_t error_twos = 0;
        for (Fp<C> t = error; !(t == Fp<C>::one()); t = square(t))
            ++error_twos;
        for (; twos > error_twos + 1; --twos)
            unity = square(unity);
        root = root * unity;
        unity = square(unity);
        error = error * unity;
        twos = error_twos;
    }
    return root;
}

// The complex method: the real part squares to (c0 +- sqrt(norm)) / 2.
template <class C>
[[gnu::noinline]] Fp2<C> square_root(const Fp2<C> &a) {
    if (a.c1.is_zero())
        return is_square(a.c0) ? Fp2<C>{square_root(a.c0), Fp<C>::zero()}
                               : Fp2<C>{Fp<C>::zero(), square_root(-a.c0)};
    const Fp<C> length = square_root(norm(a));
    const Fp<C> first = (a.c0 + length) * RootConstants<C>::half;
    const Fp<C> real = square_root(is_square(first) ? first : first - length);
    return {real, a.c1 * inverse(doubled(real))};
}

} // namespace crypto::gmp
