// Random tensors, drawn from Paddle's generator: `paddle.seed` governs them, and the numbers are
// not PyTorch's.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "opferry/tensor.h"
#include "paddle/phi/api/include/api.h"

namespace opferry {
namespace detail {

/// Fills `self` from `draw(shape, place)`, which may give a wider dtype.
template <typename Draw>
Tensor fill_at_random(const Tensor& self, const Draw& draw) {
  const int64_t count = opferry::numel(self);
  if (count == 0) return self;
  const Device device = opferry::device(self);
  const DeviceGuard guard(device);
  return opferry::copy_(self, opferry::view_as(draw(Dims{count}, to_place(device)), self));
}

inline DataType drawn_dtype(const Tensor& self, const char* operation) {
  const DataType dtype = opferry::dtype(self);
  OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::isFloatingType(dtype) && !opferry::isFloat8Type(dtype),
                                operation, "() is not implemented for ", opferry::toString(dtype));
  return opferry::toOpMathType(dtype);
}

/// Paddle's integer draws take 32-bit bounds.
inline int random_bound(int64_t value) { return Scalar(value).toInt(); }

inline Tensor fill_uniform(const Tensor& self) {
  const DataType dtype = detail::drawn_dtype(self, "rand");
  return detail::fill_at_random(self, [&](const Dims& shape, const phi::Place& place) {
    Tensor drawn = paddle::experimental::uniform(shape, dtype, 0, 1, /*seed=*/0, place);
    if (dtype == opferry::dtype(self)) return drawn;
    // Rounded down to the 16-bit type's grid, so that none rounds up to 1.
    const int digits = opferry::dtype(self) == kHalf ? std::numeric_limits<Half>::digits
                                                     : std::numeric_limits<BFloat16>::digits;
    const double steps = 1 << digits;
    drawn = paddle::experimental::floor(paddle::experimental::scale(drawn, steps));
    return paddle::experimental::scale(drawn, 1 / steps);
  });
}

inline Tensor fill_normal(const Tensor& self) {
  const DataType dtype = detail::drawn_dtype(self, "randn");
  return detail::fill_at_random(self, [&](const Dims& shape, const phi::Place& place) {
    return paddle::experimental::gaussian(shape, 0, 1, /*seed=*/0, dtype, place);
  });
}

inline Tensor fill_integers(const Tensor& self, int64_t low, int64_t high) {
  OPFERRY_CHECK(low < high, "randint() needs low < high, but got ", low, " and ", high);
  return detail::fill_at_random(self, [&](const Dims& shape, const phi::Place& place) {
    return paddle::experimental::randint(random_bound(low), random_bound(high), shape, kLong,
                                         place);
  });
}

}  // namespace detail

/// Uniform on [0, 1).
inline Tensor rand(IntArrayRef sizes, TensorOptions options = {}) {
  return detail::fill_uniform(opferry::empty(sizes, options));
}
inline Tensor rand_like(const Tensor& self, TensorOptions options = {},
                        std::optional<MemoryFormat> format = std::nullopt) {
  return detail::fill_uniform(opferry::empty_like(self, options, format));
}

inline Tensor randn(IntArrayRef sizes, TensorOptions options = {}) {
  return detail::fill_normal(opferry::empty(sizes, options));
}
inline Tensor randn_like(const Tensor& self, TensorOptions options = {},
                         std::optional<MemoryFormat> format = std::nullopt) {
  return detail::fill_normal(opferry::empty_like(self, options, format));
}

/// `high` is excluded.
inline Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, TensorOptions options = kLong) {
  return detail::fill_integers(opferry::empty(sizes, options), low, high);
}
inline Tensor randint(int64_t high, IntArrayRef sizes, TensorOptions options = kLong) {
  return opferry::randint(0, high, sizes, options);
}
inline Tensor randint_like(const Tensor& self, int64_t low, int64_t high,
                           TensorOptions options = {},
                           std::optional<MemoryFormat> format = std::nullopt) {
  return detail::fill_integers(opferry::empty_like(self, options, format), low, high);
}
inline Tensor randint_like(const Tensor& self, int64_t high, TensorOptions options = {},
                           std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::randint_like(self, 0, high, options, format);
}

inline Tensor randperm(int64_t count, TensorOptions options = kLong) {
  const Tensor result = opferry::empty({count}, TensorOptions(kLong).merge_in(options));
  return detail::fill_at_random(result, [&](const detail::Dims&, const phi::Place& place) {
    return paddle::experimental::randperm(detail::random_bound(count), kLong, place);
  });
}

}  // namespace opferry
