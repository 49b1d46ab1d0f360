#include "algebra/openssl/backend.hpp"

#include "algebra/openssl/group.hpp"

#include <openssl/crypto.h>
#include <openssl/rsa.h>

namespace crypto::openssl {

std::string Algebra::version() { return OpenSSL_version(OPENSSL_VERSION); }

std::string Algebra::refusal(const Curve &curve) {
    if (make_group(curve))
        return "";
    return version() + " was built without " + curve.name + "; use an OpenSSL with binary curves";
}

std::string Algebra::refusal(int modulus_bits) {
    if (modulus_bits <= OPENSSL_RSA_MAX_MODULUS_BITS)
        return "";
    return "OpenSSL takes at most " + std::to_string(OPENSSL_RSA_MAX_MODULUS_BITS) +
           " bits; use backend=gmp";
}

void Algebra::select(const Curve &curve) { select_group(curve); }

} // namespace crypto::openssl
