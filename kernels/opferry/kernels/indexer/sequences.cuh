// Which keys a query of the indexer may see.
#pragma once

#include "opferry/kernels/detail/slots.cuh"
#include "opferry/kernels/indexer.h"

namespace opferry::kernels::detail::indexer {

/// The rows that a sequence uses. They lie within the array, whatever the lengths say.
struct Extent {
  int first;
  int count;

  __device__ static Extent of(int sequence, int sequences, int rows, const int32_t* starts,
                              const int32_t* used) {
    const auto start = [&](int i) {
      return starts == nullptr ? i * (rows / sequences) : min(max(starts[i], 0), rows);
    };
    const int first = start(sequence);
    const int count = start(sequence + 1) - first;
    return {first, max(0, used == nullptr ? count : min(count, used[sequence]))};
  }
};

__device__ inline int sequence_of(const IndexerLoss& inputs, int query) {
  int low = 0;
  int high = static_cast<int>(inputs.sequences);
  if (inputs.cu_seqlens_q == nullptr) return query / (static_cast<int>(inputs.queries) / high);
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (inputs.cu_seqlens_q[middle] <= query ? low : high) = middle;
  }
  return low;
}

struct Selection {
  Slots slots;
  int first_key;
};

__device__ inline Selection selection_of(const IndexerLoss& inputs, int query) {
  const int sequence = sequence_of(inputs, query);
  const int sequences = static_cast<int>(inputs.sequences);
  const auto queries = Extent::of(sequence, sequences, static_cast<int>(inputs.queries),
                                  inputs.cu_seqlens_q, inputs.seqused_q);
  const auto keys = Extent::of(sequence, sequences, static_cast<int>(inputs.keys),
                               inputs.cu_seqlens_k, inputs.seqused_k);
  const int position = query - queries.first;
  int64_t seen = position >= 0 && position < queries.count ? keys.count : 0;
  if (inputs.causal) {
    const int residual = inputs.cmp_residual_k == nullptr ? 0 : inputs.cmp_residual_k[sequence];
    const int64_t tokens = keys.count * inputs.cmp_ratio + residual - queries.count + position + 1;
    seen = min(seen, max(tokens, int64_t{0}) / inputs.cmp_ratio);
  }
  const Slots slots = {inputs.indices + query * inputs.slots,
                       static_cast<int>(min(seen, inputs.slots)), uniform(keys.count)};
  return {slots.trimmed(), uniform(keys.first)};
}

}  // namespace opferry::kernels::detail::indexer
