// What schemes and a library's own RSA and ECDSA hand to each other.
#pragma once

namespace crypto {

template <class Integer>
struct RsaKey {
    Integer n, e, d, p, q;
    Integer dp, dq, q_inverse; // d mod (p - 1), d mod (q - 1), 1 / q mod p
};

template <class Integer>
struct EcdsaSignature {
    Integer r, s;
};

} // namespace crypto
