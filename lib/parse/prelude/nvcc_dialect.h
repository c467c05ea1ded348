// What nvcc declares for host code and Clang does not.
#pragma once

#include <type_traits>

#ifdef __CUDACC__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)

template <class A, class B>
__host__ std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>, decltype(A() + B())>
    min(A, B);
template <class A, class B>
__host__ decltype(::min(A(), B())) max(A, B);
__host__ float rsqrtf(float);
__host__ double rsqrt(double);
#endif
