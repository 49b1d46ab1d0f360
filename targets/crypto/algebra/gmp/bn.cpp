// Barreto-Naehrig curves: r = 36x^4 + 36x^3 + 18x^2 + 6x + 1 and p = r + 6x^2.
#include "ate.hpp"

namespace crypto::gmp {
namespace {

template <class C>
struct Bn {
    using G1 = Jacobian<Fp<C>>;
    using G2 = Jacobian<Fp2<C>>;
    using X = Seed<C>;
    using Maps = GeneralMaps<C>;

    static constexpr char twist_type = 'D';

    static Integer loop_count(const Integer &x) { return 6 * x + 2; }

    static void finish_loop(Fp12<C> &f, AteWalk<C> &walk) {
        const auto image = AteG2<C>::endomorphism(walk.q);
        f = f * walk.add_step(image);
        f = f * walk.add_step(-AteG2<C>::endomorphism(image));
    }

    // The power 2x(6x^2 + 3x + 1)(p^4 - p^2 + 1) / r, after Fuentes-Castaneda, Knapp and
    // Rodriguez-Henriquez. With a = 12x^3 + 6x^2 + 6x and b = a - 2x, that is
    // (a + 6x^2 + 1) + b p + a p^2 + (b - 1) p^3.
    [[gnu::noinline]] static Fp12<C> hard_part(const Fp12<C> &f) {
        const Fp12<C> f_2x = X::power(cyclotomic_square(f));
        Fp12<C> a = cyclotomic_square(f_2x) * f_2x;
        const Fp12<C> f_6xx = X::power(a);
        a = a * f_6xx;
        a = a * X::power(cyclotomic_square(f_6xx));
        const Fp12<C> b = a * conjugate(f_2x);
        Fp12<C> result = frobenius(b * conjugate(f));
        result = frobenius(result * a);
        result = frobenius(result * b);
        return result * a * f_6xx * f;
    }

    [[gnu::cold]] static std::vector<Lattice::Vector> g1_basis(const Integer &x) {
        return {{(6 * x + 2) * x, -2 * x - 1}, {2 * x + 1, (6 * x + 4) * x + 1}};
    }

    // Galbraith and Scott's, for lambda = 6x^2.
    [[gnu::cold]] static std::vector<Lattice::Vector> frobenius_basis(const Integer &x) {
        const Integer odd = 2 * x + 1;
        return {{x + 1, x, x, -2 * x},
                {odd, -x, -x - 1, -x},
                {2 * x, odd, odd, odd},
                {x - 1, 2 * odd, 2 - odd, x - 1}};
    }

    // 6x^2 e
    template <class Element>
    static Element times_eigenvalue(const Element &e) {
        const Element two = X::times(X::times(e)).twice();
        return two.twice() + two;
    }

    static bool in_g1(const G1 &) { return true; }
    static G1 clear_g1_cofactor(const G1 &p) { return p; }

    // x + 3x psi + x psi^2 + psi^3, by the authors of the hard part.
    static G2 clear_g2_cofactor(const G2 &q) {
        const auto psi = AteG2<C>::psi;
        const G2 xq = X::times(q);
        return xq + psi(xq.twice() + xq + psi(xq + psi(q)));
    }
};

struct Bn158 : Bn<Bn158> {
    static constexpr size_t field_bits = 158, xi_real = 4, x_weight = 4;
};

struct Bn254 : Bn<Bn254> {
    static constexpr size_t field_bits = 254, xi_real = 1, x_weight = 3;
};

} // namespace

Engines bn_engines(const Curve &curve) {
    if (curve.name == std::string_view("bn158"))
        return ate_engines<Bn158>(curve);
    if (curve.name == std::string_view("bn254"))
        return ate_engines<Bn254>(curve);
    refuse_field(curve);
}

} // namespace crypto::gmp
