// Warp-wide exchanges for every element type. Global, like those of cuda/atomics.h.
#pragma once

#if defined(__CUDACC__)

#include <type_traits>

#include "opferry/complex.h"
#include "opferry/half.h"

namespace opferry::detail {

inline constexpr unsigned kWholeWarp = 0xffffffff;

// Takes apart the types that CUDA cannot shuffle.
template <typename T, typename Shuffle>
__device__ __forceinline__ T shuffle_parts(T value, const Shuffle& shuffle) {
  if constexpr (is_complex_v<T>) {
    return {shuffle(value.real_), shuffle(value.imag_)};
  } else if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>) {
    value.x = shuffle(static_cast<unsigned>(value.x));
    return value;
  } else {
    return shuffle(value);
  }
}

}  // namespace opferry::detail

__device__ __forceinline__ unsigned ACTIVE_MASK() { return __activemask(); }

__device__ __forceinline__ void WARP_SYNC(unsigned mask = opferry::detail::kWholeWarp) {
  __syncwarp(mask);
}

__device__ __forceinline__ unsigned WARP_BALLOT(int predicate,
                                                unsigned mask = opferry::detail::kWholeWarp) {
  return __ballot_sync(mask, predicate);
}

#define OPFERRY_DETAIL_SHUFFLE(name, intrinsic, Lane)                              \
  template <typename T>                                                            \
  __device__ __forceinline__ T name(T value, Lane lane, int width = warpSize,      \
                                    unsigned mask = opferry::detail::kWholeWarp) { \
    return opferry::detail::shuffle_parts(                                         \
        value, [=](auto part) { return intrinsic(mask, part, lane, width); });     \
  }
OPFERRY_DETAIL_SHUFFLE(WARP_SHFL, __shfl_sync, int)
OPFERRY_DETAIL_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync, int)
OPFERRY_DETAIL_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync, unsigned)
OPFERRY_DETAIL_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync, unsigned)
#undef OPFERRY_DETAIL_SHUFFLE

template <typename T>
__device__ __forceinline__ T doLdg(const T* address) {
  return __ldg(address);
}

#endif
