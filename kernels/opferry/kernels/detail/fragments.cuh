// Matrices spread over a warpgroup's registers, as both mma.sync and wgmma lay them out.
//
// A thread has a part of two rows: fragment_row(0) and fragment_row(1). Of every 8 columns it has
// the pair that starts at 2 * (lane % 4), so that a row lies in four lanes, a quad. A sum of N
// columns is a float[N / 2], and a left operand of 16 columns is a uint4 of packed pairs.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "opferry/kernels/context.h"
#include "opferry/kernels/detail/tile.cuh"

namespace opferry::kernels::detail {

constexpr int kSpan = 32;  ///< The columns of which a thread has one chunk in each row.

__device__ inline int fragment_row(int half) {
  return warp_in_group() * 16 + half * 8 + lane_index() / 4;
}
/// Which of the two rows element `i` of a sum lies in.
__device__ constexpr int half_of(int i) { return i / 2 % 2; }
/// Its column, less quad_column().
__device__ constexpr int column_of(int i) { return i / 4 * 8 + i % 2; }
__device__ inline int quad_column() { return thread_index() % 4 * 2; }

template <typename T>
constexpr bool kIsHalf = std::is_same_v<T, __half>;

template <typename T>
__device__ uint32_t pack(float low, float high) {
  if constexpr (kIsHalf<T>) {
    const __half2_raw pair = __floats2half2_rn(low, high);
    return reinterpret_cast<const uint32_t&>(pair);
  } else {
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
    return reinterpret_cast<const uint32_t&>(pair);
  }
}

template <typename T>
__device__ float2 unpack(uint32_t pair) {
  if constexpr (kIsHalf<T>) {
    return __half22float2(reinterpret_cast<const __half2&>(pair));
  } else {
    return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000)};
  }
}

/// Into an array of float16, bfloat16 or float32.
__device__ inline void store_pair(void* array, int64_t index, Dtype dtype, float2 pair) {
  if (dtype == Dtype::kFloat32) {
    static_cast<float2*>(array)[index] = pair;
  } else {
    static_cast<uint32_t*>(array)[index] = dtype == Dtype::kFloat16
                                               ? pack<__half>(pair.x, pair.y)
                                               : pack<__nv_bfloat16>(pair.x, pair.y);
  }
}

/// `sum` plus the inner product of two chunks.
template <typename T>
__device__ float add_products(float sum, uint4 a, uint4 b) {
  const auto add = [&](uint32_t a_pair, uint32_t b_pair) {
    const float2 x = unpack<T>(a_pair);
    const float2 y = unpack<T>(b_pair);
    sum = fmaf(x.x, y.x, fmaf(x.y, y.y, sum));
  };
  add(a.x, b.x);
  add(a.y, b.y);
  add(a.z, b.z);
  add(a.w, b.w);
  return sum;
}

/// Columns [16 * step, 16 * step + 16) of a sum, as a left operand.
template <typename T, int kCount>
__device__ uint4 operand_of(const float (&sum)[kCount], int step) {
  const float* x = sum + step * 8;
  return {pack<T>(x[0], x[1]), pack<T>(x[2], x[3]), pack<T>(x[4], x[5]), pack<T>(x[6], x[7])};
}

/// Of the warp's 16 x 16 part of an operand.
__device__ inline uint4 transposed(uint4 operand) {
  const auto transpose_8x8 = [](uint32_t pairs) {
    OPFERRY_SM80_ASM("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pairs));
    return pairs;
  };
  return {transpose_8x8(operand.x), transpose_8x8(operand.z), transpose_8x8(operand.y),
          transpose_8x8(operand.w)};
}

/// This thread's four pairs of one row and span, scaled.
template <typename T, int kCount>
__device__ uint4 pairs_of(const float (&sum)[kCount], int half, int span, float factor) {
  const float* x = sum + span * 16 + half * 2;
  const auto pair = [&](int i) { return pack<T>(x[i] * factor, x[i + 1] * factor); };
  return {pair(0), pair(4), pair(8), pair(12)};
}

/// Swaps a lane's `high` with the `low` of the lane that is `distance` above it.
__device__ inline void trade(uint32_t& low, uint32_t& high, int distance) {
  const bool upper = (thread_index() & distance) != 0;
  const uint32_t received = __shfl_xor_sync(kWholeWarp, upper ? low : high, distance);
  low = upper ? received : low;
  high = upper ? high : received;
}

/// Turns a quad's pairs_of() into eight consecutive columns for each lane, and back.
__device__ inline uint4 regroup_in_quad(uint4 pairs) {
  trade(pairs.x, pairs.y, 1);
  trade(pairs.z, pairs.w, 1);
  trade(pairs.x, pairs.z, 2);
  trade(pairs.y, pairs.w, 2);
  return pairs;
}

/// Reads kSteps * 16 columns of a matrix. Rows from `rows` on count as zeros.
template <int kSteps, typename T>
__device__ void read_chunks(uint4 (&chunks)[kSteps], const T* matrix, int pitch, int rows) {
#pragma unroll
  for (int i = 0; i < kSteps; ++i) {
    const int row = fragment_row(i % 2);
    const auto* own = reinterpret_cast<const uint4*>(matrix + row * pitch) + thread_index() % 4;
    chunks[i] = row < rows ? __ldcs(own + ptrdiff_t{i / 2} * (kSpan / kChunk)) : uint4{};
  }
}

/// Turns what read_chunks() gave into left operands.
template <int kSteps>
__device__ void make_operands(uint4 (&chunks)[kSteps]) {
#pragma unroll
  for (int i = 0; i < kSteps; i += 2) {
    const uint4 upper = regroup_in_quad(chunks[i]);
    const uint4 lower = regroup_in_quad(chunks[i + 1]);
    chunks[i] = {upper.x, lower.x, upper.y, lower.y};
    chunks[i + 1] = {upper.z, lower.z, upper.w, lower.w};
  }
}

/// Writes the first `rows` rows of a sum, each times its factor.
template <typename T, int kCount>
__device__ void store_sum(T* matrix, int pitch, int rows, const float (&sum)[kCount],
                          const float (&factors)[2]) {
#pragma unroll
  for (int i = 0; i < kCount / 8; ++i) {
    const int row = fragment_row(i % 2);
    const uint4 chunk = regroup_in_quad(pairs_of<T>(sum, i % 2, i / 2, factors[i % 2]));
    auto* own = reinterpret_cast<uint4*>(matrix + row * pitch) + thread_index() % 4;
    if (row < rows) write_once(own + ptrdiff_t{i / 2} * (kSpan / kChunk), chunk);
  }
}

/// Over the lanes whose indices differ only in the bits from kFirst to kLast.
template <int kFirst, int kLast, typename Combine>
__device__ float across_lanes(float x, Combine combine) {
#pragma unroll
  for (int bit = kFirst; bit <= kLast; bit *= 2)
    x = combine(x, __shfl_xor_sync(kWholeWarp, x, bit));
  return x;
}

struct Plus {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

__device__ inline int warp_max(int x) {
  OPFERRY_SM80_ASM("redux.sync.max.s32 %0, %0, 0xffffffff;" : "+r"(x));
  return x;
}
__device__ inline float quad_sum(float x) { return across_lanes<1, 2>(x, Plus()); }
__device__ inline float quad_max(float x) { return across_lanes<1, 2>(x, Larger()); }

}  // namespace opferry::kernels::detail
