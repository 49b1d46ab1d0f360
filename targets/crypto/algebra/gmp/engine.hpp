// The seam between the algebra's value types and arithmetic compiled for one size of field.
#pragma once

#include "algebra/common/wire.hpp"
#include "integer.hpp"

#include <memory>

namespace crypto::gmp {

// An element that never changes, in as much memory as its curve needs. Null is the identity.
using Handle = std::shared_ptr<const void>;

template <class Element>
[[gnu::noinline]] Handle wrap(const Element &element) {
    return std::make_shared<Element>(element);
}

template <class Element>
const Element &unwrap(const Handle &handle) {
    return handle ? *static_cast<const Element *>(handle.get()) : Element::identity;
}

struct PointEngine {
    virtual ~PointEngine() = default;

    virtual Handle generator() const = 0;
    virtual Handle add(const Handle &, const Handle &) const = 0;
    virtual Handle subtract(const Handle &, const Handle &) const = 0;
    virtual Handle doubled(const Handle &) const = 0;
    virtual bool equal(const Handle &, const Handle &) const = 0;

    virtual Handle mul(const Integer &, const Handle &) const = 0;
    virtual Handle mul_generator(const Integer &) const = 0;
    virtual Handle mul2(const Integer &, const Handle &, const Integer &, const Handle &) const = 0;
    virtual Handle mul_generator_add(const Integer &, const Integer &, const Handle &) const = 0;

    virtual Handle normalized(const Handle &) const = 0;
    virtual Affine affine(const Handle &) const = 0;
    virtual std::optional<Handle> from_affine(const Bytes &x, const Bytes &y) const = 0;
    virtual std::optional<Handle> lift_x(const Bytes &x, bool odd) const = 0;
    virtual bool in_subgroup(const Handle &) const = 0;
};

using HandlePairs = std::vector<std::pair<Handle, Handle>>;

// Hashing to G1 and G2, the pairing, and GT.
struct PairingEngine {
    virtual ~PairingEngine() = default;

    virtual Handle hash_to_g1(std::string_view tag, const Bytes &message) const = 0;
    virtual Handle hash_to_g2(std::string_view tag, const Bytes &message) const = 0;
    virtual Handle pair_product(const HandlePairs &) const = 0;

    virtual Handle multiply(const Handle &, const Handle &) const = 0;
    virtual Handle invert(const Handle &) const = 0;
    virtual Handle pow(const Handle &, const Integer &) const = 0;
    virtual bool equal(const Handle &, const Handle &) const = 0;
    virtual Bytes to_bytes(const Handle &) const = 0;
    virtual std::optional<Handle> from_bytes(const Bytes &) const = 0;
};

// A plain curve has g1 alone, and on a symmetric one g1 serves for g2.
struct Engines {
    std::unique_ptr<const PointEngine> g1, g2;
    std::unique_ptr<const PairingEngine> pairing;
};

// Each sets the constants of its field, which voids the elements made before.
Engines plain_engines(const Curve &);
Engines supersingular_engines(const Curve &);
Engines bn_engines(const Curve &);
Engines bls12_engines(const Curve &);

// Those of the selected curve. They throw if it has none.
const PointEngine &g1_engine();
const PointEngine &g2_engine();
const PairingEngine &pairing_engine();

} // namespace crypto::gmp
