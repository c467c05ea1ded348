// The entries are sorted stably by destination, and the list is cut into pieces of a fixed length.
// A thread sums each run of one piece, for a few columns. A run that lies inside the piece goes
// straight into the output. The two that may cross its ends go into a shorter list, which is summed
// in the same way. So every thread has the same work however skewed the index is, and each element
// of the output has one writer.
#include "opferry/kernels/detail/accumulate.h"

#include <cmath>
#include <type_traits>

#include "opferry/kernels/detail/destinations.cuh"
#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/packed.cuh"
#include "opferry/kernels/detail/sort.h"

namespace opferry::kernels::detail {
namespace {

constexpr int64_t kRowsInPass = int64_t{1} << 31;
constexpr int kLongestBatch = 8;  // Lists are padded to this, for vector loads.

/// Fused by name, so that every instantiation rounds alike.
template <typename Sum>
__device__ Sum multiply_add(Sum a, Sum b, Sum c) {
  if constexpr (std::is_floating_point_v<Sum>) {
    return fma(a, b, c);
  } else {
    return static_cast<Sum>(uint64_t{a} * b + c);
  }
}

/// A list of rows, in which equal keys are adjacent.
struct List {
  const uint32_t* keys;
  const uint32_t* positions;  ///< Of each entry's row in `values`. Null if they are in order.
  const void* values;
  int64_t count;
  int64_t row_stride;
  int64_t slab_stride;
};

/// One step from a list to a shorter one.
struct Step {
  List list;
  int piece_length;
  int64_t pieces;
  uint32_t* cut_keys;  ///< [pieces, 2]
  void* cut_sums;      ///< [pieces, 2, columns]
  void* out;
  int64_t out_slab_stride;
  int64_t width;
  int64_t columns;  ///< outer * width
  const unsigned long long* first_bad;
};

template <typename T, typename Value, int kColumns>
__global__ void __launch_bounds__(kBlockSize, 3) sum_runs(Step step, Widened<T> alpha) {
  using Sum = Widened<T>;
  constexpr int kBatch = kColumns == 1 && sizeof(T) < 8 ? kLongestBatch : 4;
  const List& list = step.list;
  const int64_t piece = thread_in_grid() / (step.columns / kColumns);
  if (piece >= step.pieces || *step.first_bad != ~0ULL) return;
  const int64_t column = thread_in_grid() * kColumns - piece * step.columns;
  const int64_t slab = column / step.width;
  const int64_t within = column - slab * step.width;
  const Value* values = static_cast<const Value*>(list.values) + slab * list.slab_stride + within;
  T* out = static_cast<T*>(step.out) + slab * step.out_slab_stride + within;

  // The keys of the runs that cross the piece's two ends.
  const int64_t begin = piece * step.piece_length;
  const int64_t end = min(begin + step.piece_length, list.count);
  const auto crossing = [&](int64_t i) {
    return i > 0 && i < list.count && list.keys[i - 1] == list.keys[i] ? list.keys[i] : kNoRow;
  };
  const uint32_t head = crossing(begin);
  const uint32_t tail = crossing(end);
  if (column == 0 && step.pieces > 1)
    Pack<uint32_t, 2>{head, tail}.store(step.cut_keys + 2 * piece);
  const auto cut_sum = [&](int side) {
    return static_cast<Sum*>(step.cut_sums) + (2 * piece + side) * step.columns + column;
  };

  Pack<Sum, kColumns> nothing;
  for (Sum& zero : nothing.elements) zero = static_cast<Sum>(-0.0);  // -0 + 0 would lose a sign.
  if (head == tail && tail != kNoRow) nothing.store(cut_sum(1));

  Pack<Sum, kColumns> sum = nothing;
  for (int64_t first = begin; first < end; first += kBatch) {
    // All loads of a batch are in flight before the first is used.
    const auto listed = Pack<uint32_t, kBatch>::load(list.keys + first);
    Pack<uint32_t, kBatch> positions;
    uint32_t keys[kBatch + 1];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      keys[i] = first + i < end ? listed[i] : kNoRow;
      positions[i] = static_cast<uint32_t>(first + i);
    }
    keys[kBatch] = first + kBatch < end ? list.keys[first + kBatch] : kNoRow;
    if (list.positions != nullptr) positions = Pack<uint32_t, kBatch>::load(list.positions + first);

    Packed<Value, kColumns> terms[kBatch];
    Packed<T, kColumns> totals[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (keys[i] == kNoRow) continue;
      terms[i] = Packed<Value, kColumns>::load(values + positions[i] * list.row_stride);
      if (keys[i] != keys[i + 1] && keys[i] != head && keys[i] != tail)
        totals[i] = Packed<T, kColumns>::load(out + keys[i] * step.width);
    }
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (keys[i] == kNoRow) continue;
#pragma unroll
      for (int c = 0; c < kColumns; ++c) sum[c] = multiply_add(alpha, terms[i][c], sum[c]);
      if (keys[i] == keys[i + 1]) continue;
      if (keys[i] == head || keys[i] == tail) {
        sum.store(cut_sum(keys[i] == head ? 0 : 1));
      } else {
#pragma unroll
        for (int c = 0; c < kColumns; ++c) sum[c] += totals[i][c];
        Packed<T, kColumns>::rounded(sum).store(out + keys[i] * step.width);
      }
      sum = nothing;
    }
  }
}

/// Vectors change which thread sums a column, and never the order.
template <typename T, typename Value>
void launch_step(const Context& context, const Step& step, Widened<T> alpha) {
  constexpr int kVector = std::is_integral_v<T> ? 1 : 16 / sizeof(T);
  const bool in_vectors = step.width % kVector == 0 && are_aligned(16, step.out, step.list.values);
  const auto kernel = in_vectors ? sum_runs<T, Value, kVector> : sum_runs<T, Value, 1>;
  const int64_t threads = step.pieces * step.columns / (in_vectors ? kVector : 1);
  kernel<<<blocks_for(threads), kBlockSize, 0, context.stream>>>(step, alpha);
}

/// `step` has the sorted list and the output. Its values are sums already if they were `carried`.
template <typename T>
void sum_list(const Context& context, Step step, bool carried, double factor) {
  using Sum = Widened<T>;
  auto alpha = std::is_integral_v<T> ? static_cast<Sum>(static_cast<int64_t>(factor))
                                     : static_cast<Sum>(factor);
  Scratch scratch(context);
  for (bool of_sums = carried;; of_sums = true, alpha = 1) {
    // Long pieces leave less for the next step; short ones keep a warp's reads close together.
    step.piece_length = of_sums || step.columns < kWarpSize ? 32 : 64;
    step.pieces = ceil_div(step.list.count, step.piece_length);
    const int64_t cuts = step.pieces > 1 ? 2 * step.pieces : 0;
    step.cut_keys = scratch.take<uint32_t>(round_up(cuts, kLongestBatch));
    step.cut_sums = scratch.take<Sum>(cuts * step.columns);
    (of_sums ? launch_step<T, Sum> : launch_step<T, T>)(context, step, alpha);
    if (cuts == 0) return;
    step.list = {step.cut_keys, nullptr, step.cut_sums, cuts, step.columns, step.width};
  }
}

/// The way that keeps no order, for rows of one number. The list is not sorted.
template <typename T>
__global__ void add_atomically(const uint32_t* keys, const T* values, int64_t count, T alpha,
                               T* out, const unsigned long long* first_bad) {
  const int64_t i = thread_in_grid();
  if (i < count && *first_bad == ~0ULL && keys[i] != kNoRow)
    atomicAdd(out + keys[i], alpha * values[i]);
}

template <typename T>
void add_list(const Context& context, const Step& step, double alpha) {
  add_atomically<<<blocks_for(step.list.count), kBlockSize, 0, context.stream>>>(
      step.list.keys, static_cast<const T*>(step.list.values), step.list.count,
      static_cast<T>(alpha), static_cast<T*>(step.out), step.first_bad);
}

/// Integers wrap around, so their sign does not matter.
auto sum_list_for(Dtype dtype) {
  switch (dtype) {
    case Dtype::kBool:
      return sum_list<bool>;
    case Dtype::kUInt8:
    case Dtype::kInt8:
      return sum_list<uint8_t>;
    case Dtype::kInt16:
      return sum_list<uint16_t>;
    case Dtype::kInt32:
      return sum_list<uint32_t>;
    case Dtype::kInt64:
      return sum_list<uint64_t>;
    case Dtype::kFloat16:
      return sum_list<__half>;
    case Dtype::kBFloat16:
      return sum_list<__nv_bfloat16>;
    case Dtype::kFloat32:
      return sum_list<float>;
    case Dtype::kFloat64:
      break;
  }
  return sum_list<double>;
}

}  // namespace

void accumulate(const Context& context, const Accumulation& accumulation,
                const std::function<void(const Destinations&)>& launch) {
  const auto& [operation, out, source, dtype, outer, rows, count, width, alpha, report, any_order,
               reported_step] = accumulation;
  require_sizes(operation, {outer, rows, width});
  require_sizes(operation, {outer, count, width});
  require_listable(operation, count, "indices");
  require(is_floating(dtype) || (alpha == std::trunc(alpha) && std::abs(alpha) <= 0x1p53),
          operation, ": alpha must be a whole number of at most 2^53 for ", name_of(dtype));
  if (count == 0 && report == nullptr) return;

  Scratch scratch(context);
  auto* first_bad =
      reinterpret_cast<unsigned long long*>(report != nullptr ? report : scratch.take<int64_t>(1));
  check(cudaMemsetAsync(first_bad, 0xFF, sizeof(*first_bad), context.stream), operation);
  if (count == 0) return;

  const auto take_list = [&] {
    return scratch.take<uint32_t>(round_up(accumulation.count, kLongestBatch));
  };
  Buffers<uint32_t> keys = {take_list(), take_list()};
  Buffers<uint32_t> payloads = {take_list(), take_list()};
  // Single numbers travel through the sort, which is cheaper than gathering them afterwards.
  const int64_t columns = outer * width;
  const bool sorts = !any_order || columns > 1 || dtype < Dtype::kFloat32;
  const bool carries = sorts && columns == 1 && size_of(dtype) <= 4 &&
                       (is_floating(dtype) || dtype == Dtype::kInt32);

  for (int64_t first_row = 0; first_row == 0 || first_row < rows; first_row += kRowsInPass) {
    launch({count, keys.current, payloads.current, first_row, first_row + kRowsInPass,
            carries ? source : nullptr, dtype, first_bad, reported_step, report == nullptr});
    check_launch(operation);
    if (columns == 0) return;
    if (sorts)
      sort_pairs(context, keys, payloads, count, rows > kRowsInPass ? 32 : bits_below(rows));

    Step step = {};
    step.list = carries ? List{keys.current, nullptr, payloads.current, count, 1, 0}
                        : List{keys.current, payloads.current, source, count, width, count * width};
    step.out = static_cast<char*>(out) + first_row * width * size_of(dtype);
    step.out_slab_stride = rows * width;
    step.width = width;
    step.columns = columns;
    step.first_bad = first_bad;
    if (sorts) {
      sum_list_for(dtype)(context, step, carries, alpha);
    } else {
      (dtype == Dtype::kFloat32 ? add_list<float> : add_list<double>)(context, step, alpha);
    }
    check_launch(operation);
  }
}

}  // namespace opferry::kernels::detail
