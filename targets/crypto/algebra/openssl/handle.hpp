#pragma once

#include <openssl/ossl_typ.h>

#include <memory>

struct ec_point_st;
struct ec_group_st;
struct ec_key_st;

namespace crypto::openssl {

struct Free {
    void operator()(BIGNUM *) const;
    void operator()(BN_CTX *) const;
    void operator()(BN_MONT_CTX *) const;
    void operator()(ec_point_st *) const;
    void operator()(ec_group_st *) const;
    void operator()(ec_key_st *) const;
    void operator()(RSA *) const;
    void operator()(EVP_PKEY *) const;
    void operator()(EVP_MD_CTX *) const;
};

template <class T>
using Handle = std::unique_ptr<T, Free>;

[[noreturn]] void throw_last_error();

// Passes on what an OpenSSL call returned, or throws if that is zero or null.
template <class Result>
Result checked(Result result) {
    if (!result)
        throw_last_error();
    return result;
}

// For calls that fail on bad outside input: drops the error that OpenSSL queued.
bool accepted(int result);

BN_CTX *scratch();

} // namespace crypto::openssl
