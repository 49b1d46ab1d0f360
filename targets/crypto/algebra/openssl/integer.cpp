#include "algebra/openssl/integer.hpp"

#include <openssl/bn.h>

#include <stdexcept>

namespace crypto::openssl {

// Calls an OpenSSL function whose first argument receives the result.
template <class Function, class... Arguments>
static Integer compute(Function function, Arguments... arguments) {
    Integer result;
    checked(function(result.get(), arguments...));
    return result;
}

Integer::Integer(long value) : number(checked(BN_new())) {
    if (value == 0)
        return;
    const auto word = static_cast<unsigned long>(value);
    checked(BN_set_word(get(), value < 0 ? 0 - word : word));
    BN_set_negative(get(), value < 0);
}

Integer Integer::copy_of(const BIGNUM *other) { return compute(BN_copy, other); }
BIGNUM *Integer::duplicate() const { return checked(BN_dup(get())); }

Integer Integer::from_bytes(const Bytes &bytes) {
    Integer result;
    if (!bytes.empty())
        checked(BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), result.get()));
    return result;
}

Bytes Integer::to_bytes(size_t width) const {
    if (bytes_for(bits()) > width)
        throw std::runtime_error("an integer does not fit in " + std::to_string(width) + " bytes");
    Bytes bytes(width);
    if (width != 0)
        BN_bn2binpad(get(), bytes.data(), static_cast<int>(width));
    return bytes;
}

size_t Integer::bits() const { return static_cast<size_t>(BN_num_bits(get())); }
bool Integer::bit(size_t index) const { return BN_is_bit_set(get(), static_cast<int>(index)); }
int Integer::compare(const Integer &other) const { return BN_cmp(get(), other.get()); }

Integer Integer::inverse_mod(const Integer &modulus) const {
    return compute(BN_mod_inverse, get(), modulus.get(), scratch());
}

bool Integer::is_prime() const {
    const int trial_division = 1;
    const int verdict =
        BN_is_prime_fasttest_ex(get(), BN_prime_checks, scratch(), trial_division, nullptr);
    checked(verdict >= 0);
    return verdict == 1;
}

Integer Integer::operator-() const { return Integer() - *this; }
Integer Integer::operator<<(size_t n) const {
    return compute(BN_lshift, get(), static_cast<int>(n));
}
Integer Integer::operator>>(size_t n) const {
    return compute(BN_rshift, get(), static_cast<int>(n));
}
Integer operator+(const Integer &a, const Integer &b) { return compute(BN_add, a.get(), b.get()); }
Integer operator-(const Integer &a, const Integer &b) { return compute(BN_sub, a.get(), b.get()); }
Integer operator*(const Integer &a, const Integer &b) {
    return compute(BN_mul, a.get(), b.get(), scratch());
}
Integer operator/(const Integer &a, const Integer &b) {
    return compute(BN_div, nullptr, a.get(), b.get(), scratch());
}
Integer operator%(const Integer &a, const Integer &b) {
    return compute(BN_nnmod, a.get(), b.get(), scratch());
}

Modulus::Modulus(const Integer &odd) : n(odd), montgomery(checked(BN_MONT_CTX_new()), Free()) {
    checked(BN_MONT_CTX_set(montgomery.get(), n.get(), scratch()));
}

Integer Modulus::mul(const Integer &a, const Integer &b) const {
    const Integer scaled = compute(BN_to_montgomery, a.get(), montgomery.get(), scratch());
    return compute(BN_mod_mul_montgomery, scaled.get(), b.get(), montgomery.get(), scratch());
}

Integer Modulus::pow(const Integer &base, const Integer &exponent) const {
    return compute(BN_mod_exp_mont, base.get(), exponent.get(), n.get(), scratch(),
                   montgomery.get());
}

} // namespace crypto::openssl
