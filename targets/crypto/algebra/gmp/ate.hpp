// The optimal ate pairing. What differs between BN and BLS12 comes from C (bn.cpp, bls12.cpp).
#pragma once

#include "ate_groups.hpp"
#include "ate_lines.hpp"
#include "hash_to_curve.hpp"

namespace crypto::gmp {

template <class C>
class AtePairing final : public TargetEngine<AteTarget<C>> {
public:
    Handle hash_to_g1(std::string_view tag, const Bytes &message) const override {
        return wrap(C::clear_g1_cofactor(hash_to_curve(maps.g1, tag, message)));
    }

    Handle hash_to_g2(std::string_view tag, const Bytes &message) const override {
        return wrap(C::clear_g2_cofactor(hash_to_curve(maps.g2, tag, message)));
    }

    Handle pair_product(const HandlePairs &pairs) const override {
        return wrap(Unitary<Fp12<C>>{C::hard_part(easy_part(miller_loop(pairs)))});
    }

private:
    [[gnu::noinline]] static std::vector<AteWalk<C>> start_walks(const HandlePairs &pairs) {
        std::vector<AteWalk<C>> walks;
        walks.reserve(pairs.size());
        for (const auto &pair : pairs) {
            const auto p = unwrap<Jacobian<Fp<C>>>(pair.first).affine();
            const auto q = unwrap<Jacobian<Fp2<C>>>(pair.second).affine();
            if (!p.is_infinity && !q.is_infinity)
                walks.push_back({p, q, q.x, q.y, Fp2<C>::one()});
        }
        return walks;
    }

    // All pairs share the squarings of f.
    [[gnu::noinline]] Fp12<C> miller_loop(const HandlePairs &pairs) const {
        std::vector<AteWalk<C>> walks = start_walks(pairs);
        Fp12<C> f = Fp12<C>::one();
        for (size_t i = loop.size() - 1; i-- > 0;) {
            if (i + 2 < loop.size())
                f = square(f);
            for (AteWalk<C> &walk : walks) {
                f = f * walk.double_step();
                if (loop[i] != 0)
                    f = f * walk.add_step(loop[i] == sign() ? walk.q : -walk.q);
            }
        }
        if (sign() < 0)
            f.c1 = -f.c1;
        for (AteWalk<C> &walk : walks) {
            if (sign() < 0)
                walk.y = -walk.y;
            C::finish_loop(f, walk);
        }
        return f;
    }

    // f^((p^6 - 1)(p^2 + 1)), which is cyclotomic.
    [[gnu::noinline]] static Fp12<C> easy_part(const Fp12<C> &f) {
        const Fp12<C> unitary = conjugate(f) * inverse(f);
        return frobenius(frobenius(unitary)) * unitary;
    }

    int sign() const { return loop.back(); }

    Naf loop = naf(C::loop_count(Seed<C>::x));
    typename C::Maps maps;
};

template <class C>
struct GeneralMaps {
    GeneralMap<Fp<C>> g1;
    GeneralMap<Fp2<C>> g2;
};

template <class C>
[[gnu::cold]] Engines ate_engines(const Curve &curve) {
    const Twist &twist = *curve.twist;
    const Jacobian<Fp<C>> g1 = set_base_curve<C>(curve);
    const Jacobian<Fp2<C>> g2{constant<C>(twist.gx), constant<C>(twist.gy), Fp2<C>::one()};
    Equation<Fp2<C>>::set(Fp2<C>::zero(), constant<C>(twist.b));
    Frobenius<C>::set();
    Seed<C>::set(twist);
    AteG1<C>::set(g1);
    AteG2<C>::set();
    return {std::make_unique<Points<AteG1<C>>>(g1, curve),
            std::make_unique<Points<AteG2<C>>>(g2, curve), std::make_unique<AtePairing<C>>()};
}

} // namespace crypto::gmp
