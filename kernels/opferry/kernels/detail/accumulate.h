// What index_add, scatter_add and index_put share. They differ only in how they find each entry's
// destination.
#pragma once

#include <cstdint>
#include <functional>

#include "opferry/kernels/context.h"

namespace opferry::kernels::detail {

constexpr int kMaxDimensions = 12;

/// out[o, destination of i, w] += alpha * source[o, i, w]
struct Accumulation {
  const char* operation;
  void* out;           ///< [outer, rows, width]
  const void* source;  ///< [outer, count, width]
  Dtype dtype;
  int64_t outer;
  int64_t rows;
  int64_t count;
  int64_t width;
  double alpha;
  int64_t* first_bad;
  bool any_order = false;
  int64_t reported_step = 1;  ///< `first_bad` receives the entry times this.
};

struct Destinations;

/// `launch` queues the operator's kernel. It is not called if there are no entries.
void accumulate(const Context& context, const Accumulation& accumulation,
                const std::function<void(const Destinations&)>& launch);

}  // namespace opferry::kernels::detail
