// What `add_` and the rest of the arithmetic ask of their dtypes.
#pragma once

#include "opferry/ops/operand.h"

namespace opferry::detail {

inline void require_alpha_for(DataType dtype, const Scalar& alpha) {
  OPFERRY_CHECK(!alpha.isBoolean() || dtype == kBool, "A bool alpha needs bool tensors");
  OPFERRY_CHECK(alpha.isIntegral(true) || detail::kind_of(dtype) >= 2,
                "For integer tensors, alpha must not be a floating-point number");
}

inline void require_can_hold(const Tensor& self, DataType dtype) {
  OPFERRY_CHECK(opferry::canCast(dtype, target::dtype(self)), "The result type ", dtype,
                " cannot be cast to the output type ", target::dtype(self));
}

}  // namespace opferry::detail
