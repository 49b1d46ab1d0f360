// The one engine for sums of multiples of points. All terms share a chain of doublings, and it asks
// the back end for nothing but single additions and doublings.
#pragma once

#include "schemes/fast/recoding.hpp"

#include <memory>

namespace crypto::fast {

// The points that picks stand for. Negatives are kept, since a subtraction copies on OpenSSL.
template <class G1>
class Table {
public:
    explicit Table(std::vector<G1> points) : plus(std::move(points)) {
        minus.reserve(plus.size());
        for (const G1 &point : plus)
            minus.push_back(-point);
    }
    const G1 &operator[](int pick) const {
        return pick > 0 ? plus[size_t(pick - 1)] : minus[size_t(-pick - 1)];
    }

private:
    std::vector<G1> plus, minus;
};

template <class G1>
std::vector<G1> odd_multiples(const G1 &P, int width) {
    std::vector<G1> points{P};
    if (width > 2) {
        const G1 twice = P.doubled();
        while (points.size() < size_t(1) << (width - 2))
            points.push_back(points.back() + twice);
    }
    return points;
}

// A point known in advance, with a wide table of points that are cheap to add.
template <class G1>
struct FixedBase {
    static constexpr int width = 10;

    explicit FixedBase(const G1 &P) {
        std::vector<G1> points = odd_multiples(P, width);
        for (G1 &point : points)
            point = point.normalized();
        table = std::make_shared<const Table<G1>>(std::move(points));
    }

    std::shared_ptr<const Table<G1>> table;
};

template <class A>
class Sum {
    using Integer = typename A::Integer;
    using G1 = typename A::G1;

public:
    // k may be negative.
    struct Term {
        Integer k;
        G1 P;
    };

    // As in the slides: neighbours pair up in the joint sparse form, and one left over takes a NAF.
    static G1 sparse(const std::vector<Term> &terms) {
        Sum sum;
        for (size_t i = 0; i + 1 < terms.size(); i += 2)
            sum.add_pair(terms[i], terms[i + 1]);
        if (terms.size() % 2 != 0)
            sum.add_alone(terms.back(), 2);
        return sum.total();
    }

    // Takes the width that needs the fewest additions, those for its table included.
    Sum &add_windowed(const Term &term) {
        const auto additions = [&](int w) {
            return double(term.k.bits()) / (w + 1) + (1 << w) / 4;
        };
        int width = 2;
        while (additions(width + 1) < additions(width))
            width++;
        add_alone(term, width);
        return *this;
    }

    // k is not negative.
    Sum &add_fixed(const Integer &k, const FixedBase<G1> &base) {
        columns.push_back({non_adjacent_form(Bits(k), base.width), base.table});
        return *this;
    }

    G1 total() const {
        size_t places = 0;
        for (const Column &column : columns)
            places = std::max(places, column.picks.size());
        G1 sum;
        for (size_t place = places; place-- > 0;) {
            sum = sum.doubled();
            for (const Column &column : columns)
                if (place < column.picks.size() && column.picks[place] != 0)
                    sum = sum + (*column.table)[column.picks[place]];
        }
        return sum;
    }

private:
    struct Column {
        Picks picks;
        std::shared_ptr<const Table<G1>> table;
    };

    static G1 signed_point(const Term &term) { return term.k < Integer(0) ? -term.P : term.P; }

    void add_alone(const Term &term, int width) {
        add_column(non_adjacent_form(Bits(term.k), width),
                   odd_multiples(signed_point(term), width));
    }

    void add_pair(const Term &first, const Term &second) {
        const G1 P = signed_point(first), Q = signed_point(second);
        add_column(joint_sparse_form(Bits(first.k), Bits(second.k)), {Q, P - Q, P, P + Q});
    }

    void add_column(Picks picks, std::vector<G1> points) {
        columns.push_back({std::move(picks), std::make_shared<const Table<G1>>(std::move(points))});
    }

    std::vector<Column> columns;
};

} // namespace crypto::fast
