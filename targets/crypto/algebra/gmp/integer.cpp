#include "integer.hpp"

#include <stdexcept>

namespace crypto::gmp {
namespace {

template <class Function, class... Operands>
Integer result_of(Function function, Operands... operands) {
    Integer result;
    function(result.get(), operands...);
    return result;
}

// GMP answers a division by zero with a signal.
mpz_srcptr divisor(const Integer &value) {
    if (mpz_sgn(value.get()) == 0)
        throw std::runtime_error("division by zero");
    return value.get();
}

} // namespace

// GMP aborts when memory runs out, so none of these throws.
Integer::Integer() noexcept { mpz_init(value); }
Integer::Integer(long small) noexcept { mpz_init_set_si(value, small); }
Integer::Integer(const Integer &other) noexcept { mpz_init_set(value, other.value); }
Integer::Integer(Integer &&other) noexcept : Integer() { mpz_swap(value, other.value); }
Integer::~Integer() { mpz_clear(value); }

Integer &Integer::operator=(Integer other) noexcept {
    mpz_swap(value, other.value);
    return *this;
}

Integer Integer::from_bytes(const Bytes &bytes) {
    Integer result;
    mpz_import(result.value, bytes.size(), 1, 1, 1, 0, bytes.data());
    return result;
}

Integer Integer::from_hex(std::string_view digits) { return from_bytes(crypto::from_hex(digits)); }

Bytes Integer::to_bytes(size_t width) const {
    const size_t used = bytes_for(bits());
    if (used > width)
        throw std::runtime_error("an integer of " + std::to_string(used) +
                                 " bytes does not fit in " + std::to_string(width));
    Bytes bytes(width);
    if (used > 0)
        mpz_export(bytes.data() + (width - used), nullptr, 1, 1, 1, 0, value);
    return bytes;
}

size_t Integer::bits() const { return mpz_sgn(value) == 0 ? 0 : mpz_sizeinbase(value, 2); }

// mpz_tstbit would read a negative number in two's complement.
bool Integer::bit(size_t index) const {
    const mp_limb_t limb = mpz_getlimbn(value, static_cast<mp_size_t>(index / GMP_LIMB_BITS));
    return (limb >> (index % GMP_LIMB_BITS)) & 1;
}

Integer Integer::inverse_mod(const Integer &modulus) const {
    Integer result;
    if (!mpz_invert(result.value, value, divisor(modulus)))
        throw std::runtime_error("the integer has no inverse");
    return result;
}

// From GMP 6.2 on, up to 24 repetitions mean one Baillie-PSW test.
bool Integer::is_prime() const { return mpz_sgn(value) > 0 && mpz_probab_prime_p(value, 24) != 0; }

Integer operator-(const Integer &a) { return result_of(mpz_neg, a.get()); }
Integer operator+(const Integer &a, const Integer &b) {
    return result_of(mpz_add, a.get(), b.get());
}
Integer operator-(const Integer &a, const Integer &b) {
    return result_of(mpz_sub, a.get(), b.get());
}
Integer operator*(const Integer &a, const Integer &b) {
    return result_of(mpz_mul, a.get(), b.get());
}
Integer operator/(const Integer &a, const Integer &b) {
    return result_of(mpz_fdiv_q, a.get(), divisor(b));
}
Integer operator%(const Integer &a, const Integer &b) {
    return result_of(mpz_mod, a.get(), divisor(b));
}
Integer operator<<(const Integer &a, size_t bits) { return result_of(mpz_mul_2exp, a.get(), bits); }
Integer operator>>(const Integer &a, size_t bits) {
    return result_of(mpz_fdiv_q_2exp, a.get(), bits);
}

Integer Modulus::pow(const Integer &base, const Integer &exponent) const {
    if (mpz_sgn(exponent.get()) < 0)
        return pow(base.inverse_mod(n), -exponent);
    return result_of(mpz_powm, base.get(), exponent.get(), divisor(n));
}

} // namespace crypto::gmp
