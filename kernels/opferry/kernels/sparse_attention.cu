#include "opferry/kernels/sparse_attention.h"

#include "opferry/kernels/detail/sparse_launch.cuh"
#include "opferry/kernels/sparse_attention/listing.cuh"

namespace opferry::kernels {
namespace {

using namespace detail;
using namespace detail::attention;

constexpr int kSinkThreads = 512;

/// A block adds up one head's terms, in a fixed tree.
__global__ void __launch_bounds__(kSinkThreads)
    sparse_attention_dsink_kernel(const float* terms, int64_t queries, float* dsink) {
  __shared__ float sums[kSinkThreads];
  float sum = 0;
  for (int64_t query = threadIdx.x; query < queries; query += kSinkThreads)
    sum += terms[query * gridDim.x + blockIdx.x];
  sums[threadIdx.x] = sum;
  for (int half = kSinkThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) dsink[blockIdx.x] = sums[0];
}

void require_served(const SparseAttention& inputs) {
  require_dtype("sparse_attention: q", inputs.dtype, {Dtype::kBFloat16, Dtype::kFloat16});
  require(inputs.width == kValueWidth || inputs.width == kValueWidth + kRotaryWidth,
          "sparse_attention: a key has ", inputs.width, " channels, but must have 512 or 576");
  require_sparse_shape("sparse_attention", inputs.queries, inputs.heads, inputs.keys, inputs.slots);
  require(are_aligned(16, inputs.q, inputs.kv),
          "sparse_attention: q and kv must be aligned to 16 bytes");
}

bool runs_on_hopper(const SparseAttention& inputs) { return is_hopper() && !inputs.portable; }

Passes passes_for(const SparseAttention& inputs) {
  return runs_on_hopper(inputs) ? passes_sm90() : passes_sm80();
}

/// What a query takes in a wave, however dkv is summed.
int64_t query_bytes(const SparseAttention& inputs) {
  return Weights::shaped_for(inputs).per_query() * int64_t{sizeof(uint4)} + int64_t{sizeof(int)};
}

/// Takes all queries, at most `wave.queries` at a time. `take` launches a wave's kernels.
template <typename Take>
void for_waves(const Context& context, const SparseAttention& inputs, Wave wave, Take take) {
  Scratch scratch(context);
  wave.weights = Weights::shaped_for(inputs);
  wave.weights.operands = scratch.take<uint4>(wave.queries * wave.weights.per_query());
  wave.used_slots = scratch.take<int>(wave.queries);
  for (; wave.first_query < inputs.queries; wave.first_query += wave.queries) {
    wave.queries = std::min(wave.queries, static_cast<int>(inputs.queries) - wave.first_query);
    take(wave);
  }
}

void sum_slot_rows(const Context& context, const SparseAttention& inputs, Wave whole, void* dkv,
                   Dtype dtype) {
  SlotSums sums(context,
                {inputs.queries, SlotRows::positions_for(inputs.slots), inputs.keys, inputs.width,
                 inputs.dtype},
                query_bytes(inputs), inputs.scratch_bytes);
  whole.queries = static_cast<int>(sums.wave_queries());
  whole.rows = sums.rows();
  for_waves(context, inputs, whole, [&](const Wave& wave) {
    sparse_attention_list_kernel<<<wave.queries, kListingThreads, 0, context.stream>>>(inputs,
                                                                                       wave);
    passes_for(inputs).backward(context, inputs, wave);
    sums.add_wave(wave.queries);
  });
  sums.write(dkv, dtype);
}

/// Its shape, or no columns if the slots' rows are faster or it does not fit.
Table plan_table(const SparseAttention& inputs) {
  constexpr int64_t kBlocks = 4 * kNominalMultiprocessors;
  const int64_t columns = round_up(inputs.keys, kTileKeys);
  // A slot's row costs the same for any number of heads, but a column does not.
  const int64_t most_columns = inputs.slots * (head_blocks(inputs.heads) == 1 ? 3 : 2);
  if (!runs_on_hopper(inputs) || inputs.queries == 0 || columns == 0 ||
      columns > std::min<int64_t>(most_columns, kMostColumns) || inputs.slots > Table::kMostSlots)
    return {};
  const int64_t parts = std::min(inputs.queries, kBlocks / (columns / kTileKeys * Table::kSlabs));
  if (parts * inputs.keys * inputs.width * 4 > inputs.scratch_bytes / 2) return {};
  return {{static_cast<int>(columns), static_cast<int>(parts)}};
}

void sum_key_tiles(const Context& context, const SparseAttention& inputs, Wave whole, void* dkv,
                   Dtype dtype) {
  Table& table = whole.table;
  const int64_t count = inputs.keys * inputs.width;
  const int64_t table_bytes = (table.columns + inputs.slots) * 4 + int64_t{sizeof(Reach)};
  const int64_t queries =
      queries_in_wave(inputs.queries, (inputs.scratch_bytes - table.parts * count * 4) /
                                          (query_bytes(inputs) + table_bytes));
  Scratch scratch(context);
  whole.queries = static_cast<int>(queries);
  table.reaches = scratch.take<Reach>(queries);
  table.sums = scratch.take<float>(table.parts * count);
  table.places = scratch.take<uint32_t>(queries * table.columns);
  table.counts = scratch.take<int>(queries * inputs.slots);
  for_waves(context, inputs, whole, [&](const Wave& wave) {
    sparse_attention_tabulate_kernel<<<wave.queries, kListingThreads,
                                       table.columns * sizeof(uint32_t), context.stream>>>(inputs,
                                                                                           wave);
    passes_for(inputs).backward(context, inputs, wave);
  });
  table.add_parts(context, count, dkv, dtype);
}

}  // namespace

void sparse_attention_forward(const Context& context, const SparseAttention& inputs,
                              const SparseAttentionOutputs& outputs) {
  require_served(inputs);
  require(are_aligned(16, outputs.out), "sparse_attention: out must be aligned to 16 bytes");
  if (inputs.queries > 0) passes_for(inputs).forward(context, inputs, outputs);
}

void sparse_attention_backward(const Context& context, const SparseAttention& inputs,
                               const void* out, const float* lse, const void* dout,
                               const SparseAttentionGradients& gradients) {
  require_served(inputs);
  require(are_aligned(16, out, dout, gradients.dq, gradients.dkv),
          "sparse_attention: out, dout, dq and dkv must be aligned to 16 bytes");
  Scratch scratch(context);
  float* sink_terms =
      gradients.dsink != nullptr ? scratch.take<float>(inputs.queries * inputs.heads) : nullptr;
  Wave whole = {0, 0, out, lse, dout, gradients.dq, sink_terms};
  whole.table = plan_table(inputs);
  const auto sum = whole.table.columns > 0 ? sum_key_tiles : sum_slot_rows;
  sum(context, inputs, whole, gradients.dkv,
      gradients.dkv_is_float32 ? Dtype::kFloat32 : inputs.dtype);
  if (gradients.dsink != nullptr) {
    sparse_attention_dsink_kernel<<<inputs.heads, kSinkThreads, 0, context.stream>>>(
        sink_terms, inputs.queries, gradients.dsink);
    check_launch("sparse_attention");
  }
}

}  // namespace opferry::kernels
