// RELIC's cp_rsa and cp_ecdsa.
#pragma once

#include "algebra/common/keys.hpp"
#include "algebra/relic/groups.hpp"

namespace crypto::relic {

struct RawRsa;

class OwnRsa {
public:
    explicit OwnRsa(const RsaKey<Integer> &);
    static OwnRsa generate(int bits);
    Bytes sign(const Bytes &digest);
    bool verify(const Bytes &digest, const Bytes &signature);

private:
    explicit OwnRsa(Shared<RawRsa> made) : keys(std::move(made)) {}

    Shared<RawRsa> keys;
};

class OwnEcdsa {
public:
    OwnEcdsa(const Scalar &secret, const G1 &key) : d(secret), Q(key.normalized()) {}
    EcdsaSignature<Integer> sign(const Bytes &digest);
    bool verify(const Bytes &digest, const EcdsaSignature<Integer> &);

private:
    Scalar d;
    G1 Q;
};

} // namespace crypto::relic
