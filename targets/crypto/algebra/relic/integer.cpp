#include "algebra/relic/raw.hpp"

namespace crypto::relic {
namespace {

template <class Fill>
Integer integer(Fill fill) {
    return Integer(made<Bn>("integer arithmetic", fill));
}

// Built without CHECK, RELIC would write past the end of a number that is too long.
void require_room(size_t bits) {
    if (bits > (RLC_BN_SIZE - 1) * RLC_DIG)
        throw std::runtime_error("a number of " + std::to_string(bits) +
                                 " bits needs a RELIC with a larger BN_PRECI than " +
                                 std::to_string(BN_PRECI));
}

void require_divisor(const Integer &divisor) {
    if (divisor.bits() == 0)
        throw std::runtime_error("division by zero");
}

bool is_negative(const Integer &x) { return bn_sign(bn(x)) == RLC_NEG; }

} // namespace

Integer::Integer(long number)
    : Integer(integer([&](bn_t r) {
          const unsigned long magnitude = number < 0 ? 0ul - number : number;
          std::uint8_t bytes[sizeof magnitude];
          for (size_t i = 0; i < sizeof bytes; i++)
              bytes[sizeof bytes - 1 - i] = static_cast<std::uint8_t>(magnitude >> 8 * i);
          bn_read_bin(r, bytes, sizeof bytes);
          if (number < 0)
              bn_neg(r, r);
      })) {}

Integer Integer::from_bytes(const Bytes &bytes) {
    if (bytes.empty())
        return {};
    require_room(8 * bytes.size());
    return integer([&](bn_t r) { bn_read_bin(r, bytes.data(), bytes.size()); });
}

Bytes Integer::to_bytes(size_t width) const {
    const size_t length = bytes_for(bits());
    if (length > width)
        throw std::runtime_error("an integer of " + std::to_string(length) +
                                 " bytes does not fit in " + std::to_string(width));
    Bytes bytes(width);
    if (length != 0)
        bn_write_bin(bytes.data(), width, value->v);
    return bytes;
}

size_t Integer::bits() const { return bn_bits(value->v); }
bool Integer::bit(size_t index) const { return index < bits() && bn_get_bit(value->v, index); }
int Integer::compare(const Integer &other) const { return bn_cmp(value->v, bn(other)); }

Integer Integer::operator+(const Integer &other) const {
    require_room(std::max(bits(), other.bits()));
    return integer([&](bn_t r) { bn_add(r, value->v, bn(other)); });
}

Integer Integer::operator-(const Integer &other) const {
    require_room(std::max(bits(), other.bits()));
    return integer([&](bn_t r) { bn_sub(r, value->v, bn(other)); });
}

Integer Integer::operator-() const {
    return bits() == 0 ? *this : integer([&](bn_t r) { bn_neg(r, value->v); });
}

Integer Integer::operator*(const Integer &other) const {
    require_room(bits() + other.bits());
    return integer([&](bn_t r) { bn_mul(r, value->v, bn(other)); });
}

Integer Integer::operator/(const Integer &divisor) const {
    require_divisor(divisor);
    return integer([&](bn_t r) { bn_div(r, value->v, bn(divisor)); });
}

Integer Integer::operator%(const Integer &divisor) const {
    require_divisor(divisor);
    if (is_negative(*this)) { // RELIC's versions differ on these
        const Integer rest = -*this % divisor;
        return rest.bits() == 0 ? rest : divisor - rest;
    }
    if (*this < divisor)
        return *this;
    return integer([&](bn_t r) { bn_mod_basic(r, value->v, bn(divisor)); });
}

Integer Integer::operator<<(size_t count) const {
    require_room(bits() + count);
    return integer([&](bn_t r) { bn_lsh(r, value->v, count); });
}

Integer Integer::operator>>(size_t count) const {
    return count >= bits() ? Integer() : integer([&](bn_t r) { bn_rsh(r, value->v, count); });
}

Integer Integer::inverse_mod(const Integer &modulus) const {
    const Integer residue = *this % modulus;
    const Bn gcd;
    const Integer factor =
        integer([&](bn_t r) { bn_gcd_ext(gcd.v, r, nullptr, bn(residue), bn(modulus)); });
    if (bn_cmp_dig(gcd.v, 1) != RLC_EQ)
        throw std::runtime_error("the number has no inverse");
    return factor % modulus;
}

bool Integer::is_prime() const {
    const bool prime = !is_negative(*this) && bits() > 1 && bn_is_prime(value->v);
    throw_if_failed("a test for a prime");
    return prime;
}

Integer Modulus::pow(const Integer &base, const Integer &exponent) const {
    require_room(2 * n.bits());
    return integer([&](bn_t r) { bn_mxp(r, bn(base), bn(exponent), bn(n)); });
}

} // namespace crypto::relic
