// What the benches of schemes on an RSA modulus share.
#pragma once

#include "driver/scheme.hpp"

namespace crypto {

template <class A>
int modulus_bits(const Cell &cell) {
    const int bits = cell.number("bits", 512, 16384);
    if (bits % 16 != 0)
        throw std::runtime_error("bits=" + std::to_string(bits) + " is not a multiple of 16");
    skip_if(A::refusal(bits));
    return bits;
}

template <class Body, class Judge>
void measure_key_generation(int bits, Body body, Judge is_right) {
    if (bits <= 4096)
        measure("setup", body, is_right);
    else
        skip("setup", "a key of " + std::to_string(bits) +
                          " bits takes minutes to make; setup is timed up to bits=4096");
}

} // namespace crypto
