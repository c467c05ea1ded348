// The backward kernel's scorer: P from q, and dS = scale * P * (dout.v - delta).
#pragma once

#include "opferry/kernels/detail/mma_sm80.cuh"
#include "opferry/kernels/sparse_attention/hopper/backward_block.cuh"

namespace opferry::kernels::detail::attention::hopper {

template <typename T, int kWidth>
class BackwardScorer {
  using Block = BackwardBlock<T, kWidth>;
  static constexpr int kFirstHeld = Block::kFirstHeld;
  using Held = uint4[(kWidth - kFirstHeld) / kStep];

 public:
  __device__ explicit BackwardScorer(const Block& block) : block_(block) {}

  __device__ void run() {
#pragma unroll 1
    for (int i = 0; block_.exists(i); ++i) take(i);
    await_appliers();
  }

 private:
  __device__ Heads q() const { return Heads::in(block_.memory.q); }
  __device__ Heads dout() const { return Heads::in(block_.memory.dout); }

  __device__ void take(int i) {
    const Wave& wave = block_.wave;
    const Assignment work = block_.assignment(i);
    const Slots selected = block_.slots(i);
    SavedSoftmax softmax(block_.inputs, wave, work);
    SlotNumbers numbers({block_.counts_or_ids(work), selected.length});
    const T* rows = work.rows_in<T, kWidth>(block_.inputs.q);
    Held held;
    read_chunks(held, rows + kFirstHeld, kWidth, work.heads);
    fill_tile<kGroupThreads>(dout(), work.rows_in<T, kValueWidth>(wave.dout), kValueWidth,
                             work.heads, kValueWidth / kPanel);
    fill_tile<kGroupThreads>(q(), rows, kWidth, work.heads, kFirstHeld / kPanel);
    commit_copies();
    softmax.add_sinks();
    make_operands(held);
    await_appliers();
    wait_for_copies<0>();
    Mma::publish_tiles();
    meet_scorers();

    const float2 deltas = take_deltas();
    meet_team();  // The appliers may now reuse the stages of `out`.
    softmax.write_sink_terms(wave, work, deltas);
    // Whatever is not finite in q or dout shows in delta.
    if (block_.has_table() && !(isfinite(deltas.x) && isfinite(deltas.y)))
      wave.table.reaches[block_.in_wave(work)].is_finite = false;
    score_tiles(tiles_of(selected), held, numbers, softmax, deltas);

    const bool has_rows = block_.writes_rows() && selected.length > 0;
    if (has_rows) {
      await_appliers();
#pragma unroll
      for (int column = kFirstHeld; column < kWidth; column += kStep)
        Mma::store(block_.q_panel(column / kPanel * kPanel, turn_).from(0, column % kPanel),
                   held[(column - kFirstHeld) / kStep]);
      Mma::publish_tiles();
    }
    meet_scorers();
    if (has_rows) {
      q_is_whole().give();
      block_.write_rows(i, turn_);
    }
  }

  /// Until they are done with the last assignment's weights.
  __device__ void await_appliers() {
    if (unapplied_ > 0) applied(0).await();
    if (unapplied_ > 1) applied(1).await();
    unapplied_ = 0;
  }

  /// Each warp multiplies its heads of dout with those of out, and keeps the diagonal.
  __device__ float2 take_deltas() {
    const KeyTile out = block_.keys.await_heads(turn_);
    const Heads own = dout().from(warp_in_group() * kStep, 0);
    turn_ = turn_.after_heads();
    float sums[2][2][4] = {};  // Even and odd steps do not wait for each other.
#pragma unroll
    for (int step = 0; step < kValueWidth / kStep; ++step) {
      const uint4 left = load_operand(own.from(0, step * kStep));
      const uint4 right = load_operand(out.from(0, step * kStep));
      MmaSm80::multiply_16x8<T>(sums[step % 2][0], left, right.x, right.z);
      MmaSm80::multiply_16x8<T>(sums[step % 2][1], left, right.y, right.w);
    }
    const int row = lane_index() / 4;
    const auto diagonal = [&](int half) {
      const auto total = [&](int i) {
        return sums[0][half][2 * half + i] + sums[1][half][2 * half + i];
      };
      return __shfl_sync(kWholeWarp, row % 2 == 0 ? total(0) : total(1), row * 4 + row / 2);
    };
    return {diagonal(0), diagonal(1)};
  }

  __device__ void start_products(Scores& logits, Scores& dp, const Held& held) const {
    const KeyTile keys = block_.keys[turn_.stage];
    Mma::begin(logits, dp);
#pragma unroll
    for (int column = 0; column < kWidth; column += kStep) {
      const KeyTile right = keys.from(0, column);
      if (column < kFirstHeld) {
        Mma::multiply<T, false, false>(logits, q().from(0, column), right, column > 0);
      } else {
        Mma::multiply<T, false, false>(logits, held[(column - kFirstHeld) / kStep], right, true);
      }
      if (column < kValueWidth)
        Mma::multiply<T, false, false>(dp, dout().from(0, column), right, column > 0);
    }
    Mma::commit();
  }

  __device__ void score_tiles(int tiles, const Held& held, SlotNumbers& numbers,
                              const SavedSoftmax& softmax, float2 deltas) {
    const float scale = block_.inputs.scale;
    const float offsets[] = {-deltas.x * scale, -deltas.y * scale};
#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile, turn_ = turn_.next()) {
      block_.keys.await(turn_);
      Scores p;
      Scores ds;
      start_products(p, ds, held);
      Mma::publish_tiles();
      scored((tile + 1) % 2).give(tile > 0);
      const int count = count_of(numbers.take());
      Mma::wait<0>(p, ds);

      softmax.weigh<T>(p, scale);
      if (!__all_sync(kWholeWarp, count == 1)) multiply_by_counts(p, count);
#pragma unroll
      for (int i = 0; i < kTileSlots / 2; ++i)
        ds[i] = fmaf(ds[i], scale, offsets[half_of(i)]) * p[i];
      if (tile >= 2) applied(tile % 2).await();
      TileWeights rounded;
      round_to_weights<T>(rounded, p);
      store_weights(block_.weights(tile, false), rounded);
      round_to_weights<T>(rounded, ds);
      store_weights(block_.weights(tile, true), rounded);
    }
    Mma::publish_tiles();
    scored((tiles + 1) % 2).give(tiles > 0);
    unapplied_ = tiles;
  }

  __device__ int count_of(int count_or_id) const {
    const Slots any = {nullptr, 0, static_cast<int>(block_.inputs.keys)};
    return block_.has_table() ? count_or_id : int{any.is_key(count_or_id)};
  }

  /// Each lane has the count of one of the tile's slots.
  __device__ static void multiply_by_counts(Scores& p, int own_count) {
#pragma unroll
    for (int i = 0; i < kTileSlots / 2; ++i) {
      const int count = __shfl_sync(kWholeWarp, own_count, quad_column() + column_of(i));
      p[i] = count > 0 ? p[i] * static_cast<float>(count) : 0;
    }
  }

  const Block& block_;
  Turn<Block::kStages> turn_;
  int unapplied_ = 0;
};

}  // namespace opferry::kernels::detail::attention::hopper
