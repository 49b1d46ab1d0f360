// GT, whose inverse is conjugation, and the part of a PairingEngine that works on it.
#pragma once

#include "engine.hpp"
#include "windows.hpp"

namespace crypto::gmp {

// Written additively, so that windows.hpp serves it too.
template <class F>
struct Unitary {
    using Entry = Unitary;

    F value;

    inline static Unitary identity; // set with the field

    Unitary twice() const { return {cyclotomic_square(value)}; }
    Unitary operator+(const Unitary &other) const { return {value * other.value}; }
    Unitary operator-() const { return {conjugate(value)}; }
};

// The Group is as in points.hpp.
template <class Group>
class TargetEngine : public PairingEngine {
    using F = typename Group::Field;
    using Element = Unitary<F>;

public:
    TargetEngine() { Element::identity = {F::one()}; }

    Handle multiply(const Handle &a, const Handle &b) const override { return wrap(at(a) + at(b)); }
    Handle invert(const Handle &a) const override { return wrap(-at(a)); }
    Handle pow(const Handle &a, const Integer &k) const override {
        return wrap(Windows<Group>(at(a)).times(k));
    }
    bool equal(const Handle &a, const Handle &b) const override {
        return at(a).value == at(b).value;
    }
    Bytes to_bytes(const Handle &a) const override { return field_to_bytes(at(a).value); }

    std::optional<Handle> from_bytes(const Bytes &bytes) const override {
        const std::optional<F> value = field_from_bytes<F>(bytes);
        if (!value || !Group::contains(*value))
            return std::nullopt;
        return wrap(Element{*value});
    }

private:
    static const Element &at(const Handle &handle) { return unwrap<Element>(handle); }
};

} // namespace crypto::gmp
