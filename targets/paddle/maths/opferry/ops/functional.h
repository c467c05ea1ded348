// The calls of `torch::nn::functional` that take a class of options. `pad` is in padding.h, and the
// convolutions are in functional_convolution.h.
#pragma once

#include <cstdint>
#include <optional>

#include "opferry/ops/func_options.h"
#include "opferry/ops/statistics.h"

namespace opferry {

class NormalizeFuncOptions {
  OPFERRY_DETAIL_OPTION(double, p, 2);
  OPFERRY_DETAIL_OPTION(int64_t, dim, 1);
  OPFERRY_DETAIL_OPTION(double, eps, 1e-12);
};

/// Serves `log_softmax` too.
class SoftmaxFuncOptions {
  OPFERRY_DETAIL_OPTION(int64_t, dim, 0);
  OPFERRY_DETAIL_OPTION(std::optional<DataType>, dtype, std::nullopt);

 public:
  SoftmaxFuncOptions(int64_t dim) : dim_(dim) {}
};

inline Tensor normalize(const Tensor& self, const NormalizeFuncOptions& options = {}) {
  const Tensor length = opferry::norm(self, options.p(), options.dim(), true);
  return opferry::div(self, opferry::expand_as(opferry::clamp_min(length, options.eps()), self));
}

inline Tensor softmax(const Tensor& self, const SoftmaxFuncOptions& options) {
  return opferry::softmax(self, options.dim(), options.dtype());
}
inline Tensor log_softmax(const Tensor& self, const SoftmaxFuncOptions& options) {
  return opferry::log_softmax(self, options.dim(), options.dtype());
}

}  // namespace opferry
