// Hopper's forward kernel. A block takes several assignments in a row. The heads of each pass
// through the ring ahead of its keys, so the scorer starts on one while the appliers store the
// last.
#pragma once

#include "opferry/kernels/sparse_attention/hopper/team.cuh"

namespace opferry::kernels::detail::attention::hopper {

template <typename T, int kWidth>
class Forward {
  static constexpr int kStages = kWidth == kValueWidth ? 6 : 5;
  using Keys = Ring<T, kWidth, kStages>;
  using Held = uint4[kValueWidth / kStep];

 public:
  struct Memory {
    typename Keys::Tiles keys;
    char weights[kStages][KeyTile::bytes(kBlockHeads)];
    char rotary[Tile<kBlockHeads>::bytes(kRotaryWidth)];  ///< What registers do not hold of q.
    /// For each quad's rows. With keys they rescale the sum, and with heads they normalize it.
    float2 factors[kStages][kGroupThreads / 4];
    float sinks[2 * kBlockHeads];
    Assignment assignments[kMostAssignments];
    Slots slots[kMostAssignments];
    typename Keys::Barriers barriers;
  };

  __device__ Forward(const SparseAttention& inputs, const SparseAttentionOutputs& outputs)
      : inputs_(inputs), outputs_(outputs) {
    const int all = static_cast<int>(inputs.queries) * head_blocks(inputs.heads);
    assignments_ = (all - 1 - block_index()) / static_cast<int>(gridDim.x) + 1;
  }

  __device__ void run() const {
    keys_.open();
    if (const int head = thread_index(); head < 2 * kBlockHeads)
      memory_.sinks[head] =
          inputs_.sink != nullptr && head < inputs_.heads ? inputs_.sink[head] : -INFINITY;
    for (int i = thread_index() / 32; i < assignments_; i += kTeamThreads / 32) {
      const Assignment work(inputs_, static_cast<int>(inputs_.queries), in_grid(i));
      const Slots slots = slots_of(inputs_, work.query);
      if (lane_index() != 0) continue;
      memory_.assignments[i] = work;
      memory_.slots[i] = slots;
    }
    __syncthreads();
    if (group_index() == kScorer) {
      take_registers<184>();
      score();
    } else {
      take_registers<160>();
      apply();
    }
  }

 private:
  __device__ const Assignment& assignment(int i) const { return memory_.assignments[i]; }
  __device__ Slots slots(int i) const {
    return {memory_.slots[i].ids, uniform(memory_.slots[i].length), static_cast<int>(inputs_.keys)};
  }
  __device__ KeyTile weights(int stage) const { return KeyTile::in(memory_.weights[stage]); }
  __device__ float2& factors(int stage) const {
    return memory_.factors[stage][thread_in_group() / 4];
  }

  __device__ Tile<kBlockHeads> rotary() const { return Tile<kBlockHeads>::in(memory_.rotary); }

  /// Starts a tile's products. `release` comes so near their end that the appliers' products queue
  /// just behind them. If those got ahead, the softmax would have nothing to overlap with.
  template <typename Release>
  __device__ void multiply(Scores& scores, const Held& q, KeyTile keys, Release release) const {
    constexpr int kStepsLeft = 11;
    Mma::begin(scores);
#pragma unroll
    for (int column = 0; column < kWidth; column += kStep) {
      if (column == kWidth - kStepsLeft * kStep) release();
      const KeyTile right = keys.from(0, column);
      if (column < kValueWidth) {
        Mma::multiply<T, false, false>(scores, q[column / kStep], right, column > 0);
      } else {
        Mma::multiply<T, false, false>(scores, rotary().from(0, column - kValueWidth), right, true);
      }
    }
    Mma::commit();
  }

  __device__ void score() const {
    Turn<kStages> turn;
    float2 normalizers = {};
#pragma unroll 1
    for (int i = 0;; ++i) {
      const Slots selected = slots(min(i, assignments_ - 1));
      SlotNumbers ids(selected);
      const Turn<kStages> second = turn.next();
      const KeyTile heads = keys_.await_heads(turn);
      Held q;
#pragma unroll
      for (int column = 0; column < kWidth; column += kStep) {
        const uint4 operand = load_operand(heads.from(0, column));
        if (column < kValueWidth) {
          q[column / kStep] = operand;
        } else {
          Mma::store(rotary().from(0, column - kValueWidth), operand);
        }
      }
      if (quad_column() == 0) factors(turn.stage) = normalizers;
      scored(turn.stage).give();
      scored(second.stage).give();
      turn = second.next();
      if (i == assignments_) return;

      const int tiles = tiles_of(selected);
      const float scale = inputs_.scale * kLog2E;
      OnlineSoftmax softmax;
      if (tiles > 0) keys_.await(turn);
      Mma::publish_tiles();
#pragma unroll 1
      for (int tile = 0; tile < tiles; ++tile, turn = turn.next()) {
        Scores scores;
        int id = 0;
        multiply(scores, q, keys_[turn.stage], [&] {
          if (tile + 1 < tiles) keys_.await(turn.next());
          Mma::publish_tiles();  // Those keys, and the last tile's weights.
          scored(turn.previous_stage()).give(tile > 0);
          id = ids.take();
        });
        const unsigned valid = __ballot_sync(kWholeWarp, selected.is_key(id));
        Mma::wait<0>(scores);
#pragma unroll
        for (float& x : scores) x *= scale;
        fill_invalid(valid, scores, -INFINITY);
        TileWeights rounded;
        const float2 rescaling = softmax.absorb<T>(scores, rounded);
        if (quad_column() == 0) factors(turn.stage) = rescaling;
        store_weights(weights(turn.stage), rounded);
      }
      Mma::publish_tiles();
      scored(turn.previous_stage()).give(tiles > 0);
      const Assignment work = assignment(i);
      const auto finish = [&](int half) {
        const float sink = memory_.sinks[work.first_head + fragment_row(half)];
        return softmax.finish(half, sink, work, outputs_);
      };
      normalizers = {finish(0), finish(1)};
    }
  }

  /// The tile that the appliers fetch next. The heads' tiles have negative numbers.
  struct Cursor {
    int assignment = 0;
    int tile = -kHeadTiles;
    int id = 0;  ///< Read a tile early, so that no copy waits for it.
  };

  __device__ void fetch(Cursor& next, int stage) const {
    if (next.assignment == assignments_) return keys_.announce(stage);
    const Slots selected = slots(next.assignment);
    if (next.tile < 0) {
      const Assignment work = assignment(next.assignment);
      const int head = (next.tile + kHeadTiles) * kTileSlots + Keys::own_row();
      keys_.template fill<kWidth>(stage, work.rows_in<T, kWidth>(inputs_.q), head,
                                  head < work.heads, streaming_policy());
      if (next.tile == -kHeadTiles) prefetch_numbers(selected.ids, selected.length);
    } else {
      keys_.template fill<kWidth>(stage, static_cast<const T*>(inputs_.kv), next.id,
                                  selected.is_key(next.id), keeping_policy());
    }
    ++next.tile;
    next.id = selected.id(max(next.tile, 0) * kTileSlots + Keys::own_row());
    if (next.tile * kTileSlots >= selected.length) {
      ++next.assignment;
      next.tile = -kHeadTiles;
    }
  }

  /// Once a stage is scored, both appliers are done with the one before it.
  __device__ void apply() const {
    Cursor next;
#pragma unroll 1
    for (int stage = 0; stage < kStages - 1; ++stage) fetch(next, stage);
    Turn<kStages> turn;
    const auto pass_heads = [&] {
      float2 normalizers = {};
#pragma unroll 1
      for (int tile = 0; tile < kHeadTiles; ++tile, turn = turn.next()) {
        scored(turn.stage).await();
        if (tile == 0) normalizers = factors(turn.stage);
        fetch(next, turn.previous_stage());
      }
      return normalizers;
    };
    pass_heads();
#pragma unroll 1
    for (int i = 0; i < assignments_; ++i) {
      ResultHalf<Mma, T, kValueWidth> out(group_index());
      const int tiles = tiles_of(slots(i));
#pragma unroll 1
      for (int tile = 0; tile < tiles; ++tile, turn = turn.next()) {
        scored(turn.stage).await();
        if (tile > 0) out.rescale(factors(turn.stage));
        out.apply(weights(turn.stage), keys_[turn.stage],
                  [&] { fetch(next, turn.previous_stage()); });
      }
      const float2 normalizers = pass_heads();
      out.store(outputs_.out, assignment(i), normalizers);
    }
    commit_copies();
    wait_for_copies<0>();
  }

  const SparseAttention& inputs_;
  const SparseAttentionOutputs& outputs_;
  Memory& memory_ = shared_memory<Memory>();
  Keys keys_ = {memory_.keys, memory_.barriers};
  int assignments_;
};

template <typename T, int kWidth>
__global__ void __launch_bounds__(kTeamThreads, 1)
    sparse_attention_forward_kernel(SparseAttention inputs, SparseAttentionOutputs outputs) {
  Forward<T, kWidth>(inputs, outputs).run();
}

}  // namespace opferry::kernels::detail::attention::hopper
