// The gradient of the lightning indexer's KL loss. kernels/indexer.h has the formula.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "opferry/kernel_ops/sparse_operands.h"
#include "opferry/kernels/indexer.h"

namespace opferry {

/// A side with cu_seqlens is packed, and has one axis for all of its rows. A side without has two:
/// the sequence, and the row in it.
struct IndexerLoss {
  Tensor q;        ///< [rows of q, N, 128] in float16 or bfloat16
  Tensor k;        ///< [rows of k, 128] or [rows of k, 1, 128]
  Tensor w;        ///< [rows of q, N] in float32
  Tensor indices;  ///< [rows of q, K] or [rows of q, 1, K] in int32
  Tensor target;   ///< The same in float32.
  std::optional<Tensor> cu_seqlens_q = {};
  std::optional<Tensor> cu_seqlens_k = {};
  std::optional<Tensor> seqused_q = {};
  std::optional<Tensor> seqused_k = {};
  std::optional<Tensor> cmp_residual_k = {};
  bool causal = true;
  int64_t cmp_ratio = 1;
};

namespace detail {

inline constexpr const char* kIndexerName = "sparse_lightning_indexer_kl_loss_grad";

/// The leading axes of q or of k.
class IndexerRows {
 public:
  IndexerRows(const char* name, const Tensor& tensor, const std::optional<Tensor>& starts) {
    const bool is_packed = starts && opferry::defined(*starts);
    OPFERRY_CHECK_VALUE(opferry::dim(tensor) >= (is_packed ? 2 : 3), kIndexerName, ": ", name,
                        " has too few axes: ", opferry::sizes(tensor));
    sizes_ = opferry::sizes(tensor).slice(0, is_packed ? 1 : 2).vec();
    sequences_ = is_packed ? opferry::numel(*starts) - 1 : sizes_[0];
    OPFERRY_CHECK_VALUE(sequences_ >= 0, kIndexerName, ": cu_seqlens_", name, " is empty");
  }

  int64_t count() const { return detail::product(sizes_); }
  int64_t sequences() const { return sequences_; }

  Dims followed_by(IntArrayRef rest) const {
    Dims sizes = sizes_;
    sizes.insert(sizes.end(), rest.begin(), rest.end());
    return sizes;
  }

 private:
  Dims sizes_;
  int64_t sequences_;
};

inline kernels::IndexerLoss checked(SparseOperands& operands, const IndexerLoss& inputs) {
  const IndexerRows queries("q", inputs.q, inputs.cu_seqlens_q);
  const IndexerRows keys("k", inputs.k, inputs.cu_seqlens_k);
  OPFERRY_CHECK_VALUE(queries.sequences() == keys.sequences(), kIndexerName, ": q has ",
                      queries.sequences(), " sequences, but k has ", keys.sequences());
  const DataType dtype = opferry::dtype(inputs.q);
  constexpr int64_t kWidth = kernels::IndexerLoss::kWidth;  // nvcc garbles `{x.kWidth}`.
  kernels::IndexerLoss x;
  x.dtype = detail::kernel_dtype(dtype, kIndexerName);
  x.queries = queries.count();
  x.heads = opferry::size(inputs.q, -2);
  x.keys = keys.count();
  x.slots = opferry::dim(inputs.indices) > 0 ? opferry::size(inputs.indices, -1) : 0;
  x.q = operands.take("q", inputs.q, dtype, queries.followed_by({x.heads, kWidth}));
  x.k = operands.take_shared("k", inputs.k, dtype, keys.followed_by({kWidth}));
  x.w = operands.take<float>("w", inputs.w, kFloat, queries.followed_by({x.heads}));
  const Dims slots = queries.followed_by({x.slots});
  x.indices = operands.take_shared<int32_t>("the indices", inputs.indices, kInt, slots);
  x.target = operands.take_shared<float>("the target", inputs.target, kFloat, slots);

  x.sequences = queries.sequences();
  const auto numbers = [&](const char* name, const std::optional<Tensor>& vector, int extra) {
    return operands.take_optional<int32_t>(name, vector, kInt, x.sequences + extra);
  };
  x.cu_seqlens_q = numbers("cu_seqlens_q", inputs.cu_seqlens_q, 1);
  x.cu_seqlens_k = numbers("cu_seqlens_k", inputs.cu_seqlens_k, 1);
  x.seqused_q = numbers("seqused_q", inputs.seqused_q, 0);
  x.seqused_k = numbers("seqused_k", inputs.seqused_k, 0);
  x.cmp_residual_k = numbers("cmp_residual_k", inputs.cmp_residual_k, 0);
  x.causal = inputs.causal;
  x.cmp_ratio = inputs.cmp_ratio;
  return x;
}

}  // namespace detail

/// dq, dk, dw, and the softmax of the logits in the target's shape.
inline std::tuple<Tensor, Tensor, Tensor, Tensor> sparse_lightning_indexer_kl_loss_grad(
    const IndexerLoss& inputs) {
  detail::SparseOperands operands(detail::kIndexerName, inputs.q);
  const kernels::IndexerLoss x = detail::checked(operands, inputs);
  const auto like = [](const Tensor& input) {
    return opferry::new_empty(input, opferry::sizes(input));
  };
  const Tensor dq = like(inputs.q);
  const Tensor dk = like(inputs.k);
  const Tensor dw = like(inputs.w);
  const Tensor y = like(inputs.target);
  detail::run_kernel(detail::kIndexerName, inputs.q, [&](const kernels::Context& context) {
    kernels::sparse_lightning_indexer_kl_loss_grad(
        context, x,
        {opferry::data(dq), opferry::data(dk), opferry::data<float>(dw), opferry::data<float>(y)});
  });
  return {dq, dk, dw, y};
}

}  // namespace opferry
