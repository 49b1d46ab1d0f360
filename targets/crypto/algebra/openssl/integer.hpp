#pragma once

#include "algebra/common/bytes.hpp"
#include "algebra/common/ordered.hpp"
#include "algebra/openssl/handle.hpp"

namespace crypto::openssl {

class Integer : public Ordered<Integer> {
public:
    Integer(long value = 0);
    Integer(const Integer &other) : Integer(copy_of(other.get())) {}
    Integer(Integer &&) = default;
    Integer &operator=(Integer other) {
        number.swap(other.number);
        return *this;
    }

    static Integer copy_of(const BIGNUM *);
    static Integer from_bytes(const Bytes &);
    Bytes to_bytes(size_t width) const;
    size_t bits() const;
    bool bit(size_t index) const;
    int compare(const Integer &) const;
    Integer inverse_mod(const Integer &modulus) const;
    bool is_prime() const;

    Integer operator-() const;
    Integer operator<<(size_t) const;
    Integer operator>>(size_t) const;
    friend Integer operator+(const Integer &, const Integer &);
    friend Integer operator-(const Integer &, const Integer &);
    friend Integer operator*(const Integer &, const Integer &);
    friend Integer operator/(const Integer &, const Integer &);
    friend Integer operator%(const Integer &, const Integer &);

    const BIGNUM *get() const { return number.get(); }
    BIGNUM *get() { return number.get(); }
    BIGNUM *duplicate() const; // for calls that take ownership

private:
    Handle<BIGNUM> number;
};

class Modulus {
public:
    explicit Modulus(const Integer &n);
    const Integer &value() const { return n; }
    Integer mul(const Integer &, const Integer &) const;
    Integer pow(const Integer &base, const Integer &exponent) const;

private:
    Integer n;
    std::shared_ptr<BN_MONT_CTX> montgomery;
};

} // namespace crypto::openssl
