#include "driver/scheme.hpp"

using namespace crypto;

template <class A>
static void bench(const Cell &cell) {
    if (cell.has("curve") && cell.text("curve") != "curve25519")
        throw Skip("Ed25519 has one curve; use curve=curve25519");
    if constexpr (A::has_own_ed25519) {
        const auto setup = [] { return typename A::OwnEd25519(random_bytes(32)); };
        const Bytes message = random_bytes(message_bytes);
        measure("setup", setup,
                [&](auto &made) { return made.verify(message, made.sign(message)); });
        auto key = setup();
        measure_signature(
            Opaque{64}, [&](const Bytes &m) { return key.sign(m); },
            [&](const Bytes &m, const Bytes &signature) { return key.verify(m, signature); });
    } else {
        throw Skip(std::string("the ") + A::name + " back end has no Ed25519; use backend=openssl");
    }
}

static const Scheme ed25519("ed25519", {"curve"}, bench<Backend>);
