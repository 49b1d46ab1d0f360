#pragma once

#include "algebra/common/random.hpp"

#include <optional>
#include <utility>

namespace crypto {

// An integer modulo the order of the groups in use.
template <class Integer>
class Scalar {
public:
    Scalar() = default;
    explicit Scalar(const Integer &any) : residue(any % order()) {}

    static const Integer &order() { return stored_order(); }
    static void set_order(const Integer &order) { stored_order() = order; }
    static size_t width() { return bytes_for(order().bits()); }

    // Never zero.
    static Scalar random() { return reduced(random_below(order())); }
    static Scalar hash(std::string_view tag, std::initializer_list<Bytes> parts) {
        return reduced(hash_below(order(), tag, parts));
    }
    static Scalar reduce(const Bytes &bytes) { return Scalar(Integer::from_bytes(bytes)); }
    static std::optional<Scalar> decode(const Bytes &bytes) {
        Integer value = Integer::from_bytes(bytes);
        if (bytes.size() != width() || value >= order())
            return std::nullopt;
        return reduced(std::move(value));
    }

    const Integer &value() const { return residue; } // in [0, order)
    Bytes to_bytes() const { return residue.to_bytes(width()); }
    bool is_zero() const { return residue.bits() == 0; }
    Scalar inverse() const { return reduced(residue.inverse_mod(order())); }

    Scalar operator-() const { return Scalar(-residue); }
    Scalar operator+(const Scalar &other) const { return Scalar(residue + other.residue); }
    Scalar operator-(const Scalar &other) const { return Scalar(residue - other.residue); }
    Scalar operator*(const Scalar &other) const { return Scalar(residue * other.residue); }
    bool operator==(const Scalar &other) const { return residue == other.residue; }
    bool operator!=(const Scalar &other) const { return residue != other.residue; }

private:
    static Integer &stored_order() {
        static Integer order;
        return order;
    }
    static Scalar reduced(Integer value) {
        Scalar scalar;
        scalar.residue = std::move(value);
        return scalar;
    }

    Integer residue;
};

} // namespace crypto
