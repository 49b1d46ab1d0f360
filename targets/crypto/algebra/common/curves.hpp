// The constants of every curve, for all back ends. Numbers are hexadecimal, for from_hex.
#pragma once

#include "algebra/common/bytes.hpp"

namespace crypto {

enum class Family { plain, binary, supersingular, bn, bls12 };

// G2 of a BN or BLS12 curve, over Fp2 = Fp[u]/(u^2 + 1). A pair is c0 + c1 u.
// The tower above it is Fp6 = Fp2[v]/(v^3 - xi) and Fp12 = Fp6[w]/(w^2 - v).
struct Twist {
    const char *x; // the magnitude of the family's parameter
    bool x_is_negative;
    char type; // 'D' has b / xi, 'M' has b * xi
    int xi[2];
    const char *b[2], *gx[2], *gy[2];
    const char *cofactor;
};

// y^2 = x^3 + ax + b over GF(p), or y^2 + xy = x^3 + ax^2 + b with p as the field's polynomial.
struct Curve {
    const char *name;
    Family family;
    int field_bits;
    int security_bits;
    const char *standard_name; // in SEC 2, X9.62 or RFC 5639, or empty
    const char *p, *a, *b, *gx, *gy, *order, *cofactor;
    const Twist *twist;

    size_t field_bytes() const { return bytes_for(static_cast<size_t>(field_bits)); }
    bool is_symmetric() const { return family == Family::supersingular; }
    bool has_pairing() const { return is_symmetric() || twist; }
};

const Curve &find_curve(std::string_view name); // throws, and names the curves that there are
const Curve &current_curve();
void set_current_curve(const Curve &curve); // for use_curve in algebra.hpp

} // namespace crypto
