// Hashing under the caller's tag. RELIC 0.6.0 has it for both groups, 0.7.0 for neither, and later
// versions for G1 only. What is missing for RFC 9380 on bls12-381 is done here, on RELIC's fields.
#pragma once

#include "algebra/relic/raw.hpp"

namespace crypto::relic {

template <class Raw>
void mark_affine(const Raw &point) {
    Raw::Field::set_dig(point.v->z, 1);
    point.v->coord = BASIC;
}

template <class Field, class Element>
void give_sign(Element &&y, bool odd) {
    if (sgn0(element_bytes<Field>(y)) != odd)
        Field::neg(y, y);
}

#if !RELIC_HAS_MAP_DST && FP_PRIME == 381 && defined(EP_CTMAP)
#define WRITTEN_MAP

constexpr size_t uniform_bytes = 64; // for each element of Fp

// The simplified SWU map, section 6.6.2, onto the curve that `iso` leads from.
template <class Field, class Isogeny>
void simplified_swu(const Field &x, const Field &y, const Field &u, Isogeny iso) {
    const Field z, zu2, top, bottom, gx;
    Field::set_dig(z.v, Field::degree == 1 ? 11 : 2);
    if constexpr (Field::degree == 2) {
        fp_set_dig(z.v[1], 1);
        Field::neg(z.v, z.v);
    }
    Field::mul(zu2.v, u.v, u.v);
    Field::mul(zu2.v, zu2.v, z.v);
    Field::mul(bottom.v, zu2.v, zu2.v);
    Field::add(bottom.v, bottom.v, zu2.v);
    Field::set_dig(top.v, 1);
    Field::add(top.v, top.v, bottom.v);
    Field::mul(top.v, top.v, iso->b);
    Field::neg(bottom.v, bottom.v);
    Field::mul(bottom.v, Field::is_zero(bottom.v) ? z.v : bottom.v, iso->a);
    Field::inv(bottom.v, bottom.v);
    Field::mul(x.v, top.v, bottom.v);

    const auto evaluate = [&] {
        Field::mul(gx.v, x.v, x.v);
        Field::add(gx.v, gx.v, iso->a);
        Field::mul(gx.v, gx.v, x.v);
        Field::add(gx.v, gx.v, iso->b);
    };
    evaluate();
    if (!Field::is_sqr(gx.v)) {
        Field::mul(x.v, x.v, zu2.v);
        evaluate();
    }
    Field::srt(y.v, gx.v);
    give_sign<Field>(y.v, sgn0(element_bytes<Field>(u.v)));
}

template <class Raw, class Isogeny>
void map_to_curve(const Raw &point, const std::uint8_t *uniform, Isogeny iso) {
    using Field = typename Raw::Field;
    const Field u, x, y, x_bottom, y_bottom, inverse;
    const Bn number;
    for (size_t i = 0; i < Field::degree; i++) {
        bn_read_bin(number.v, uniform + i * uniform_bytes, uniform_bytes);
        fp_prime_conv(Field::part(u.v, i), number.v);
    }
    simplified_swu(x, y, u, iso);

    const auto polynomial = [&](auto &&sum, auto &coefficients, int degree) {
        Field::copy(sum, coefficients[degree]);
        while (degree-- > 0) {
            Field::mul(sum, sum, x.v);
            Field::add(sum, sum, coefficients[degree]);
        }
    };
    auto &p = point.v;
    polynomial(p->x, iso->xn, iso->deg_xn);
    polynomial(x_bottom.v, iso->xd, iso->deg_xd);
    polynomial(p->y, iso->yn, iso->deg_yn);
    polynomial(y_bottom.v, iso->yd, iso->deg_yd);
    Field::mul(inverse.v, x_bottom.v, y_bottom.v);
    Field::inv(inverse.v, inverse.v);
    Field::mul(p->x, p->x, y_bottom.v);
    Field::mul(p->x, p->x, inverse.v);
    Field::mul(p->y, p->y, x_bottom.v);
    Field::mul(p->y, p->y, inverse.v);
    Field::mul(p->y, p->y, y.v);
    mark_affine(point);
}
#endif

template <class Raw, class Result>
void hash_to_curve(Result &result, std::string_view tag, const Bytes &message) {
#if RELIC_HAS_MAP_DST
    static const std::uint8_t nothing = 0; // RELIC's SHA-256 refuses a null pointer
    Raw::map_dst(result, message.empty() ? &nothing : message.data(), message.size(),
                 reinterpret_cast<const std::uint8_t *>(tag.data()), tag.size());
#elif defined(WRITTEN_MAP)
    constexpr size_t degree = Raw::Field::degree;
    const Bytes uniform = expand_message(tag, message, 2 * degree * uniform_bytes);
    if constexpr (degree == 1 && RELIC_HAS_MAP_RND_SIZE && EP_MAP == SSWUM) {
        ep_map_rnd(result, uniform.data(), uniform.size());
    } else {
        const Raw points[2];
        for (size_t i = 0; i < 2; i++) {
            const std::uint8_t *share = &uniform[i * degree * uniform_bytes];
            if constexpr (degree == 1)
                map_to_curve(points[i], share, ep_curve_get_iso());
            else
                map_to_curve(points[i], share, ep2_curve_get_iso());
        }
        Raw::add(result, points[0].v, points[1].v);
        Raw::norm(result, result);
        Raw::mul_cof(result, result);
    }
#else
    const Bytes input = framed({to_bytes(tag), message});
    Raw::map(result, input.data(), input.size());
#endif
}

} // namespace crypto::relic
