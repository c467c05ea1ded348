// Normalisation over the last dimensions.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "opferry/ops/normalised_dims.h"
#include "opferry/ops/routes.h"
#include "opferry/ops/statistics.h"

namespace opferry {
namespace detail {

inline Tensor over_root_mean_square(const Tensor& x, IntArrayRef dims, double eps) {
  return opferry::mul(
      x, opferry::rsqrt(opferry::add(opferry::mean(opferry::square(x), dims, true), eps)));
}

}  // namespace detail

inline Tensor layer_norm(const Tensor& input, IntArrayRef shape,
                         const std::optional<Tensor>& weight = {},
                         const std::optional<Tensor>& bias = {}, double eps = 1e-5,
                         bool /*cudnn_enable*/ = true) {
  if (const auto& route = detail::routes::layer_norm; route.serves(input))
    return std::get<0>(route.kernel(input, shape, weight, bias, eps));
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
