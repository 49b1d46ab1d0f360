// OpenSSL's own signatures. Each object keeps its key and contexts, as `openssl speed` does.
#pragma once

#include "algebra/common/keys.hpp"
#include "algebra/openssl/point.hpp"

namespace crypto::openssl {

class OwnRsa {
public:
    explicit OwnRsa(const RsaKey<Integer> &);
    static OwnRsa generate(int bits);
    Bytes sign(const Bytes &digest);
    bool verify(const Bytes &digest, const Bytes &signature);

private:
    OwnRsa();
    Handle<RSA> key;
};

class OwnEcdsa {
public:
    OwnEcdsa(const Scalar &secret, const Point &public_key);
    EcdsaSignature<Integer> sign(const Bytes &digest);
    bool verify(const Bytes &digest, const EcdsaSignature<Integer> &);

private:
    Handle<ec_key_st> key;
};

class OwnEd25519 {
public:
    explicit OwnEd25519(const Bytes &secret);
    Bytes sign(const Bytes &message);
    bool verify(const Bytes &message, const Bytes &signature);

private:
    Handle<EVP_PKEY> key;
    Handle<EVP_MD_CTX> signing, verifying;
};

} // namespace crypto::openssl
