// Prime curves and pairings on the host's GMP. For measuring only: nothing runs in constant time.
#pragma once

#include "algebra/common/scalar.hpp"
#include "engine.hpp"

namespace crypto::gmp {

using Scalar = crypto::Scalar<Integer>;

template <const PointEngine &(&engine)(), auto hash_to_group>
class Point {
public:
    Point() = default;
    static Point generator() { return Point(engine().generator()); }

    Point operator+(const Point &other) const { return Point(engine().add(handle, other.handle)); }
    Point operator-(const Point &other) const {
        return Point(engine().subtract(handle, other.handle));
    }
    Point operator-() const { return Point() - *this; }
    Point doubled() const { return Point(engine().doubled(handle)); }
    bool operator==(const Point &other) const { return engine().equal(handle, other.handle); }
    bool operator!=(const Point &other) const { return !(*this == other); }
    bool is_infinity() const { return *this == Point(); }

    friend Point operator*(const Scalar &k, const Point &point) {
        return Point(engine().mul(k.value(), point.handle));
    }
    static Point mul_generator(const Scalar &k) { return Point(engine().mul_generator(k.value())); }
    static Point mul2(const Scalar &a, const Point &p, const Scalar &b, const Point &q) {
        return Point(engine().mul2(a.value(), p.handle, b.value(), q.handle));
    }
    static Point mul_generator_add(const Scalar &a, const Scalar &b, const Point &q) {
        return Point(engine().mul_generator_add(a.value(), b.value(), q.handle));
    }

    Point normalized() const { return Point(engine().normalized(handle)); }
    Affine affine() const { return engine().affine(handle); }
    static std::optional<Point> from_affine(const Bytes &x, const Bytes &y) {
        return if_any(engine().from_affine(x, y));
    }
    static std::optional<Point> lift_x(const Bytes &x, bool odd) {
        return if_any(engine().lift_x(x, odd));
    }
    bool in_subgroup() const { return engine().in_subgroup(handle); }
    static Point hash(std::string_view tag, const Bytes &message) {
        return Point((pairing_engine().*hash_to_group)(tag, message));
    }

private:
    friend struct Algebra;
    explicit Point(Handle element) : handle(std::move(element)) {}
    static std::optional<Point> if_any(const std::optional<Handle> &found) {
        return found ? std::optional(Point(*found)) : std::nullopt;
    }

    Handle handle;
};

class Target {
public:
    Target() = default;

    Target operator*(const Target &other) const;
    bool operator==(const Target &other) const;
    bool operator!=(const Target &other) const { return !(*this == other); }
    Target pow(const Scalar &exponent) const;
    Target inverse() const;
    Bytes to_bytes() const;
    static std::optional<Target> from_bytes(const Bytes &bytes);

private:
    friend struct Algebra;
    explicit Target(Handle element) : handle(std::move(element)) {}

    Handle handle;
};

struct Algebra {
    static constexpr const char *name = "gmp";
    static std::string version();
    static std::string refusal(const Curve &);
    static std::string refusal(int /* modulus_bits */) { return ""; }
    static void select(const Curve &);

    using Integer = gmp::Integer;
    using Modulus = gmp::Modulus;
    using Scalar = gmp::Scalar;
    using G1 = Point<g1_engine, &PairingEngine::hash_to_g1>;

    static constexpr bool has_pairing = true;
    using G2 = Point<g2_engine, &PairingEngine::hash_to_g2>;
    using GT = Target;
    static GT pair(const G1 &, const G2 &);
    static GT pair_product(const std::vector<std::pair<G1, G2>> &);

    static constexpr bool has_own_rsa = false;
    static constexpr bool has_own_ecdsa = false;
    static constexpr bool has_own_ed25519 = false;
};

} // namespace crypto::gmp
