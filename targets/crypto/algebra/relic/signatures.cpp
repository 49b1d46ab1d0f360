#include "algebra/relic/raw.hpp"

namespace crypto::relic {

[[maybe_unused]] constexpr int is_digest = 1;

#if RELIC_HAS_RSA
struct RawRsa {
    OWNER(RawRsa, rsa)
};

OwnRsa::OwnRsa(const RsaKey<Integer> &key)
    : keys(made<RawRsa>("RSA", [&](rsa_t r) {
          bn_copy(r->e, bn(key.e));
          bn_copy(r->d, bn(key.d));
          bn_copy(r->crt->n, bn(key.n));
          bn_copy(r->crt->p, bn(key.p));
          bn_copy(r->crt->q, bn(key.q));
          bn_copy(r->crt->dp, bn(key.dp));
          bn_copy(r->crt->dq, bn(key.dq));
          bn_copy(r->crt->qi, bn(key.q_inverse));
      })) {}

OwnRsa OwnRsa::generate(int bits) {
    return OwnRsa(made<RawRsa>("RSA", [&](rsa_t r) {
        // When e divides p - 1 or q - 1, it reports success and leaves p - 1 in place of p.
        while (cp_rsa_gen(r, r, bits) == RLC_OK && bn_is_even(r->crt->p)) {
        }
    }));
}

Bytes OwnRsa::sign(const Bytes &digest) {
    size_t length = bn_size_bin(keys->v->crt->n);
    Bytes signature(length);
    const int status =
        cp_rsa_sig(signature.data(), &length, digest.data(), digest.size(), is_digest, keys->v);
    throw_if_failed("RSA");
    if (status != RLC_OK)
        throw std::runtime_error("RELIC could not sign with RSA");
    return signature;
}

bool OwnRsa::verify(const Bytes &digest, const Bytes &signature) {
    if (signature.size() != size_t(bn_size_bin(keys->v->crt->n)))
        return false;
    const int valid = cp_rsa_ver(const_cast<std::uint8_t *>(signature.data()), signature.size(),
                                 digest.data(), digest.size(), is_digest, keys->v);
    return err_get_code() == RLC_OK && valid == 1;
}
#endif

#if RELIC_HAS_ECDSA
EcdsaSignature<Integer> OwnEcdsa::sign(const Bytes &digest) {
    const auto r = std::make_shared<Bn>(), s = std::make_shared<Bn>();
    cp_ecdsa_sig(r->v, s->v, digest.data(), digest.size(), is_digest, bn(d));
    throw_if_failed("ECDSA");
    return {Integer(r), Integer(s)};
}

bool OwnEcdsa::verify(const Bytes &digest, const EcdsaSignature<Integer> &signature) {
    const int valid = cp_ecdsa_ver(bn(signature.r), bn(signature.s), digest.data(), digest.size(),
                                   is_digest, Q.raw().v);
    throw_if_failed("ECDSA");
    return valid == 1;
}
#endif

} // namespace crypto::relic
