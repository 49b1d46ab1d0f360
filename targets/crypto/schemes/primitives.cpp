// The algebra's own operations, which every scheme's time is made of.
#include "driver/scheme.hpp"

using namespace crypto;

namespace {

// Hands out scalars in turn, so that no single exponent sets the time.
template <class Scalar>
class Scalars {
public:
    Scalars() {
        for (Scalar &value : values)
            value = Scalar::random();
    }
    const Scalar &next() { return values[turn = (turn + 1) % std::size(values)]; }
    const Scalar &last() const { return values[turn]; }

private:
    Scalar values[16];
    size_t turn = 0;
};

template <class A, class Point>
void measure_multiplication(const char *variable, const char *fixed) {
    Scalars<typename A::Scalar> k;
    const auto a = A::Scalar::random();
    const Point P = Point::mul_generator(a).normalized();
    measure(
        variable, [&] { return k.next() * P; },
        [&](const Point &made) { return made == Point::mul_generator(k.last() * a); });
    measure(
        fixed, [&] { return Point::mul_generator(k.next()); },
        [&](const Point &made) { return made == k.last() * Point::generator(); });
}

template <class Point>
void measure_hash(const char *operation) {
    Bytes message = random_bytes(message_bytes);
    measure(
        operation,
        [&] {
            message[0]++;
            return Point::hash("primitives", message);
        },
        [](const Point &made) { return !made.is_infinity() && made.in_subgroup(); });
}

template <class A>
void measure_pairing() {
    using GT = typename A::GT;
    Scalars<typename A::Scalar> k;
    const auto a = A::Scalar::random(), b = A::Scalar::random();
    const auto P = A::G1::mul_generator(a).normalized();
    const auto Q = A::G2::mul_generator(b).normalized();
    const GT g = A::pair(A::G1::generator(), A::G2::generator());
    measure(
        "gt-exp", [&] { return g.pow(k.next()); },
        [&](const GT &made) {
            return made == A::pair(A::G1::mul_generator(k.last()), A::G2::generator());
        });
    measure(
        "pairing", [&] { return A::pair(P, Q); },
        [&](const GT &made) { return made != GT() && made == g.pow(a * b); });
}

template <class A>
void bench(const Cell &cell) {
    use_curve<A>(cell);
    measure_multiplication<A, typename A::G1>("g1-mul", "g1-mul-fixed");
    if (!current_curve().has_pairing())
        return;
    if constexpr (A::has_pairing) {
        measure_multiplication<A, typename A::G2>("g2-mul", "g2-mul-fixed");
        measure_hash<typename A::G1>("g1-hash");
        measure_hash<typename A::G2>("g2-hash");
        measure_pairing<A>();
    } else {
        for (const char *operation :
             {"g2-mul", "g2-mul-fixed", "g1-hash", "g2-hash", "gt-exp", "pairing"})
            skip(operation, no_pairings<A>());
    }
}

const Scheme primitives("primitives", {"curve"}, bench<Backend>);

} // namespace
