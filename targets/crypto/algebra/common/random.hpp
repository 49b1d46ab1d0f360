// A seeded generator, so that a run can be repeated. Its output is no secret.
#pragma once

#include "algebra/common/hash.hpp"

namespace crypto {

void seed_random(std::string_view seed);
Bytes random_bytes(size_t length);

// Uniform in [1, n).
template <class Integer>
Integer random_below(const Integer &n) {
    const size_t bits = n.bits();
    for (;;) {
        Bytes bytes = random_bytes(bytes_for(bits));
        bytes[0] &= 0xff >> (bytes.size() * 8 - bits);
        Integer candidate = Integer::from_bytes(bytes);
        if (candidate.bits() != 0 && candidate < n)
            return candidate;
    }
}

} // namespace crypto
