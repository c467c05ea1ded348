// Joining the ranks' tensors on their last axis, and taking one rank's part back out.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"
#include "opferry/kernels/ring.h"

namespace opferry::kernels {

/// One rank's part.
struct Part {
  int64_t rows;
  int64_t width;
  Dtype dtype;
};

/// out[row, r * width + j] = x[row, j] of rank r. Every rank of the ring calls it.
void c_concat(const Context& context, const RingPlace& place, const void* x, const Part& part,
              void* out);

/// out[row, j] = x[row, rank * width + j], which is the gradient of c_concat. Nothing is sent.
void c_split(const Context& context, const RingPlace& place, const void* x, const Part& part,
             void* out);

/// The local halves of the two, which need no ring. `gathered` is [ranks, rows, width].
void c_concat_reorder(const Context& context, int ranks, const void* gathered, const Part& part,
                      void* out);
void c_split_slice(const Context& context, int rank, int ranks, const void* x, const Part& part,
                   void* out);

}  // namespace opferry::kernels
