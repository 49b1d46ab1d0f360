// One installation of RELIC: the curves of its field size, its pairing, and its own signatures.
#pragma once

#include "algebra/relic/groups.hpp"
#include "algebra/relic/signatures.hpp"
#include "relic/installation.hpp" // written by configure.sh

namespace crypto::relic {

struct Algebra {
    static constexpr const char *name = "relic";
    static std::string version();
    static std::string refusal(const Curve &);
    static std::string refusal(int modulus_bits);
    static void select(const Curve &);

    using Integer = relic::Integer;
    using Modulus = relic::Modulus;
    using Scalar = relic::Scalar;
    using G1 = relic::G1;

    static constexpr bool has_pairing = RELIC_HAS_PAIRING;
    using G2 = relic::G2;
    using GT = relic::GT;
    static GT pair(const G1 &, const G2 &);
    static GT pair_product(const std::vector<std::pair<G1, G2>> &);

    static constexpr bool has_own_rsa = RELIC_HAS_RSA;
    static constexpr bool has_own_ecdsa = RELIC_HAS_ECDSA;
    static constexpr bool has_own_ed25519 = false;
    using OwnRsa = relic::OwnRsa;
    using OwnEcdsa = relic::OwnEcdsa;
};

} // namespace crypto::relic
