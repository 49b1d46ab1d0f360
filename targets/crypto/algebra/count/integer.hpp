#pragma once

#include "algebra/common/bytes.hpp"
#include "algebra/common/ordered.hpp"
#include "algebra/common/tally.hpp"

#include <utility>

namespace crypto::count {

template <class Inner>
struct Integer : Ordered<Integer<Inner>> {
    Inner inner;

    Integer(long value = 0) : inner(value) {}
    Integer(Inner value) : inner(std::move(value)) {}

    static Integer from_bytes(const Bytes &bytes) { return Inner::from_bytes(bytes); }
    Bytes to_bytes(size_t width) const { return inner.to_bytes(width); }
    size_t bits() const { return inner.bits(); }
    bool bit(size_t index) const { return inner.bit(index); }
    int compare(const Integer &other) const { return inner.compare(other.inner); }
    bool is_prime() const { return inner.is_prime(); }

    Integer inverse_mod(const Integer &modulus) const {
        tally.inversions++;
        return inner.inverse_mod(modulus.inner);
    }

    Integer operator-() const { return -inner; }
    Integer operator<<(size_t count) const { return inner << count; }
    Integer operator>>(size_t count) const { return inner >> count; }
    friend Integer operator+(const Integer &a, const Integer &b) { return a.inner + b.inner; }
    friend Integer operator-(const Integer &a, const Integer &b) { return a.inner - b.inner; }
    friend Integer operator*(const Integer &a, const Integer &b) { return a.inner * b.inner; }
    friend Integer operator/(const Integer &a, const Integer &b) { return a.inner / b.inner; }
    friend Integer operator%(const Integer &a, const Integer &b) { return a.inner % b.inner; }
};

template <class Base>
class Modulus {
    using Number = Integer<typename Base::Integer>;

public:
    explicit Modulus(const Number &odd) : n(odd), inner(odd.inner) {}
    const Number &value() const { return n; }
    Number mul(const Number &a, const Number &b) const { return inner.mul(a.inner, b.inner); }

    Number pow(const Number &base, const Number &exponent) const {
        tally.exp_zn++;
        return inner.pow(base.inner, exponent.inner);
    }

private:
    Number n;
    typename Base::Modulus inner;
};

} // namespace crypto::count
