// Small helpers for writing and sizing kernels. Needs no CUDA toolkit.
#pragma once

#include <cassert>
#include <cstdint>
#include <limits>

#include "opferry/error.h"
#include "opferry/macros.h"

#define OPFERRY_WARP_SIZE 32

// Bounds that the hardware cannot meet are lowered instead of failing the build.
#if __CUDA_ARCH__ == 750
#define OPFERRY_DETAIL_THREADS_PER_SM 1024
#elif __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870 || __CUDA_ARCH__ == 890 || __CUDA_ARCH__ >= 1100
#define OPFERRY_DETAIL_THREADS_PER_SM 1536
#else
#define OPFERRY_DETAIL_THREADS_PER_SM 2048
#endif
#define OPFERRY_MAX_THREADS_PER_BLOCK(threads) ((threads) <= 1024 ? (threads) : 256)
#define OPFERRY_MIN_BLOCKS_PER_SM(threads, blocks)       \
  ((threads) * (blocks) <= OPFERRY_DETAIL_THREADS_PER_SM \
       ? (blocks)                                        \
       : (OPFERRY_DETAIL_THREADS_PER_SM + (threads) - 1) / (threads))
#define OPFERRY_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define OPFERRY_LAUNCH_BOUNDS_1(threads) __launch_bounds__(OPFERRY_MAX_THREADS_PER_BLOCK(threads))
#define OPFERRY_LAUNCH_BOUNDS_2(threads, blocks)            \
  __launch_bounds__(OPFERRY_MAX_THREADS_PER_BLOCK(threads), \
                    OPFERRY_MIN_BLOCKS_PER_SM(threads, blocks))

// A grid-stride loop. It counts in 64 bits, so a narrower `i` cannot wrap back below `n`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_KERNEL_LOOP_TYPE(i, n, Index)                           \
  int64_t opferry_##i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; \
  for (Index i = opferry_##i; opferry_##i < (n);                        \
       opferry_##i += int64_t{blockDim.x} * gridDim.x, i = opferry_##i)
// NOLINTEND(bugprone-macro-parentheses)
#define OPFERRY_KERNEL_LOOP(i, n) OPFERRY_KERNEL_LOOP_TYPE(i, n, int)

// Asserts in host or device code, in release builds too: <cassert> hides this under NDEBUG.
#ifdef NDEBUG
extern "C"
#ifdef __NVCC__  // Clang has a device overload of its own.
    __host__ __device__
#endif
    void __assert_fail(  // NOLINT(bugprone-reserved-identifier)
        const char* assertion, const char* file, unsigned line, const char* function) noexcept
    __attribute__((noreturn));
#endif

#define OPFERRY_KERNEL_ASSERT_MSG(condition, message)     \
  if (OPFERRY_UNLIKELY(!(condition))) {                   \
    __assert_fail(message, __FILE__, __LINE__, __func__); \
  }
#define OPFERRY_KERNEL_ASSERT(condition) OPFERRY_KERNEL_ASSERT_MSG(condition, #condition)

namespace opferry {

inline constexpr int kThreadsPerBlock = 1024;

inline int blocks_for(int64_t count, int64_t threads_per_block = kThreadsPerBlock) {
  OPFERRY_CHECK(count > 0, "a kernel needs at least one element, but got ", count);
  const int64_t blocks = (count - 1) / threads_per_block + 1;
  OPFERRY_CHECK(blocks <= std::numeric_limits<int>::max(), blocks,
                " blocks are too many for a grid");
  return static_cast<int>(blocks);
}

template <typename T>
OPFERRY_HOST_DEVICE T ATenCeilDiv(T a, T b) {
  return (a + b - 1) / b;
}

}  // namespace opferry
