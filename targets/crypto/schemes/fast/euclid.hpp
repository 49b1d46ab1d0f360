// Writes a residue as a fraction of two half-size integers.
#pragma once

#include "algebra/common/bytes.hpp"

#include <limits>
#include <utility>

namespace crypto::fast {

template <class Integer>
size_t half_bits(const Integer &n) {
    return (n.bits() + 1) / 2;
}

// Several steps of Euclid's algorithm at once: (u, v) becomes (au + bv, cu + dv).
struct Steps {
    long a = 1, b = 0, c = 0, d = 1;

    template <class Integer>
    void apply(Integer &u, Integer &v) const {
        Integer next = Integer(c) * u + Integer(d) * v;
        u = Integer(a) * u + Integer(b) * v;
        v = std::move(next);
    }
};

// Lehmer's method: the steps that the leading words of u > v decide, while v is longer than
// `stop_bits`. A long division for each step would cost a good part of what the fraction saves.
template <class Integer>
Steps leading_steps(const Integer &u, const Integer &v, size_t stop_bits) {
    constexpr size_t word_bits = std::numeric_limits<long>::digits - 2;
    const size_t shift = u.bits() > word_bits ? u.bits() - word_bits : 0;
    const auto leading = [&](const Integer &number) {
        long word = 0;
        for (const auto byte : (number >> shift).to_bytes(sizeof word))
            word = word << 8 | byte;
        return word;
    };
    const long stop = shift > stop_bits ? 0 : 1L << (stop_bits - shift);
    long x = leading(u), y = leading(v);
    Steps s;
    while (y > stop && y + s.c > 0 && y + s.d > 0) {
        const long q = (x + s.a) / (y + s.c);
        if (q != (x + s.b) / (y + s.d))
            break;
        s = {s.c, s.d, s.a - q * s.c, s.b - q * s.d};
        x = std::exchange(y, x - q * y);
    }
    return s;
}

template <class Integer>
struct Fraction {
    Integer numerator, denominator;
};

// For 0 <= value < n. The denominator is never 0 mod n, and may be negative.
template <class Integer>
Fraction<Integer> half_size_fraction(const Integer &value, const Integer &n) {
    const size_t half = half_bits(n);
    // Throughout, u = s * value and v = t * value (mod n).
    Integer u = n, v = value, s = 0L, t = 1L;
    while (v.bits() > half) {
        if (const Steps steps = leading_steps(u, v, half); steps.b != 0) {
            steps.apply(u, v);
            steps.apply(s, t);
        } else {
            const Integer q = u / v;
            u = std::exchange(v, u - q * v);
            s = std::exchange(t, s - q * t);
        }
    }
    return {v, t};
}

} // namespace crypto::fast
