// The gradient of gathered keys, where each query selects much of the keys that it may.
//
// It is then faster to multiply by zeros than to sum a row for each slot. A block owns a tile of
// keys, and adds up a part of the queries in order. The parts are then added in order.
#pragma once

#include <cstdint>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

constexpr int kTileKeys = 256;
/// A query's row of a table has a column for each key, and is put together in shared memory.
constexpr int kMostColumns = 12288;

/// The keys that a query has columns for.
struct Reach {
  int first_key;  ///< The start of a tile.
  int end_key;
  /// If not, the query's own numbers count as zeros. Otherwise a NaN among them would reach every
  /// key, and not only the selected ones, whose weights carry it.
  bool is_finite;
};

struct KeyTiles {
  int columns = 0;  ///< Whole tiles, or 0 if the slots' rows are summed instead.
  int parts = 0;
  Reach* reaches = nullptr;  ///< [queries]
  float* sums = nullptr;     ///< [parts, keys, width]

  /// Writes the `count` numbers of the gradient, as float16, bfloat16 or float32.
  void add_parts(const Context& context, int64_t count, void* gradient, Dtype dtype) const;
};

}  // namespace opferry::kernels::detail
