// What the host asks of the indexer's kernel.
#pragma once

#include "opferry/kernels/detail/slot_sums.h"
#include "opferry/kernels/indexer.h"

namespace opferry::kernels::detail::indexer {

constexpr const char* kName = "sparse_lightning_indexer_kl_loss_grad";

constexpr int kBlockHeads = 64;

/// Each has its own row of dk for a slot.
constexpr int head_blocks(int64_t heads) { return heads > kBlockHeads ? 2 : 1; }

/// Some consecutive queries.
struct Wave {
  IndexerLoss inputs;
  IndexerGradients gradients;
  int first_query;
  int queries;
  float* logit_gradients;  ///< [queries, slots]
  SlotRows rows;
};

void launch_sm80(const Context& context, const Wave& wave);
void launch_sm90(const Context& context, const Wave& wave);

}  // namespace opferry::kernels::detail::indexer
