// Field elements as bytes: each coefficient in Fp is big-endian, and the lowest comes first.
#pragma once

#include "algebra/common/curves.hpp"
#include "quadratic.hpp"

#include <optional>

namespace crypto::gmp {

template <class C, class Visit>
void for_each_coefficient(Fp<C> &a, Visit &&visit) {
    visit(a);
}

template <class T, class Visit>
void for_each_coefficient(Quadratic<T> &a, Visit &&visit) {
    for_each_coefficient(a.c0, visit);
    for_each_coefficient(a.c1, visit);
}

template <class C>
[[gnu::noinline]] void append(Bytes &bytes, const Fp<C> &a) {
    const auto limbs = a.plain();
    for (size_t i = current_curve().field_bytes(); i-- > 0;) {
        const mp_limb_t limb = limbs[i / sizeof(mp_limb_t)];
        bytes.push_back(static_cast<std::uint8_t>(limb >> 8 * (i % sizeof(mp_limb_t))));
    }
}

template <class F>
size_t coefficient_count() {
    F any = F::zero();
    size_t count = 0;
    for_each_coefficient(any, [&](const auto &) { ++count; });
    return count;
}

template <class F>
[[gnu::noinline]] Bytes field_to_bytes(F a) {
    Bytes bytes;
    bytes.reserve(coefficient_count<F>() * current_curve().field_bytes());
    for_each_coefficient(a, [&](const auto &coefficient) { append(bytes, coefficient); });
    return bytes;
}

// Takes `width` bytes for each coefficient, and reduces them.
template <class F>
[[gnu::noinline]] F reduce_bytes(const Bytes &bytes, size_t start, size_t width) {
    F a;
    for_each_coefficient(a, [&](auto &coefficient) {
        coefficient = coefficient.from(Integer::from_bytes(slice(bytes, start, width)));
        start += width;
    });
    return a;
}

// Takes only what field_to_bytes gives.
template <class F>
[[gnu::noinline]] std::optional<F> field_from_bytes(const Bytes &bytes) {
    const size_t width = current_curve().field_bytes();
    if (bytes.size() != coefficient_count<F>() * width)
        return std::nullopt;
    const F a = reduce_bytes<F>(bytes, 0, width);
    return field_to_bytes(a) == bytes ? std::optional(a) : std::nullopt;
}

template <class C>
[[gnu::cold]] Fp<C> constant(const char *hex) {
    return Fp<C>::from(Integer::from_hex(hex));
}

template <class C>
Fp2<C> constant(const char *const (&hex)[2]) {
    return {constant<C>(hex[0]), constant<C>(hex[1])};
}

// RFC 9380's sgn0.
template <class C>
bool is_odd(const Fp<C> &a) {
    return a.plain()[0] & 1;
}

template <class C>
bool is_odd(const Fp2<C> &a) {
    return is_odd(a.c0.is_zero() ? a.c1 : a.c0);
}

} // namespace crypto::gmp
