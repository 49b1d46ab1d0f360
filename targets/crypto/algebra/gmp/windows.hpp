// Multiplication by signed windows, for points and for GT alike, written additively.
//
// A Group gives its Element and the `dimension` into which it splits scalars. Above 1 it also
// gives the `lattice` for that, and the `endomorphism` that multiplies by the lattice's lambda.
#pragma once

#include "jacobian.hpp"
#include "recoding.hpp"

#include <algorithm>

namespace crypto::gmp {

constexpr size_t odd_digits(unsigned width) { return size_t{1} << (width - 2); }

// out[i] = (2i + 1) base
template <class Element, size_t Count>
[[gnu::noinline]] void odd_multiples(const Element &base, std::array<Element, Count> &out) {
    const Element step = base.twice();
    out[0] = base;
    for (size_t i = 1; i < Count; ++i)
        out[i] = out[i - 1] + step;
}

template <class F, size_t Count>
[[gnu::noinline]] void odd_multiples(const Jacobian<F> &base,
                                     std::array<AffinePoint<F>, Count> &out) {
    std::array<Jacobian<F>, Count> multiples;
    std::array<F, 2 * Count> scratch;
    odd_multiples(base, multiples);
    Jacobian<F>::to_entries(multiples.data(), out.data(), scratch.data(), Count);
}

template <class Entry>
struct Term {
    const Entry *odd_multiples;
    Naf digits;
};

// The terms share one chain of doublings (Straus).
template <class Element, class Entry>
[[gnu::noinline]] Element sum_of(const Term<Entry> *terms, size_t count) {
    size_t length = 0;
    for (size_t t = 0; t < count; ++t)
        length = std::max(length, terms[t].digits.size());
    Element sum = Element::identity;
    for (size_t i = length; i-- > 0;) {
        sum = sum.twice();
        for (const Term<Entry> *term = terms; term != terms + count; ++term) {
            const int digit = i < term->digits.size() ? term->digits[i] : 0;
            if (digit > 0)
                sum = sum + term->odd_multiples[digit / 2];
            else if (digit < 0)
                sum = sum + -term->odd_multiples[-digit / 2];
        }
    }
    return sum;
}

// For any element, in the subgroup or not, and digits in {-1, 0, 1} of which few are set.
template <class Element>
[[gnu::noinline]] Element times_sparse(const Element &base, const Naf &digits) {
    Element sum = Element::identity;
    for (size_t i = digits.size(); i-- > 0;) {
        sum = sum.twice();
        if (digits[i] != 0)
            sum = sum + (digits[i] > 0 ? base : -base);
    }
    return sum;
}

// Quarter-size scalars do not repay a larger table.
template <class Group>
constexpr unsigned best_width = Group::dimension == 4 ? 4 : 5;

// The odd multiples of a base, and their images under the endomorphism.
template <class Group, unsigned Width = best_width<Group>>
class Windows {
public:
    using Element = typename Group::Element;
    using Entry = typename Element::Entry;

    [[gnu::noinline]] explicit Windows(const Element &base) {
        odd_multiples(base, rows[0]);
        if constexpr (dimension > 1)
            for (size_t row = 1; row < dimension; ++row)
                for (size_t i = 0; i < odd_digits(Width); ++i)
                    rows[row][i] = Group::endomorphism(rows[row - 1][i]);
    }

    [[gnu::noinline]] Element times(const Integer &k) const {
        std::array<Term<Entry>, dimension> terms;
        write_terms(k, terms.data());
        return sum_of<Element>(terms.data(), terms.size());
    }

    // k base + other_k other_base
    template <class Other>
    Element times_plus(const Integer &k, const Other &other, const Integer &other_k) const {
        std::array<Term<Entry>, 2 * dimension> terms;
        write_terms(k, terms.data());
        other.write_terms(other_k, terms.data() + dimension);
        return sum_of<Element>(terms.data(), terms.size());
    }

    [[gnu::noinline]] void write_terms(const Integer &k, Term<Entry> *out) const {
        if constexpr (dimension == 1) {
            *out = {rows[0].data(), naf(k, Width)};
        } else {
            const Lattice::Vector parts = Group::lattice.split(k);
            for (size_t row = 0; row < dimension; ++row)
                out[row] = {rows[row].data(), naf(parts[row], Width)};
        }
    }

private:
    static constexpr size_t dimension = Group::dimension;

    std::array<std::array<Entry, odd_digits(Width)>, dimension> rows;
};

// With no endomorphism, any element can be multiplied by any integer.
template <class E>
struct Unsplit {
    using Element = E;
    static constexpr size_t dimension = 1;
};

} // namespace crypto::gmp
