#pragma once

#include "algebra/common/scalar.hpp"
#include "algebra/common/wire.hpp"
#include "algebra/relic/integer.hpp"

namespace crypto::relic {

using Scalar = crypto::Scalar<Integer>;

struct RawG1;
struct RawG2;
struct RawGT;

template <class Raw>
class Point {
public:
    Point();
    explicit Point(Shared<Raw> made) : value(std::move(made)) {}

    static Point generator();
    static Point mul_generator(const Scalar &);
    static Point mul2(const Scalar &a, const Point &P, const Scalar &b, const Point &Q);
    static Point mul_generator_add(const Scalar &a, const Scalar &b, const Point &Q);
    static std::optional<Point> from_affine(const Bytes &x, const Bytes &y);
    static std::optional<Point> lift_x(const Bytes &x, bool odd);
    static Point hash(std::string_view tag, const Bytes &message);

    Point operator+(const Point &) const;
    Point operator-(const Point &other) const { return *this + -other; }
    Point operator-() const;
    friend Point operator*(const Scalar &k, const Point &P) { return P.times(k); }
    bool operator==(const Point &) const;
    bool operator!=(const Point &other) const { return !(*this == other); }

    Point doubled() const;
    Point normalized() const;
    Affine affine() const;
    bool is_infinity() const;
    bool in_subgroup() const;

    const Raw &raw() const { return *value; }

private:
    Point times(const Scalar &) const;

    Shared<Raw> value;
};

using G1 = Point<RawG1>;
using G2 = Point<RawG2>;

class GT {
public:
    GT();
    explicit GT(Shared<RawGT> made) : value(std::move(made)) {}
    static std::optional<GT> from_bytes(const Bytes &);
    Bytes to_bytes() const;

    GT operator*(const GT &) const;
    GT pow(const Scalar &) const;
    GT inverse() const;
    bool operator==(const GT &) const;
    bool operator!=(const GT &other) const { return !(*this == other); }

private:
    Shared<RawGT> value;
};

} // namespace crypto::relic
