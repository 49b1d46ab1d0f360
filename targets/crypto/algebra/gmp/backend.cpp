#include "backend.hpp"

#include <stdexcept>

namespace crypto::gmp {
namespace {

Engines selected;

template <class Engine>
const Engine &required(const std::unique_ptr<const Engine> &engine) {
    if (!selected.g1)
        throw std::runtime_error("no curve is in use; call use_curve first");
    if (!engine)
        throw std::runtime_error(std::string(current_curve().name) + " has no pairing");
    return *engine;
}

} // namespace

const PointEngine &g1_engine() { return required(selected.g1); }
const PointEngine &g2_engine() {
    return required(current_curve().is_symmetric() ? selected.g1 : selected.g2);
}
const PairingEngine &pairing_engine() { return required(selected.pairing); }

Target Target::operator*(const Target &other) const {
    return Target(pairing_engine().multiply(handle, other.handle));
}

bool Target::operator==(const Target &other) const {
    return pairing_engine().equal(handle, other.handle);
}

Target Target::pow(const Scalar &exponent) const {
    return Target(pairing_engine().pow(handle, exponent.value()));
}

Target Target::inverse() const { return Target(pairing_engine().invert(handle)); }
Bytes Target::to_bytes() const { return pairing_engine().to_bytes(handle); }

std::optional<Target> Target::from_bytes(const Bytes &bytes) {
    const std::optional<Handle> found = pairing_engine().from_bytes(bytes);
    return found ? std::optional(Target(*found)) : std::nullopt;
}

std::string Algebra::version() { return std::string("GMP ") + gmp_version; }

std::string Algebra::refusal(const Curve &curve) {
    if (curve.family == Family::binary)
        return "the gmp back end has no binary curves; use backend=openssl";
    return "";
}

void Algebra::select(const Curve &curve) {
    selected = {};
    switch (curve.family) {
    case Family::plain:
        selected = plain_engines(curve);
        break;
    case Family::supersingular:
        selected = supersingular_engines(curve);
        break;
    case Family::bn:
        selected = bn_engines(curve);
        break;
    case Family::bls12:
        selected = bls12_engines(curve);
        break;
    case Family::binary:
        throw std::runtime_error(refusal(curve));
    }
}

Target Algebra::pair(const G1 &p, const G2 &q) {
    return Target(pairing_engine().pair_product({{p.handle, q.handle}}));
}

Target Algebra::pair_product(const std::vector<std::pair<G1, G2>> &pairs) {
    HandlePairs handles;
    handles.reserve(pairs.size());
    for (const auto &[p, q] : pairs)
        handles.emplace_back(p.handle, q.handle);
    return Target(pairing_engine().pair_product(handles));
}

} // namespace crypto::gmp
