// The standard maths functions for opferry::complex. As c10's, they are Thrust's in a CUDA file
// and the standard library's elsewhere.
#pragma once

#include <cmath>
#include <complex>

#include "opferry/complex.h"
#include "opferry/macros.h"

#if defined(__CUDACC__)
#include <thrust/complex.h>
#endif

namespace opferry::detail {

#if defined(__CUDACC__)
namespace complex_library = ::thrust;
#else
namespace complex_library = ::std;
#endif

template <typename T>
OPFERRY_HOST_DEVICE complex_library::complex<T> to_library(const complex<T>& z) {
  return {z.real(), z.imag()};
}
template <typename T>
OPFERRY_HOST_DEVICE complex<T> from_library(const complex_library::complex<T>& z) {
  return {z.real(), z.imag()};
}

}  // namespace opferry::detail

// NOLINTBEGIN(bugprone-std-namespace-modification): the calls name std
namespace std {

template <typename T>
constexpr OPFERRY_HOST_DEVICE T real(const opferry::complex<T>& z) {
  return z.real();
}
template <typename T>
constexpr OPFERRY_HOST_DEVICE T imag(const opferry::complex<T>& z) {
  return z.imag();
}
template <typename T>
constexpr OPFERRY_HOST_DEVICE T norm(const opferry::complex<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <typename T>
constexpr OPFERRY_HOST_DEVICE opferry::complex<T> conj(const opferry::complex<T>& z) {
  return {z.real(), -z.imag()};
}
template <typename T>
OPFERRY_HOST_DEVICE T abs(const opferry::complex<T>& z) {
  return opferry::detail::complex_library::abs(opferry::detail::to_library(z));
}
template <typename T>
OPFERRY_HOST_DEVICE T arg(const opferry::complex<T>& z) {
  return std::atan2(z.imag(), z.real());
}

#define OPFERRY_DETAIL_UNARY(name)                                               \
  template <typename T>                                                          \
  OPFERRY_HOST_DEVICE opferry::complex<T> name(const opferry::complex<T>& z) {   \
    return opferry::detail::from_library(                                        \
        opferry::detail::complex_library::name(opferry::detail::to_library(z))); \
  }
OPFERRY_DETAIL_UNARY(exp)
OPFERRY_DETAIL_UNARY(log)
OPFERRY_DETAIL_UNARY(sqrt)
OPFERRY_DETAIL_UNARY(sin)
OPFERRY_DETAIL_UNARY(cos)
OPFERRY_DETAIL_UNARY(tanh)
#undef OPFERRY_DETAIL_UNARY

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
