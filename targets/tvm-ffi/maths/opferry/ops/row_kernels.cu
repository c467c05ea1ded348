// A block takes a whole row, so no kernel needs scratch memory and sums have a fixed order.
#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "opferry/bare/walk.cuh"
#include "opferry/ops/row_kernels.h"

namespace opferry::detail {
namespace {

using bare::kBlockThreads;

template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    extremes_kernel(Rows rows, Extreme extreme, T* values, int64_t* indices) {
  using Reduce = cub::BlockReduce<Candidate<T>, kBlockThreads>;
  __shared__ typename Reduce::TempStorage storage;
  // A thread past the end of a short row repeats the first element.
  const int64_t first = threadIdx.x < rows.length ? threadIdx.x : 0;
  for (int64_t r = blockIdx.x; r < rows.count; r += gridDim.x) {
    const T* row = static_cast<const T*>(rows.data) + r * rows.length;
    const Candidate<T> best =
        Reduce(storage).Reduce(extreme.among(row, first, rows.length, kBlockThreads), extreme);
    if (threadIdx.x == 0) {
      values[r] = best.value;
      indices[r] = best.index;
    }
    __syncthreads();  // The storage is used again.
  }
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads) accumulate_kernel(Rows rows) {
  using Scan = cub::BlockScan<T, kBlockThreads>;
  __shared__ typename Scan::TempStorage storage;
  for (int64_t r = blockIdx.x; r < rows.count; r += gridDim.x) {
    T* row = static_cast<T*>(rows.data) + r * rows.length;
    T before = 0;
    for (int64_t start = 0; start < rows.length; start += kBlockThreads) {
      const int64_t i = start + threadIdx.x;
      T sum = i < rows.length ? row[i] : 0;
      T of_block = 0;
      Scan(storage).InclusiveSum(sum, sum, of_block);
      if (i < rows.length) row[i] = before + sum;
      before += of_block;
      __syncthreads();  // The storage is used again.
    }
  }
}

/// In threads. bare::launch limits the number of blocks.
int64_t block_for_each(const Rows& rows) { return rows.count * kBlockThreads; }

}  // namespace

void find_extremes_on_gpu(const Rows& rows, Extreme extreme, void* values, int64_t* indices) {
  visit_computed(rows.dtype, [&](auto zero) {
    using T = decltype(zero);
    bare::launch(extremes_kernel<T>, block_for_each(rows), rows, extreme, static_cast<T*>(values),
                 indices);
  });
}

void accumulate_on_gpu(const Rows& rows) {
  visit_summed(rows.dtype, [&](auto zero) {
    bare::launch(accumulate_kernel<decltype(zero)>, block_for_each(rows), rows);
  });
}

}  // namespace opferry::detail
