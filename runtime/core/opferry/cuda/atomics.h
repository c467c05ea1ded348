// Atomic arithmetic on every element type.
//
// The functions are global and keep PyTorch's names, because templates call them unqualified
// beside CUDA's overloads and the project's own.
#pragma once

#if defined(__CUDACC__)

#include <cstdint>
#include <type_traits>

#include "opferry/complex.h"
#include "opferry/half.h"

namespace opferry::detail {

// Keeps a parameter out of template deduction, so that its argument converts.
template <typename T>
using Same = std::enable_if_t<true, T>;

// Replaces *address with update(*address) and returns the old value. A type narrower than 4 bytes
// is swapped as part of the word around it.
template <typename T, typename Update>
__device__ T atomic_update(T* address, const Update& update) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  using Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
                                  std::conditional_t<sizeof(T) == 2, uint16_t, Word>>;
  const unsigned byte = sizeof(T) < 4 ? reinterpret_cast<uintptr_t>(address) % 4 : 0;
  const unsigned shift = 8 * byte;
  const Word mask = Word{static_cast<Bits>(~Bits{0})} << shift;
  auto* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - byte);

  for (Word seen = *word;;) {
    const T old = bit_cast<T>(static_cast<Bits>(seen >> shift));
    const Word replacement = Word{bit_cast<Bits>(static_cast<T>(update(old)))} << shift;
    const Word found = atomicCAS(word, seen, (seen & ~mask) | replacement);
    if (found == seen) return old;
    seen = found;
  }
}

template <typename T>
__device__ bool is_nan(T value) {
  return value != value;
}

}  // namespace opferry::detail

template <typename T>
__device__ T gpuAtomicAdd(T* address, opferry::detail::Same<T> value) {
  using opferry::detail::bit_cast;
  if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, int32_t>) {
    return atomicAdd(address, value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
  } else if constexpr (opferry::detail::is_complex_v<T>) {
    return {atomicAdd(&address->real_, value.real_), atomicAdd(&address->imag_, value.imag_)};
#if __CUDA_ARCH__ >= 700
  } else if constexpr (std::is_same_v<T, opferry::Half>) {
    return bit_cast<T>(atomicAdd(reinterpret_cast<__half*>(address), bit_cast<__half>(value)));
#endif
#if __CUDA_ARCH__ >= 800
  } else if constexpr (std::is_same_v<T, opferry::BFloat16>) {
    return bit_cast<T>(
        atomicAdd(reinterpret_cast<__nv_bfloat16*>(address), bit_cast<__nv_bfloat16>(value)));
#endif
  } else {
    return opferry::detail::atomic_update(address, [value](T old) { return old + value; });
  }
}

template <typename T>
__device__ void gpuAtomicAddNoReturn(T* address, opferry::detail::Same<T> value) {
  gpuAtomicAdd(address, value);
}

template <typename T>
__device__ T gpuAtomicMul(T* address, opferry::detail::Same<T> value) {
  return opferry::detail::atomic_update(address, [value](T old) { return old * value; });
}

// A NaN on either side wins.
template <typename T>
__device__ T gpuAtomicMax(T* address, opferry::detail::Same<T> value) {
  return opferry::detail::atomic_update(address, [value](T old) {
    return opferry::detail::is_nan(old) || old > value ? old : value;
  });
}

template <typename T>
__device__ T gpuAtomicMin(T* address, opferry::detail::Same<T> value) {
  return opferry::detail::atomic_update(address, [value](T old) {
    return opferry::detail::is_nan(old) || old < value ? old : value;
  });
}

// The types for which CUDA has no atomicAdd.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_DETAIL_ATOMIC_ADD(T) \
  inline __device__ T atomicAdd(T* address, T value) { return gpuAtomicAdd(address, value); }
// NOLINTEND(bugprone-macro-parentheses)
OPFERRY_DETAIL_ATOMIC_ADD(bool)
OPFERRY_DETAIL_ATOMIC_ADD(uint8_t)
OPFERRY_DETAIL_ATOMIC_ADD(int8_t)
OPFERRY_DETAIL_ATOMIC_ADD(int16_t)
OPFERRY_DETAIL_ATOMIC_ADD(int64_t)
OPFERRY_DETAIL_ATOMIC_ADD(opferry::Half)
OPFERRY_DETAIL_ATOMIC_ADD(opferry::BFloat16)
#undef OPFERRY_DETAIL_ATOMIC_ADD

namespace opferry {

// The last two arguments let PyTorch pair up 16-bit elements, which changes only the speed.
template <typename T, typename Index>
__device__ void fastAtomicAdd(T* elements, Index index, Index /*count*/, T value, bool /*fast*/) {
  gpuAtomicAdd(elements + index, value);
}

}  // namespace opferry

#endif
