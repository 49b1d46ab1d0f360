// The host's libcrypto: integers, every curve as a plain group, and its own signatures.
#pragma once

#include "algebra/openssl/signatures.hpp"

namespace crypto::openssl {

struct Algebra {
    static constexpr const char *name = "openssl";
    static std::string version();
    static std::string refusal(const Curve &);
    static std::string refusal(int modulus_bits);
    static void select(const Curve &);

    using Integer = openssl::Integer;
    using Modulus = openssl::Modulus;
    using Scalar = openssl::Scalar;
    using G1 = Point;
    static constexpr bool has_pairing = false;

    static constexpr bool has_own_rsa = true;
    static constexpr bool has_own_ecdsa = true;
    static constexpr bool has_own_ed25519 = true;
    using OwnRsa = openssl::OwnRsa;
    using OwnEcdsa = openssl::OwnEcdsa;
    using OwnEd25519 = openssl::OwnEd25519;
};

} // namespace crypto::openssl
