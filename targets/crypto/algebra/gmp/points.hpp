// The PointEngine of a Group (windows.hpp) that also gives its Field and `contains`.
#pragma once

#include "comb.hpp"
#include "engine.hpp"
#include "windows.hpp"

#include <stdexcept>

namespace crypto::gmp {

template <class Group>
class Points final : public PointEngine {
    using F = typename Group::Field;
    using Element = Jacobian<F>;

public:
    [[gnu::cold]] Points(const Element &generator, const Curve &curve)
        : base(wrap(generator)), comb(generator, Integer::from_hex(curve.order).bits()),
          base_windows(generator) {}

    Handle generator() const override { return base; }
    Handle add(const Handle &p, const Handle &q) const override { return wrap(at(p) + at(q)); }
    Handle subtract(const Handle &p, const Handle &q) const override {
        return wrap(at(p) + -at(q));
    }
    Handle doubled(const Handle &p) const override { return wrap(at(p).twice()); }
    bool equal(const Handle &p, const Handle &q) const override { return at(p) == at(q); }

    Handle mul(const Integer &k, const Handle &p) const override {
        return wrap(Windows<Group>(at(p)).times(k));
    }

    Handle mul_generator(const Integer &k) const override { return wrap(comb.times(k)); }

    Handle mul2(const Integer &a, const Handle &p, const Integer &b,
                const Handle &q) const override {
        return wrap(Windows<Group>(at(p)).times_plus(a, Windows<Group>(at(q)), b));
    }

    Handle mul_generator_add(const Integer &a, const Integer &b, const Handle &q) const override {
        return wrap(base_windows.times_plus(a, Windows<Group>(at(q)), b));
    }

    Handle normalized(const Handle &p) const override {
        return wrap(Element::from(at(p).affine()));
    }

    Affine affine(const Handle &p) const override {
        const AffinePoint<F> point = at(p).affine();
        if (point.is_infinity)
            throw std::runtime_error("the point at infinity has no coordinates");
        return {field_to_bytes(point.x), field_to_bytes(point.y), is_odd(point.y)};
    }

    std::optional<Handle> from_affine(const Bytes &x_bytes, const Bytes &y_bytes) const override {
        const std::optional<F> x = field_from_bytes<F>(x_bytes), y = field_from_bytes<F>(y_bytes);
        if (!x || !y || !(square(*y) == Equation<F>::y_squared(*x)))
            return std::nullopt;
        return wrap(Element{*x, *y, F::one()});
    }

    std::optional<Handle> lift_x(const Bytes &x_bytes, bool odd) const override {
        const std::optional<F> x = field_from_bytes<F>(x_bytes);
        if (!x)
            return std::nullopt;
        const F y_squared = Equation<F>::y_squared(*x);
        if (!is_square(y_squared) || (odd && y_squared.is_zero()))
            return std::nullopt;
        return wrap(Element{*x, signed_root(y_squared, odd), F::one()});
    }

    bool in_subgroup(const Handle &p) const override { return Group::contains(at(p)); }

private:
    static const Element &at(const Handle &handle) { return unwrap<Element>(handle); }

    Handle base;
    Comb<F> comb;
    Windows<Group, 7> base_windows;
};

// Sets the constants of Fp and of the curve over it, and gives the generator.
template <class C>
[[gnu::cold]] Jacobian<Fp<C>> set_base_curve(const Curve &curve) {
    Fp<C>::set_prime(Integer::from_hex(curve.p));
    RootConstants<C>::set();
    Equation<Fp<C>>::set(constant<C>(curve.a), constant<C>(curve.b));
    return {constant<C>(curve.gx), constant<C>(curve.gy), Fp<C>::one()};
}

[[noreturn]] inline void refuse_field(const Curve &curve) {
    throw std::runtime_error(std::string("the gmp back end is not compiled for the field of ") +
                             curve.name);
}

} // namespace crypto::gmp
