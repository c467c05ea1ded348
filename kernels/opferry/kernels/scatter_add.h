// Adding elements into the places that an index names, with the same bits on every run.
#pragma once

#include <cstdint>
#include <vector>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// out[i, index[i, j, k], k] += source[i, j, k] for `dim` 1, summed as by index_add.
struct ScatterAdd {
  void* out;
  std::vector<int64_t> out_sizes;
  const void* source;  ///< Of `sizes`.
  Dtype dtype;
  const void* index;  ///< Of `sizes`, each in [0, out_sizes[dim]).
  Dtype index_dtype;
  std::vector<int64_t> sizes;  ///< At most `out_sizes`, except along `dim`.
  /// In elements. Where the first or last ones are 0, whole rows move at once, which is faster.
  std::vector<int64_t> index_strides;
  int dim;
  /// As for index_add, with the position of an element of `source`.
  int64_t* first_bad = nullptr;
  bool any_order = false;  ///< As for index_add.
};

void scatter_add(const Context& context, const ScatterAdd& arguments);

}  // namespace opferry::kernels
