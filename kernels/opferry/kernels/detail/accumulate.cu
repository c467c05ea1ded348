// The entries are sorted stably by destination, and then added in the order of that list. Single
// numbers travel through the sort, which is cheaper than gathering them afterwards. If the output
// is small enough, they need only its first pass: see accumulate/tables.cuh.
#include "opferry/kernels/detail/accumulate.h"

#include <cmath>
#include <type_traits>

#include "opferry/kernels/detail/accumulate/runs.cuh"
#include "opferry/kernels/detail/accumulate/sorting.cuh"
#include "opferry/kernels/detail/accumulate/tables.cuh"
#include "opferry/kernels/detail/destinations.cuh"

namespace opferry::kernels::detail {
namespace {

struct Counts {
  SortCounts sort;
  uint32_t leaves_work[kMostSteps];
};

/// One launch for what would be three calls of cudaMemsetAsync. A thread has one count of each
/// pass.
__global__ void reset_counts(Counts* counts, unsigned long long* first_bad) {
  await_previous_kernel();
  let_next_kernel_start();  // That reads the index before it needs the counts.
  const int64_t i = thread_in_grid();
  for (auto& of_pass : counts->sort.in_groups) of_pass[i] = 0;
  if (i < kMostSteps) counts->leaves_work[i] = 0;
  if (i == 0) *first_bad = ~0ULL;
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
void accumulate_as(const Context& context, const Accumulation& task,
                   const std::function<void(const Destinations&)>& launch) {
  using Sum = Widened<T>;
  constexpr bool kFitsPayload = sizeof(Sum) == sizeof(Entry::payload);
  const auto alpha = std::is_integral_v<T> ? static_cast<Sum>(static_cast<int64_t>(task.alpha))
                                           : static_cast<Sum>(task.alpha);
  const int64_t columns = task.outer * task.width;
  const bool carries = kFitsPayload && columns == 1;
  const int bits = task.rows > kRowsInRound ? 32 : bits_below(task.rows);
  const bool in_tables = carries && bits <= kDigitBits + kMostTableBits;
  const int unsorted_bits = in_tables ? std::max(bits - kDigitBits, 0) : 0;

  Scratch scratch(context);
  auto* first_bad = reinterpret_cast<unsigned long long*>(
      task.first_bad != nullptr ? task.first_bad : scratch.take<int64_t>(1));
  auto* counts = scratch.take<Counts>(1);
  const int64_t room = round_up(task.count, kTileLength);
  Entry* lists = scratch.take<Entry>(2 * room);
  auto* keys = reinterpret_cast<uint32_t*>(lists + room);
  const EntrySort sort(task.count, unsorted_bits, bits, &counts->sort);

  for (int64_t first_row = 0; first_row == 0 || first_row < task.rows; first_row += kRowsInRound) {
    launch_chained(context, reset_counts, {kMostGroups, kDigits}, counts, first_bad);
    launch({sort.stripes(), sort.digit(0), keys, first_row, first_bad, task.reported_step,
            task.first_bad == nullptr});
    if (columns == 0) return;
    T* out = static_cast<T*>(task.out) + first_row * task.width;

    if constexpr (std::is_floating_point_v<T>) {
      if (task.any_order && columns == 1) {
        add_atomically<<<blocks_for(task.count), kBlockSize, 0, context.stream>>>(
            keys, static_cast<const T*>(task.source), task.count, alpha, out, first_bad);
        check_launch(task.operation);
        continue;
      }
    }
    const auto count = static_cast<uint32_t>(task.count);
    const Unsorted unsorted = {keys, carries ? task.source : nullptr, task.dtype, count};
    const Entry* sorted = sort.run(context, unsorted, lists, lists + room);
    if constexpr (kFitsPayload) {
      if (in_tables) {
        const Buckets buckets = {sorted, count, counts->sort.starts, unsorted_bits, first_bad};
        return sum_buckets(context, buckets, alpha, out, task.rows);
      }
    }
    Step step = {};
    step.list = {sorted, count, carries ? nullptr : task.source, task.width, count * task.width};
    step.leaves_work = counts->leaves_work;
    step.out = out;
    step.out_slab_stride = task.rows * task.width;
    step.width = task.width;
    step.columns = columns;
    step.first_bad = first_bad;
    sum_sorted<T>(context, step, alpha);
  }
}

/// Integers wrap around, so their sign does not matter.
auto accumulate_for(Dtype dtype) {
  switch (dtype) {
    case Dtype::kBool:
      return accumulate_as<bool>;
    case Dtype::kUInt8:
    case Dtype::kInt8:
      return accumulate_as<uint8_t>;
    case Dtype::kInt16:
      return accumulate_as<uint16_t>;
    case Dtype::kInt32:
      return accumulate_as<uint32_t>;
    case Dtype::kInt64:
      return accumulate_as<uint64_t>;
    case Dtype::kFloat16:
      return accumulate_as<__half>;
    case Dtype::kBFloat16:
      return accumulate_as<__nv_bfloat16>;
    case Dtype::kFloat32:
      return accumulate_as<float>;
    case Dtype::kFloat64:
      break;
  }
  return accumulate_as<double>;
}

}  // namespace

void accumulate(const Context& context, const Accumulation& accumulation,
                const std::function<void(const Destinations&)>& launch) {
  const auto& [operation, out, source, dtype, outer, rows, count, width, alpha, first_bad,
               any_order, reported_step] = accumulation;
  require_sizes(operation, {outer, rows, width});
  require_sizes(operation, {outer, count, width});
  require_listable(operation, count, "indices");
  require(is_floating(dtype) || (alpha == std::trunc(alpha) && std::abs(alpha) <= 0x1p53),
          operation, ": alpha must be a whole number of at most 2^53 for ", name_of(dtype));
  if (count > 0) {
    accumulate_for(dtype)(context, accumulation, launch);
  } else if (first_bad != nullptr) {
    check(cudaMemsetAsync(first_bad, 0xFF, sizeof(*first_bad), context.stream), operation);
  }
}

}  // namespace opferry::kernels::detail
