// Arithmetic and comparisons, element by element, for the small tensors that plan a launch.
//
// Operands are first cast and packed by the runtime's copies, so that one flat loop serves them
// all.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "opferry/ops/binary_kernels.h"
#include "opferry/ops/operand.h"
#include "opferry/ops/result_checks.h"
#include "opferry/ops/result_order.h"

namespace opferry {
namespace detail {

inline void require_no_zero(const Tensor& packed_divisors) {
  detail::visit_computed(opferry::dtype(packed_divisors), [&](auto zero) {
    const auto* first = static_cast<const decltype(zero)*>(opferry::data(packed_divisors));
    const auto* end = first + opferry::numel(packed_divisors);
    OPFERRY_CHECK(std::find(first, end, zero) == end, "ZeroDivisionError");
  });
}

/// The result is laid out after `layouts`, and has `dtype` unless the operation compares.
inline Tensor compute(Binary operation, DataType dtype, const Tensor& a, const Tensor& b,
                      TensorList layouts) {
  const DataType computed = detail::computed_dtype(dtype);
  const bool compares = operation >= Binary::kEqual;
  const Dims sizes = detail::broadcast_sizes(opferry::sizes(a), opferry::sizes(b));
  const TensorOptions options = opferry::options(a).dtype(compares ? kBool : computed);
  if (detail::has_no_elements(sizes)) {
    return opferry::empty(sizes, options.dtype(compares ? kBool : dtype));
  }
  const Dims strides = detail::packed_strides(sizes, detail::result_order(sizes, layouts));
  const auto pack = [&](const Tensor& operand) {
    const bool is_laid_out = opferry::sizes(operand) == IntArrayRef(sizes) &&
                             opferry::strides(operand) == IntArrayRef(strides);
    if (is_laid_out || opferry::numel(operand) == 1) return opferry::to(operand, computed);
    return opferry::copy_(opferry::empty_strided(sizes, strides, options.dtype(computed)), operand);
  };
  const Tensor left = pack(a);
  const Tensor right = pack(b);
  const Tensor result = opferry::empty_strided(sizes, strides, options);
  const BinaryJob job{operation,
                      computed,
                      opferry::numel(result),
                      opferry::data(left),
                      opferry::numel(left) == 1 ? 0 : 1,
                      opferry::data(right),
                      opferry::numel(right) == 1 ? 0 : 1,
                      opferry::data(result)};
  if (opferry::is_cuda(result)) {
    const DeviceGuard guard(opferry::device(result));
    detail::run_on_gpu(job);
  } else {
    const bool divides = operation >= Binary::kFloorDivide && operation <= Binary::kRemainder;
    if (divides && !opferry::isFloatingType(dtype)) detail::require_no_zero(right);
    detail::visit_computed(computed, [&](auto zero) {
      for (int64_t i = 0; i < job.count; ++i) job.compute<decltype(zero)>(i);
    });
  }
  return compares ? result : opferry::to(result, dtype);
}

/// As in PyTorch, a single value that scales a 16-bit float is not rounded to that first. On a GPU,
/// nor is one that is added.
inline Tensor second_operand(Binary operation, DataType dtype, const Operand& b, Device device) {
  const bool is_single =
      b.is_number() || (opferry::is_cpu(b.tensor()) && opferry::numel(b.tensor()) == 1);
  const bool scales = operation >= Binary::kMultiply && operation <= Binary::kTruncDivide;
  const bool stays_exact = opferry::isReducedFloatingType(dtype) && is_single &&
                           (scales || (operation == Binary::kAdd && device.is_cuda()));
  return b.cast(stays_exact ? kFloat : dtype, device);
}

inline Tensor binary(Binary operation, const Operand& a, const Operand& b, DataType dtype) {
  const Device device = detail::common_device({a, b});
  const Tensor left = a.cast(dtype, device);
  const Tensor right = detail::second_operand(operation, dtype, b, device);
  return detail::compute(operation, dtype, left, right, {left, right});
}
inline Tensor binary(Binary operation, const Operand& a, const Operand& b) {
  return detail::binary(operation, a, b, detail::common_dtype({a, b}));
}

/// `a > b` is `b < a`, but is laid out after `a`.
inline Tensor mirrored(Binary operation, const Operand& a, const Operand& b) {
  const DataType dtype = detail::common_dtype({a, b});
  const Device device = detail::common_device({a, b});
  const Tensor left = a.cast(dtype, device);
  const Tensor right = b.cast(dtype, device);
  return detail::compute(operation, dtype, right, left, {left, right});
}

inline Tensor add_multiple(const Tensor& self, const Operand& other, const Scalar& alpha) {
  const DataType dtype = detail::common_dtype({self, other});
  detail::require_alpha_for(dtype, alpha);
  if (alpha.toDouble() == 1) return detail::binary(Binary::kAdd, self, other, dtype);
  const Device device = detail::common_device({self, other});
  const Tensor left = Operand(self).cast(dtype, device);
  const Tensor right = detail::second_operand(Binary::kAdd, dtype, other, device);
  const Tensor factor = Operand(alpha).exactly(dtype, device);
  const Tensor terms =
      detail::compute(Binary::kMultiply, detail::computed_dtype(dtype), right, factor, right);
  return detail::compute(Binary::kAdd, dtype, left, terms, {left, right});
}

inline Tensor whole_division(Binary operation, const Tensor& self, const Operand& other) {
  const DataType dtype = detail::common_dtype({self, other});
  detail::require_dtype(dtype != kBool, dtype, "Division");
  return detail::binary(operation, self, other, dtype);
}

inline Tensor bitwise(Binary operation, const Operand& a, const Operand& b) {
  const DataType dtype = detail::common_dtype({a, b});
  detail::require_dtype(opferry::isIntegralType(dtype, true), dtype, "A bitwise operation");
  return detail::binary(operation, a, b, dtype);
}

/// Ends an in-place operation, and refuses what PyTorch refuses.
inline Tensor& store_in(const Tensor& self, const Operand& other, const Tensor& result) {
  detail::require_can_hold(self, opferry::dtype(result));
  OPFERRY_CHECK(opferry::is_same_size(self, result), "A result of the sizes ",
                opferry::sizes(result), " does not fit a tensor of the sizes ",
                opferry::sizes(self));
  detail::require_same_device(self, result);
  if (!other.is_number()) detail::require_no_partial_overlap(self, other.tensor());
  return opferry::copy_(self, result);
}

}  // namespace detail

inline Tensor add(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  return detail::add_multiple(self, other, alpha);
}

inline Tensor sub(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool && other.dtype() != kBool,
                "Bool values cannot be subtracted");
  return detail::add_multiple(self, other, -alpha);
}

inline Tensor mul(const Tensor& self, const detail::Operand& other) {
  return detail::binary(detail::Binary::kMultiply, self, other);
}

inline Tensor neg(const Tensor& self) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "Bool values cannot be negated");
  return opferry::mul(self, -1);
}

inline Tensor floor_divide(const Tensor& self, const detail::Operand& other) {
  return detail::whole_division(detail::Binary::kFloorDivide, self, other);
}

/// Has the sign of the divisor.
inline Tensor remainder(const Tensor& self, const detail::Operand& other) {
  return detail::whole_division(detail::Binary::kRemainder, self, other);
}

/// With no rounding, the quotient of integers is float.
inline Tensor div(const Tensor& self, const detail::Operand& other,
                  std::optional<std::string_view> rounding = std::nullopt) {
  if (!rounding) {
    const DataType dtype = detail::floating(detail::common_dtype({self, other}));
    return detail::binary(detail::Binary::kDivide, self, other, dtype);
  }
  if (rounding == "floor") return opferry::floor_divide(self, other);
  OPFERRY_CHECK(rounding == "trunc", "The rounding must be trunc or floor, but is ", *rounding);
  return detail::whole_division(detail::Binary::kTruncDivide, self, other);
}

inline Tensor maximum(const Tensor& self, const Tensor& other) {
  return detail::binary(detail::Binary::kMaximum, self, other);
}
inline Tensor minimum(const Tensor& self, const Tensor& other) {
  return detail::binary(detail::Binary::kMinimum, self, other);
}

inline Tensor clamp(const Tensor& self, const std::optional<Scalar>& min,
                    const std::optional<Scalar>& max = std::nullopt) {
  OPFERRY_CHECK(min || max, "clamp() needs a lower or an upper limit");
  const DataType dtype = detail::common_dtype({self, min.value_or(false), max.value_or(false)});
  const auto limited = [&](detail::Binary operation, const Tensor& values, const Scalar& limit) {
    const Tensor exact = detail::Operand(limit).exactly(dtype, opferry::device(self));
    return detail::binary(operation, values, exact, dtype);
  };
  const Tensor raised = min ? limited(detail::Binary::kMaximum, self, *min) : self;
  return max ? limited(detail::Binary::kMinimum, raised, *max) : raised;
}
inline Tensor clamp_min(const Tensor& self, const Scalar& min) { return opferry::clamp(self, min); }
inline Tensor clamp_max(const Tensor& self, const Scalar& max) {
  return opferry::clamp(self, std::nullopt, max);
}

#define OPFERRY_DETAIL_IN_PLACE(name)                                               \
  template <typename... Rest>                                                       \
  Tensor& name##_(const Tensor& self, const detail::Operand& other, Rest... rest) { \
    return detail::store_in(self, other, opferry::name(self, other, rest...));      \
  }
OPFERRY_DETAIL_IN_PLACE(sub)
OPFERRY_DETAIL_IN_PLACE(mul)
OPFERRY_DETAIL_IN_PLACE(div)
OPFERRY_DETAIL_IN_PLACE(floor_divide)
OPFERRY_DETAIL_IN_PLACE(remainder)
#undef OPFERRY_DETAIL_IN_PLACE

// `swapped` is the same operation with its operands exchanged, for a number on the left.
#define OPFERRY_DETAIL_EITHER_WAY(name, swapped, how, operation)         \
  inline Tensor name(const Tensor& self, const detail::Operand& other) { \
    return detail::how(detail::Binary::operation, self, other);          \
  }                                                                      \
  inline Tensor swapped(const Scalar& number, const Tensor& self) {      \
    return opferry::name(self, number);                                  \
  }
OPFERRY_DETAIL_EITHER_WAY(eq, eq, binary, kEqual)
OPFERRY_DETAIL_EITHER_WAY(ne, ne, binary, kNotEqual)
OPFERRY_DETAIL_EITHER_WAY(lt, gt, binary, kLess)
OPFERRY_DETAIL_EITHER_WAY(le, ge, binary, kLessEqual)
OPFERRY_DETAIL_EITHER_WAY(gt, lt, mirrored, kLess)
OPFERRY_DETAIL_EITHER_WAY(ge, le, mirrored, kLessEqual)
OPFERRY_DETAIL_EITHER_WAY(bitwise_and, bitwise_and, bitwise, kAnd)
OPFERRY_DETAIL_EITHER_WAY(bitwise_or, bitwise_or, bitwise, kOr)
#undef OPFERRY_DETAIL_EITHER_WAY

inline Tensor add(const Scalar& number, const Tensor& self) { return opferry::add(self, number); }
inline Tensor mul(const Scalar& number, const Tensor& self) { return opferry::mul(self, number); }

// PyTorch's `-`, `/` and `%` give a number on their left the dtype of the tensor.
#define OPFERRY_DETAIL_NUMBER_FIRST(name)                            \
  inline Tensor name(const Scalar& number, const Tensor& self) {     \
    return opferry::name##_(opferry::full_like(self, number), self); \
  }
OPFERRY_DETAIL_NUMBER_FIRST(sub)
OPFERRY_DETAIL_NUMBER_FIRST(div)
OPFERRY_DETAIL_NUMBER_FIRST(remainder)
#undef OPFERRY_DETAIL_NUMBER_FIRST

}  // namespace opferry
