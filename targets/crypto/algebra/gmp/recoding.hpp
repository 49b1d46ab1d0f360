// Scalars as signed digits, and as short vectors for an endomorphism.
#pragma once

#include "integer.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace crypto::gmp {

// Least significant digit first; the last is not zero.
using Naf = std::vector<std::int8_t>;

// The width-w non-adjacent form of k, of either sign: digits are 0, or odd and below 2^(w-1).
Naf naf(const Integer &k, unsigned width = 2);

// Splits k into short k_i with k = sum of k_i lambda^i modulo the group's order, by Babai's
// rounding. The rows are a short basis of the vectors for which that sum is zero.
class Lattice {
public:
    using Vector = std::vector<Integer>;

    Lattice() = default;
    explicit Lattice(std::vector<Vector> rows);

    Vector split(const Integer &k) const;

private:
    std::vector<Vector> rows_;
    Vector cofactors_; // of the first column
    Integer determinant_;
};

} // namespace crypto::gmp
