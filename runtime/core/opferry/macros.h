// Portability macros.
#pragma once

// Code written for c10/macros/Macros.h gets these without asking.
#include <cassert>
#include <cstddef>
#include <cstdint>

#if defined(__CUDACC__)
#include <cuda.h>  // Without its CUDA_VERSION, headers take their branches for ancient toolkits.

#define OPFERRY_HOST_DEVICE __host__ __device__
#define OPFERRY_DEVICE __device__
#define OPFERRY_HOST __host__
#else
#define OPFERRY_HOST_DEVICE
#define OPFERRY_DEVICE
#define OPFERRY_HOST
#endif

#define OPFERRY_LIKELY(...) (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1))
#define OPFERRY_UNLIKELY(...) (__builtin_expect(static_cast<bool>(__VA_ARGS__), 0))
#define OPFERRY_ALWAYS_INLINE __attribute__((always_inline)) inline
#define OPFERRY_NOINLINE __attribute__((noinline))
#define OPFERRY_COLD __attribute__((cold))  // Compiled for size, which is also quicker.
#define OPFERRY_RESTRICT __restrict
#define OPFERRY_UNUSED [[maybe_unused]]
#define OPFERRY_NODISCARD [[nodiscard]]
#define OPFERRY_EXPORT __attribute__((visibility("default")))
#define OPFERRY_HIDDEN __attribute__((visibility("hidden")))

#define OPFERRY_DETAIL_STRINGIZE(x) #x
#define OPFERRY_STRINGIZE(x) OPFERRY_DETAIL_STRINGIZE(x)
#define OPFERRY_DETAIL_CONCATENATE(a, b) a##b
#define OPFERRY_CONCATENATE(a, b) OPFERRY_DETAIL_CONCATENATE(a, b)
#define OPFERRY_ANONYMOUS_VARIABLE(prefix) OPFERRY_CONCATENATE(prefix, __COUNTER__)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class name
#define OPFERRY_DISABLE_COPY_AND_ASSIGN(Class) \
  Class(const Class&) = delete;                \
  Class& operator=(const Class&) = delete
// NOLINTEND(bugprone-macro-parentheses)
