// Activation functions, and the gradients that hand-written backward passes call.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "opferry/ops/formula.h"

namespace opferry {
namespace detail {

inline constexpr double kGeluCubic = 0.044715;

inline bool approximates_by_tanh(std::string_view approximate) {
  OPFERRY_CHECK(approximate == "none" || approximate == "tanh",
                "gelu() approximates by \"none\" or \"tanh\", not \"", approximate, "\"");
  return approximate == "tanh";
}

/// The share of `x` that gelu lets through.
inline Tensor gelu_gate(const Tensor& x, bool by_tanh) {
  Tensor odd;
  if (by_tanh) {
    const Tensor cubic = opferry::add(x, opferry::mul(opferry::square(x), x), kGeluCubic);
    odd = opferry::tanh(opferry::mul(cubic, std::sqrt(2 / kPi)));
  } else {
    odd = opferry::erf(opferry::mul(x, std::sqrt(0.5)));
  }
  return opferry::mul(opferry::add(odd, 1), 0.5);
}

inline Tensor logistic_slope(const Tensor& value) {
  return opferry::mul(value, opferry::rsub(value, 1));
}

inline Tensor gelu_gate_slope(const Tensor& x, const Tensor& gate, bool by_tanh) {
  const Tensor square = opferry::square(x);
  if (!by_tanh) return opferry::div(opferry::exp(opferry::mul(square, -0.5)), std::sqrt(2 * kPi));
  const Tensor inner_slope = opferry::add(opferry::mul(square, 3 * kGeluCubic), 1);
  return opferry::mul(opferry::mul(detail::logistic_slope(gate), inner_slope), std::sqrt(8 / kPi));
}

}  // namespace detail

inline Tensor gelu(const Tensor& self, std::string_view approximate = "none") {
  const bool by_tanh = detail::approximates_by_tanh(approximate);
  const auto compute = [&](const Tensor& x) {
    return opferry::mul(x, detail::gelu_gate(x, by_tanh));
  };
  return detail::floating_formula("gelu", compute, self);
}

inline Tensor silu(const Tensor& self) {
  const auto compute = [](const Tensor& x) { return opferry::mul(x, opferry::sigmoid(x)); };
  return detail::floating_formula("silu", compute, self);
}

inline Tensor softplus(const Tensor& self, const Scalar& beta = 1, const Scalar& threshold = 20) {
  const auto compute = [&](const Tensor& x) {
    const Tensor scaled = opferry::mul(x, beta);
    return opferry::where(opferry::gt(scaled, threshold), x,
                          opferry::div(opferry::log1p(opferry::exp(scaled)), beta));
  };
  return detail::floating_formula("softplus", compute, self);
}

inline Tensor log_sigmoid(const Tensor& self) {
  return opferry::contiguous(opferry::softplus(self, -1, 40));
}

inline Tensor leaky_relu(const Tensor& self, const Scalar& negative_slope = 0.01) {
  const auto compute = [&](const Tensor& x) {
    return opferry::where(opferry::gt(x, 0), x, opferry::mul(x, negative_slope));
  };
  return detail::floating_formula("leaky_relu", compute, self);
}

inline Tensor elu(const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1,
                  const Scalar& input_scale = 1) {
  const auto compute = [&](const Tensor& x) {
    const Tensor below = opferry::mul(opferry::expm1(opferry::mul(x, input_scale)), alpha);
    return opferry::mul(opferry::where(opferry::gt(x, 0), x, below), scale);
  };
  return detail::floating_formula("elu", compute, self);
}

/// The first half of `dim`, gated by the second.
inline Tensor glu(const Tensor& self, int64_t dim = -1) {
  detail::require_dimensions(self, "glu");
  OPFERRY_CHECK(opferry::size(self, dim) % 2 == 0, "glu() cannot halve a size of ",
                opferry::size(self, dim));
  const auto halves = opferry::chunk(self, 2, dim);
  const auto compute = [](const Tensor& x, const Tensor& gate) {
    return opferry::mul(x, opferry::sigmoid(gate));
  };
  return detail::floating_formula("glu", compute, halves[0], halves[1]);
}

OPFERRY_DETAIL_FORMS(gelu, kSameDtype)
OPFERRY_DETAIL_FORMS(silu, kSameDtype)
OPFERRY_DETAIL_FORMS(leaky_relu, kSameDtype)
OPFERRY_DETAIL_FORMS(elu, kSameDtype)
OPFERRY_DETAIL_OUT(softplus, kSameDtype)

inline Tensor gelu_backward(const Tensor& gradient, const Tensor& self,
                            std::string_view approximate = "none") {
  const bool by_tanh = detail::approximates_by_tanh(approximate);
  const auto compute = [&](const Tensor& g, const Tensor& x) {
    const Tensor gate = detail::gelu_gate(x, by_tanh);
    return opferry::mul(g, opferry::addcmul(gate, x, detail::gelu_gate_slope(x, gate, by_tanh)));
  };
  return detail::floating_formula("gelu_backward", compute, gradient, self);
}

inline Tensor silu_backward(const Tensor& gradient, const Tensor& self) {
  const auto compute = [](const Tensor& g, const Tensor& x) {
    const Tensor gate = opferry::sigmoid(x);
    return opferry::mul(g, opferry::addcmul(gate, x, detail::logistic_slope(gate)));
  };
  return detail::floating_formula("silu_backward", compute, gradient, self);
}

inline Tensor sigmoid_backward(const Tensor& gradient, const Tensor& output) {
  const auto compute = [](const Tensor& g, const Tensor& y) {
    return opferry::mul(g, detail::logistic_slope(y));
  };
  return detail::floating_formula("sigmoid_backward", compute, gradient, output);
}

inline Tensor tanh_backward(const Tensor& gradient, const Tensor& output) {
  const auto compute = [](const Tensor& g, const Tensor& y) {
    return opferry::mul(g, opferry::rsub(opferry::square(y), 1));
  };
  return detail::floating_formula("tanh_backward", compute, gradient, output);
}

/// PyTorch's `_softmax_backward_data`.
inline Tensor softmax_backward(const Tensor& gradient, const Tensor& output, int64_t dim,
                               DataType input_dtype) {
  detail::require_same_dtype(gradient, output, "softmax_backward");
  const Tensor y = detail::widened(output);
  const Tensor g = detail::widened(gradient);
  const Tensor result =
      opferry::mul(y, opferry::sub(g, opferry::sum(opferry::mul(g, y), dim, true)));
  const bool was_half = input_dtype == kHalf && opferry::dtype(gradient) == kFloat;
  return opferry::contiguous(opferry::to(result, was_half ? kHalf : opferry::dtype(gradient)));
}

inline Tensor threshold_backward(const Tensor& gradient, const Tensor& self,
                                 const Scalar& threshold) {
  const DataType dtype = detail::common_dtype({gradient, self});
  return detail::binary(self, gradient, dtype, dtype, [&](const Tensor& x, const Tensor& g) {
    return opferry::where(opferry::le(x, detail::constant(threshold, x)), 0, g);
  });
}

}  // namespace opferry
