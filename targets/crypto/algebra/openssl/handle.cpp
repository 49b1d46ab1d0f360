#include "algebra/openssl/handle.hpp"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <stdexcept>
#include <string>

namespace crypto::openssl {

void Free::operator()(BIGNUM *owned) const { BN_free(owned); }
void Free::operator()(BN_CTX *owned) const { BN_CTX_free(owned); }
void Free::operator()(BN_MONT_CTX *owned) const { BN_MONT_CTX_free(owned); }
void Free::operator()(EC_POINT *owned) const { EC_POINT_free(owned); }
void Free::operator()(EC_GROUP *owned) const { EC_GROUP_free(owned); }
void Free::operator()(EC_KEY *owned) const { EC_KEY_free(owned); }
void Free::operator()(RSA *owned) const { RSA_free(owned); }
void Free::operator()(EVP_PKEY *owned) const { EVP_PKEY_free(owned); }
void Free::operator()(EVP_MD_CTX *owned) const { EVP_MD_CTX_free(owned); }

void throw_last_error() {
    char text[256];
    ERR_error_string_n(ERR_peek_last_error(), text, sizeof text);
    ERR_clear_error();
    throw std::runtime_error(std::string("OpenSSL: ") + text);
}

bool accepted(int result) {
    if (result != 1)
        ERR_clear_error();
    return result == 1;
}

BN_CTX *scratch() {
    static const Handle<BN_CTX> context(checked(BN_CTX_new()));
    return context.get();
}

} // namespace crypto::openssl
