// RSA with PKCS #1 v1.5 padding, for back ends that have none of their own.
#pragma once

#include "schemes/rsa_keys.hpp"

namespace crypto {

template <class A>
class GenericRsa {
    using Integer = typename A::Integer;

public:
    explicit GenericRsa(const RsaKey<Integer> &k)
        : key(k), n(k.n), p(k.p), q(k.q), width(bytes_for(k.n.bits())) {}

    static GenericRsa generate(int bits) {
        return GenericRsa(random_rsa_key(bits, Integer(usual_exponent)));
    }

    Bytes sign(const Bytes &digest) const {
        const Integer m = padded(digest);
        const Integer s_p = p.pow(m % key.p, key.dp), s_q = q.pow(m % key.q, key.dq);
        return (s_q + key.q * p.mul(key.q_inverse, (s_p - s_q) % key.p)).to_bytes(width);
    }

    bool verify(const Bytes &digest, const Bytes &signature) const {
        const Integer s = Integer::from_bytes(signature);
        return signature.size() == width && s < key.n && n.pow(s, key.e) == padded(digest);
    }

private:
    Integer padded(const Bytes &digest) const {
        static const Bytes sha256_info = from_hex("003031300d060960864801650304020105000420");
        Bytes block(width - 1 - sha256_info.size() - digest.size(), 0xff);
        block[0] = 1;
        return Integer::from_bytes(std::move(block) + sha256_info + digest);
    }

    RsaKey<Integer> key;
    typename A::Modulus n, p, q;
    size_t width;
};

template <class A>
auto rsa_with(const RsaKey<typename A::Integer> &key) {
    if constexpr (A::has_own_rsa)
        return typename A::OwnRsa(key);
    else
        return GenericRsa<A>(key);
}

} // namespace crypto
