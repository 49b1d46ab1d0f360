// Signed-digit forms of scalars, least significant place first. A place holds a pick: 0 for
// nothing, i for the i-th point of a table, and -i for its negative.
#pragma once

#include "algebra/common/bytes.hpp"

#include <algorithm>

namespace crypto::fast {

using Picks = std::vector<int>;

// The bits of an integer's magnitude, taken from the back end in one call.
class Bits {
public:
    template <class Integer>
    explicit Bits(const Integer &k) : length(k.bits()), bytes(k.to_bytes(bytes_for(length))) {}

    size_t size() const { return length; }

    // `count` bits from `place` upwards; at most 16.
    int at(size_t place, int count) const {
        const size_t first = place / 8;
        const int three = byte(first) | byte(first + 1) << 8 | byte(first + 2) << 16;
        return three >> place % 8 & ((1 << count) - 1);
    }

private:
    int byte(size_t i) const { return i < bytes.size() ? bytes[bytes.size() - 1 - i] : 0; }

    size_t length;
    Bytes bytes;
};

// The non-adjacent form of a width, over the table P, 3P, 5P and so on. Width 2 is the plain NAF.
inline Picks non_adjacent_form(const Bits &k, int width) {
    Picks picks(k.size() + 1);
    int carry = 0;
    for (size_t place = 0; place < picks.size();) {
        if (k.at(place, 1) == carry) {
            place++;
            continue;
        }
        const int window = k.at(place, width) + carry;
        carry = window >> (width - 1);
        picks[place] = carry ? -((1 << width) - window + 1) / 2 : (window + 1) / 2;
        place += size_t(width);
    }
    return picks;
}

// Solinas's joint sparse form of aP + bQ, over the table Q, P - Q, P, P + Q.
inline Picks joint_sparse_form(const Bits &a, const Bits &b) {
    const auto digit = [](int own, int other) {
        if (own % 2 == 0)
            return 0;
        const int nearest = own % 4 == 1 ? 1 : -1;
        return (own == 3 || own == 5) && other % 4 == 2 ? -nearest : nearest;
    };
    Picks picks(std::max(a.size(), b.size()) + 1);
    int carry_a = 0, carry_b = 0;
    for (size_t place = 0; place < picks.size(); place++) {
        const int low_a = (a.at(place, 3) + carry_a) % 8, low_b = (b.at(place, 3) + carry_b) % 8;
        const int digit_a = digit(low_a, low_b), digit_b = digit(low_b, low_a);
        carry_a = (a.at(place, 1) + carry_a - digit_a) / 2;
        carry_b = (b.at(place, 1) + carry_b - digit_b) / 2;
        picks[place] = 3 * digit_a + digit_b;
    }
    return picks;
}

} // namespace crypto::fast
