// The accumulating index_put, with the same bits on every run.
#pragma once

#include <cstdint>
#include <vector>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// out[o, index_0[i], ..., index_k[i], w] += values[o, i, w], summed as by index_add.
struct IndexPut {
  struct Index {
    const void* data;  ///< [count], each in [-size, size): a negative one counts from the end
    Dtype dtype;
    int64_t size;
  };

  void* out;           ///< [outer, size_0, ..., size_k, width]
  const void* values;  ///< [outer, count, width]
  Dtype dtype;
  std::vector<Index> indices;
  int64_t outer;
  int64_t count;
  int64_t width;
  int64_t* first_bad = nullptr;  ///< As for index_add.
};

void index_put_accumulate(const Context& context, const IndexPut& arguments);

}  // namespace opferry::kernels
