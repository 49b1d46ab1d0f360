// Shamir's identity-based signature (CRYPTO 1984).
#pragma once

#include "schemes/layout.hpp"
#include "schemes/rsa_keys.hpp"

namespace crypto {

// Interpolates ECRYPT II's table of equivalent key sizes, and extends it at both ends.
inline int rsa_security_bits(int bits) {
    constexpr int modulus[] = {816, 1248, 2432, 3248, 5312}, level[] = {64, 80, 112, 128, 160};
    int i = 0;
    while (i < 3 && bits > modulus[i + 1])
        i++;
    const int run = modulus[i + 1] - modulus[i];
    return (level[i] * run + (bits - modulus[i]) * (level[i + 1] - level[i]) + run - 1) / run;
}

template <class A>
struct ShIbs {
    using Integer = typename A::Integer;

    struct Strength {
        Integer e;
        size_t hash_length;

        // Forgeable: one h in e is a multiple of e, and then no key is needed.
        static Strength published() { return {Integer(usual_exponent), 20}; }

        static Strength secure(int bits) {
            const size_t length = bytes_for(2 * size_t(rsa_security_bits(bits)));
            const Integer start = (Integer(1) << 8 * length) + Integer(1);
            return {start + Integer(gap_to_prime(start)), length};
        }
    };

    struct Signature {
        Integer s, t;
    };

    typename A::Modulus n;
    Strength strength;

    size_t width() const { return bytes_for(n.value().bits()); }

    Integer H1(const Bytes &id) const { return hash_below(n.value(), "sh-ibs H1", {id}); }

    Integer H2(const Integer &t, const Bytes &m) const {
        return Integer::from_bytes(
            hash_bytes("sh-ibs H2", {t.to_bytes(width()), m}, strength.hash_length));
    }

    Integer extract(const Integer &d, const Bytes &id) const { return n.pow(H1(id), d); }

    Signature sign(const Integer &s_id, const Bytes &m) const {
        const Integer r = random_below(n.value());
        const Integer t = n.pow(r, strength.e);
        return {n.mul(s_id, n.pow(r, H2(t, m))), t};
    }

    bool verify(const Bytes &id, const Bytes &m, const Signature &signature) const {
        const auto &[s, t] = signature;
        const auto in_range = [&](const Integer &x) { return Integer(0) < x && x < n.value(); };
        return in_range(s) && in_range(t) &&
               n.pow(s, strength.e) == n.mul(H1(id), n.pow(t, H2(t, m)));
    }

    void layout(Wire &wire, Signature &signature) const {
        wire.integer(signature.s, width());
        wire.integer(signature.t, width());
    }
};

} // namespace crypto
