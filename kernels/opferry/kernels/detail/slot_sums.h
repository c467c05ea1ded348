// The gradient of gathered keys, summed in an order that depends only on shapes and indices.
//
// Queries go in waves that fit the scratch memory. A kernel writes one 16-bit row for each slot
// of a wave. The slots are sorted by key, stably, and their rows are added to float32 sums in that
// order.
#pragma once

#include <vector_types.h>

#include <cstdint>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

/// What a kernel writes for a wave, by position: query * positions_for(slots) + slot.
struct SlotRows {
  /// Memory takes a warp's writes faster if they lie together. So the rows lie in blocks, within
  /// which they take turns with a line of the cache each.
  static constexpr int kBlockRows = 16;
  static constexpr int kLineChunks = 8;

  template <typename Position>
  static constexpr Position place(Position position, int chunk, int row_chunks) {
    return position / kBlockRows * kBlockRows * row_chunks + position % kBlockRows * kLineChunks +
           (chunk / kLineChunks * kBlockRows * kLineChunks + chunk % kLineChunks);
  }
  static constexpr int positions_for(int64_t slots) {
    return static_cast<int>(round_up(slots, kBlockRows));
  }

  /// Each 32 columns lie as a quad's row_chunk_of() leaves them, which saves the writer its
  /// shuffles. The row of an invalid slot is never read.
  uint4* chunks;
  uint32_t* keys;
  uint32_t* positions;
  uint32_t no_key;  ///< For an invalid slot.
};

class SlotSums {
 public:
  struct Shape {
    int64_t queries;
    int64_t slots;
    int64_t keys;
    int64_t width;
    Dtype dtype;  ///< Of the inputs, which decides how the rows are rounded.
  };

  /// A wave, with the `other_bytes` that the caller needs for each of its queries, takes at most
  /// `scratch_bytes`, or holds a single query.
  SlotSums(const Context& context, const Shape& shape, int64_t other_bytes, int64_t scratch_bytes);

  int64_t wave_queries() const { return wave_queries_; }
  const SlotRows& rows() const { return rows_; }

  /// Adds the rows of a wave of that many queries.
  void add_wave(int64_t queries);
  /// Writes [keys, width] of float16, bfloat16 or float32.
  void write(void* gradient, Dtype dtype) const;

 private:
  const Context& context_;
  Shape shape_;
  int64_t wave_queries_;
  Scratch scratch_;
  SlotRows rows_;
  uint32_t* spare_keys_;
  uint32_t* spare_positions_;
  float4* carries_;
  float4* sums_;
};

}  // namespace opferry::kernels::detail
