#include "opferry/kernel_ops/sparse_attention.h"

#include "opferry/binding.h"

namespace {

using opferry::Tensor;
using Optional = std::optional<Tensor>;

auto forward(const Tensor& q, const Tensor& kv, const Tensor& indices, std::optional<double> scale,
             const Optional& sink, const Optional& topk_length) {
  return opferry::sparse_attention_forward({q, kv, indices, scale, sink, topk_length});
}

auto backward(const Tensor& q, const Tensor& kv, const Tensor& indices, std::optional<double> scale,
              const Optional& sink, const Optional& topk_length, const Tensor& out,
              const Tensor& lse, const Tensor& dout) {
  return opferry::sparse_attention_backward({q, kv, indices, scale, sink, topk_length}, out, lse,
                                            dout);
}

}  // namespace

OPFERRY_BINDINGS(module) {
  module.def("forward", &forward);
  module.def("backward", &backward);
}
