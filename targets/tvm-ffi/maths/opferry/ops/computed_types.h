// The four types in which arithmetic, extremes and running sums are computed.
#pragma once

#include <cstdint>

#include "opferry/dtype.h"
#include "opferry/error.h"
#include "opferry/macros.h"

namespace opferry::detail {

/// It holds every value of `dtype`. A result is rounded, or wrapped, to the narrow dtype once.
inline DataType computed_dtype(DataType dtype) {
  if (dtype == kLong || dtype == kDouble) return dtype;
  if (dtype == kFloat || dtype == kHalf || dtype == kBFloat16) return kFloat;
  OPFERRY_CHECK_NOT_IMPLEMENTED(
      dtype == kInt || dtype == kShort || dtype == kChar || dtype == kByte || dtype == kBool,
      "This operation is not implemented for ", toString(dtype));
  return kInt;
}

/// Calls `visitor` with a zero of the type that computed_dtype has named.
template <typename Visitor>
void visit_computed(DataType dtype, const Visitor& visitor) {
  if (dtype == kInt) return visitor(int32_t{});
  if (dtype == kLong) return visitor(int64_t{});
  return dtype == kFloat ? visitor(float{}) : visitor(double{});
}

template <typename T>
OPFERRY_HOST_DEVICE bool is_not_a_number(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

}  // namespace opferry::detail
