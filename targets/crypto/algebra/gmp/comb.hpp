// Fixed-base multiplication (Lim and Lee): a doubling and an addition for every eight bits.
#pragma once

#include "jacobian.hpp"

namespace crypto::gmp {

template <class F>
class Comb {
public:
    [[gnu::cold]] Comb(Jacobian<F> base, size_t scalar_bits)
        : spacing((scalar_bits + teeth - 1) / teeth) {
        std::vector<Jacobian<F>> sums(table.size());
        for (size_t tooth = 1; tooth < sums.size(); tooth *= 2) {
            for (size_t lower = 0; lower < tooth; ++lower)
                sums[tooth + lower] = sums[lower] + base;
            for (size_t i = 0; i < spacing; ++i)
                base = base.twice();
        }
        std::vector<F> scratch(2 * sums.size());
        Jacobian<F>::to_entries(sums.data(), table.data(), scratch.data(), sums.size());
    }

    Jacobian<F> times(const Integer &k) const {
        Jacobian<F> sum = Jacobian<F>::identity;
        for (size_t column = spacing; column-- > 0;) {
            size_t index = 0;
            for (size_t tooth = 0; tooth < teeth; ++tooth)
                index |= size_t{k.bit(tooth * spacing + column)} << tooth;
            sum = sum.twice() + table[index];
        }
        return sum;
    }

private:
    static constexpr size_t teeth = 8;

    size_t spacing;
    // Entry i is the sum of 2^(tooth * spacing) base over the teeth that are set in i.
    std::array<AffinePoint<F>, 1 << teeth> table;
};

} // namespace crypto::gmp
