// The curve in use.
#pragma once

#include "algebra/common/curves.hpp"
#include "algebra/openssl/handle.hpp"

namespace crypto::openssl {

// Null if this OpenSSL was built without the curve.
Handle<ec_group_st> make_group(const Curve &);
void select_group(const Curve &);
const ec_group_st *group();

// On a binary curve: whether Tr(x) = Tr(a), which holds for the doubles of points and no others.
bool has_trace_of_a(const Bytes &x);

} // namespace crypto::openssl
