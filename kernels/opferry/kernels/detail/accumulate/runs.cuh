// Adding up a list that is sorted by destination.
//
// The list is cut into pieces of a fixed length. A thread sums, for a few columns, the runs that
// start in one piece, and adds each to the output. Only a run that fills a further piece is cut:
// its parts go into a shorter list, which is summed in the same way. So no thread has more than two
// pieces' work however skewed the index is, and each element of the output has one writer.
#pragma once

#include <type_traits>

#include "opferry/kernels/detail/accumulate/sorting.cuh"
#include "opferry/kernels/detail/packed.cuh"

namespace opferry::kernels::detail {

constexpr int kRunThreads = 64;
constexpr int kRunBatch = 4;  // Lists are padded to this, for vector loads.
constexpr uint32_t kPieceLength = 32;
constexpr int kMostSteps = 7;  // For 2^31 entries.

/// A list of rows, in which equal keys are adjacent.
struct SortedRows {
  const Entry* entries;
  uint32_t count;
  const void* values;  ///< Null if the entries carry them.
  int64_t row_stride;
  int64_t slab_stride;
};

/// One step from a list to a shorter one.
struct Step {
  SortedRows list;
  uint32_t piece_length;
  uint32_t pieces;
  const uint32_t* has_work;  ///< The `leaves_work` of the step before, or null.
  uint32_t* leaves_work;     ///< Set if a run is cut.
  Entry* cut_entries;        ///< [pieces], or null in the last step
  void* cut_sums;            ///< [pieces, columns]
  void* out;
  int64_t out_slab_stride;
  int64_t width;
  int64_t columns;  ///< outer * width
  const unsigned long long* first_bad;
};

template <typename T, typename Value, int kColumns>
__global__ void __launch_bounds__(kRunThreads, 16) sum_runs(Step step, Widened<T> alpha) {
  using Sum = Widened<T>;
  const SortedRows& list = step.list;
  const int64_t piece = thread_in_grid() / (step.columns / kColumns);
  const int64_t column = thread_in_grid() * kColumns - piece * step.columns;
  const int64_t slab = column / step.width;
  const int64_t within = column - slab * step.width;
  const Value* values = static_cast<const Value*>(list.values) + slab * list.slab_stride + within;
  T* out = static_cast<T*>(step.out) + slab * step.out_slab_stride + within;
  await_previous_kernel();
  if (piece >= step.pieces || (step.has_work != nullptr && *step.has_work == 0)) return;

  const auto key_at = [&](uint32_t i) { return i < list.count ? list.entries[i].key : kNoRow; };
  const uint32_t begin = piece * step.piece_length;
  const uint32_t end = begin + step.piece_length;
  const uint32_t previous = key_at(begin - 1);
  const uint32_t last = key_at(end - 1);
  const bool fills_next = key_at(end + step.piece_length - 1) == last;
  // Neighbours bring the piece's entries into L1 together, or each batch would wait for L2. A
  // prefetch does not do that, and a load must be used: hence the test for an impossible key.
  const uint32_t ahead = kColumns == 1 ? 0
                                       : key_at(begin + threadIdx.x % 16 * kRunBatch) &
                                             key_at(end + threadIdx.x % 4 * kRunBatch);
  if (*step.first_bad != ~0ULL || ahead == kNoRow - 1) return;
  // A run that only reaches into a piece is finished by the piece before.
  const uint32_t skipped = previous == last ? kNoRow : previous;
  const uint32_t limit = min(fills_next ? end : end + step.piece_length, list.count);
  const uint32_t cut = previous == last || fills_next ? last : kNoRow;
  if (column == 0 && step.cut_entries != nullptr) {
    step.cut_entries[piece] = {cut, static_cast<uint32_t>(piece)};
    if (cut != kNoRow) *step.leaves_work = 1;
  }

  const auto term_of = [&](const Entry& entry) {
    using Term = Packed<Value, kColumns>;
    if constexpr (kColumns == 1 && sizeof(Value) == sizeof(entry.payload)) {
      if (list.values == nullptr) return reinterpret_cast<const Term&>(entry.payload);
    }
    return Term::load_once(values + entry.payload * list.row_stride);
  };
  uint32_t current = kNoRow;
  Pack<Sum, kColumns> sum;
  Packed<T, kColumns> total;
  const auto finish_run = [&] {
    if (current == kNoRow) return;
#pragma unroll
    for (int c = 0; c < kColumns; ++c) sum[c] += total[c];
    Packed<T, kColumns>::rounded(sum).store(out + current * step.width);
  };
  for (uint32_t first = begin; first < limit; first += kRunBatch) {
    // All loads of a batch are in flight before the first is used.
    const auto batch = Pack<Entry, kRunBatch>::load(list.entries + first);
    uint32_t keys[kRunBatch];
    Packed<Value, kColumns> terms[kRunBatch];
#pragma unroll
    for (int i = 0; i < kRunBatch; ++i) {
      const uint32_t key = batch[i].key;
      const bool is_own = first + i < limit && key != skipped && (first < end || key == last);
      keys[i] = is_own ? key : kNoRow;
      if (keys[i] != kNoRow) terms[i] = term_of(batch[i]);
    }
#pragma unroll
    for (int i = 0; i < kRunBatch; ++i) {
      if (keys[i] == kNoRow) continue;
      if (keys[i] != current) {
        finish_run();
        current = keys[i];
        total = Packed<T, kColumns>::load(out + current * step.width);
        for (Sum& zero : sum.elements) zero = static_cast<Sum>(-0.0);  // -0 + 0 would lose a sign.
      }
#pragma unroll
      for (int c = 0; c < kColumns; ++c) sum[c] = multiply_add(alpha, terms[i][c], sum[c]);
    }
    if (first >= end && keys[kRunBatch - 1] == kNoRow) break;
  }
  if (cut == kNoRow) return finish_run();
  sum.store(static_cast<Sum*>(step.cut_sums) + piece * step.columns + column);
}

/// Vectors change which thread sums a column, and never the order.
template <typename T, typename Value>
void launch_step(const Context& context, const Step& step, Widened<T> alpha) {
  constexpr int kVector = std::is_integral_v<T> ? 1 : 16 / sizeof(Value);
  const bool in_vectors = step.width % kVector == 0 && are_aligned(16, step.out, step.list.values);
  const auto kernel = in_vectors ? sum_runs<T, Value, kVector> : sum_runs<T, Value, 1>;
  const int64_t threads = step.pieces * step.columns / (in_vectors ? kVector : 1);
  launch_chained(context, kernel, {dim3(ceil_div(threads, kRunThreads)), kRunThreads}, step, alpha);
}

/// Long pieces waste less at their ends. Short ones give more threads, and keep a warp's accesses
/// close together where nearly every entry has a row of its own.
inline uint32_t first_piece_length(const Step& step) {
  if (step.columns == 1 && step.out_slab_stride > step.list.count / 4) return kPieceLength / 2;
  return step.columns >= kWarpSize && step.list.count >= 1 << 19 ? 2 * kPieceLength : kPieceLength;
}

/// `step` has the sorted list, the output, and kMostSteps zeros at `leaves_work`.
template <typename T>
void sum_sorted(const Context& context, Step step, Widened<T> alpha) {
  using Sum = Widened<T>;
  Scratch scratch(context);
  step.piece_length = first_piece_length(step);
  for (bool of_sums = step.list.values == nullptr;; of_sums = true, alpha = 1) {
    step.pieces = ceil_div(step.list.count, step.piece_length);
    const uint32_t cuts = step.list.count >= 2 * step.piece_length ? step.pieces : 0;
    step.cut_entries = scratch.take<Entry>(round_up(cuts, kRunBatch));
    step.cut_sums = scratch.take<Sum>(cuts * step.columns);
    (of_sums ? launch_step<T, Sum> : launch_step<T, T>)(context, step, alpha);
    if (cuts == 0) return;
    step.list = {step.cut_entries, cuts, step.cut_sums, step.columns, step.width};
    step.has_work = step.leaves_work++;
    step.piece_length = kPieceLength;
  }
}

}  // namespace opferry::kernels::detail
