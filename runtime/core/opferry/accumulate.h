// The wider types in which elements are computed and summed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opferry/complex.h"
#include "opferry/device.h"
#include "opferry/dtype.h"
#include "opferry/half.h"

namespace opferry {

/// For one operation: float for the 8-bit and 16-bit floating types, and otherwise T.
template <typename T>
struct OpMathType {
  using type = std::conditional_t<detail::is_narrow_float_v<T>, float, T>;
};
template <typename T>
using opmath_type = typename OpMathType<T>::type;

/// For a sum: int64 for integers; and double for float, but only on the CPU.
template <typename T, bool kOnGpu>
struct AccumulateType {
  using type = std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int64_t,
                                  opmath_type<T>>;
};
template <>
struct AccumulateType<float, false> {
  using type = double;
};
template <>
struct AccumulateType<complex<float>, false> {
  using type = complex<double>;
};
#if defined(__CUDACC__)
template <>
struct AccumulateType<__half, true> {
  using type = float;
};
#endif

template <typename T, bool kOnGpu>
using acc_type = typename AccumulateType<T, kOnGpu>::type;
template <typename T, DeviceType kDevice>
using acc_type_device = acc_type<T, kDevice == kCUDA>;

constexpr DataType toOpMathType(DataType type) {
  return opferry::isReducedFloatingType(type) ? kFloat : type;
}

inline DataType toAccumulateType(DataType type, bool on_gpu) {
  return detail::visit_dtype(opferry::toOpMathType(type), [&](auto tag) {
    using T = typename decltype(tag)::type;
    return on_gpu ? CppTypeToScalarType<acc_type<T, true>>::value
                  : CppTypeToScalarType<acc_type<T, false>>::value;
  });
}
inline DataType toAccumulateType(DataType type, DeviceType device) {
  return opferry::toAccumulateType(type, device == kCUDA);
}

}  // namespace opferry
