#include "algebra/relic/hash_to_curve.hpp"

namespace crypto::relic {

template <class Raw, class Fill>
static Point<Raw> point(Fill fill) {
    return Point<Raw>(made<Raw>("point arithmetic", fill));
}

template <class Raw>
Point<Raw>::Point() : Point(point<Raw>([](auto &r) { Raw::set_infty(r); })) {}

template <class Raw>
Point<Raw> Point<Raw>::generator() {
    return point<Raw>([](auto &r) { Raw::curve_get_gen(r); });
}

template <class Raw>
Point<Raw> Point<Raw>::mul_generator(const Scalar &k) {
    return point<Raw>([&](auto &r) { Raw::mul_gen(r, bn(k)); });
}

// RELIC's tables and mixed additions take a base with Z = 1.
template <class Raw>
Point<Raw> Point<Raw>::times(const Scalar &k) const {
    const Point base = normalized();
    return point<Raw>([&](auto &r) { Raw::mul(r, base.value->v, bn(k)); });
}

template <class Raw>
Point<Raw> Point<Raw>::mul2(const Scalar &a, const Point &P, const Scalar &b, const Point &Q) {
    const Point p = P.normalized(), q = Q.normalized();
    return point<Raw>([&](auto &r) { Raw::mul_sim(r, p.value->v, bn(a), q.value->v, bn(b)); });
}

template <class Raw>
Point<Raw> Point<Raw>::mul_generator_add(const Scalar &a, const Scalar &b, const Point &Q) {
    const Point q = Q.normalized();
    return point<Raw>([&](auto &r) { Raw::mul_sim_gen(r, bn(a), q.value->v, bn(b)); });
}

template <class Raw>
std::optional<Point<Raw>> Point<Raw>::from_affine(const Bytes &x, const Bytes &y) {
    using Field = typename Raw::Field;
    const auto raw = std::make_shared<Raw>();
    mark_affine(*raw);
    if (!read_element<Field>(raw->v->x, x) || !read_element<Field>(raw->v->y, y) ||
        !Raw::on_curve(raw->v))
        return std::nullopt;
    return Point(raw);
}

// RELIC's own compression keeps another bit of y.
template <class Raw>
std::optional<Point<Raw>> Point<Raw>::lift_x(const Bytes &x, bool odd) {
    using Field = typename Raw::Field;
    const auto raw = std::make_shared<Raw>();
    auto &p = raw->v;
    mark_affine(*raw);
    if (!read_element<Field>(p->x, x))
        return std::nullopt;
    const Field y_squared;
#if RELIC_RHS_TAKES_POINT
    Raw::rhs(y_squared.v, p);
#else
    Raw::rhs(y_squared.v, p->x);
#endif
    if (!Field::srt(p->y, y_squared.v) || (odd && Field::is_zero(p->y)))
        return std::nullopt;
    give_sign<Field>(p->y, odd);
    throw_if_failed("a square root");
    return Point(raw);
}

template <class Raw>
Point<Raw> Point<Raw>::hash(std::string_view tag, const Bytes &message) {
    return point<Raw>([&](auto &r) { hash_to_curve<Raw>(r, tag, message); });
}

template <class Raw>
Point<Raw> Point<Raw>::operator+(const Point &other) const {
    return point<Raw>([&](auto &r) { Raw::add(r, value->v, other.value->v); });
}

template <class Raw>
Point<Raw> Point<Raw>::operator-() const {
    return point<Raw>([&](auto &r) { Raw::neg(r, value->v); });
}

template <class Raw>
bool Point<Raw>::operator==(const Point &other) const {
    if (is_infinity() || other.is_infinity())
        return is_infinity() == other.is_infinity();
    return Raw::cmp(value->v, other.value->v) == RLC_EQ;
}

template <class Raw>
Point<Raw> Point<Raw>::doubled() const {
    return point<Raw>([&](auto &r) { Raw::dbl(r, value->v); });
}

template <class Raw>
Point<Raw> Point<Raw>::normalized() const {
    if (value->v->coord == BASIC)
        return *this;
    return point<Raw>([&](auto &r) { Raw::norm(r, value->v); });
}

template <class Raw>
Affine Point<Raw>::affine() const {
    using Field = typename Raw::Field;
    if (is_infinity())
        throw std::runtime_error("infinity has no coordinates");
    const Point p = normalized();
    Bytes y = element_bytes<Field>(p.value->v->y);
    const bool odd = sgn0(y);
    return {element_bytes<Field>(p.value->v->x), std::move(y), odd};
}

template <class Raw>
bool Point<Raw>::is_infinity() const {
    return Raw::is_infty(value->v);
}

template <class Raw>
bool Point<Raw>::in_subgroup() const {
    constexpr bool on_twist = Raw::Field::degree == 2;
    if (is_infinity() || (!on_twist && std::string_view(current_curve().cofactor) == "1"))
        return true;
    const Point p = normalized();
#if RELIC_HAS_PAIRING
    if constexpr (on_twist)
        return g2_is_valid(p.value->v);
    else if (current_curve().family == Family::bls12)
        return g1_is_valid(p.value->v);
#endif
    // The faster multiplications reduce the scalar, or hold only inside the subgroup.
    return point<Raw>([&](auto &r) { Raw::mul_basic(r, p.value->v, bn(Scalar::order())); })
        .is_infinity();
}

template class Point<RawG1>;
#if RELIC_HAS_PAIRING
template class Point<RawG2>;
#endif

} // namespace crypto::relic
