#include "algebra/relic/raw.hpp"

#if RELIC_HAS_PAIRING
namespace crypto::relic {

struct RawGT {
    OWNER(RawGT, gt)
#if FP_PRIME == 1536
    static constexpr size_t degree = 2;
    static dig_t *part(gt_t element, size_t index) { return element[index]; }
#else
    static constexpr size_t degree = 12;
    static dig_t *part(gt_t element, size_t i) { return element[i / 6][i / 2 % 3][i % 2]; }
#endif
};

template <class Fill>
static GT element(Fill fill) {
    return GT(made<RawGT>("GT", fill));
}

// gt_is_valid refuses one, and its arithmetic holds only in the cyclotomic subgroup.
static bool is_member(gt_t a) {
    if (gt_is_unity(a))
        return true;
#if FP_PRIME == 1536
    if (!fp2_test_cyc(a))
        return false;
    const RawGT power;
    fp2_exp_cyc(power.v, a, bn(Scalar::order()));
    return gt_is_unity(power.v);
#else
    return !fp12_is_zero(a) && fp12_test_cyc(a) && gt_is_valid(a);
#endif
}

GT::GT() : GT(element([](gt_t r) { gt_set_unity(r); })) {}

std::optional<GT> GT::from_bytes(const Bytes &bytes) {
    const auto raw = std::make_shared<RawGT>();
    const bool good = read_element<RawGT>(raw->v, bytes) && is_member(raw->v);
    throw_if_failed("GT");
    return good ? std::optional(GT(raw)) : std::nullopt;
}

Bytes GT::to_bytes() const { return element_bytes<RawGT>(value->v); }

GT GT::operator*(const GT &other) const {
    return element([&](gt_t r) { gt_mul(r, value->v, other.value->v); });
}

GT GT::pow(const Scalar &k) const {
    if (gt_is_unity(value->v)) // compressed squarings would divide by zero
        return *this;
    return element([&](gt_t r) { gt_exp(r, value->v, bn(k)); });
}

GT GT::inverse() const {
    return element([&](gt_t r) { gt_inv(r, value->v); });
}

bool GT::operator==(const GT &other) const { return gt_cmp(value->v, other.value->v) == RLC_EQ; }

GT Algebra::pair(const G1 &P, const G2 &Q) {
    return element([&](gt_t r) { pc_map(r, P.raw().v, Q.raw().v); });
}

GT Algebra::pair_product(const std::vector<std::pair<G1, G2>> &pairs) {
    // RELIC takes arrays of its own types, which are structures or pointers to them.
    const auto left = std::make_unique<g1_t[]>(pairs.size());
    const auto right = std::make_unique<g2_t[]>(pairs.size());
    for (size_t i = 0; i < pairs.size(); i++) {
#if ALLOC == AUTO
        g1_copy(left[i], pairs[i].first.raw().v);
        g2_copy(right[i], pairs[i].second.raw().v);
#else
        left[i] = pairs[i].first.raw().v;
        right[i] = pairs[i].second.raw().v;
#endif
    }
    if (pairs.empty())
        return {};
    return element([&](gt_t r) { pc_map_sim(r, left.get(), right.get(), int(pairs.size())); });
}

} // namespace crypto::relic
#endif
