// The reduced Tate pairing on y^2 = x^3 + ax with p = 3 mod 4, through the map (x, y) -> (-x, uy).
// Factors in Fp, vertical lines among them, are left out: the final exponentiation removes them.
#pragma once

#include "hash_to_curve.hpp"
#include "plain.hpp"
#include "unitary.hpp"

namespace crypto::gmp {

template <class C>
struct TateTarget : Unsplit<Unitary<Fp2<C>>> {
    using Field = Fp2<C>;

    static bool contains(const Field &f) {
        return norm(f) == Fp<C>::one() &&
               Windows<TateTarget>({f}).times(PlainGroup<C>::order).value == Field::one();
    }
};

// One pair's way through the Miller loop. Each step moves t and gives its line's value at q.
template <class C>
struct TateWalk {
    using F = Fp<C>;

    AffinePoint<F> p, q;
    Jacobian<F> t;

    [[gnu::noinline]] Fp2<C> double_step() {
        const F zz = square(t.z);
        const F slope = Equation<F>::tangent_given(t.x, zz);
        const F two_yy = doubled(square(t.y));
        const F real = slope * (zz * q.x + t.x) - two_yy;
        t = t.twice_given(slope, two_yy);
        return {real, t.z * zz * q.y};
    }

    [[gnu::noinline]] Fp2<C> add_step(const AffinePoint<F> &addend) {
        const F zz = square(t.z);
        const F dy = addend.y * zz * t.z - t.y;
        t = Jacobian<F>::add_differences(t.x, t.y, t.z, addend.x * zz - t.x, dy);
        return {dy * (q.x + addend.x) - t.z * addend.y, t.z * q.y};
    }
};

template <class C>
class TatePairing final : public TargetEngine<TateTarget<C>> {
    using Group = PlainGroup<C>;
    using Point = Jacobian<Fp<C>>;

public:
    Handle hash_to_g1(std::string_view tag, const Bytes &message) const override {
        return wrap(Windows<Group>(hash_to_curve(map, tag, message)).times(Group::cofactor));
    }

    Handle hash_to_g2(std::string_view tag, const Bytes &message) const override {
        return hash_to_g1(tag, message);
    }

    Handle pair_product(const HandlePairs &pairs) const override {
        // (p^2 - 1) / r = (p - 1) cofactor, and the p-th power is the conjugate.
        const Fp2<C> f = miller_loop(pairs);
        return wrap(Windows<TateTarget<C>>({conjugate(f) * inverse(f)}).times(Group::cofactor));
    }

private:
    [[gnu::noinline]] Fp2<C> miller_loop(const HandlePairs &pairs) const {
        std::vector<TateWalk<C>> walks(pairs.size());
        size_t count = 0;
        for (const auto &pair : pairs) {
            const auto p = unwrap<Point>(pair.first).affine();
            const auto q = unwrap<Point>(pair.second).affine();
            if (!p.is_infinity && !q.is_infinity)
                walks[count++] = {p, q, Point::from(p)};
        }
        Fp2<C> f = Fp2<C>::one();
        for (size_t i = order.size() - 1; i-- > 0;) {
            f = square(f);
            for (size_t w = 0; w < count; ++w) {
                TateWalk<C> &walk = walks[w];
                f = f * walk.double_step();
                if (order[i] != 0 && i > 0) // The last addition's line is vertical.
                    f = f * walk.add_step(order[i] > 0 ? walk.p : -walk.p);
            }
        }
        return f;
    }

    Naf order = naf(Group::order);
    GeneralMap<Fp<C>> map;
};

} // namespace crypto::gmp
