// CUDA's maths functions for float and double. An argument of another type is converted first.
#pragma once

#include <cmath>

#include "opferry/macros.h"

#if defined(__CUDACC__)

namespace opferry::compat {

#define OPFERRY_DETAIL_UNARY(name, for_double)                                  \
  inline OPFERRY_HOST_DEVICE float name(float x) { return ::for_double##f(x); } \
  inline OPFERRY_HOST_DEVICE double name(double x) { return ::for_double(x); }
OPFERRY_DETAIL_UNARY(abs, fabs)
OPFERRY_DETAIL_UNARY(ceil, ceil)
OPFERRY_DETAIL_UNARY(exp, exp)
OPFERRY_DETAIL_UNARY(floor, floor)
OPFERRY_DETAIL_UNARY(log, log)
OPFERRY_DETAIL_UNARY(log1p, log1p)
OPFERRY_DETAIL_UNARY(normcdf, normcdf)
OPFERRY_DETAIL_UNARY(rsqrt, rsqrt)
OPFERRY_DETAIL_UNARY(sqrt, sqrt)
OPFERRY_DETAIL_UNARY(tan, tan)
OPFERRY_DETAIL_UNARY(tanh, tanh)
#undef OPFERRY_DETAIL_UNARY

#define OPFERRY_DETAIL_BINARY(name, for_double)                                             \
  inline OPFERRY_HOST_DEVICE float name(float x, float y) { return ::for_double##f(x, y); } \
  inline OPFERRY_HOST_DEVICE double name(double x, double y) { return ::for_double(x, y); }
OPFERRY_DETAIL_BINARY(copysign, copysign)
OPFERRY_DETAIL_BINARY(max, fmax)
OPFERRY_DETAIL_BINARY(min, fmin)
OPFERRY_DETAIL_BINARY(pow, pow)
#undef OPFERRY_DETAIL_BINARY

inline OPFERRY_HOST_DEVICE void sincos(float x, float* sine, float* cosine) {
  ::sincosf(x, sine, cosine);
}
inline OPFERRY_HOST_DEVICE void sincos(double x, double* sine, double* cosine) {
  ::sincos(x, sine, cosine);
}

}  // namespace opferry::compat

#endif
