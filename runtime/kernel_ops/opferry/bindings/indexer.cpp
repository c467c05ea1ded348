#include "opferry/kernel_ops/indexer.h"

#include "opferry/binding.h"

namespace {

using opferry::Tensor;
using Optional = std::optional<Tensor>;

auto gradient(const Tensor& q, const Tensor& k, const Tensor& w, const Tensor& indices,
              const Tensor& target, const Optional& cu_seqlens_q, const Optional& cu_seqlens_k,
              const Optional& seqused_q, const Optional& seqused_k, const Optional& cmp_residual_k,
              bool causal, int64_t cmp_ratio) {
  return opferry::sparse_lightning_indexer_kl_loss_grad({q, k, w, indices, target, cu_seqlens_q,
                                                         cu_seqlens_k, seqused_q, seqused_k,
                                                         cmp_residual_k, causal, cmp_ratio});
}

}  // namespace

OPFERRY_BINDINGS(module) { module.def("gradient", &gradient); }
