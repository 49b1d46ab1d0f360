#include "schemes/hibs.hpp"

#include "driver/scheme.hpp"

using namespace crypto;

template <class A>
static void bench(A, HibsForm form, size_t depth) {
    using Tree = Hierarchy<A>;
    Path id;
    while (id.size() < depth)
        id.push_back(to_bytes("level " + std::to_string(id.size() + 1)));
    const auto key_at = [&](const Tree &tree, typename Tree::Key key, size_t level) {
        while (key.id.size() < level)
            key = tree.delegate(key, id[key.id.size()]);
        return key;
    };
    const auto works = [&](const Tree &tree, const auto &key, const typename Tree::Credential &user,
                           bool escrow_free) {
        const Hibs<A> plain{{escrow_free, false}, tree, depth};
        return plain.verify(id, {}, plain.sign(key, user, {}));
    };

    const auto alpha = A::Scalar::random();
    const auto setup = [&] {
        const Tree tree = Tree::setup(alpha, depth);
        return std::pair(tree, tree.root(alpha));
    };
    measure("setup", setup, [&](const auto &made) {
        return works(made.first, key_at(made.first, made.second, depth), {}, false);
    });
    const Hibs<A> hibs{form, Tree::setup(alpha, depth), depth};

    const auto parent = key_at(hibs.tree, hibs.tree.root(alpha), depth - 1);
    const auto extract = [&] { return hibs.tree.delegate(parent, id.back()); };
    measure("extract", extract,
            [&](const auto &made) { return works(hibs.tree, made, {}, false); });
    const auto key = extract();

    const auto publish = [&] { return Tree::publish(alpha, id); };
    const auto user = publish();
    if (form.escrow_free) {
        measure("publish", publish,
                [&](const auto &made) { return works(hibs.tree, key, made, true); });
        const auto by_root = hibs.sign(key, publish(), {});
        measure_true("blame", [&] { return hibs.blame(by_root, user.g_id); });
        check("blame", !hibs.blame(hibs.sign(key, user, {}), user.g_id));
    }

    const auto verify = [&](const Bytes &m, const auto &s) { return hibs.verify(id, m, s); };
    if (!form.online_offline)
        return measure_signature(
            hibs, [&](const Bytes &m) { return hibs.sign(key, user, m); }, verify);
    const auto sign_offline = [&] { return hibs.sign_offline(key, user); };
    measure("sign-offline", sign_offline,
            [&](const auto &made) { return verify({}, hibs.sign_online(key, made, {})); });
    // A real signer uses an offline part once. Using it again does not change the time.
    const auto offline = sign_offline();
    measure_signature(hibs, [&](const Bytes &m) { return hibs.sign_online(key, offline, m); },
                      verify, {"sign-online"});
}

static Bench bench_of(HibsForm form) {
    return with_pairing([form](auto algebra, const Cell &cell) {
        bench(algebra, form, size_t(cell.number("depth", 1, 100)));
    });
}

static const Scheme sher("sher-ibs", {"curve", "depth"}, bench_of(sher_ibs));
static const Scheme ef("cws-ef-hibs", {"curve", "depth"}, bench_of(cws_ef_hibs));
static const Scheme oo("cws-hiboos", {"curve", "depth"}, bench_of(cws_hiboos));
static const Scheme efoo("cws-ef-hiboos", {"curve", "depth"}, bench_of(cws_ef_hiboos));
