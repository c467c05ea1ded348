// Eight numbers of a slot's row in 16 bytes, as precise as the inputs and with float32's range.
//
// For bfloat16 that is just bfloat16. For float16, the eight are divided by a power of two that
// brings the largest below 1. The top bit of each exponent is then free, and those bits hold the
// power. If one of the eight is not finite, none of them is afterwards.
#pragma once

#include "opferry/kernels/detail/fragments.cuh"

namespace opferry::kernels::detail {

constexpr uint32_t kFreeBits = 0x40004000;
constexpr int kFreeBit = 14;
constexpr int kFloatMantissaBits = 23;

/// This thread's numbers of one row and span of a sum, times `factor`.
template <typename T, int kCount>
__device__ uint4 row_chunk_of(const float (&sum)[kCount], int half, int span, float factor) {
  if constexpr (!kIsHalf<T>) {
    return pairs_of<T>(sum, half, span, factor);
  } else {
    float x[kChunk];
    uint32_t largest = 0;  // As integers, since fmaxf would drop a NaN.
#pragma unroll
    for (int i = 0; i < kChunk; ++i) {
      x[i] = sum[span * 16 + half * 2 + i / 2 * 4 + i % 2] * factor;
      largest = max(largest, __float_as_uint(fabsf(x[i])));
    }
    // The biased exponent of the divisor. One with no normal inverse counts as infinite.
    const uint32_t above = (largest >> kFloatMantissaBits) + 1;
    const uint32_t power = above < 254 ? above : 255;
    const float inverse = __uint_as_float((254 - min(above, 253U)) << kFloatMantissaBits);
    const uint32_t nibbles = power % 16 | power / 16 << 16;
    const auto pair = [&](int i) {
      const int first = 2 * i;
      return pack<T>(x[first] * inverse, x[first + 1] * inverse) |
             (nibbles << (kFreeBit - i) & kFreeBits);
    };
    return {pair(0), pair(1), pair(2), pair(3)};
  }
}

template <typename T>
__device__ void read_row_chunk(uint4 chunk, float2 (&pairs)[4]) {
  const uint32_t words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
  if constexpr (!kIsHalf<T>) {
#pragma unroll
    for (int i = 0; i < 4; ++i) pairs[i] = unpack<T>(words[i]);
  } else {
    uint32_t nibbles = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) nibbles |= (words[i] & kFreeBits) >> (kFreeBit - i);
    const float divisor =
        __uint_as_float((nibbles % 16 | nibbles >> 16 << 4) << kFloatMantissaBits);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float2 pair = unpack<T>(words[i] & ~kFreeBits);
      pairs[i] = {pair.x * divisor, pair.y * divisor};
    }
  }
}

}  // namespace opferry::kernels::detail
