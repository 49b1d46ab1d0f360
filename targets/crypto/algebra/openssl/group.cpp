#include "algebra/openssl/group.hpp"

#include "algebra/openssl/integer.hpp"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/objects.h>

#include <stdexcept>

namespace crypto::openssl {
namespace {

Handle<EC_GROUP> selected;
std::vector<size_t> bits_of_trace_one;
bool trace_of_a;

Integer number(const char *hex) { return Integer::from_bytes(from_hex(hex)); }

// Tr(z^k) is the k-th power sum of the polynomial's roots, which Newton's identities give.
std::vector<size_t> powers_of_trace_one(const Integer &polynomial) {
    const size_t degree = polynomial.bits() - 1;
    std::vector<bool> traces;
    std::vector<size_t> powers;
    for (size_t k = 0; k < degree; k++) {
        bool trace = k == 0 ? degree % 2 != 0 : k % 2 != 0 && polynomial.bit(degree - k);
        for (size_t i = 1; i < k; i++)
            trace ^= polynomial.bit(degree - i) && traces[k - i];
        traces.push_back(trace);
        if (trace)
            powers.push_back(k);
    }
    return powers;
}

bool trace(const Integer &element) {
    bool sum = false;
    for (const size_t index : bits_of_trace_one)
        sum ^= element.bit(index);
    return sum;
}

} // namespace

Handle<EC_GROUP> make_group(const Curve &curve) {
    // By name, OpenSSL picks its tuned code.
    Handle<EC_GROUP> made(EC_GROUP_new_by_curve_name(OBJ_sn2nid(curve.standard_name)));
    if (accepted(made != nullptr) || curve.family == Family::binary)
        return made;
    made.reset(checked(EC_GROUP_new_curve_GFp(number(curve.p).get(), number(curve.a).get(),
                                              number(curve.b).get(), scratch())));
    const Handle<EC_POINT> generator(checked(EC_POINT_new(made.get())));
    checked(EC_POINT_set_affine_coordinates(made.get(), generator.get(), number(curve.gx).get(),
                                            number(curve.gy).get(), scratch()));
    // OpenSSL's ladder is as long as order times cofactor: six times too long on ss1536. Only
    // points of the subgroup reach it, so it is told that the cofactor is one.
    checked(EC_GROUP_set_generator(made.get(), generator.get(), number(curve.order).get(),
                                   BN_value_one()));
    return made;
}

void select_group(const Curve &curve) {
    selected = make_group(curve);
    if (!selected)
        throw std::runtime_error(std::string("this OpenSSL lacks ") + curve.name);
    if (curve.family == Family::binary) {
        bits_of_trace_one = powers_of_trace_one(number(curve.p));
        trace_of_a = trace(number(curve.a));
    }
}

const EC_GROUP *group() { return selected.get(); }

bool has_trace_of_a(const Bytes &x) { return trace(Integer::from_bytes(x)) == trace_of_a; }

} // namespace crypto::openssl
