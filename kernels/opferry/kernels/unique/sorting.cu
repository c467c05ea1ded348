// The general way: a stable sort of keys and positions, on only the bits in which keys differ. Each
// run of equal keys is then one value, and starts with that value's first position.
#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/marks.cuh"
#include "opferry/kernels/detail/sort.h"
#include "opferry/kernels/unique/keys.cuh"

namespace opferry::kernels::detail {
namespace {

constexpr int64_t kFewestToRegroup = 1 << 22;
constexpr int kBitsInPass = 8;

/// The rows in their present order, and the keys of one column.
template <typename Key>
struct Order {
  Elements elements;
  int64_t count;
  int64_t width;
  uint64_t least;
  Key* keys;
  uint32_t* rows;
};

/// The last column starts from the input's order.
template <typename Key>
__global__ void unique_keys(Order<Key> order, int64_t column) {
  const int64_t i = thread_in_grid();
  if (i >= order.count) return;
  const bool starts = column + 1 == order.width;
  if (starts) order.rows[i] = static_cast<uint32_t>(i);
  const int64_t row = starts ? i : order.rows[i];
  order.keys[i] = static_cast<Key>(order.elements.key(row * order.width + column) - order.least);
}

template <typename Key>
__global__ void unique_mark_runs(Order<Key> order, Marks starts) {
  const int64_t i = thread_in_grid();
  bool differs = i == 0;
  if (i > 0 && i < order.count) {
    const Elements& elements = order.elements;
    differs = order.keys[i] != order.keys[i - 1] || elements.is_nan(order.keys[i] + order.least);
    for (int64_t column = 1; column < order.width && !differs; ++column) {
      const uint64_t key = elements.key(order.rows[i] * order.width + column);
      differs =
          key != elements.key(order.rows[i - 1] * order.width + column) || elements.is_nan(key);
    }
  }
  starts.set(i, differs);
}

/// With `runs`, the inverse is left there in sorted order.
template <typename Key>
__global__ void unique_write_runs(Order<Key> order, Marks starts, Outputs outputs, uint32_t* runs,
                                  int64_t* padded_count) {
  if (thread_in_grid() >= order.count) return;
  const auto i = static_cast<uint32_t>(thread_in_grid());
  const Elements& elements = order.elements;
  const int64_t width = order.width;
  const int64_t row = order.rows[i];
  const bool is_start = starts.has(i);
  const int64_t run = starts.before(i) - (is_start ? 0 : 1);
  if (runs != nullptr) {
    runs[i] = static_cast<uint32_t>(run);
  } else {
    outputs.inverse.set(row, run);
  }
  if (is_start) {
    outputs.first.set(run, row);
    outputs.counts.set(run, starts.next(i, order.count) - i);
    elements.write(outputs.values, run * width,
                   elements.bits_from(order.keys[i] + order.least, row * width));
    for (int64_t column = 1; column < width; ++column)
      elements.write(outputs.values, run * width + column, elements.bits(row * width + column));
  }
  if (padded_count == nullptr) return;
  if (i == 0) *padded_count = *starts.total();
  if (i < *starts.total()) return;
  outputs.first.set(i, -1);
  outputs.counts.set(i, 0);
  for (int64_t column = 0; column < width; ++column)
    elements.write(outputs.values, i * width + column, 0);
}

__global__ void unique_write_inverse(const uint32_t* rows, const uint32_t* runs, int64_t count,
                                     Indices inverse) {
  const int64_t i = thread_in_grid();
  if (i < count) inverse.set(rows[i], runs[i]);
}

template <typename Key>
void sort_and_write(const Context& context, const Unique& arguments, const RoomFor& room_for,
                    KeyRange range, int64_t* padded_count) {
  const int64_t count = arguments.count;
  Scratch scratch(context);
  Buffers<Key> keys = {scratch.take<Key>(count), scratch.take<Key>(count)};
  Buffers<uint32_t> rows = {scratch.take<uint32_t>(count), scratch.take<uint32_t>(count)};
  const Marks starts(scratch, count);
  const Elements elements(arguments.input, arguments.dtype);
  const auto order = [&]() -> Order<Key> {
    return {elements, count, arguments.width, range.least, keys.current, rows.current};
  };

  const unsigned blocks = blocks_for(count);
  for (int64_t column = arguments.width - 1; column >= 0; --column) {
    unique_keys<<<blocks, kBlockSize, 0, context.stream>>>(order(), column);
    sort_pairs(context, keys, rows, count, range.bits);
  }
  unique_mark_runs<<<blocks, kBlockSize, 0, context.stream>>>(order(), starts);
  starts.count(context);
  const int64_t room =
      padded_count != nullptr ? count : read_back(context, starts.total(), "unique");
  const Outputs outputs(room_for(room), arguments.index_dtype);

  // Scattered over more than the cache, each element of the inverse would cost a read and a write
  // of memory. One more pass of the sort brings those together that are near each other.
  const bool regroups = outputs.inverse.data != nullptr && count >= kFewestToRegroup;
  Buffers<uint32_t> runs = {reinterpret_cast<uint32_t*>(keys.spare),
                            reinterpret_cast<uint32_t*>(keys.current)};
  unique_write_runs<<<blocks, kBlockSize, 0, context.stream>>>(
      order(), starts, outputs, regroups ? runs.current : nullptr, padded_count);
  if (regroups) {
    sort_pairs(context, rows, runs, count, bits_below(count), bits_below(count) - kBitsInPass);
    unique_write_inverse<<<blocks, kBlockSize, 0, context.stream>>>(rows.current, runs.current,
                                                                    count, outputs.inverse);
  }
  check_launch("unique");
}

}  // namespace

void unique_by_sorting(const Context& context, const Unique& arguments, const RoomFor& room_for,
                       KeyRange range, int64_t* padded_count) {
  const auto run = range.bits <= 32 ? sort_and_write<uint32_t> : sort_and_write<uint64_t>;
  run(context, arguments, room_for, range, padded_count);
}

}  // namespace opferry::kernels::detail
