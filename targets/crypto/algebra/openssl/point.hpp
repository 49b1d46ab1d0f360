#pragma once

#include "algebra/common/scalar.hpp"
#include "algebra/common/wire.hpp"
#include "algebra/openssl/integer.hpp"

namespace crypto::openssl {

using Scalar = crypto::Scalar<Integer>;

class Point {
public:
    Point();
    Point(const Point &);
    Point(Point &&) = default;
    Point &operator=(Point other) {
        point.swap(other.point);
        return *this;
    }

    static Point generator();
    static Point mul_generator(const Scalar &);
    static Point mul2(const Scalar &a, const Point &P, const Scalar &b, const Point &Q);
    static Point mul_generator_add(const Scalar &a, const Scalar &b, const Point &Q);
    static std::optional<Point> from_affine(const Bytes &x, const Bytes &y);
    static std::optional<Point> lift_x(const Bytes &x, bool odd);

    Point operator+(const Point &) const;
    Point operator-(const Point &other) const { return *this + -other; }
    Point operator-() const;
    friend Point operator*(const Scalar &, const Point &);
    bool operator==(const Point &) const;
    bool operator!=(const Point &other) const { return !(*this == other); }

    Point doubled() const;
    Point normalized() const;
    Affine affine() const;
    bool is_infinity() const;
    bool in_subgroup() const;

    const ec_point_st *get() const { return point.get(); }

private:
    static std::optional<Point> from_sec1(const Bytes &);
    // aG + bQ; OpenSSL leaves out a term that is null.
    static Point sum(const BIGNUM *a, const BIGNUM *b, const ec_point_st *Q);

    Handle<ec_point_st> point;
};

} // namespace crypto::openssl
