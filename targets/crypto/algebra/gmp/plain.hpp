// Curves with no endomorphism to use. Those whose fields take as many limbs share their code.
#pragma once

#include "points.hpp"

namespace crypto::gmp {

template <size_t Count>
struct LimbCount {
    static constexpr size_t field_bits = Count * GMP_LIMB_BITS;
};

template <size_t Bits>
using UpToBits = LimbCount<limbs_for(Bits)>;

template <class C>
bool fits(const Curve &curve) {
    return limbs_for(static_cast<size_t>(curve.field_bits)) == Fp<C>::size;
}

template <class C>
struct PlainGroup : Unsplit<Jacobian<Fp<C>>> {
    using Field = Fp<C>;

    inline static Integer order, cofactor;

    static bool contains(const Jacobian<Field> &p) {
        return cofactor == 1 || Windows<PlainGroup>(p).times(order).is_infinity();
    }

    [[gnu::cold]] static std::unique_ptr<const PointEngine> engine(const Curve &curve) {
        order = Integer::from_hex(curve.order);
        cofactor = Integer::from_hex(curve.cofactor);
        return std::make_unique<Points<PlainGroup>>(set_base_curve<C>(curve), curve);
    }
};

} // namespace crypto::gmp
