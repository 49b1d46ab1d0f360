// Supersingular curves are here too, since ss512 shares its point arithmetic with brainpool512.
#include "plain.hpp"
#include "tate.hpp"

namespace crypto::gmp {
namespace {

template <size_t Bits, size_t... Larger>
[[gnu::cold]] Engines plain_of_size(const Curve &curve) {
    if (fits<UpToBits<Bits>>(curve))
        return {PlainGroup<UpToBits<Bits>>::engine(curve), nullptr, nullptr};
    if constexpr (sizeof...(Larger) > 0)
        return plain_of_size<Larger...>(curve);
    refuse_field(curve);
}

template <class C>
[[gnu::cold]] Engines symmetric(const Curve &curve) {
    return {PlainGroup<C>::engine(curve), nullptr, std::make_unique<TatePairing<C>>()};
}

} // namespace

Engines plain_engines(const Curve &curve) {
    return plain_of_size<192, 224, 256, 384, 512, 521>(curve);
}

Engines supersingular_engines(const Curve &curve) {
    if (fits<UpToBits<512>>(curve))
        return symmetric<UpToBits<512>>(curve);
    if (fits<UpToBits<1536>>(curve))
        return symmetric<UpToBits<1536>>(curve);
    refuse_field(curve);
}

} // namespace crypto::gmp
