// What PyTorch asks of the arguments of a normalisation over the last dimensions.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>

#include "opferry/ops/operand.h"

namespace opferry::detail {

/// The dimensions at the end of `input` that `shape` describes.
inline Dims normalised_dims(const Tensor& input, IntArrayRef shape) {
  const IntArrayRef sizes = opferry::sizes(input);
  OPFERRY_CHECK(!shape.empty() && shape.size() <= sizes.size() &&
                    sizes.slice(sizes.size() - shape.size()) == shape,
                "The sizes ", sizes, " do not end in the normalised shape ", shape);
  detail::require_dtype(opferry::is_floating_point(input), opferry::dtype(input), "normalisation");
  Dims dims(shape.size());
  std::iota(dims.begin(), dims.end(), static_cast<int64_t>(sizes.size() - shape.size()));
  return dims;
}

inline bool has_parameter(const std::optional<Tensor>& parameter, IntArrayRef shape) {
  if (!parameter || !opferry::defined(*parameter)) return false;
  OPFERRY_CHECK(opferry::sizes(*parameter) == shape, "Expected a weight or bias of sizes ", shape,
                ", but got ", opferry::sizes(*parameter));
  return true;
}

}  // namespace opferry::detail
