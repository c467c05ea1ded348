// Adding rows into the rows that an index names, with the same bits on every run.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// out[o, index[i], w] += alpha * source[o, i, w]
///
/// What one element receives is summed in an order that only the sizes and the index decide. 16-bit
/// floats are summed in fp32, and rounded once.
struct IndexAdd {
  void* out;           ///< [outer, rows, width]
  const void* source;  ///< [outer, count, width]
  Dtype dtype;
  const void* index;  ///< [count], each in [0, rows)
  Dtype index_dtype;
  int64_t outer;
  int64_t rows;
  int64_t count;
  int64_t width;
  double alpha = 1;
  /// On the device. Receives -1, or the first `i` whose index is out of range; `out` is then left
  /// as it was. If this is null, such an index fails a device-side assertion instead.
  int64_t* first_bad = nullptr;
  /// Lets single float32 or float64 numbers be added by atomics, as PyTorch does by default. That
  /// is faster unless the index is skewed, and the bits may then differ from run to run.
  bool any_order = false;
};

void index_add(const Context& context, const IndexAdd& arguments);

}  // namespace opferry::kernels
