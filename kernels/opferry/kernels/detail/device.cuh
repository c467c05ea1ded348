// Small pieces of device code that several kernels share.
#pragma once

#include <cstdint>

namespace opferry::kernels::detail {

constexpr int kWarpSize = 32;
constexpr unsigned kWholeWarp = ~0U;
constexpr int kBlockSize = 256;

/// Elements that move in one instruction, or in several of 16 bytes.
template <typename T, int kSize>
struct alignas(sizeof(T) * kSize < 16 ? sizeof(T) * kSize : 16) Pack {
  T elements[kSize];

  __device__ T& operator[](int i) { return elements[i]; }
  __device__ const T& operator[](int i) const { return elements[i]; }

  __device__ static Pack load(const T* address) { return *reinterpret_cast<const Pack*>(address); }
  __device__ void store(T* address) const { *reinterpret_cast<Pack*>(address) = *this; }
};

__device__ inline int64_t thread_in_grid() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline void prefetch_into_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// How many blocks of kBlockSize hold `threads`.
constexpr unsigned blocks_for(int64_t threads) {
  return static_cast<unsigned>((threads + kBlockSize - 1) / kBlockSize);
}

/// An array of int32 or int64. The choice costs one uniform branch, and halves the instantiations.
struct ConstIndices {
  const void* data;
  bool is_int64;

  __device__ int64_t operator[](int64_t i) const {
    return is_int64 ? static_cast<const int64_t*>(data)[i] : static_cast<const int32_t*>(data)[i];
  }

  /// With all loads in flight at once.
  template <typename Offset, int kCount>
  __device__ Pack<int64_t, kCount> operator[](const Pack<Offset, kCount>& offsets) const {
    Pack<int64_t, kCount> values;
    const auto load = [&](const auto* array) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) values[i] = array[offsets[i]];
    };
    is_int64 ? load(static_cast<const int64_t*>(data)) : load(static_cast<const int32_t*>(data));
    return values;
  }
};

/// The same for writing. Nothing is written to a null one.
struct Indices {
  void* data;
  bool is_int64;

  __device__ void set(int64_t i, int64_t value) const {
    if (data == nullptr) return;
    if (is_int64) {
      static_cast<int64_t*>(data)[i] = value;
    } else {
      static_cast<int32_t*>(data)[i] = static_cast<int32_t>(value);
    }
  }
};

/// The first position in [begin, end) of an ascending array whose value is above `limit`, or `end`.
__device__ inline uint32_t first_above(const uint32_t* values, uint32_t begin, uint32_t end,
                                       uint32_t limit) {
  while (begin < end) {
    const uint32_t middle = begin + (end - begin) / 2;
    if (values[middle] > limit) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

/// Spreads keys that differ in any bit over the whole range.
__device__ inline uint32_t scramble(uint64_t key) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  key *= kGoldenRatio;
  return static_cast<uint32_t>((key ^ key >> 32U) * kGoldenRatio >> 32U);
}

}  // namespace opferry::kernels::detail
