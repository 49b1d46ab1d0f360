#include "algebra/openssl/point.hpp"

#include "algebra/openssl/group.hpp"

#include <openssl/ec.h>

#include <stdexcept>

namespace crypto::openssl {

Point::Point() : point(checked(EC_POINT_new(group()))) {
    checked(EC_POINT_set_to_infinity(group(), point.get()));
}

Point::Point(const Point &other) : point(checked(EC_POINT_dup(other.get(), group()))) {}

Point Point::generator() {
    Point result;
    checked(EC_POINT_copy(result.point.get(), EC_GROUP_get0_generator(group())));
    return result;
}

Point Point::sum(const BIGNUM *a, const BIGNUM *b, const EC_POINT *Q) {
    Point result;
    checked(EC_POINT_mul(group(), result.point.get(), a, Q, b, scratch()));
    return result;
}

Point Point::mul_generator(const Scalar &k) { return sum(k.value().get(), nullptr, nullptr); }

Point operator*(const Scalar &k, const Point &P) {
    return Point::sum(nullptr, k.value().get(), P.get());
}

Point Point::mul_generator_add(const Scalar &a, const Scalar &b, const Point &Q) {
    return sum(a.value().get(), b.value().get(), Q.get());
}

Point Point::mul2(const Scalar &a, const Point &P, const Scalar &b, const Point &Q) {
    const EC_POINT *points[] = {P.get(), Q.get()};
    const BIGNUM *scalars[] = {a.value().get(), b.value().get()};
    Point result;
    checked(EC_POINTs_mul(group(), result.point.get(), nullptr, 2, points, scalars, scratch()));
    return result;
}

std::optional<Point> Point::from_sec1(const Bytes &bytes) {
    Point result;
    if (!accepted(
            EC_POINT_oct2point(group(), result.point.get(), bytes.data(), bytes.size(), scratch())))
        return std::nullopt;
    return result;
}

std::optional<Point> Point::from_affine(const Bytes &x, const Bytes &y) {
    if (x.size() != y.size())
        return std::nullopt;
    return from_sec1(Bytes{POINT_CONVERSION_UNCOMPRESSED} + x + y);
}

std::optional<Point> Point::lift_x(const Bytes &x, bool odd) {
    return from_sec1(Bytes{static_cast<std::uint8_t>(POINT_CONVERSION_COMPRESSED + odd)} + x);
}

Affine Point::affine() const {
    if (is_infinity())
        throw std::runtime_error("infinity has no affine coordinates");
    const size_t width = current_curve().field_bytes();
    Bytes bytes(1 + 2 * width);
    checked(EC_POINT_point2oct(group(), get(), POINT_CONVERSION_HYBRID, bytes.data(), bytes.size(),
                               scratch()));
    return {slice(bytes, 1, width), slice(bytes, 1 + width, width), (bytes[0] & 1) != 0};
}

Point Point::operator+(const Point &other) const {
    Point result;
    checked(EC_POINT_add(group(), result.point.get(), get(), other.get(), scratch()));
    return result;
}

Point Point::operator-() const {
    Point result = *this;
    checked(EC_POINT_invert(group(), result.point.get(), scratch()));
    return result;
}

Point Point::doubled() const {
    Point result;
    checked(EC_POINT_dbl(group(), result.point.get(), get(), scratch()));
    return result;
}

Point Point::normalized() const {
    Point result = *this;
    checked(EC_POINT_make_affine(group(), result.point.get(), scratch()));
    return result;
}

bool Point::operator==(const Point &other) const {
    const int differs = EC_POINT_cmp(group(), get(), other.get(), scratch());
    checked(differs >= 0);
    return differs == 0;
}

bool Point::is_infinity() const { return EC_POINT_is_at_infinity(group(), get()) == 1; }

bool Point::in_subgroup() const {
    const Curve &curve = current_curve();
    if (is_infinity() || std::string_view(curve.cofactor) == "1")
        return true;
    if (curve.family == Family::binary) // all of cofactor 2
        return has_trace_of_a(affine().x);
    // A sum of two terms avoids the ladder, which takes the point's order for granted.
    return sum(Integer().get(), Scalar::order().get(), get()).is_infinity();
}

} // namespace crypto::openssl
