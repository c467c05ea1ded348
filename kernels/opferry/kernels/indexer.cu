#include "opferry/kernels/indexer.h"

#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/indexer/wave.h"

namespace opferry::kernels {
namespace {

using namespace detail;
using namespace detail::indexer;

void require_served(const IndexerLoss& inputs, const IndexerGradients& gradients) {
  require_dtype("sparse_lightning_indexer_kl_loss_grad: q", inputs.dtype,
                {Dtype::kBFloat16, Dtype::kFloat16});
  require_sparse_shape(kName, inputs.queries, inputs.heads, inputs.keys, inputs.slots);
  require(inputs.cmp_ratio >= 1 && inputs.cmp_ratio <= 128, kName, ": cmp_ratio is ",
          inputs.cmp_ratio, ", but must be from 1 to 128");
  require(inputs.sequences >= (inputs.queries > 0 ? 1 : 0) && inputs.sequences <= 1 << 28, kName,
          ": the number of sequences is ", inputs.sequences, ", but must be from 1 to ", 1 << 28);
  const auto require_divided = [&](const char* what, int64_t count, const int32_t* starts) {
    require(starts != nullptr || count % std::max<int64_t>(inputs.sequences, 1) == 0, kName, ": ",
            count, " ", what, " do not make ", inputs.sequences,
            " sequences of equal length, so cu_seqlens must be given");
  };
  require_divided("queries", inputs.queries, inputs.cu_seqlens_q);
  require_divided("keys", inputs.keys, inputs.cu_seqlens_k);
  require(are_aligned(16, inputs.q, inputs.k, gradients.dq, gradients.dk), kName,
          ": q, k, dq and dk must be aligned to 16 bytes");
}

}  // namespace

void sparse_lightning_indexer_kl_loss_grad(const Context& context, const IndexerLoss& inputs,
                                           const IndexerGradients& gradients) {
  require_served(inputs, gradients);
  const auto launch = is_hopper() && !inputs.portable ? launch_sm90 : launch_sm80;
  SlotSums sums(context,
                {inputs.queries, inputs.slots * head_blocks(inputs.heads), inputs.keys,
                 IndexerLoss::kWidth, inputs.dtype},
                inputs.slots * int64_t{sizeof(float)}, inputs.scratch_bytes);
  Scratch scratch(context);
  float* logit_gradients = scratch.take<float>(sums.wave_queries() * inputs.slots);
  for (int64_t first = 0; first < inputs.queries; first += sums.wave_queries()) {
    const int64_t queries = std::min(sums.wave_queries(), inputs.queries - first);
    launch(context, {inputs, gradients, static_cast<int>(first), static_cast<int>(queries),
                     logit_gradients, sums.rows()});
    sums.add_wave(queries);
  }
  sums.write(gradients.dk, gradients.dk_is_float32 ? Dtype::kFloat32 : inputs.dtype);
}

}  // namespace opferry::kernels
