// Verifies many (R, s) signatures with one randomised sum, and finds the bad ones by bisection.
#pragma once

#include "schemes/fast/verifier.hpp"

#include <map>

namespace crypto::fast {

template <class A>
struct Batch {
    struct Item {
        size_t signer; // a place in `keys`
        Bytes message;
        Fast<A> signature;
    };
    std::vector<typename A::G1> keys;
    std::vector<Item> items;
};

// Montgomery's trick: one inversion for all. None is zero.
template <class Scalar>
std::vector<Scalar> inverses(const std::vector<Scalar> &values) {
    std::vector<Scalar> result;
    Scalar product(1L);
    for (const Scalar &value : values) {
        result.push_back(product);
        product = product * value;
    }
    Scalar inverse = product.inverse();
    for (size_t i = values.size(); i-- > 0;) {
        result[i] = result[i] * inverse;
        inverse = inverse * values[i];
    }
    return result;
}

template <class A>
class BatchVerifier {
    using Scalar = typename A::Scalar;

public:
    explicit BatchVerifier(size_t bits) : multiplier_bits(bits) {}

    bool verify(const Batch<A> &batch) const { return holds(batch, 0, batch.items.size()); }

    std::vector<size_t> find_bad(const Batch<A> &batch) const {
        std::vector<size_t> bad;
        if (!verify(batch))
            bisect(batch, 0, batch.items.size(), bad);
        return bad;
    }

private:
    // The range is known to hold a bad signature.
    void bisect(const Batch<A> &batch, size_t begin, size_t end, std::vector<size_t> &bad) const {
        if (end - begin == 1)
            return bad.push_back(begin);
        const size_t middle = begin + (end - begin) / 2;
        const bool left_holds = holds(batch, begin, middle);
        if (!left_holds)
            bisect(batch, begin, middle, bad);
        if (left_holds || !holds(batch, middle, end))
            bisect(batch, middle, end, bad);
    }

    // Whether the sum of z ((eG + rQ) / s - R) is O, with a new secret z for each signature.
    bool holds(const Batch<A> &batch, size_t begin, size_t end) const {
        if (end - begin == 1) {
            const auto &item = batch.items[begin];
            return single.fast(batch.keys.at(item.signer), sha256(item.message), item.signature);
        }
        std::vector<Scalar> r, s;
        for (size_t i = begin; i < end; i++) {
            const auto plain = to_ordinary(batch.items[i].signature);
            if (!plain)
                return false;
            r.emplace_back(plain->r);
            s.emplace_back(plain->s);
        }
        const std::vector<Scalar> w = inverses(s);

        Scalar of_G;
        std::map<size_t, Scalar> of_key;
        std::vector<typename Sum<A>::Term> terms, short_terms;
        for (size_t i = 0; i < w.size(); i++) {
            const auto &item = batch.items[begin + i];
            const Scalar z = random_multiplier<A>(multiplier_bits), scale = z * w[i];
            of_G = of_G + scale * digest_scalar<A>(sha256(item.message));
            of_key[item.signer] = of_key[item.signer] + scale * r[i];
            short_terms.push_back({-z.value(), item.signature.R});
        }
        // Terms of one length go together, where the joint sparse form saves most.
        terms.push_back({of_G.value(), A::G1::generator()});
        for (const auto &[signer, k] : of_key)
            terms.push_back({k.value(), batch.keys.at(signer)});
        std::move(short_terms.begin(), short_terms.end(), std::back_inserter(terms));
        return Sum<A>::sparse(terms).is_infinity();
    }

    size_t multiplier_bits;
    Verifier<A> single;
};

} // namespace crypto::fast
