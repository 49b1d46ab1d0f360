// The parameters and keys that the four hierarchical signatures share.
// Groups are written additively here: the papers' g^x is x * g.
#pragma once

#include "algebra/algebra.hpp"

namespace crypto {

using Path = std::vector<Bytes>; // an identity: one name a level, from the top

template <class A>
struct Hierarchy {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;
    using G2 = typename A::G2;
    using Pairs = std::vector<std::pair<G1, G2>>;

    struct Key {
        Path id;
        G1 d0;
        std::vector<G2> d;
    };

    // What Publish leaves a user with. Only g_id is public.
    struct Credential {
        Scalar s_id;
        G2 g_id;
        G1 f_alpha;
    };

    // g is the generator of G2.
    G1 g1, g2;
    G2 g1_in_G2;
    std::vector<G1> h;

    static Hierarchy setup(const Scalar &alpha, size_t levels) {
        const auto random_point = [] { return G1::mul_generator(Scalar::random()).normalized(); };
        Hierarchy made{G1::mul_generator(alpha).normalized(), random_point(), {}, {}};
        made.g1_in_G2 =
            current_curve().is_symmetric() ? as_G2(made.g1) : G2::mul_generator(alpha).normalized();
        while (made.h.size() < levels)
            made.h.push_back(random_point());
        return made;
    }

    static Scalar I(const Bytes &name) { return Scalar::hash("hibs I", {name}); }
    G1 F(size_t j, const Bytes &name) const { return I(name) * g1 + h.at(j); }

    static G1 H2(const G2 &g_id, const Path &id) {
        Bytes message = framed({encode(g_id)});
        for (const Bytes &name : id)
            message = std::move(message) + framed({name});
        return G1::hash("hibs H2", message);
    }

    Key root(const Scalar &alpha) const { return {{}, alpha * g2, {}}; }

    Key delegate(Key parent, const Bytes &name) const {
        const Scalar r = Scalar::random();
        parent.d0 = (parent.d0 + r * F(parent.id.size(), name)).normalized();
        parent.d.push_back(G2::mul_generator(r).normalized());
        parent.id.push_back(name);
        return parent;
    }

    // The user's step and the root's.
    static Credential publish(const Scalar &alpha, const Path &id) {
        const Scalar s_id = Scalar::random();
        const G2 g_id = G2::mul_generator(s_id).normalized();
        return {s_id, g_id, (alpha * H2(g_id, id)).normalized()};
    }

    // The pairs whose product is B(y).
    Pairs B(const Path &id, const std::vector<G2> &y) const {
        Pairs pairs;
        if (current_curve().is_symmetric()) {
            G2 sum;
            for (size_t j = 0; j < id.size(); j++) {
                sum = sum + I(id[j]) * y[j];
                pairs.emplace_back(h.at(j), y[j]);
            }
            pairs.emplace_back(g1, sum);
        } else {
            for (size_t j = 0; j < id.size(); j++)
                pairs.emplace_back(F(j, id[j]), y[j]);
        }
        return pairs;
    }

    // The same for e(g1, w) B(y). On a symmetric curve the two pairings with g1 merge.
    Pairs B_times(const G1 &w, const Path &id, const std::vector<G2> &y) const {
        Pairs pairs = B(id, y);
        if (current_curve().is_symmetric())
            pairs.back().second = pairs.back().second + as_G2(w);
        else
            pairs.emplace_back(w, g1_in_G2);
        return pairs;
    }

private:
    static G2 as_G2(const G1 &point) {
        if (point.is_infinity())
            return {};
        const Affine affine = point.affine();
        return G2::from_affine(affine.x, affine.y).value();
    }
};

} // namespace crypto
