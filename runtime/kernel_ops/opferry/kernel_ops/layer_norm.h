// PyTorch's native_layer_norm and its backward.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>

#include "opferry/accumulate.h"
#include "opferry/kernel_ops/call.h"
#include "opferry/kernels/layer_norm.h"
#include "opferry/ops/normalised_dims.h"

namespace opferry {
namespace detail {

/// The checked arguments that both directions take, contiguous. On the CPU they are doubles.
struct Normalisation {
  Dims statistic_sizes;
  DataType parameter_dtype;
  kernels::LayerNormShape shape;
  Tensor x;
  Tensor weight;
  Tensor bias;

  Normalisation(const Tensor& input, IntArrayRef sizes, const std::optional<Tensor>& given_weight,
                const std::optional<Tensor>& given_bias)
      : statistic_sizes(opferry::sizes(input).vec()), parameter_dtype(opferry::dtype(input)) {
    for (const int64_t dim : detail::normalised_dims(input, sizes)) statistic_sizes[dim] = 1;
    const bool has_weight = detail::has_parameter(given_weight, sizes);
    const bool has_bias = detail::has_parameter(given_bias, sizes);
    if (has_weight && has_bias)
      detail::require_same_dtype(*given_weight, *given_bias, "layer_norm");
    if (has_weight || has_bias)
      parameter_dtype = opferry::dtype(has_weight ? *given_weight : *given_bias);
    OPFERRY_CHECK(parameter_dtype == opferry::dtype(input) ||
                      parameter_dtype == opferry::toOpMathType(opferry::dtype(input)),
                  "layer_norm() cannot apply ", opferry::toString(parameter_dtype),
                  " parameters to ", opferry::toString(opferry::dtype(input)));
    shape = {detail::product(statistic_sizes), detail::product(sizes),
             detail::kernel_dtype(opferry::dtype(input), "layer_norm"),
             detail::kernel_dtype(parameter_dtype, "layer_norm")};
    x = working(input, input);
    weight = working(input, given_weight);
    bias = working(input, given_bias);
  }

  static Tensor working(const Tensor& input, const std::optional<Tensor>& argument) {
    Tensor packed = detail::packed_beside(input, argument);
    return opferry::is_cpu(packed) ? opferry::to(packed, kDouble) : packed;
  }

  /// Room for a result that will have `dtype`.
  Tensor room(IntArrayRef sizes, DataType dtype) const {
    return opferry::is_cpu(x) ? opferry::new_zeros(x, sizes) : opferry::new_empty(x, sizes, dtype);
  }
};

inline double element_or(const void* array, int64_t i, double absent) {
  return array != nullptr ? static_cast<const double*>(array)[i] : absent;
}

inline void layer_norm_on_host(const kernels::LayerNorm& arguments) {
  const int64_t width = arguments.shape.width;
  for (int64_t row = 0; row < arguments.shape.rows; ++row) {
    const double* x = static_cast<const double*>(arguments.x) + row * width;
    double* y = static_cast<double*>(arguments.y) + row * width;
    double mean = 0;
    double squares = 0;
    for (int64_t i = 0; i < width; ++i) mean += (x[i] - mean) / static_cast<double>(i + 1);
    for (int64_t i = 0; i < width; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const double rstd = 1 / std::sqrt(squares / static_cast<double>(width) + arguments.epsilon);
    for (int64_t i = 0; i < width; ++i) {
      y[i] = (x[i] - mean) * rstd * detail::element_or(arguments.weight, i, 1) +
             detail::element_or(arguments.bias, i, 0);
    }
    static_cast<double*>(arguments.mean)[row] = mean;
    static_cast<double*>(arguments.rstd)[row] = rstd;
  }
}

/// The parameters' gradients start as zeros.
inline void layer_norm_backward_on_host(const kernels::LayerNormBackward& arguments) {
  const int64_t width = arguments.shape.width;
  for (int64_t row = 0; row < arguments.shape.rows; ++row) {
    const double* x = static_cast<const double*>(arguments.x) + row * width;
    const double* dy = static_cast<const double*>(arguments.dy) + row * width;
    const double mean = static_cast<const double*>(arguments.mean)[row];
    const double rstd = static_cast<const double*>(arguments.rstd)[row];
    const auto g = [&](int64_t i) { return dy[i] * detail::element_or(arguments.weight, i, 1); };
    double sum_g = 0;
    double sum_product = 0;
    for (int64_t i = 0; i < width; ++i) {
      const double normalised = (x[i] - mean) * rstd;
      sum_g += g(i);
      sum_product += g(i) * normalised;
      if (arguments.dweight) static_cast<double*>(arguments.dweight)[i] += dy[i] * normalised;
      if (arguments.dbias) static_cast<double*>(arguments.dbias)[i] += dy[i];
    }
    for (int64_t i = 0; arguments.dx != nullptr && i < width; ++i) {
      const double common =
          (sum_g + (x[i] - mean) * rstd * sum_product) / static_cast<double>(width);
      static_cast<double*>(arguments.dx)[row * width + i] = rstd * (g(i) - common);
    }
  }
}

}  // namespace detail

/// The result, and each row's mean and reciprocal standard deviation.
inline std::tuple<Tensor, Tensor, Tensor> native_layer_norm(const Tensor& input, IntArrayRef shape,
                                                            const std::optional<Tensor>& weight,
                                                            const std::optional<Tensor>& bias,
                                                            double eps) {
  const detail::Normalisation given(input, shape, weight, bias);
  const DataType dtype = opferry::dtype(input);
  const DataType statistic =
      opferry::is_cpu(input) ? given.parameter_dtype : opferry::toOpMathType(dtype);
  const Tensor y = given.room(opferry::sizes(input), dtype);
  const Tensor mean = given.room(given.statistic_sizes, statistic);
  const Tensor rstd = given.room(given.statistic_sizes, statistic);
  const kernels::LayerNorm arguments = {given.shape,
                                        opferry::data(given.x),
                                        detail::data_or_null(given.weight),
                                        detail::data_or_null(given.bias),
                                        eps,
                                        opferry::data(y),
                                        opferry::data(mean),
                                        opferry::data(rstd)};
  if (opferry::is_cpu(input)) {
    detail::layer_norm_on_host(arguments);
  } else {
    detail::run_kernel("layer_norm", input, [&](const kernels::Context& context) {
      kernels::layer_norm(context, arguments);
    });
  }
  return {opferry::to(y, dtype), opferry::to(mean, statistic), opferry::to(rstd, statistic)};
}

/// The gradients of the input, the weight and the bias. One that is not `wanted` is undefined.
inline std::tuple<Tensor, Tensor, Tensor> native_layer_norm_backward(
    const Tensor& grad, const Tensor& input, IntArrayRef shape, const Tensor& mean,
    const Tensor& rstd, const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
    std::array<bool, 3> wanted) {
  const detail::Normalisation given(input, shape, weight, bias);
  const DataType dtype = opferry::dtype(input);
  detail::require_same_dtype(input, grad, "layer_norm");
  OPFERRY_CHECK(
      opferry::numel(grad) == opferry::numel(input) && opferry::numel(mean) == given.shape.rows &&
          opferry::numel(rstd) == given.shape.rows,
      "The gradient or the statistics do not fit an input of sizes ", opferry::sizes(input));
  OPFERRY_CHECK((!wanted[1] || opferry::defined(given.weight)) &&
                    (!wanted[2] || opferry::defined(given.bias)),
                "A weight or bias that is absent has no gradient");
  const DataType wide = opferry::toOpMathType(dtype);
  const Tensor dy = given.working(input, grad);
  const Tensor means = given.working(input, opferry::to(mean, wide));
  const Tensor rstds = given.working(input, opferry::to(rstd, wide));

  const DataType dtypes[] = {dtype, given.parameter_dtype, given.parameter_dtype};
  std::array<Tensor, 3> results;
  for (size_t i = 0; i < results.size(); ++i) {
    if (wanted[i]) results[i] = given.room(i == 0 ? opferry::sizes(input) : shape, dtypes[i]);
  }
  const kernels::LayerNormBackward arguments = {given.shape,
                                                opferry::data(dy),
                                                opferry::data(given.x),
                                                detail::data_or_null(given.weight),
                                                opferry::data(means),
                                                opferry::data(rstds),
                                                detail::data_or_null(results[0]),
                                                detail::data_or_null(results[1]),
                                                detail::data_or_null(results[2])};
  if (opferry::is_cpu(input)) {
    detail::layer_norm_backward_on_host(arguments);
  } else {
    detail::run_kernel("layer_norm_backward", input, [&](const kernels::Context& context) {
      kernels::layer_norm_backward(context, arguments);
    });
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (wanted[i]) results[i] = opferry::to(results[i], dtypes[i]);
  }
  return {results[0], results[1], results[2]};
}

}  // namespace opferry
