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

void launch(const Context& context, const Wave& wave) {
  is_hopper() && !wave.inputs.portable ? launch_sm90(context, wave) : launch_sm80(context, wave);
}

void sum_slot_rows(const Context& context, const IndexerLoss& inputs,
                   const IndexerGradients& gradients) {
  SlotSums sums(
      context,
      {inputs.queries, SlotRows::positions_for(inputs.slots) * int64_t{head_blocks(inputs.heads)},
       inputs.keys, IndexerLoss::kWidth, inputs.dtype},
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

/// Its shape, or no columns if the slots' rows are faster or it does not fit.
Table plan_table(const IndexerLoss& inputs) {
  constexpr int kMostColumnsPerSlot = 6;
  constexpr int kBlocks = 2 * kNominalMultiprocessors;
  constexpr int kLeastParts = 4;
  if (inputs.dtype != Dtype::kBFloat16 || inputs.queries == 0 || inputs.keys == 0) return {};
  // A sequence may start anywhere in a tile. Only the device knows what cu_seqlens say.
  const int64_t longest = inputs.keys / (inputs.cu_seqlens_k == nullptr ? inputs.sequences : 1);
  const int64_t columns = round_up(std::min(longest + kTileKeys - 1, inputs.keys), kTileKeys);
  const int64_t parts = std::min(
      inputs.queries, std::max<int64_t>(kLeastParts, kBlocks / ceil_div(inputs.keys, kTileKeys)));
  const int64_t query_bytes =
      columns * (4 + 8 * head_blocks(inputs.heads)) + inputs.slots * 4 + int64_t{sizeof(Reach)};
  const int64_t bytes =
      inputs.queries * query_bytes + parts * inputs.keys * IndexerLoss::kWidth * 4;
  if (columns > kMostColumns || columns > kMostColumnsPerSlot * inputs.slots ||
      bytes > inputs.scratch_bytes)
    return {};
  return {{static_cast<int>(columns), static_cast<int>(parts)}};
}

void sum_key_tiles(const Context& context, const IndexerLoss& inputs,
                   const IndexerGradients& gradients, Table table) {
  Scratch scratch(context);
  const int64_t entries = inputs.queries * table.columns;
  const int64_t count = inputs.keys * IndexerLoss::kWidth;
  table.reaches = scratch.take<Reach>(inputs.queries);
  table.logit_gradients = scratch.take<float>(entries);
  table.gates = scratch.take<uint16_t>(entries * head_blocks(inputs.heads) * 4);
  table.sums = scratch.take<float>(table.parts * count);
  float* logit_gradients = scratch.take<float>(inputs.queries * inputs.slots);
  launch(context, {inputs, gradients, 0, static_cast<int>(inputs.queries), logit_gradients,
                   SlotRows(), table});
  table.add_parts(context, count, gradients.dk,
                  gradients.dk_is_float32 ? Dtype::kFloat32 : inputs.dtype);
}

}  // namespace

void sparse_lightning_indexer_kl_loss_grad(const Context& context, const IndexerLoss& inputs,
                                           const IndexerGradients& gradients) {
  require_served(inputs, gradients);
  const Table table = plan_table(inputs);
  table.columns > 0 ? sum_key_tiles(context, inputs, gradients, table)
                    : sum_slot_rows(context, inputs, gradients);
}

}  // namespace opferry::kernels
