// The prime field of curve C, in Montgomery form. C gives `field_bits`; set_prime() comes first.
#pragma once

#include "montgomery.hpp"

#include "integer.hpp"

namespace crypto::gmp {

template <class C>
struct Fp {
    static constexpr size_t size = limbs_for(C::field_bits);

    Limbs<size> limbs;

    inline static Montgomery<size> modulus;
    inline static Integer prime;
    inline static Limbs<size> r1, r2, r3; // R, R^2 and R^3 modulo p

    [[gnu::cold]] static void set_prime(const Integer &p) {
        prime = p;
        modulus.set(p.get());
        Integer power = 1;
        for (Limbs<size> *out : {&r1, &r2, &r3}) {
            power = (power << (size * GMP_LIMB_BITS)) % p;
            store(*out, power.get());
        }
    }

    static Fp zero() { return {}; }
    static Fp one() { return {r1}; }

    // Any integer, reduced modulo p.
    [[gnu::noinline]] static Fp from(const Integer &value) {
        Fp plain;
        store(plain.limbs, (value % prime).get());
        return plain * Fp{r2};
    }

    [[gnu::noinline]] Limbs<size> plain() const noexcept { return (*this * Fp{{1}}).limbs; }
    mp_ptr data() { return limbs.data(); }
    mp_srcptr data() const { return limbs.data(); }

    [[gnu::noinline]] bool is_zero() const noexcept { return mpn_zero_p(data(), size); }

    [[gnu::noinline]] friend bool operator==(const Fp &a, const Fp &b) noexcept {
        return a.limbs == b.limbs;
    }
    [[gnu::noinline]] friend Fp operator-(const Fp &a) noexcept { return zero() - a; }

    [[gnu::noinline]] friend Fp operator+(const Fp &a, const Fp &b) noexcept {
        Fp out;
        modulus.add(out.data(), a.data(), b.data());
        return out;
    }

    [[gnu::noinline]] friend Fp operator-(const Fp &a, const Fp &b) noexcept {
        Fp out;
        modulus.subtract(out.data(), a.data(), b.data());
        return out;
    }

    [[gnu::noinline]] friend Fp operator*(const Fp &a, const Fp &b) noexcept {
        Fp out;
        modulus.multiply(out.data(), a.data(), b.data());
        return out;
    }
};

// A product, or a sum of products, whose Montgomery reduction is still to come.
template <class C>
struct WideFp {
    Limbs<2 * Fp<C>::size> limbs;

    mp_ptr data() { return limbs.data(); }
    mp_srcptr data() const { return limbs.data(); }

    [[gnu::noinline]] friend WideFp operator+(const WideFp &a, const WideFp &b) noexcept {
        WideFp out;
        Fp<C>::modulus.add_wide(out.data(), a.data(), b.data());
        return out;
    }

    [[gnu::noinline]] friend WideFp operator-(const WideFp &a, const WideFp &b) noexcept {
        WideFp out;
        Fp<C>::modulus.subtract_wide(out.data(), a.data(), b.data());
        return out;
    }
};

template <class C>
[[gnu::noinline]] WideFp<C> wide_product(const Fp<C> &a, const Fp<C> &b) noexcept {
    WideFp<C> out;
    mpn_mul_n(out.data(), a.data(), b.data(), Fp<C>::size);
    return out;
}

template <class C>
Fp<C> reduce(WideFp<C> &&wide) {
    Fp<C> out;
    Fp<C>::modulus.reduce(out.data(), wide.data());
    return out;
}

template <class T>
T doubled(const T &a) {
    return a + a;
}

template <class T>
T tripled(const T &a) {
    return a + a + a;
}

template <class C>
[[gnu::noinline]] Fp<C> square(const Fp<C> &a) noexcept {
    Fp<C> out;
    Fp<C>::modulus.square(out.data(), a.data());
    return out;
}

// Zero gives zero, as RFC 9380's inv0 does.
template <class C>
[[gnu::noinline]] Fp<C> inverse(const Fp<C> &a) noexcept {
    if (a.is_zero())
        return a;
    Fp<C> out;
    Fp<C>::modulus.invert(out.data(), a.data());
    return out * Fp<C>{Fp<C>::r3};
}

// R is a square, so the Montgomery form has the symbol of the value itself.
template <class C>
[[gnu::noinline]] bool is_square(const Fp<C> &a) noexcept {
    mpz_t view;
    return mpz_jacobi(mpz_roinit_n(view, a.data(), Fp<C>::size), Fp<C>::prime.get()) >= 0;
}

// Inverts non-zero values with one inversion (Montgomery's trick). Scratch holds `count` values.
template <class F>
[[gnu::noinline]] void invert_all(F *values, F *scratch, size_t count) {
    F product = F::one();
    for (size_t i = 0; i < count; ++i) {
        scratch[i] = product;
        product = product * values[i];
    }
    product = inverse(product);
    for (size_t i = count; i-- > 0;) {
        const F inverted = product * scratch[i];
        product = product * values[i];
        values[i] = inverted;
    }
}

// Sliding windows of four bits, for an exponent >= 0 in any of the fields.
template <class F>
[[gnu::noinline]] F power(const F &base, const Integer &exponent) {
    std::array<F, 8> odd_powers;
    odd_powers[0] = base;
    const F squared = square(base);
    for (size_t i = 1; i < odd_powers.size(); ++i)
        odd_powers[i] = odd_powers[i - 1] * squared;

    const mpz_srcptr bits = exponent.get();
    F result = F::one();
    for (size_t next = exponent.bits(); next > 0;) {
        size_t low = next - 1;
        if (mpz_tstbit(bits, low))
            low = mpz_scan1(bits, next > 4 ? next - 4 : 0);
        size_t window = 0;
        for (; next > low; --next) {
            window = 2 * window + mpz_tstbit(bits, next - 1);
            result = square(result);
        }
        if (window != 0)
            result = result * odd_powers[window / 2];
    }
    return result;
}

} // namespace crypto::gmp
