// The arithmetic of adding.h, and its GPU half. Tensors have elements, and are on the current GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "opferry/accumulate.h"
#include "opferry/scalar.h"
#include "opferry/target/gpu.h"

namespace opferry::detail {

/// As visit_dtype, for the dtypes that PyTorch can add.
template <typename Visitor>
void visit_addable(DataType dtype, const Visitor& visitor) {
  detail::visit_dtype(dtype, [&](auto tag) {
    constexpr DataType kType = CppTypeToScalarType<typename decltype(tag)::type>::value;
    if constexpr (isFloat8Type(kType) || kType == kUInt16 || kType == kUInt32 || kType == kUInt64) {
      OPFERRY_CHECK_NOT_IMPLEMENTED(false, "Adding is not implemented for ", toString(kType));
    } else {
      visitor(tag);
    }
  });
}

template <typename T>
OPFERRY_HOST_DEVICE T add_scaled(T sum, opmath_type<T> term, opmath_type<T> alpha) {
  if constexpr (std::is_integral_v<T>) {  // Unsigned, so that an overflow wraps.
    return static_cast<T>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(alpha) * term);
  } else {
    return static_cast<T>(static_cast<opmath_type<T>>(sum) + alpha * term);
  }
}

/// The dtype in which a sum is kept until it is complete.
constexpr DataType accumulator_of(DataType total) {
  if (isComplexType(total)) return kComplexDouble;
  return isFloatingType(total) ? kDouble : kLong;
}

#ifdef OPFERRY_WITH_CUDA

/// The tensors have one dtype and one size.
void add_on_gpu(const Tensor& to, const Tensor& from, const Scalar& alpha);
void add_number_on_gpu(const Tensor& to, const Scalar& number, const Scalar& alpha);
/// `sums` is the result, expanded to the size of `terms`.
void sum_on_gpu(const Tensor& sums, const Tensor& terms);

#else

inline void add_on_gpu(const Tensor&, const Tensor&, const Scalar&) {
  target::gpu::fail_without_cuda();
}
inline void add_number_on_gpu(const Tensor&, const Scalar&, const Scalar&) {
  target::gpu::fail_without_cuda();
}
inline void sum_on_gpu(const Tensor&, const Tensor&) { target::gpu::fail_without_cuda(); }

#endif

}  // namespace opferry::detail
