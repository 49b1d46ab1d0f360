// The algebra of this build, as crypto::Backend. README.md beside this file describes it.
#pragma once

#include "algebra/common/curves.hpp"
#include "algebra/common/hash.hpp"
#include "algebra/common/keys.hpp"
#include "algebra/common/random.hpp"
#include "algebra/common/wire.hpp"

#include BACKEND_HEADER

namespace crypto {

using Backend = BACKEND_NAMESPACE::Algebra;

template <class A>
void use_curve(const Curve &curve) {
    set_current_curve(curve);
    A::Scalar::set_order(A::Integer::from_bytes(from_hex(curve.order)));
    A::select(curve);
}

} // namespace crypto
