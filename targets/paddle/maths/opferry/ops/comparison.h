// Elementwise comparisons, logic and bits, and the choice between values.
#pragma once

#include <optional>
#include <type_traits>

#include "opferry/ops/forms.h"
#include "opferry/ops/kernel.h"

namespace opferry {
namespace detail {

inline Tensor not_exactly_equal(const Tensor& a, const Tensor& b) {
  return kernel::logical_not(detail::exactly_equal(a, b));
}

template <typename Compute>
Tensor bitwise(const Operand& a, const Operand& b, const char* operation, const Compute& compute) {
  const DataType dtype = detail::common_dtype({a, b});
  detail::require_dtype(opferry::isIntegralType(dtype, true), dtype, operation);
  return detail::binary(a, b, dtype, dtype, compute);
}

/// Paddle's `maximum` and `minimum` pass NaN on, as PyTorch's do.
template <typename Compute>
Tensor extreme(const Tensor& a, const Operand& b, DataType dtype, const Compute& compute) {
  const Device device = detail::common_device({a, b});
  const auto ordered = [&](const Tensor& x, const Tensor& y) {
    const DataType numeric = detail::numeric_dtype(dtype);
    return compute(opferry::to(x, numeric), opferry::to(y, numeric));
  };
  return detail::elementwise(dtype, ordered, Operand(a).cast(dtype, device),
                             b.exactly(dtype, device));
}

}  // namespace detail

#define OPFERRY_DETAIL_COMPARISON(name, mirrored, compute)                                   \
  inline Tensor name(const Tensor& self, const detail::Operand& other) {                     \
    return detail::binary(self, other, detail::common_dtype({self, other}), kBool, compute); \
  }                                                                                          \
  OPFERRY_DETAIL_FORMS(name, kCastable)                                                      \
  inline Tensor mirrored(const Scalar& number, const Tensor& self) {                         \
    return opferry::name(self, number);                                                      \
  }

OPFERRY_DETAIL_COMPARISON(eq, eq, detail::exactly_equal)
OPFERRY_DETAIL_COMPARISON(ne, ne, detail::not_exactly_equal)
OPFERRY_DETAIL_COMPARISON(lt, gt, OPFERRY_DETAIL_KERNEL(less_than))
OPFERRY_DETAIL_COMPARISON(le, ge, OPFERRY_DETAIL_KERNEL(less_equal))
OPFERRY_DETAIL_COMPARISON(gt, lt, OPFERRY_DETAIL_KERNEL(greater_than))
OPFERRY_DETAIL_COMPARISON(ge, le, OPFERRY_DETAIL_KERNEL(greater_equal))
#undef OPFERRY_DETAIL_COMPARISON

#define OPFERRY_DETAIL_LOGICAL(name)                                               \
  inline Tensor name(const Tensor& self, const Tensor& other) {                    \
    return detail::binary(self, other, detail::common_dtype({self, other}), kBool, \
                          OPFERRY_DETAIL_KERNEL(name));                            \
  }                                                                                \
  OPFERRY_DETAIL_FORMS(name, kCastable)

OPFERRY_DETAIL_LOGICAL(logical_and)
OPFERRY_DETAIL_LOGICAL(logical_or)
OPFERRY_DETAIL_LOGICAL(logical_xor)
#undef OPFERRY_DETAIL_LOGICAL

#define OPFERRY_DETAIL_BITWISE(name)                                         \
  inline Tensor name(const Tensor& self, const detail::Operand& other) {     \
    return detail::bitwise(self, other, #name, OPFERRY_DETAIL_KERNEL(name)); \
  }                                                                          \
  inline Tensor name(const Scalar& number, const Tensor& self) {             \
    return opferry::name(self, number);                                      \
  }                                                                          \
  OPFERRY_DETAIL_FORMS(name, kCastable)

OPFERRY_DETAIL_BITWISE(bitwise_and)
OPFERRY_DETAIL_BITWISE(bitwise_or)
OPFERRY_DETAIL_BITWISE(bitwise_xor)
#undef OPFERRY_DETAIL_BITWISE

inline Tensor logical_not(const Tensor& self) {
  return detail::elementwise(kBool, OPFERRY_DETAIL_KERNEL(logical_not), self);
}

inline Tensor bitwise_not(const Tensor& self) {
  const DataType dtype = opferry::dtype(detail::require_defined(self));
  detail::require_dtype(opferry::isIntegralType(dtype, true), dtype, "bitwise_not");
  return detail::elementwise(dtype, OPFERRY_DETAIL_KERNEL(bitwise_not), self);
}
OPFERRY_DETAIL_FORMS(logical_not, kCastable)
OPFERRY_DETAIL_FORMS(bitwise_not, kSameDtype)

inline Tensor maximum(const Tensor& self, const Tensor& other) {
  const DataType dtype = detail::common_dtype({self, other});
  return detail::extreme(self, other, dtype, OPFERRY_DETAIL_KERNEL(maximum));
}
inline Tensor minimum(const Tensor& self, const Tensor& other) {
  const DataType dtype = detail::common_dtype({self, other});
  return detail::extreme(self, other, dtype, OPFERRY_DETAIL_KERNEL(minimum));
}
inline Tensor max(const Tensor& self, const Tensor& other) { return opferry::maximum(self, other); }
inline Tensor min(const Tensor& self, const Tensor& other) { return opferry::minimum(self, other); }
OPFERRY_DETAIL_OUT(maximum, kCastable)
OPFERRY_DETAIL_OUT(minimum, kCastable)

namespace detail {

/// A limit of `clamp`: a number, a tensor, or none.
class Bound : public std::optional<Operand> {
 public:
  Bound() = default;
  Bound(std::nullopt_t) {}
  template <typename T, typename = std::enable_if_t<std::is_constructible_v<Operand, T>>>
  Bound(const T& value) {
    if constexpr (std::is_same_v<T, Tensor>) {
      if (!opferry::defined(value)) return;
    }
    emplace(value);
  }
  template <typename T>
  Bound(const std::optional<T>& value) : Bound(value ? Bound(*value) : Bound()) {}
};

}  // namespace detail

/// Where `min` is above `max`, the result is `max`.
inline Tensor clamp(const Tensor& self, const detail::Bound& min = {},
                    const detail::Bound& max = {}) {
  OPFERRY_CHECK(min || max, "clamp() needs at least one of min and max");
  const DataType dtype = detail::common_dtype({self, min.value_or(self), max.value_or(self)});
  Tensor result = self;
  if (min) result = detail::extreme(result, *min, dtype, OPFERRY_DETAIL_KERNEL(maximum));
  if (max) result = detail::extreme(result, *max, dtype, OPFERRY_DETAIL_KERNEL(minimum));
  return result;
}
inline Tensor clamp_min(const Tensor& self, const detail::Operand& min) {
  return opferry::clamp(self, min);
}
inline Tensor clamp_max(const Tensor& self, const detail::Operand& max) {
  return opferry::clamp(self, std::nullopt, max);
}

// These two are written out, since a limit may be given as `{}`.
inline Tensor& clamp_(const Tensor& self, const detail::Bound& min = {},
                      const detail::Bound& max = {}) {
  return detail::update(self, opferry::clamp(self, min, max),
                        detail::tensors_among(min.value_or(0), max.value_or(0)));
}
inline Tensor& clamp_out(const Tensor& out, const Tensor& self, const detail::Bound& min = {},
                         const detail::Bound& max = {}) {
  const auto inputs = detail::tensors_among(self, min.value_or(0), max.value_or(0));
  const auto demand = inputs.size() > 1 ? detail::Out::kCastable : detail::Out::kSameDtype;
  return detail::deliver(out, demand, opferry::clamp(self, min, max), inputs);
}
inline Tensor& clamp_min_out(const Tensor& out, const Tensor& self, const detail::Operand& min) {
  return opferry::clamp_out(out, self, min);
}
inline Tensor& clamp_max_out(const Tensor& out, const Tensor& self, const detail::Operand& max) {
  return opferry::clamp_out(out, self, std::nullopt, max);
}
OPFERRY_DETAIL_IN_PLACE(clamp_min)
OPFERRY_DETAIL_IN_PLACE(clamp_max)

inline Tensor where(const Tensor& condition, const detail::Operand& yes,
                    const detail::Operand& no) {
  OPFERRY_CHECK(opferry::dtype(condition) == kBool || opferry::dtype(condition) == kByte,
                "where() expects a bool condition, but got ",
                opferry::toString(opferry::dtype(condition)));
  const DataType dtype = detail::common_dtype({yes, no});
  const Device device = detail::common_device({condition, yes, no});
  return detail::elementwise(dtype, detail::choose, detail::Operand(condition).cast(kBool, device),
                             yes.as_tensor(dtype, device), no.as_tensor(dtype, device));
}
OPFERRY_DETAIL_OUT(where, kSameDtype)

namespace detail {

inline Tensor with_masked(const Tensor& self, const Tensor& mask, const Operand& value) {
  OPFERRY_CHECK(opferry::dtype(mask) == kBool, "masked_fill() expects a bool mask, but got ",
                opferry::toString(opferry::dtype(mask)));
  OPFERRY_CHECK(!value.has_dimensions(), "masked_fill() expects a 0-d value");
  const Operand number = value.is_number() ? value : opferry::item(value.tensor());
  return opferry::where(mask, number.exactly(opferry::dtype(self), opferry::device(self)), self);
}

}  // namespace detail

inline Tensor masked_fill(const Tensor& self, const Tensor& mask, const detail::Operand& value) {
  return opferry::contiguous(detail::with_masked(self, mask, value));
}

}  // namespace opferry
