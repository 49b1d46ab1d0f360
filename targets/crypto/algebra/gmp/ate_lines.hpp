// The steps of the ate pairing's Miller loop, in homogeneous coordinates on the twist
// (Costello, Lange and Naehrig). Lines are right up to factors that the final power removes.
#pragma once

#include "jacobian.hpp"
#include "tower.hpp"

namespace crypto::gmp {

// by_y + by_x w + fixed w^3 on a D twist, and fixed + by_x w^2 + by_y w^3 on an M twist.
template <class C>
struct Line {
    Fp2<C> by_y, by_x, fixed;
};

// 13 products in Fp2, where a full one takes 18.
template <class C>
[[gnu::noinline]] Fp12<C> operator*(const Fp12<C> &f, const Line<C> &line) {
    const auto &[by_y, by_x, fixed] = line;
    const auto karatsuba = [&](const WideFp6<C> &t0, const WideFp6<C> &t1, const Fp2<C> &sum0,
                               const Fp2<C> &sum1) -> Fp12<C> {
        return {reduce(plus_times_v(t0, t1)),
                reduce(sparse_product(f.c0 + f.c1, sum0, sum1) - t0 - t1)};
    };
    if constexpr (C::twist_type == 'D')
        return karatsuba(
            {wide_product(f.c0.c0, by_y), wide_product(f.c0.c1, by_y), wide_product(f.c0.c2, by_y)},
            sparse_product(f.c1, by_x, fixed), by_y + by_x, fixed);
    else
        return karatsuba(sparse_product(f.c0, fixed, by_x),
                         {times_xi(wide_product(f.c1.c2, by_y)), wide_product(f.c1.c0, by_y),
                          wide_product(f.c1.c1, by_y)},
                         fixed, by_x + by_y);
}

// One pair's way through the loop. Each step moves (x : y : z) and gives its line's value at p.
template <class C>
struct AteWalk {
    using F = Fp2<C>;

    AffinePoint<Fp<C>> p;
    AffinePoint<F> q;
    F x, y, z;

    [[gnu::noinline]] Line<C> double_step() {
        const F yy = square(y), zz = square(z);
        const F e = tripled(Equation<F>::b * zz);
        const F three_e = tripled(e);
        const F two_yz = square(y + z) - yy - zz;
        const Line<C> line{two_yz * -p.y, square(x) * tripled(p.x), e - yy};
        x = doubled(x * y) * (yy - three_e);
        y = reduce(wide_square(yy + three_e) - tripled(wide_square(doubled(e))));
        z = doubled(doubled(yy * two_yz));
        return line;
    }

    [[gnu::noinline]] Line<C> add_step(const AffinePoint<F> &addend) {
        const F dy = y - addend.y * z, dx = x - addend.x * z;
        const F dx2 = square(dx);
        const F dx3 = dx2 * dx, g = x * dx2;
        const F h = dx3 + z * square(dy) - doubled(g);
        x = dx * h;
        y = dy * (g - h) - y * dx3;
        z = z * dx3;
        return {dx * p.y, dy * -p.x, dy * addend.x - dx * addend.y};
    }
};

} // namespace crypto::gmp
