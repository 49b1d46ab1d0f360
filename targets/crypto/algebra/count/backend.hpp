// Runs a scheme on the GMP back end, and adds what it asks for to crypto::tally.
#pragma once

#include "algebra/count/groups.hpp"
#include "algebra/gmp/backend.hpp"

namespace crypto::count {

struct Algebra {
    using Base = gmp::Algebra;

    static constexpr const char *name = "count";
    static std::string version() { return Base::version(); }
    static std::string refusal(const Curve &curve) { return Base::refusal(curve); }
    static std::string refusal(int modulus_bits) { return Base::refusal(modulus_bits); }

    static void select(const Curve &curve) {
        Base::Scalar::set_order(Scalar::order().inner);
        Base::select(curve);
    }

    using Integer = count::Integer<Base::Integer>;
    using Modulus = count::Modulus<Base>;
    using Scalar = count::Scalar<Base>;
    using G1 = Point<Base, Base::G1, &Tally::exp_g1>;
    using G2 = Point<Base, Base::G2, &Tally::exp_g2>;
    using GT = Target<Base>;

    static constexpr bool has_pairing = true;
    static GT pair(const G1 &P, const G2 &Q) { return pair_product({{P, Q}}); }

    static GT pair_product(const std::vector<std::pair<G1, G2>> &pairs) {
        std::vector<std::pair<Base::G1, Base::G2>> inner;
        for (const auto &[P, Q] : pairs)
            inner.emplace_back(P.inner, Q.inner);
        tally.pairings += pairs.size();
        return {Base::pair_product(inner)};
    }

    static constexpr bool has_own_rsa = false;
    static constexpr bool has_own_ecdsa = false;
    static constexpr bool has_own_ed25519 = false;
};

} // namespace crypto::count
