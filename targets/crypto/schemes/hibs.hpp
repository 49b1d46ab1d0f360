// SHER-IBS and its escrow-free and online/offline variants, as Chen, Wu, Su and Wang compare them.
// As published, the online/offline forms can be forged, and a signature that is not escrow-free can
// be turned into a child identity's.
#pragma once

#include "schemes/hierarchy.hpp"
#include "schemes/layout.hpp"

namespace crypto {

struct HibsForm {
    bool escrow_free, online_offline;
};

constexpr HibsForm sher_ibs{false, false}, cws_ef_hibs{true, false}, cws_hiboos{false, true},
    cws_ef_hiboos{true, true};

template <class A>
struct Hibs {
    using Scalar = typename A::Scalar;
    using G1 = typename A::G1;
    using G2 = typename A::G2;
    using GT = typename A::GT;
    using Key = typename Hierarchy<A>::Key;
    using Credential = typename Hierarchy<A>::Credential; // read only if escrow-free

    struct Signature {
        G1 x;
        std::vector<G2> y;
        G1 z;
        GT E;    // one unless online/offline
        G2 g_id; // infinity unless escrow-free
    };

    HibsForm form;
    Hierarchy<A> tree;
    size_t depth; // of the signatures that are read

    static Scalar H(const Bytes &m, const G1 &x) { return Scalar::hash("hibs H1", {m, encode(x)}); }

    Signature sign(const Key &key, const Credential &user, const Bytes &m) const {
        const Scalar s = Scalar::random();
        const G1 x = (s * tree.g2).normalized();
        return raise(key, user, x, s + H(m, x));
    }

    Signature sign_offline(const Key &key, const Credential &user) const {
        const Scalar s = Scalar::random();
        Signature offline = raise(key, user, (s * tree.g2).normalized(), s);
        offline.E = A::pair_product(tree.B(key.id, key.d));
        return offline;
    }

    Signature sign_online(const Key &key, Signature offline, const Bytes &m) const {
        const Scalar h = H(m, offline.x);
        offline.z = h * key.d0 + offline.z;
        offline.E = offline.E.pow(h);
        return offline;
    }

    // The product that E must equal: e(g, z) over the rest of the right-hand side.
    GT quotient(const Path &id, const Bytes &m, const Signature &s) const {
        auto pairs = tree.B_times(H(m, s.x) * tree.g2 + s.x, id, s.y);
        if (form.escrow_free)
            pairs.emplace_back(tree.H2(s.g_id, id), s.g_id + tree.g1_in_G2);
        pairs.emplace_back(-s.z, G2::generator());
        return A::pair_product(pairs).inverse();
    }

    bool verify(const Path &id, const Bytes &m, const Signature &s) const {
        return s.y.size() == id.size() && id.size() <= tree.h.size() &&
               quotient(id, m, s) == (form.online_offline ? s.E : GT());
    }

    static bool blame(const Signature &s, const G2 &published_g_id) {
        return s.g_id != published_g_id;
    }

    void layout(Wire &wire, Signature &s) const {
        wire.g1(s.x);
        s.y.resize(depth);
        for (G2 &y_j : s.y)
            wire.g2(y_j);
        wire.g1(s.z);
        if (form.online_offline)
            wire.gt(s.E);
        if (form.escrow_free)
            wire.g2(s.g_id);
    }

private:
    // y_j = d_j^t and z = d0^t, times f^s_id f^alpha if escrow-free.
    Signature raise(const Key &key, const Credential &user, const G1 &x, const Scalar &t) const {
        Signature s{x, {}, t * key.d0, {}, {}};
        for (const G2 &d_j : key.d)
            s.y.push_back(t * d_j);
        if (form.escrow_free) {
            s.z = s.z + user.s_id * tree.H2(user.g_id, key.id) + user.f_alpha;
            s.g_id = user.g_id;
        }
        return s;
    }
};

} // namespace crypto
