// Montgomery arithmetic on N limbs, with R = 2^(N * GMP_LIMB_BITS). Results may alias operands.
#pragma once

#include <gmp.h>

#include <array>
#include <cstddef>

static_assert(GMP_NAIL_BITS == 0, "this back end needs a GMP built without nails");

namespace crypto::gmp {

constexpr size_t limbs_for(size_t bits) { return (bits + GMP_LIMB_BITS - 1) / GMP_LIMB_BITS; }

template <size_t N>
using Limbs = std::array<mp_limb_t, N>;

// Writes 0 <= value < R, padded with zeros.
template <size_t N>
void store(Limbs<N> &out, mpz_srcptr value) {
    for (size_t i = 0; i < N; ++i)
        out[i] = mpz_getlimbn(value, static_cast<mp_size_t>(i));
}

template <size_t N>
struct Montgomery {
    Limbs<N> p;
    mp_limb_t minus_inverse; // -1/p modulo the limb base

    void set(mpz_srcptr odd) {
        store(p, odd);
        mp_limb_t inverse = 1;
        for (int correct_bits = 1; correct_bits < GMP_LIMB_BITS; correct_bits *= 2)
            inverse *= 2 - p[0] * inverse;
        minus_inverse = -inverse;
    }

    void add(mp_ptr out, mp_srcptr a, mp_srcptr b) const noexcept {
        subtract_excess(out, mpn_add_n(out, a, b, N));
    }

    void subtract(mp_ptr out, mp_srcptr a, mp_srcptr b) const noexcept {
        if (mpn_sub_n(out, a, b, N))
            mpn_add_n(out, out, p.data(), N);
    }

    // Wide values have 2N limbs and are kept below pR, which is what reduce() takes.
    void add_wide(mp_ptr out, mp_srcptr a, mp_srcptr b) const noexcept {
        subtract_excess(out + N, mpn_add_n(out, a, b, 2 * N));
    }

    void subtract_wide(mp_ptr out, mp_srcptr a, mp_srcptr b) const noexcept {
        if (mpn_sub_n(out, a, b, 2 * N))
            mpn_add_n(out + N, out + N, p.data(), N);
    }

    // wide / R modulo p. Destroys wide: each row's carry is parked in the limb that it cleared.
    [[gnu::noinline]] void reduce(mp_ptr out, mp_ptr wide) const noexcept {
        for (size_t i = 0; i < N; ++i)
            wide[i] = mpn_addmul_1(wide + i, p.data(), N, wide[i] * minus_inverse);
        subtract_excess(out, mpn_add_n(out, wide + N, wide, N));
    }

    void multiply(mp_ptr out, mp_srcptr a, mp_srcptr b) const noexcept {
        Limbs<2 * N> wide;
        mpn_mul_n(wide.data(), a, b, N);
        reduce(out, wide.data());
    }

    void square(mp_ptr out, mp_srcptr a) const noexcept {
        Limbs<2 * N> wide;
        mpn_sqr(wide.data(), a, N);
        reduce(out, wide.data());
    }

    // The plain inverse of 0 < a < p, with no factor of R.
    void invert(mp_ptr out, mp_srcptr a) const noexcept {
        // mpn_gcdext destroys its operands, may write one limb past them, and wants u >= v.
        Limbs<N + 2> u{}, v{}, gcd, cofactor{};
        u[N] = mpn_add_n(u.data(), a, p.data(), N);
        mpn_copyi(v.data(), p.data(), N);
        mp_size_t size = 0;
        mpn_gcdext(gcd.data(), cofactor.data(), &size, u.data(), N + (u[N] != 0), v.data(), N);
        const mp_size_t used = size < 0 ? -size : size;
        mpn_zero(out, N);
        mpn_copyi(out, cofactor.data(), used);
        if (size < 0)
            mpn_sub_n(out, p.data(), out, N);
    }

private:
    void subtract_excess(mp_ptr value, mp_limb_t carry) const noexcept {
        if (carry || mpn_cmp(value, p.data(), N) >= 0)
            mpn_sub_n(value, value, p.data(), N);
    }
};

} // namespace crypto::gmp
