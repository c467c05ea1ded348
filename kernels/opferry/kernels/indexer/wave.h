// What the host asks of the indexer's kernel.
#pragma once

#include "opferry/kernels/detail/key_tiles.h"
#include "opferry/kernels/detail/slot_sums.h"
#include "opferry/kernels/indexer.h"

namespace opferry::kernels::detail::indexer {

constexpr const char* kName = "sparse_lightning_indexer_kl_loss_grad";

constexpr int kBlockHeads = 64;

/// Each has its own row of dk for a slot.
constexpr int head_blocks(int64_t heads) { return heads > kBlockHeads ? 2 : 1; }

/// What the KeyTiles make dk from: 12 bytes for each query and key. It is for bfloat16 only, since
/// float16 would need a scale for each key.
struct Table : KeyTiles {
  float* logit_gradients = nullptr;  ///< [queries, columns]: dI, added up over duplicates.
  /// [queries, head blocks, columns, 4]: m = [q.k > 0]. Head 8 i + j has bit i of the j-th byte.
  uint16_t* gates = nullptr;
};

/// Some consecutive queries.
struct Wave {
  IndexerLoss inputs;
  IndexerGradients gradients;
  int first_query;
  int queries;
  float* logit_gradients;  ///< [queries, slots]
  SlotRows rows;           ///< Unless there is a table.
  Table table = {};
};

void launch_sm80(const Context& context, const Wave& wave);
void launch_sm90(const Context& context, const Wave& wave);

}  // namespace opferry::kernels::detail::indexer
