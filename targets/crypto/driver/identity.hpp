// What the benches of identity-based schemes share.
#pragma once

#include "driver/scheme.hpp"

namespace crypto {

inline Bytes identity() { return to_bytes("alice@example.org"); }

// Measures setup(master secret), which gives a scheme with its public parameters, and that scheme's
// extract(master secret, identity). works(scheme, key) judges both. Gives a scheme and a key.
template <class A, class Setup, class Works>
auto measure_authority(Setup setup, Works works) {
    const Bytes id = identity();
    const auto authority = [&] {
        const auto secret = A::Scalar::random();
        return std::pair(setup(secret), secret);
    };
    measure("setup", authority, [&](const auto &made) {
        return works(made.first, made.first.extract(made.second, id));
    });
    const auto master = authority();
    const auto extract = [&] { return master.first.extract(master.second, id); };
    measure("extract", extract, [&](const auto &key) { return works(master.first, key); });
    return std::pair(master.first, extract());
}

} // namespace crypto
