#pragma once

#include "algebra/common/bytes.hpp"
#include "algebra/common/ordered.hpp"

#include <memory>

namespace crypto::relic {

// RELIC's values are arrays or pointers, as its ALLOC option says. Each is held through one
// pointer and never changed, so that copies are cheap and schemes see none of RELIC's headers.
template <class Raw>
using Shared = std::shared_ptr<const Raw>;

struct Bn;

class Integer : public Ordered<Integer> {
public:
    Integer(long = 0);
    explicit Integer(Shared<Bn> made) : value(std::move(made)) {}
    static Integer from_bytes(const Bytes &);
    Bytes to_bytes(size_t width) const;
    size_t bits() const;
    bool bit(size_t) const;
    int compare(const Integer &) const;

    Integer operator+(const Integer &) const;
    Integer operator-(const Integer &) const;
    Integer operator-() const;
    Integer operator*(const Integer &) const;
    Integer operator/(const Integer &) const;
    Integer operator%(const Integer &) const;
    Integer operator<<(size_t) const;
    Integer operator>>(size_t) const;
    Integer inverse_mod(const Integer &) const;
    bool is_prime() const;

    const Bn &raw() const { return *value; }

private:
    Shared<Bn> value;
};

class Modulus {
public:
    explicit Modulus(const Integer &modulus) : n(modulus) {}
    const Integer &value() const { return n; }
    Integer mul(const Integer &a, const Integer &b) const { return a * b % n; }
    Integer pow(const Integer &base, const Integer &exponent) const;

private:
    Integer n;
};

} // namespace crypto::relic
