// Elementwise functions that Paddle has no exact kernel for, written in terms of other operators.
#pragma once

#include "opferry/ops/statistics.h"

namespace opferry::detail {

/// The operands are converted to `dtype`, and reach `compute` widened, so only its result is
/// rounded. That must be a new tensor of their broadcast shape.
template <typename Compute, typename... Operands>
Tensor formula(DataType dtype, const Compute& compute, const Operands&... operands) {
  const Device device = detail::common_device({operands...});
  const auto widely = [&](const auto&... inputs) { return compute(detail::widened(inputs)...); };
  return detail::elementwise(dtype, widely, Operand(operands).cast(dtype, device)...);
}

/// For a function that refuses integers.
template <typename Compute, typename... Operands>
Tensor floating_formula(const char* operation, const Compute& compute,
                        const Operands&... operands) {
  const DataType dtype = detail::common_dtype({operands...});
  detail::require_dtype(detail::kind_of(dtype) >= 2, dtype, operation);
  return detail::formula(dtype, compute, operands...);
}

inline constexpr double kPi = 3.14159265358979323846;

}  // namespace opferry::detail
