// The distinct values or rows of an array, in ascending order.
#pragma once

#include <cstdint>
#include <functional>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// Values are compared as by `==`. So each NaN is distinct, and they come last, in their order; and
/// -0 and 0 are one value, which has the sign of its first appearance.
struct Unique {
  const void* input;  ///< [count, width]
  Dtype dtype;
  int64_t count;
  int64_t width = 1;                  ///< Longer rows are ordered as in a dictionary.
  Dtype index_dtype = Dtype::kInt64;  ///< Of the last three results; or int32.
};

/// Any but `values` may be null.
struct UniqueResults {
  void* values;   ///< [distinct, width]
  void* first;    ///< [distinct]: where each first appears in the input
  void* inverse;  ///< [count]: where each of the input is among the values
  void* counts;   ///< [distinct]
};

/// Waits for the stream to learn how many are distinct, and then asks once for room for the
/// results.
void unique(const Context& context, const Unique& arguments,
            const std::function<UniqueResults(int64_t distinct)>& room_for);

/// Waits for nothing, so a graph can capture it. Every result has room for `count`, and `distinct`
/// is on the device. The rest of `values` and `counts` is 0, and of `first` -1. It always sorts.
void unique_padded(const Context& context, const Unique& arguments, const UniqueResults& results,
                   int64_t* distinct);

}  // namespace opferry::kernels
