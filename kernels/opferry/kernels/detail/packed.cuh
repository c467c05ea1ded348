// Numbers as they lie in memory, read as the type that they are computed in.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#include "opferry/kernels/detail/device.cuh"

namespace opferry::kernels::detail {

/// float for the 16-bit floats, and else the type itself.
template <typename T>
using Widened = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

/// Fused by name, so that every instantiation rounds alike.
template <typename Sum>
__device__ Sum multiply_add(Sum a, Sum b, Sum c) {
  if constexpr (std::is_floating_point_v<Sum>) {
    return fma(a, b, c);
  } else {
    return static_cast<Sum>(uint64_t{a} * b + c);
  }
}

/// 16-bit floats stay in pairs until they are used. Taking them apart sooner would double their
/// registers, and make the thread wait for each load at once.
template <typename T, int kSize>
class Packed {
  static constexpr bool kInPairs = !std::is_arithmetic_v<T> && kSize % 2 == 0;
  static constexpr bool kIsHalf = std::is_same_v<T, __half>;
  using Word = std::conditional_t<kInPairs, uint32_t, T>;
  using Words = Pack<Word, kInPairs ? kSize / 2 : kSize>;

 public:
  __device__ static Packed load(const T* address) {
    return {Words::load(reinterpret_cast<const Word*>(address))};
  }
  /// For what is not read again, and should not drive other data out of the caches.
  __device__ static Packed load_once(const T* address) {
    if constexpr (sizeof(Words) == sizeof(uint4)) {
      return as<Packed>(__ldcs(reinterpret_cast<const uint4*>(address)));
    } else {
      return load(address);
    }
  }
  __device__ void store(T* address) const { words.store(reinterpret_cast<Word*>(address)); }

  __device__ static Packed rounded(const Pack<Widened<T>, kSize>& values) {
    Packed packed;
#pragma unroll
    for (int i = 0; i < kSize; i += kInPairs ? 2 : 1) {
      if constexpr (!kInPairs) {
        packed.words[i] = T(values[i]);
      } else if constexpr (kIsHalf) {
        packed.words[i / 2] = as<uint32_t>(__floats2half2_rn(values[i], values[i + 1]));
      } else {
        packed.words[i / 2] = as<uint32_t>(__floats2bfloat162_rn(values[i], values[i + 1]));
      }
    }
    return packed;
  }

  __device__ static Packed filled(Widened<T> value) {
    Pack<Widened<T>, kSize> values;
    for (auto& each : values.elements) each = value;
    return rounded(values);
  }

  __device__ Widened<T> operator[](int i) const {
    if constexpr (!kInPairs) {
      return Widened<T>(words[i]);
    } else if constexpr (kIsHalf) {
      const auto pair = as<__half2>(words[i / 2]);
      return i % 2 == 0 ? __low2float(pair) : __high2float(pair);
    } else {
      return __uint_as_float(i % 2 == 0 ? words[i / 2] << 16U : words[i / 2] & 0xFFFF0000U);
    }
  }

  Words words;

 private:
  template <typename To, typename From>
  __device__ static To as(const From& value) {
    return reinterpret_cast<const To&>(value);
  }
};

}  // namespace opferry::kernels::detail
