// The way to and from Paddle's kernels. They are only ever given contiguous tensors that have
// elements, are on the current device and have a dtype that every kernel serves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "opferry/device_guard.h"
#include "opferry/ops/operand.h"
#include "opferry/ops/result_order.h"
#include "opferry/tensor.h"
#include "paddle/phi/api/include/api.h"

namespace opferry::detail {

namespace kernel = ::paddle::experimental;

/// The dtype to compute in. Results are rounded, or wrapped, to the narrow one once.
inline DataType kernel_dtype(DataType dtype) {
  switch (dtype) {
    case kHalf:
    case kBFloat16:
      return kFloat;
    case kByte:
    case kChar:
    case kShort:
      return kInt;
    case kBool:
    case kInt:
    case kLong:
    case kFloat:
    case kDouble:
      return dtype;
    default:
      throw NotImplementedError(
          opferry::str("Tensor maths is not implemented for ", opferry::toString(dtype)));
  }
}

/// For kernels that count, order or multiply, which do not serve bool.
inline DataType numeric_dtype(DataType dtype) {
  return dtype == kBool ? kInt : detail::kernel_dtype(dtype);
}

/// Contiguous by Paddle's stricter test, under a handle that a kernel is free to change, and not
/// in pinned memory, which Paddle takes for a device of its own.
inline Tensor kernel_input(const Tensor& tensor, DataType dtype) {
  const bool usable = opferry::dtype(tensor) == dtype && opferry::is_contiguous(tensor) &&
                      !opferry::is_pinned(tensor);
  const Tensor packed =
      usable ? tensor
             : opferry::copy_(opferry::new_empty(tensor, opferry::sizes(tensor), dtype), tensor);
  const IntArrayRef sizes = opferry::sizes(packed);
  return opferry::as_strided(packed, sizes, detail::contiguous_strides(sizes));
}

/// A 0-d tensor to combine with `like` in a kernel.
inline Tensor constant(const Scalar& value, const Tensor& like) {
  return opferry::full({}, value, opferry::options(like));
}

/// For the kernels that do not broadcast.
inline Tensor stretched(const Tensor& tensor, IntArrayRef sizes) {
  return detail::kernel_input(opferry::expand(tensor, sizes), opferry::dtype(tensor));
}

inline Tensor choose(const Tensor& condition, const Tensor& yes, const Tensor& no) {
  const Dims sizes = detail::broadcast_sizes(
      opferry::sizes(condition), detail::broadcast_sizes(opferry::sizes(yes), opferry::sizes(no)));
  return kernel::where(detail::stretched(condition, sizes), detail::stretched(yes, sizes),
                       detail::stretched(no, sizes));
}

/// Paddle's `equal` takes floats within 1e-15 of each other for equal.
inline Tensor exactly_equal(const Tensor& a, const Tensor& b) {
  if (!opferry::is_floating_point(a)) return kernel::equal(a, b);
  return kernel::logical_and(kernel::less_equal(a, b), kernel::greater_equal(a, b));
}

/// Calls `compute` with the inputs widened and their dimensions in the order of the result's
/// memory, so a permuted input is not copied and the result has PyTorch's strides.
template <typename Compute, typename... Rest>
Tensor elementwise(DataType dtype, const Compute& compute, const Tensor& first,
                   const Rest&... rest) {
  Dims sizes = opferry::sizes(detail::require_defined(first)).vec();
  ((sizes = detail::broadcast_sizes(sizes, opferry::sizes(rest))), ...);
  if (detail::has_no_elements(sizes)) {
    return opferry::empty(sizes, opferry::options(first).dtype(dtype));
  }
  const Dims order = detail::result_order(sizes, {first, rest...});
  const auto prepare = [&](const Tensor& input) {
    Dims own(sizes.size() - opferry::sizes(input).size(), 1);
    own.insert(own.end(), opferry::sizes(input).begin(), opferry::sizes(input).end());
    const Dims slowest_first(order.rbegin(), order.rend());
    return detail::kernel_input(opferry::permute(opferry::expand(input, own), slowest_first),
                                detail::kernel_dtype(opferry::dtype(input)));
  };
  const DeviceGuard guard(opferry::device(first));
  const Tensor result = opferry::to(compute(prepare(first), prepare(rest)...), dtype);
  return opferry::as_strided(result, sizes, detail::packed_strides(sizes, order));
}

/// An elementwise operation on two operands, both first converted to `dtype`.
template <typename Compute>
Tensor binary(const Operand& a, const Operand& b, DataType dtype, DataType result,
              const Compute& compute) {
  const Device device = detail::common_device({a, b});
  return detail::elementwise(result, compute, a.cast(dtype, device), b.cast(dtype, device));
}

}  // namespace opferry::detail

/// A Paddle kernel as a callable: its defaulted parameters keep it from being passed by name.
#define OPFERRY_DETAIL_KERNEL(name) \
  [](const auto&... inputs) { return ::paddle::experimental::name(inputs...); }
