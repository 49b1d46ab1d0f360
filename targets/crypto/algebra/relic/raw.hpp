// Owners of RELIC's values, and one spelling for what its two fields and two curves share.
// Many of RELIC's functions are macros, so only a macro can choose between them.
#pragma once

#include "algebra/relic/backend.hpp"

#include <stdexcept>

#include "algebra/relic/relic_c.hpp"

namespace crypto::relic {

void start_library();
// RELIC reports an error by a flag, and goes on.
void throw_if_failed(const char *doing);

// `v` is mutable because RELIC's prototypes are const in some versions only.
#define OWNER(Name, prefix)                                                                        \
    mutable prefix##_t v;                                                                          \
    Name() {                                                                                       \
        start_library();                                                                           \
        prefix##_null(v);                                                                          \
        prefix##_new(v);                                                                           \
    }                                                                                              \
    Name(const Name &) = delete;                                                                   \
    Name &operator=(const Name &) = delete;                                                        \
    ~Name() { prefix##_free(v); }

#define FORWARD(prefix, name)                                                                      \
    template <class... Arguments>                                                                  \
    static auto name(Arguments &&...arguments) {                                                   \
        return prefix##_##name(arguments...);                                                      \
    }

#define FORWARD_2(prefix, name)                                                                    \
    template <class R, class A>                                                                    \
    static void name(R &&r, A &&a) {                                                               \
        prefix##_##name(r, a);                                                                     \
    }

#define FORWARD_3(prefix, name)                                                                    \
    template <class R, class A, class B>                                                           \
    static void name(R &&r, A &&a, B &&b) {                                                        \
        prefix##_##name(r, a, b);                                                                  \
    }

#define FIELD(Name, fp)                                                                            \
    FORWARD(fp, copy);                                                                             \
    FORWARD(fp, set_dig);                                                                          \
    FORWARD(fp, is_zero);                                                                          \
    FORWARD(fp, srt);                                                                              \
    FORWARD(fp, is_sqr);                                                                           \
    FORWARD_2(fp, neg);                                                                            \
    FORWARD_2(fp, inv);                                                                            \
    FORWARD_3(fp, add);                                                                            \
    FORWARD_3(fp, mul);                                                                            \
    OWNER(Name, fp)

#define CURVE(Name, ep)                                                                            \
    FORWARD(ep, set_infty);                                                                        \
    FORWARD(ep, is_infty);                                                                         \
    FORWARD(ep, on_curve);                                                                         \
    FORWARD(ep, cmp);                                                                              \
    FORWARD(ep, curve_get_gen);                                                                    \
    FORWARD(ep, rhs);                                                                              \
    FORWARD(ep, mul_gen);                                                                          \
    FORWARD(ep, mul_basic);                                                                        \
    FORWARD(ep, mul_sim_gen);                                                                      \
    FORWARD(ep, mul_cof);                                                                          \
    FORWARD(ep, map_dst);                                                                          \
    FORWARD_2(ep, norm);                                                                           \
    FORWARD_2(ep, neg);                                                                            \
    FORWARD_2(ep, dbl);                                                                            \
    FORWARD_3(ep, add);                                                                            \
    FORWARD_3(ep, mul);                                                                            \
    FORWARD_3(ep, map);                                                                            \
    template <class R, class P, class K>                                                           \
    static void mul_sim(R &&r, P &&p, K &&k, P &&q, K &&m) {                                       \
        ep##_mul_sim(r, p, k, q, m);                                                               \
    }                                                                                              \
    OWNER(Name, ep)

struct Bn {
    OWNER(Bn, bn)
};

inline auto &bn(const Integer &integer) { return integer.raw().v; }
inline auto &bn(const Scalar &scalar) { return bn(scalar.value()); }

// Lets `fill` write a new value, and checks that RELIC raised no error.
template <class Raw, class Fill>
Shared<Raw> made(const char *doing, Fill fill) {
    auto raw = std::make_shared<Raw>();
    fill(raw->v);
    throw_if_failed(doing);
    return raw;
}

struct Fp {
    FIELD(Fp, fp)
    static constexpr size_t degree = 1;
    static dig_t *part(dig_t *element, size_t) { return element; }
};

struct RawG1 {
    CURVE(RawG1, ep)
    using Field = Fp;
};

#if RELIC_HAS_PAIRING
struct Fp2 {
    FIELD(Fp2, fp2)
    static constexpr size_t degree = 2;
    static dig_t *part(fp2_t element, size_t index) { return element[index]; }
};

struct RawG2 {
#if FP_PRIME == 1536
    CURVE(RawG2, ep)
    using Field = Fp;
#else
    CURVE(RawG2, ep2)
    using Field = Fp2;
#endif
};
#endif

constexpr size_t part_bytes = RLC_FP_BYTES;

// False unless the number is below p.
bool read_part(dig_t *part, const std::uint8_t *bytes);

template <class Field, class Element>
bool read_element(Element &&element, const Bytes &bytes) {
    bool good = bytes.size() == Field::degree * part_bytes;
    for (size_t i = 0; good && i < Field::degree; i++)
        good = read_part(Field::part(element, i), &bytes[i * part_bytes]);
    return good;
}

template <class Field, class Element>
Bytes element_bytes(Element &&element) {
    Bytes bytes(Field::degree * part_bytes);
    for (size_t i = 0; i < Field::degree; i++)
        fp_write_bin(&bytes[i * part_bytes], part_bytes, Field::part(element, i));
    return bytes;
}

} // namespace crypto::relic
