// The kernels that go through a wave's indices before the backward pass. A block takes a query.
#pragma once

#include "opferry/kernels/sparse_attention/query.cuh"

namespace opferry::kernels::detail::attention {

constexpr int kListingThreads = 256;

__device__ inline Slots measure_slots(const SparseAttention& inputs, const Wave& wave) {
  const Slots slots = slots_of(inputs, wave.first_query + block_index());
  if (thread_index() == 0) wave.used_slots[block_index()] = slots.length;
  return slots;
}

static __global__ void __launch_bounds__(kListingThreads)
    sparse_attention_list_kernel(SparseAttention inputs, Wave wave) {
  const int slots = SlotRows::positions_for(inputs.slots);
  measure_slots(inputs, wave).enter_in<kListingThreads>(wave.rows, block_index() * slots, slots, 0);
}

/// Takes 4 bytes of shared memory for each of the table's columns.
static __global__ void __launch_bounds__(kListingThreads)
    sparse_attention_tabulate_kernel(SparseAttention inputs, Wave wave) {
  // For each key: how many slots name it, and in the low half the last of them.
  constexpr uint32_t kOne = 1 << 16;
  uint32_t* entries = &shared_memory<uint32_t>();
  const Table& table = wave.table;
  const Slots slots = measure_slots(inputs, wave);
  const auto for_slots = [&](auto visit) {
    __syncthreads();
#pragma unroll 4
    for (int slot = thread_index(); slot < slots.length; slot += kListingThreads)
      visit(slot, slots.id(slot));
  };
  for (int key = thread_index(); key < table.columns; key += kListingThreads) entries[key] = 0;
  Reach& reach = table.reaches[block_index()];
  if (thread_index() == 0) reach = {0, 0, true};

  int end_key = 0;
  for_slots([&](int slot, int id) {
    if (!slots.is_key(id)) return;
    atomicMax(entries + id, slot);
    end_key = max(end_key, id + 1);
  });
  end_key = warp_max(end_key);
  if (lane_index() == 0) atomicMax(&reach.end_key, end_key);
  for_slots([&](int, int id) {
    if (slots.is_key(id)) atomicAdd(entries + id, kOne);
  });
  for_slots([&](int slot, int id) {
    const bool is_last = slots.is_key(id) && entries[id] % kOne == slot;
    table.counts[block_index() * inputs.slots + slot] =
        is_last ? static_cast<int>(entries[id] / kOne) : 0;
  });
  uint32_t* places = table.places + int64_t{block_index()} * table.columns;
  for (int column = thread_index(); column < table.columns; column += kListingThreads) {
    const uint32_t entry = entries[Table::key_in(column)];
    const uint32_t slot = entry % kOne;
    const KeyTile p = {slot / kTileSlots * 2 * Weights::kTileChunks, 0};
    places[column] = p.address(slot % kTileSlots, 0) + (entry < kOne ? 0 : Table::kSelected);
  }
}

}  // namespace opferry::kernels::detail::attention
