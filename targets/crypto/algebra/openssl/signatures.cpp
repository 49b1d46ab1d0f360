#include "algebra/openssl/signatures.hpp"

#include "algebra/openssl/group.hpp"

#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

namespace crypto::openssl {

using RawSignature = std::unique_ptr<ECDSA_SIG, decltype(&ECDSA_SIG_free)>;

template <class Length>
static Length length_as(const Bytes &bytes) {
    return static_cast<Length>(bytes.size());
}

OwnRsa::OwnRsa() : key(checked(RSA_new())) {}

OwnRsa::OwnRsa(const RsaKey<Integer> &k) : OwnRsa() {
    checked(RSA_set0_key(key.get(), k.n.duplicate(), k.e.duplicate(), k.d.duplicate()));
    checked(RSA_set0_factors(key.get(), k.p.duplicate(), k.q.duplicate()));
    checked(RSA_set0_crt_params(key.get(), k.dp.duplicate(), k.dq.duplicate(),
                                k.q_inverse.duplicate()));
}

OwnRsa OwnRsa::generate(int bits) {
    OwnRsa made;
    checked(RSA_generate_key_ex(made.key.get(), bits, Integer(RSA_F4).get(), nullptr));
    return made;
}

Bytes OwnRsa::sign(const Bytes &digest) {
    Bytes signature(static_cast<size_t>(RSA_size(key.get())));
    unsigned written = 0;
    checked(RSA_sign(NID_sha256, digest.data(), length_as<unsigned>(digest), signature.data(),
                     &written, key.get()));
    return signature;
}

bool OwnRsa::verify(const Bytes &digest, const Bytes &signature) {
    return accepted(RSA_verify(NID_sha256, digest.data(), length_as<unsigned>(digest),
                               signature.data(), length_as<unsigned>(signature), key.get()));
}

OwnEcdsa::OwnEcdsa(const Scalar &secret, const Point &public_key) : key(checked(EC_KEY_new())) {
    checked(EC_KEY_set_group(key.get(), group()));
    checked(EC_KEY_set_public_key(key.get(), public_key.get()));
    if (!secret.is_zero())
        checked(EC_KEY_set_private_key(key.get(), secret.value().get()));
}

EcdsaSignature<Integer> OwnEcdsa::sign(const Bytes &digest) {
    const RawSignature raw(checked(ECDSA_do_sign(digest.data(), length_as<int>(digest), key.get())),
                           ECDSA_SIG_free);
    return {Integer::copy_of(ECDSA_SIG_get0_r(raw.get())),
            Integer::copy_of(ECDSA_SIG_get0_s(raw.get()))};
}

bool OwnEcdsa::verify(const Bytes &digest, const EcdsaSignature<Integer> &signature) {
    const RawSignature raw(checked(ECDSA_SIG_new()), ECDSA_SIG_free);
    checked(ECDSA_SIG_set0(raw.get(), signature.r.duplicate(), signature.s.duplicate()));
    return accepted(ECDSA_do_verify(digest.data(), length_as<int>(digest), raw.get(), key.get()));
}

OwnEd25519::OwnEd25519(const Bytes &secret)
    : key(checked(
          EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret.data(), secret.size()))),
      signing(checked(EVP_MD_CTX_new())), verifying(checked(EVP_MD_CTX_new())) {
    checked(EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, key.get()) == 1);
    checked(EVP_DigestVerifyInit(verifying.get(), nullptr, nullptr, nullptr, key.get()) == 1);
}

// From 3.2 on a context serves one message. Starting it again without a key keeps the one it has.
Bytes OwnEd25519::sign(const Bytes &message) {
    Bytes signature(64);
    size_t length = signature.size();
    checked(EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, nullptr) == 1);
    checked(EVP_DigestSign(signing.get(), signature.data(), &length, message.data(),
                           message.size()) == 1);
    return signature;
}

bool OwnEd25519::verify(const Bytes &message, const Bytes &signature) {
    checked(EVP_DigestVerifyInit(verifying.get(), nullptr, nullptr, nullptr, nullptr) == 1);
    return accepted(EVP_DigestVerify(verifying.get(), signature.data(), signature.size(),
                                     message.data(), message.size()));
}

} // namespace crypto::openssl
