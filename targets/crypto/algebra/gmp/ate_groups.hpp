// G1, G2 and GT of a BN or BLS12 curve C, with the endomorphisms that split their scalars.
#pragma once

#include "cyclotomic.hpp"
#include "points.hpp"
#include "unitary.hpp"

namespace crypto::gmp {

// The family's parameter.
template <class C>
struct Seed {
    inline static Integer x;
    inline static Naf digits;

    [[gnu::cold]] static void set(const Twist &twist) {
        x = Integer::from_hex(twist.x) * (twist.x_is_negative ? -1 : 1);
        digits = naf(x);
    }

    template <class F>
    static Jacobian<F> times(const Jacobian<F> &p) {
        return times_sparse(p, digits);
    }

    static Unitary<Fp12<C>> times(const Unitary<Fp12<C>> &f) { return {power(f.value)}; }
    static Fp12<C> power(const Fp12<C> &f) { return sparse_power(f, digits); }
};

// (x, y) -> (beta x, y), for a cube root of unity beta (Gallant, Lambert and Vanstone).
template <class C>
struct AteG1 {
    using Field = Fp<C>;
    using Element = Jacobian<Field>;
    static constexpr size_t dimension = 2;

    inline static Lattice lattice;
    inline static Field beta;

    [[gnu::cold]] static void set(const Element &generator) {
        const std::vector<Lattice::Vector> basis = C::g1_basis(Seed<C>::x);
        lattice = Lattice(basis);
        // Of the two roots, take the one under which the basis sums to infinity.
        beta = norm(Frobenius<C>::factors[2]);
        if (!(times_sparse(generator, naf(-basis[0][0])) ==
              times_sparse(phi(generator), naf(basis[0][1]))))
            beta = square(beta);
    }

    static AffinePoint<Field> endomorphism(const AffinePoint<Field> &p) {
        return {beta * p.x, p.y, p.is_infinity};
    }

    static Element phi(const Element &p) { return {beta * p.x, p.y, p.z}; }
    static bool contains(const Element &p) { return C::in_g1(p); }
};

// psi is the p-power map carried to the twist (Galbraith, Lin and Scott).
template <class C>
struct AteG2 {
    using Field = Fp2<C>;
    using Element = Jacobian<Field>;
    static constexpr size_t dimension = 4;

    inline static Lattice lattice;
    inline static Field x_factor, y_factor;

    [[gnu::cold]] static void set() {
        lattice = Lattice(C::frobenius_basis(Seed<C>::x));
        const auto &factors = Frobenius<C>::factors;
        x_factor = C::twist_type == 'D' ? factors[2] : inverse(factors[2]);
        y_factor = C::twist_type == 'D' ? factors[3] : inverse(factors[3]);
    }

    [[gnu::noinline]] static AffinePoint<Field> endomorphism(const AffinePoint<Field> &q) {
        return {conjugate(q.x) * x_factor, conjugate(q.y) * y_factor, q.is_infinity};
    }

    [[gnu::noinline]] static Element psi(const Element &q) {
        const AffinePoint<Field> image = endomorphism({q.x, q.y});
        return {image.x, image.y, conjugate(q.z)};
    }

    // Only in the subgroup does psi multiply by p mod r (Scott, eprint 2021/1130).
    static bool contains(const Element &q) { return psi(q) == C::times_eigenvalue(q); }
};

template <class C>
struct AteTarget {
    using Field = Fp12<C>;
    using Element = Unitary<Field>;
    static constexpr size_t dimension = 4;

    static constexpr const Lattice &lattice = AteG2<C>::lattice;

    static Element endomorphism(const Element &f) { return {frobenius(f.value)}; }

    static bool contains(const Field &f) {
        return is_cyclotomic(f) && frobenius(f) == C::times_eigenvalue(Element{f}).value;
    }
};

} // namespace crypto::gmp
