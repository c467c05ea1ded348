// How a team of threads holds a row in its registers.
//
// Which thread has which element depends only on the width. Misaligned arrays are moved one element
// at a time into the same registers, so an address never changes the order of a sum. Nor may the
// two instantiations round differently, so every product that meets a sum is fused or kept by name.
#pragma once

#include <cstdint>

#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/packed.cuh"
#include "opferry/kernels/layer_norm.h"

namespace opferry::kernels::detail {

template <typename T>
constexpr int kPackSize = 16 / sizeof(T);

/// A product that the compiler does not fuse with a later sum.
__device__ inline float product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline double product(double a, double b) { return __dmul_rn(a, b); }

/// Calls `visitor(T(), Parameter())` with the types of `shape`.
template <typename Visitor>
void visit_types(const char* operation, const LayerNormShape& shape, const Visitor& visitor) {
  require_sizes(operation, {shape.rows, shape.width});
  require_listable(operation, shape.rows, "rows");
  require(shape.width <= 1 << 26, operation, ": rows of ", shape.width, " are longer than 2^26");
  require(is_floating(shape.dtype), operation, ": the input is ", name_of(shape.dtype),
          ", but must be floating");
  const bool is_mixed = shape.parameter_dtype != shape.dtype;
  require(!is_mixed || (size_of(shape.dtype) == 2 && shape.parameter_dtype == Dtype::kFloat32),
          operation, ": ", name_of(shape.parameter_dtype), " parameters do not suit a ",
          name_of(shape.dtype), " input");
  const auto visit_narrow = [&](auto narrow) {
    if (is_mixed) return visitor(narrow, float());
    visitor(narrow, narrow);
  };
  if (shape.dtype == Dtype::kFloat16) return visit_narrow(__half());
  if (shape.dtype == Dtype::kBFloat16) return visit_narrow(__nv_bfloat16());
  if (shape.dtype == Dtype::kFloat32) return visitor(float(), float());
  visitor(double(), double());
}

/// A block is blockDim.y teams of blockDim.x threads. A team of more than a warp has it to itself.
struct Teams {
  dim3 block;
  unsigned spans;  ///< More than 1 if a row is too long for one team.

  Teams(int64_t packs_in_row, int packs_per_thread, int most_threads) {
    const int64_t needed = ceil_div(packs_in_row, packs_per_thread);
    spans = std::max<int64_t>(ceil_div(needed, most_threads), 1);
    block.x = needed <= kWarpSize ? 1 << bits_below(needed)
                                  : round_up(ceil_div(needed, spans), kWarpSize);
    block.y = block.x <= kWarpSize ? 4 * kWarpSize / block.x : 1;
  }
};

/// Where a thread's packs lie in a row, and how to move them.
template <int kSize, int kPacks, bool kAligned>
class Columns {
 public:
  __device__ explicit Columns(int width)
      : first_(static_cast<int>((blockIdx.y * blockDim.x * kPacks + threadIdx.x) * kSize)),
        width_(width) {}

  __device__ int start(int pack) const {
    return first_ + pack * static_cast<int>(blockDim.x) * kSize;
  }
  __device__ bool has(int pack, int i = 0) const {
    return start(pack) + (kAligned ? 0 : i) < width_;
  }

  /// Elements beyond the row are `filler`.
  template <typename T>
  __device__ Packed<T, kSize> load(const T* row, int pack, Widened<T> filler = 0) const {
    if constexpr (kAligned) {
      return has(pack) ? Packed<T, kSize>::load(row + start(pack))
                       : Packed<T, kSize>::filled(filler);
    } else {
      Pack<Widened<T>, kSize> values;
#pragma unroll
      for (int i = 0; i < kSize; ++i)
        values[i] = has(pack, i) ? Widened<T>(row[start(pack) + i]) : filler;
      return Packed<T, kSize>::rounded(values);
    }
  }

  template <typename T>
  __device__ void store(T* row, int pack, const Pack<Widened<T>, kSize>& values) const {
    if constexpr (kAligned) {
      if (has(pack)) Packed<T, kSize>::rounded(values).store(row + start(pack));
    } else {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        if (has(pack, i)) row[start(pack) + i] = T(values[i]);
      }
    }
  }

 private:
  int first_;
  int width_;
};

/// Gives every thread of a team the same totals. All threads of the block call this together, and
/// two calls in a row use different `shared` arrays, of one pack for each warp.
template <typename Real, int kCount>
__device__ Pack<Real, kCount> sum_over_team(Pack<Real, kCount> sums, Pack<Real, kCount>* shared) {
  const auto sum_over_lanes = [&](unsigned lanes) {
#pragma unroll
    for (unsigned distance = kWarpSize / 2; distance > 0; distance /= 2) {
      if (distance >= lanes) continue;
      for (Real& sum : sums.elements) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    }
  };
  if (blockDim.x <= kWarpSize) {
    sum_over_lanes(blockDim.x);
    return sums;
  }
  sum_over_lanes(kWarpSize);
  const unsigned lane = threadIdx.x % kWarpSize;
  if (lane == 0) shared[threadIdx.x / kWarpSize] = sums;
  __syncthreads();
  sums = lane < blockDim.x / kWarpSize ? shared[lane] : Pack<Real, kCount>{};
  sum_over_lanes(kWarpSize);
  return sums;
}

}  // namespace opferry::kernels::detail
