#include "opferry/kernels/detail/slot_sums.h"

#include "opferry/kernels/detail/row_chunk.cuh"
#include "opferry/kernels/detail/sort.h"
#include "opferry/kernels/detail/sparse_launch.cuh"

namespace opferry::kernels::detail {
namespace {

constexpr int kThreads = 128;
// The sorted slots are cut into equal pieces, so that a key that every query selects costs no more
// than any other. A thread sums one chunk of the rows of a piece.
constexpr int kPiece = 128;

struct SortedSlots {
  const uint32_t* keys;
  const uint32_t* positions;
  int count;
  uint32_t no_key;

  __device__ uint32_t key(int index) const {
    return index >= 0 && index < count ? __ldg(keys + index) : no_key;
  }
};

struct ChunkSum {
  float4 low;
  float4 high;

  template <typename T>
  __device__ static ChunkSum of(uint4 chunk) {
    float2 pairs[4];
    read_row_chunk<T>(chunk, pairs);
    const auto join = [](float2 a, float2 b) { return float4{a.x, a.y, b.x, b.y}; };
    return {join(pairs[0], pairs[1]), join(pairs[2], pairs[3])};
  }

  __device__ ChunkSum operator+(ChunkSum other) const {
    const auto add = [](float4 a, float4 b) {
      return float4{a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    };
    return {add(low, other.low), add(high, other.high)};
  }
};

/// A run of equal keys is added to its sum by the piece in which it starts. What a piece has of a
/// run that started earlier is its carry.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    sum_slot_pieces(SortedSlots slots, const uint4* rows, int width, ChunkSum* carries,
                    ChunkSum* sums) {
  constexpr int kReadsInFlight = 8;
  const int thread = block_index() * kThreads + thread_index();
  const int chunk = thread % width;
  const int first = thread / width * kPiece;
  uint32_t key = slots.key(first);
  if (key == slots.no_key) return;
  bool carried = slots.key(first - 1) == key;
  ChunkSum sum = {};
  const auto end_run = [&] {
    ChunkSum& total = sums[static_cast<size_t>(key) * width + chunk];
    if (carried) {
      carries[thread] = sum;
    } else {
      total = total + sum;
    }
    carried = false;
    sum = {};
  };
#pragma unroll 1
  for (int batch = first; batch < first + kPiece; batch += kReadsInFlight) {
    uint32_t keys[kReadsInFlight];
    uint4 chunks[kReadsInFlight];
#pragma unroll
    for (int i = 0; i < kReadsInFlight; ++i) {
      keys[i] = slots.key(batch + i);
      const size_t position = __ldg(slots.positions + min(batch + i, slots.count - 1));
      chunks[i] = keys[i] == slots.no_key ? uint4{}
                                          : __ldcs(rows + SlotRows::place(position, chunk, width));
    }
#pragma unroll
    for (int i = 0; i < kReadsInFlight; ++i) {
      if (keys[i] != key) {
        end_run();
        key = keys[i];
        if (key == slots.no_key) return;
      }
      sum = sum + ChunkSum::of<T>(chunks[i]);
    }
  }
  end_run();
}

/// The first piece that has a carry for a key adds all of them.
__global__ void __launch_bounds__(kThreads)
    sum_slot_carries(SortedSlots slots, int width, const ChunkSum* carries, ChunkSum* sums) {
  const int thread = block_index() * kThreads + thread_index();
  const int chunk = thread % width;
  const int first = thread / width * kPiece;
  const uint32_t key = slots.key(first);
  if (key == slots.no_key || slots.key(first - 1) != key || slots.key(first - kPiece - 1) == key)
    return;
  ChunkSum& total = sums[static_cast<size_t>(key) * width + chunk];
  ChunkSum sum = total;
  for (int piece = thread / width; slots.key(piece * kPiece) == key; ++piece)
    sum = sum + carries[piece * width + chunk];
  total = sum;
}

/// Puts the columns back in order: a span's 16 pairs are a 4 x 4 matrix, transposed.
__global__ void __launch_bounds__(kThreads)
    write_slot_sums(const float2* sums, int64_t pairs, void* gradient, Dtype dtype) {
  const int64_t pair = int64_t{block_index()} * kThreads + thread_index();
  if (pair >= pairs) return;
  store_pair(gradient, pair, dtype, sums[pair / 16 * 16 + pair % 4 * 4 + pair / 4 % 4]);
}

int64_t plan_wave(const SlotSums::Shape& shape, int64_t other_bytes, int64_t scratch_bytes) {
  constexpr int64_t kMostSlots = 1 << 28;  // Keeps positions and thread numbers in 31 bits.
  // The row, its share of a carry, two keys and two positions, and the sort's own storage.
  const int64_t slot_bytes = shape.width * 2 + ceil_div(shape.width * 4, kPiece) + 16 + 1;
  const int64_t slots = std::max<int64_t>(shape.slots, 1);
  return queries_in_wave(shape.queries, std::min(scratch_bytes / (slots * slot_bytes + other_bytes),
                                                 kMostSlots / slots));
}

}  // namespace

SlotSums::SlotSums(const Context& context, const Shape& shape, int64_t other_bytes,
                   int64_t scratch_bytes)
    : context_(context),
      shape_(shape),
      wave_queries_(plan_wave(shape, other_bytes, scratch_bytes)),
      scratch_(context) {
  const int64_t count = wave_queries_ * shape.slots;
  rows_ = {scratch_.take<uint4>(count * shape.width / kChunk), scratch_.take<uint32_t>(count),
           scratch_.take<uint32_t>(count), static_cast<uint32_t>(shape.keys)};
  spare_keys_ = scratch_.take<uint32_t>(count);
  spare_positions_ = scratch_.take<uint32_t>(count);
  carries_ = scratch_.take<float4>(ceil_div(count, kPiece) * shape.width / 4);
  sums_ = scratch_.take_filled<float4>(shape.keys * shape.width / 4, 0);
}

void SlotSums::add_wave(int64_t queries) {
  const int64_t count = queries * shape_.slots;
  if (count == 0 || shape_.keys == 0) return;
  Buffers<uint32_t> keys = {rows_.keys, spare_keys_};
  Buffers<uint32_t> positions = {rows_.positions, spare_positions_};
  sort_pairs(context_, keys, positions, count, bits_below(shape_.keys + 1));

  const SortedSlots slots = {keys.current, positions.current, static_cast<int>(count),
                             rows_.no_key};
  const int width = static_cast<int>(shape_.width / kChunk);
  const int64_t blocks = ceil_div(ceil_div(count, kPiece) * width, kThreads);
  auto* carries = reinterpret_cast<ChunkSum*>(carries_);
  auto* sums = reinterpret_cast<ChunkSum*>(sums_);
  with_16_bit_type(shape_.dtype, [&](auto element) {
    sum_slot_pieces<decltype(element)>
        <<<blocks, kThreads, 0, context_.stream>>>(slots, rows_.chunks, width, carries, sums);
  });
  sum_slot_carries<<<blocks, kThreads, 0, context_.stream>>>(slots, width, carries, sums);
  check_launch("summing the keys' gradient");
}

void SlotSums::write(void* gradient, Dtype dtype) const {
  const int64_t pairs = shape_.keys * shape_.width / 2;
  if (pairs == 0) return;
  write_slot_sums<<<ceil_div(pairs, kThreads), kThreads, 0, context_.stream>>>(
      reinterpret_cast<const float2*>(sums_), pairs, gradient, dtype);
  check_launch("writing the keys' gradient");
}

}  // namespace opferry::kernels::detail
