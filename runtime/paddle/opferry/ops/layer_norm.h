// Normalisation over the last dimensions.
#pragma once

#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "opferry/ops/statistics.h"

namespace opferry {
namespace detail {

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

inline Tensor over_root_mean_square(const Tensor& x, IntArrayRef dims, double eps) {
  return opferry::mul(
      x, opferry::rsqrt(opferry::add(opferry::mean(opferry::square(x), dims, true), eps)));
}

}  // namespace detail

inline Tensor layer_norm(const Tensor& input, IntArrayRef shape,
                         const std::optional<Tensor>& weight = {},
                         const std::optional<Tensor>& bias = {}, double eps = 1e-5,
                         bool /*cudnn_enable*/ = true) {
  const detail::Dims dims = detail::normalised_dims(input, shape);
  const Tensor x = detail::widened(input);
  Tensor result =
      detail::over_root_mean_square(opferry::sub(x, opferry::mean(x, dims, true)), dims, eps);
  if (detail::has_parameter(weight, shape)) result = opferry::mul(result, *weight);
  if (detail::has_parameter(bias, shape)) result = opferry::add(result, *bias);
  return opferry::contiguous(opferry::to(result, opferry::dtype(input)));
}

inline Tensor rms_norm(const Tensor& input, IntArrayRef shape,
                       const std::optional<Tensor>& weight = {},
                       std::optional<double> eps = std::nullopt) {
  const detail::Dims dims = detail::normalised_dims(input, shape);
  const double least = opferry::dtype(input) == kDouble ? std::numeric_limits<double>::epsilon()
                                                        : std::numeric_limits<float>::epsilon();
  Tensor result = detail::over_root_mean_square(detail::widened(input), dims, eps.value_or(least));
  if (detail::has_parameter(weight, shape)) result = opferry::mul(result, *weight);
  return opferry::contiguous(opferry::to(result, opferry::dtype(input)),
                             opferry::suggest_memory_format(input));
}

}  // namespace opferry
