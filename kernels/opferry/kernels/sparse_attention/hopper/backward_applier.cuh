// The backward kernel's appliers: dq = dS k. They also fill the ring, and keep the weights for dkv.
#pragma once

#include "opferry/kernels/sparse_attention/hopper/backward_block.cuh"

namespace opferry::kernels::detail::attention::hopper {

template <typename T, int kWidth>
class BackwardApplier {
  using Block = BackwardBlock<T, kWidth>;
  static constexpr int kStages = Block::kStages;
  static constexpr int kBesideOut = kStages - kHeadTiles;

 public:
  __device__ explicit BackwardApplier(const Block& block) : block_(block) {}

  __device__ void run() {
#pragma unroll 1
    for (int tile = 0; tile < kHeadTiles; ++tile) fetch_out(0, tile, tile);
    fetch_beside_out(0);
#pragma unroll 1
    for (int i = 0; block_.exists(i); ++i) {
      fetch_first<kBesideOut, kHeadTiles>(i, turn_, [] {
        meet_team();
        // The first barrier orders the copies after the scorer's reads of `out`. But racecheck
        // reports copies that follow it at once.
        meet_appliers();
      });
      turn_ = turn_.after_heads();
      ResultHalf<Mma, T, kWidth> dq(group_index());
      apply_tiles(i, dq);
      const bool has_rows = block_.writes_rows() && block_.slots(i).length > 0;
      if (!has_rows) fetch_beside_out(i + 1);
      dq.store(block_.wave.dq, block_.assignment(i), {kUndoGain<T>, kUndoGain<T>});
      if (has_rows) {
        q_is_whole().await();
        block_.write_rows(i, turn_);
        fetch_beside_out(i + 1);
      }
    }
  }

 private:
  __device__ static int own_slot(int tile) { return tile * kTileSlots + Block::Keys::own_row(); }

  __device__ void fetch_out(int i, int tile, int stage) const {
    const Assignment work = block_.assignment(i);
    block_.keys.template fill<kValueWidth>(stage, work.rows_in<T, kValueWidth>(block_.wave.out),
                                           own_slot(tile), own_slot(tile) < work.heads,
                                           streaming_policy());
  }

  /// An assignment's tiles of keys are followed by those of the next one's `out`.
  __device__ void fetch(int i, const Slots& selected, int tile, int id, int stage) const {
    if (const int beyond = tile - tiles_of(selected); beyond < 0) {
      block_.keys.template fill<kWidth>(stage, static_cast<const T*>(block_.inputs.kv), id,
                                        selected.is_key(id), keeping_policy());
    } else if (beyond < kHeadTiles && block_.exists(i + 1)) {
      fetch_out(i + 1, beyond, stage);
    }
  }

  /// Fetches one or two tiles into the stages from `turn` on, once `await` has freed those.
  template <int kFirst, int kCount, typename Await>
  __device__ void fetch_first(int i, Turn<kStages> turn, Await await) const {
    const Slots selected = block_.slots(i);
    const int first_id = selected.early_id(own_slot(kFirst));
    const int last_id = selected.early_id(own_slot(kFirst + kCount - 1));
    await();
#pragma unroll 1
    for (int tile = kFirst; tile < kFirst + kCount; ++tile, turn = turn.next())
      fetch(i, selected, tile, tile == kFirst ? first_id : last_id, turn.stage);
  }

  __device__ void fetch_beside_out(int i) const {
    if (block_.exists(i)) fetch_first<0, kBesideOut>(i, turn_.after_heads(), [] {});
  }

  /// Shuffles and reads of shared memory wait long while the tensor cores work, so the loop has as
  /// few as it can.
  __device__ void apply_tiles(int i, ResultHalf<Mma, T, kWidth>& dq) {
    constexpr int kPrefetchLead = 12;
    const Assignment work = block_.assignment(i);
    const Slots selected = block_.slots(i);
    const int tiles = tiles_of(selected);
    // For a table, one warp has P and dS copied as they lie. Else each applier keeps one of them.
    const bool has_table = block_.has_table();
    const bool copies = has_table && uniform(thread_index() / 32) == 0;
    const bool is_ds = group_index() == 1;
    const Weights& all = block_.wave.weights;
    const int query = block_.in_wave(work);
    uint4* destination =
        kept(has_table ? all.tile(all.first_tile(query, work.first_head / kBlockHeads), false)
                       : all.at(query, 0, is_ds, work.first_head / kStep) + thread_in_group());
    const int step = has_table ? Weights::kTileChunks : all.per_slot_step();
#pragma unroll 1
    for (int tile = 0; tile < tiles;
         ++tile, turn_ = turn_.next(), destination += ptrdiff_t{2} * step) {
      const int id = selected.early_id(own_slot(tile + kStages));
      scored(tile % 2).await();
      dq.apply(block_.weights(tile, true), block_.keys[turn_.stage], [&] {
        if (copies) copy_out(destination, block_.weights(tile, false));
      });
      meet_appliers();
      fetch(i, selected, tile + kStages, id, turn_.stage);
      if (copies) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
      if (!has_table) keep_operands(destination, step, block_.weights(tile, is_ds));
      applied(tile % 2).give();
      if (!block_.writes_rows()) block_.prefetch(i + 1, kPrefetchLead - (tiles - tile));
    }
  }

  /// Starts to copy a tile of P, and that of dS after it.
  __device__ static void copy_out(uint4* destination, KeyTile p) {
    asm volatile(
        "{ .reg .pred one; elect.sync _|one, 0xffffffff;\n"
        "@one cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
        "cp.async.bulk.commit_group; }" ::"l"(destination),
        "r"(p.address(0, 0)), "n"(2 * KeyTile::bytes(kBlockHeads))
        : "memory");
  }

  __device__ static void keep_operands(uint4* destination, int step, KeyTile weights) {
    const KeyTile own = weights.from(0, warp_in_group() * kStep);
    const uint4 operands[] = {load_operand(own), load_operand(own.from(kStep, 0))};
    destination[0] = operands[0];
    destination[step] = operands[1];
  }

  const Block& block_;
  Turn<kStages> turn_;
};

}  // namespace opferry::kernels::detail::attention::hopper
