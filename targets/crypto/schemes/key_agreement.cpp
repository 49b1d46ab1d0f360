// ECDH and ECMQV: alone, after a verification of the peer's certificate, and combined with it.
#include "schemes/fast/agreement.hpp"
#include "schemes/fast/bench.hpp"

using namespace crypto;
using namespace crypto::fast;

namespace {

using A = Backend;
using Secret = std::optional<Bytes>;

struct Session {
    Party<A> alice, bob;
    Ordinary<A> ordinary; // the signature of Bob's certificate

    explicit Session(const KeyPair<A> &authority) {
        alice.peer = Certificate<A>::issue(authority, bob.own.point);
        alice.peer_ephemeral = bob.own_ephemeral.point;
        bob.peer.key = alice.own.point;
        bob.peer_ephemeral = alice.own_ephemeral.point;
        ordinary = to_ordinary(alice.peer.signature).value();
    }
};

template <class Protocol>
void bench(const Cell &cell) {
    const size_t bits = multiplier_bits(cell, 0);
    use_suitable_curve(cell, Binary::allowed);
    const KeyPair<A> authority;
    const A::G1 &Q = authority.point;
    const Verifier<A> verifier;
    Turns<Session> sessions([&] { return Session(authority); });

    const auto bob_has = [&](const Secret &secret) {
        return secret && secret == agree<Protocol>(sessions.last().bob);
    };
    const auto measure_alice = [&](const char *operation, auto compute) {
        measure(
            operation, [&]() -> Secret { return compute(sessions.next()); }, bob_has, variety);
    };
    measure_alice("agree", [](const Session &s) { return agree<Protocol>(s.alice); });
    measure_alice("agree + ordinary verify", [&](const Session &s) {
        const bool valid = verifier.ordinary(Q, s.alice.peer.digest(), s.ordinary);
        return valid ? agree<Protocol>(s.alice) : std::nullopt;
    });
    measure_alice("agree + fast verify", [&](const Session &s) {
        const bool valid = verifier.fast(Q, s.alice.peer.digest(), s.alice.peer.signature);
        return valid ? agree<Protocol>(s.alice) : std::nullopt;
    });
    measure_alice("combined",
                  [&](const Session &s) { return combined<Protocol>(s.alice, Q, bits); });
    check("combined", !bob_has(combined<Protocol>(sessions.last().alice, Q.doubled(), bits)));
}

const Scheme ecdh("ecdh", {"curve", "multiplier_bits"}, bench<Ecdh<A>>);
const Scheme ecmqv("ecmqv", {"curve", "multiplier_bits"}, bench<Ecmqv<A>>);

} // namespace
