// One wire format for all back ends. A point is SEC 1's compressed form: 2 or 3, then x.
#pragma once

#include "algebra/common/curves.hpp"

#include <algorithm>
#include <optional>

namespace crypto {

struct Affine {
    Bytes x, y;
    bool odd;
};

// RFC 9380's sign of a coordinate in Fp or Fp2: the parity of its first part that is not zero.
inline bool sgn0(const Bytes &coordinate) {
    const size_t width = current_curve().field_bytes();
    const bool first_is_zero = std::all_of(coordinate.data(), coordinate.data() + width,
                                           [](std::uint8_t byte) { return byte == 0; });
    return (first_is_zero ? coordinate.back() : coordinate[width - 1]) & 1;
}

inline size_t g1_bytes() { return 1 + current_curve().field_bytes(); }
inline size_t g2_bytes() { return g1_bytes() + (current_curve().twist ? g1_bytes() - 1 : 0); }

// Infinity is a single zero, which can be hashed and which decode refuses.
template <class Point>
Bytes encode(const Point &point) {
    if (point.is_infinity())
        return {0};
    const Affine affine = point.affine();
    return Bytes{static_cast<std::uint8_t>(2 + affine.odd)} + affine.x;
}

// Gives only points of the prime-order subgroup. `width` is g1_bytes() or g2_bytes().
template <class Point>
std::optional<Point> decode(const Bytes &bytes, size_t width = g1_bytes()) {
    if (bytes.size() != width || (bytes[0] != 2 && bytes[0] != 3))
        return std::nullopt;
    auto point = Point::lift_x(slice(bytes, 1, width - 1), bytes[0] == 3);
    if (!point || !point->in_subgroup())
        return std::nullopt;
    return point;
}

} // namespace crypto
