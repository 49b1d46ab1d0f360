// Barreto-Lynn-Scott curves of degree 12: r = x^4 - x^2 + 1 and p = (x - 1)^2 r / 3 + x.
#include "ate.hpp"
#include "bls12_381_isogenies.hpp"

namespace crypto::gmp {
namespace {

template <class C>
struct Bls12 {
    using G1 = Jacobian<Fp<C>>;
    using G2 = Jacobian<Fp2<C>>;
    using X = Seed<C>;

    static constexpr char twist_type = 'M';
    static constexpr size_t xi_real = 1;

    static Integer loop_count(const Integer &x) { return x; }
    static void finish_loop(Fp12<C> &, AteWalk<C> &) {}

    // 3 (p^4 - p^2 + 1) / r = (x - 1)^2 (x + p)(x^2 + p^2 - 1) + 3 (Hayashida, Hayasaka, Teruya).
    [[gnu::noinline]] static Fp12<C> hard_part(const Fp12<C> &f) {
        Fp12<C> t = X::power(f) * conjugate(f);
        t = X::power(t) * conjugate(t);
        t = X::power(t) * frobenius(t);
        Fp12<C> result = X::power(X::power(t));
        result = result * frobenius(frobenius(t));
        result = result * conjugate(t);
        result = result * cyclotomic_square(f);
        return result * f;
    }

    // lambda = -x^2
    [[gnu::cold]] static std::vector<Lattice::Vector> g1_basis(const Integer &x) {
        return {{x * x, 1}, {1, 1 - x * x}};
    }

    // lambda = x
    [[gnu::cold]] static std::vector<Lattice::Vector> frobenius_basis(const Integer &x) {
        return {{x, -1, 0, 0}, {0, x, -1, 0}, {0, 0, x, -1}, {1, 0, -1, x}};
    }

    template <class Element>
    static Element times_eigenvalue(const Element &e) {
        return X::times(e);
    }

    // Since phi^2 + phi + 1 = 0, this holds only if (x^4 - x^2 + 1) p is infinity.
    static bool in_g1(const G1 &p) { return AteG1<C>::phi(p) == -X::times(X::times(p)); }

    static G1 clear_g1_cofactor(const G1 &p) { return p + -X::times(p); }

    // (x^2 - x - 1) + (x - 1) psi + 2 psi^2, after Budroni and Pintore.
    static G2 clear_g2_cofactor(const G2 &q) {
        const auto psi = AteG2<C>::psi;
        const G2 sum = X::times(q) + psi(q);
        return X::times(sum) + -(sum + q) + psi(psi(q.twice()));
    }
};

struct Bls12_381 : Bls12<Bls12_381> {
    static constexpr size_t field_bits = 381, x_weight = 6;
    struct Maps;
};

struct Bls12_381::Maps {
    using C = Bls12_381;
    IsogenyMap<Fp<C>> g1{G1Suite{}, [](const char *hex) { return constant<C>(hex); }};
    IsogenyMap<Fp2<C>> g2{G2Suite{}, [](const auto &hex) { return constant<C>(hex); }};
};

struct Bls12_638 : Bls12<Bls12_638> {
    static constexpr size_t field_bits = 638, x_weight = 4;
    using Maps = GeneralMaps<Bls12_638>;
};

} // namespace

Engines bls12_engines(const Curve &curve) {
    if (curve.name == std::string_view("bls12-381"))
        return ate_engines<Bls12_381>(curve);
    if (curve.name == std::string_view("bls12-638"))
        return ate_engines<Bls12_638>(curve);
    refuse_field(curve);
}

} // namespace crypto::gmp
