// Integers of any size and their residues, on mpz.
#pragma once

#include "algebra/common/bytes.hpp"
#include "algebra/common/ordered.hpp"

#include <gmp.h>

namespace crypto::gmp {

class Integer : public Ordered<Integer> {
public:
    Integer() noexcept;
    Integer(long small) noexcept;
    Integer(const Integer &other) noexcept;
    Integer(Integer &&other) noexcept;
    Integer &operator=(Integer other) noexcept;
    ~Integer();

    static Integer from_bytes(const Bytes &bytes);
    static Integer from_hex(std::string_view digits);
    Bytes to_bytes(size_t width) const;

    size_t bits() const;
    bool bit(size_t index) const;
    int compare(const Integer &other) const { return mpz_cmp(value, other.value); }
    Integer inverse_mod(const Integer &modulus) const;
    bool is_prime() const;

    mpz_ptr get() { return value; }
    mpz_srcptr get() const { return value; }

private:
    mpz_t value;
};

Integer operator-(const Integer &a);
Integer operator+(const Integer &a, const Integer &b);
Integer operator-(const Integer &a, const Integer &b);
Integer operator*(const Integer &a, const Integer &b);
Integer operator/(const Integer &a, const Integer &b); // rounds down
Integer operator%(const Integer &a, const Integer &b); // never negative
Integer operator<<(const Integer &a, size_t bits);
Integer operator>>(const Integer &a, size_t bits);

class Modulus {
public:
    explicit Modulus(const Integer &odd) : n(odd) {}

    const Integer &value() const { return n; }
    Integer mul(const Integer &a, const Integer &b) const { return a * b % n; }
    Integer pow(const Integer &base, const Integer &exponent) const;

private:
    Integer n;
};

} // namespace crypto::gmp
