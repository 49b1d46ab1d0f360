#pragma once

#include "algebra/common/scalar.hpp"
#include "algebra/common/wire.hpp"
#include "algebra/count/integer.hpp"

namespace crypto::count {

template <class Base>
using Scalar = crypto::Scalar<Integer<typename Base::Integer>>;

// Counts one exponentiation by k, and gives k as the base algebra's scalar.
template <class Base>
typename Base::Scalar exponent(const Scalar<Base> &k, unsigned long &counter) {
    counter++;
    return typename Base::Scalar(k.value().inner);
}

template <class Outer, class Inner>
std::optional<Outer> wrapped(const std::optional<Inner> &inner) {
    return inner ? std::optional(Outer{*inner}) : std::nullopt;
}

// Additions and doublings are those that a scheme asks for, not those inside a multiplication.
template <class Base, class Inner, unsigned long Tally::*multiplications>
struct Point {
    using K = Scalar<Base>;
    Inner inner;

    static Point generator() { return {Inner::generator()}; }
    static Point mul_generator(const K &k) { return {Inner::mul_generator(counted(k))}; }
    friend Point operator*(const K &k, const Point &P) { return {counted(k) * P.inner}; }

    static Point mul2(const K &a, const Point &P, const K &b, const Point &Q) {
        return {Inner::mul2(counted(a), P.inner, counted(b), Q.inner)};
    }
    static Point mul_generator_add(const K &a, const K &b, const Point &Q) {
        return {Inner::mul_generator_add(counted(a), counted(b), Q.inner)};
    }
    static Point hash(std::string_view tag, const Bytes &message) {
        tally.curve_hashes++;
        return {Inner::hash(tag, message)};
    }
    Point operator+(const Point &other) const {
        tally.point_additions += !is_infinity() && !other.is_infinity();
        return {inner + other.inner};
    }
    Point doubled() const {
        tally.point_doublings += !is_infinity();
        return {inner.doubled()};
    }

    static std::optional<Point> from_affine(const Bytes &x, const Bytes &y) {
        return wrapped<Point>(Inner::from_affine(x, y));
    }
    static std::optional<Point> lift_x(const Bytes &x, bool odd) {
        return wrapped<Point>(Inner::lift_x(x, odd));
    }
    Point operator-() const { return {-inner}; }
    Point operator-(const Point &other) const { return *this + -other; }
    bool operator==(const Point &other) const { return inner == other.inner; }
    bool operator!=(const Point &other) const { return inner != other.inner; }
    Point normalized() const { return {inner.normalized()}; }
    Affine affine() const { return inner.affine(); }
    bool is_infinity() const { return inner.is_infinity(); }
    bool in_subgroup() const { return inner.in_subgroup(); }

    static typename Base::Scalar counted(const K &k) {
        return exponent<Base>(k, tally.*multiplications);
    }
};

template <class Base>
struct Target {
    typename Base::GT inner;

    Target pow(const Scalar<Base> &k) const { return {inner.pow(exponent<Base>(k, tally.exp_gt))}; }

    static std::optional<Target> from_bytes(const Bytes &bytes) {
        return wrapped<Target>(Base::GT::from_bytes(bytes));
    }
    Bytes to_bytes() const { return inner.to_bytes(); }
    Target inverse() const { return {inner.inverse()}; }
    Target operator*(const Target &other) const { return {inner * other.inner}; }
    bool operator==(const Target &other) const { return inner == other.inner; }
    bool operator!=(const Target &other) const { return inner != other.inner; }
};

} // namespace crypto::count
