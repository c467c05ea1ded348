// Overloads of the standard maths functions that round their result back to Half or BFloat16.
//
// Without this header those calls return float. PyTorch's entry headers leave it out too, so it
// is included only where the original saw c10's.
#pragma once

#include <cmath>
#include <type_traits>

#include "opferry/half.h"

namespace opferry::detail {

template <typename T>
using IfReduced = std::enable_if_t<is_reduced_floating_point_v<T>, T>;

}  // namespace opferry::detail

namespace std {  // NOLINT(bugprone-std-namespace-modification): the calls name std

// NOLINTBEGIN(bugprone-std-namespace-modification)
#define OPFERRY_DETAIL_UNARY(name)                              \
  template <typename T>                                         \
  OPFERRY_HOST_DEVICE opferry::detail::IfReduced<T> name(T a) { \
    return std::name(static_cast<float>(a));                    \
  }
OPFERRY_DETAIL_UNARY(abs)
OPFERRY_DETAIL_UNARY(acos)
OPFERRY_DETAIL_UNARY(asin)
OPFERRY_DETAIL_UNARY(atan)
OPFERRY_DETAIL_UNARY(atanh)
OPFERRY_DETAIL_UNARY(ceil)
OPFERRY_DETAIL_UNARY(cos)
OPFERRY_DETAIL_UNARY(cosh)
OPFERRY_DETAIL_UNARY(erf)
OPFERRY_DETAIL_UNARY(erfc)
OPFERRY_DETAIL_UNARY(exp)
OPFERRY_DETAIL_UNARY(expm1)
OPFERRY_DETAIL_UNARY(floor)
OPFERRY_DETAIL_UNARY(lgamma)
OPFERRY_DETAIL_UNARY(log)
OPFERRY_DETAIL_UNARY(log10)
OPFERRY_DETAIL_UNARY(log1p)
OPFERRY_DETAIL_UNARY(log2)
OPFERRY_DETAIL_UNARY(nearbyint)
OPFERRY_DETAIL_UNARY(sin)
OPFERRY_DETAIL_UNARY(sinh)
OPFERRY_DETAIL_UNARY(sqrt)
OPFERRY_DETAIL_UNARY(tan)
OPFERRY_DETAIL_UNARY(tanh)
OPFERRY_DETAIL_UNARY(trunc)
#undef OPFERRY_DETAIL_UNARY

template <typename T, typename = opferry::detail::IfReduced<T>>
OPFERRY_HOST_DEVICE bool isfinite(T a) {
  return std::isfinite(static_cast<float>(a));
}

template <typename T>
OPFERRY_HOST_DEVICE opferry::detail::IfReduced<T> rsqrt(T a) {
  return static_cast<float>(1.0 / std::sqrt(static_cast<float>(a)));
}

template <typename T>
OPFERRY_HOST_DEVICE opferry::detail::IfReduced<T> pow(T a, double b) {
  return static_cast<float>(std::pow(static_cast<double>(a), b));
}

template <typename T>
OPFERRY_HOST_DEVICE opferry::detail::IfReduced<T> pow(T a, T b) {
  return std::pow(static_cast<float>(a), static_cast<float>(b));
}

template <typename T>
OPFERRY_HOST_DEVICE opferry::detail::IfReduced<T> fmod(T a, T b) {
  return std::fmod(static_cast<float>(a), static_cast<float>(b));
}
// NOLINTEND(bugprone-std-namespace-modification)

}  // namespace std
