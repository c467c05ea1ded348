// Evenly spaced values.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opferry/ops/operand.h"
#include "opferry/tensor.h"

namespace opferry {

/// Each half counts from its own end, so both ends are exact.
inline Tensor linspace(const Scalar& start, const Scalar& end, int64_t steps,
                       const TensorOptions& options = {}) {
  OPFERRY_CHECK(steps >= 0, "linspace() cannot take ", steps, " steps");
  const DataType dtype = options.dtype();
  detail::require_dtype(dtype != kBool, dtype, "linspace");
  const auto in_dtype = [&](const Scalar& value) {
    return opferry::item<double>(opferry::full({}, value, dtype));
  };
  const double first = in_dtype(start);
  const double last = in_dtype(end);
  const double step = (last - first) / static_cast<double>(std::max<int64_t>(steps - 1, 1));
  return detail::made_on_host({steps}, kDouble, options, [&](void* data) {
    for (int64_t i = 0; i < steps; ++i) {
      static_cast<double*>(data)[i] = i == 0 || i < steps / 2
                                          ? first + step * static_cast<double>(i)
                                          : last - step * static_cast<double>(steps - 1 - i);
    }
  });
}

}  // namespace opferry
