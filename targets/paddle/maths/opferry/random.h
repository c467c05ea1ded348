// Random tensors, drawn from Paddle's generator: `paddle.seed` governs them, and the numbers are
// not PyTorch's.
#pragma once

#include <cstdint>
#include <optional>

#include "opferry/accumulate.h"
#include "opferry/tensor.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/phi/core/generator.h"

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

inline Tensor draw_uniform(const Dims& shape, DataType dtype, const phi::Place& place) {
  return paddle::experimental::uniform(shape, dtype, 0, 1, /*seed=*/0, place);
}

inline Tensor fill_uniform(const Tensor& self, double from = 0, double to = 1) {
  const DataType dtype = detail::drawn_dtype(self, "rand");
  OPFERRY_CHECK(from <= to, "uniform_() needs from <= to, but got ", from, " and ", to);
  return detail::fill_at_random(self, [&](const Dims& shape, const phi::Place& place) {
    namespace kernel = paddle::experimental;
    Tensor drawn = detail::draw_uniform(shape, dtype, place);
    if (dtype == opferry::dtype(self) && from == 0 && to == 1) return drawn;
    // Rounding can reach `to`, which is excluded: such a value wraps round to `from`.
    const auto rounded = [&](const Tensor& x) {
      return opferry::to(opferry::to(x, opferry::dtype(self)), dtype);
    };
    drawn = rounded(kernel::scale(drawn, to - from, from));
    return kernel::where(kernel::less_than(drawn, rounded(opferry::full_like(drawn, to))), drawn,
                         opferry::full_like(drawn, from));
  });
}

inline Tensor fill_normal(const Tensor& self, double mean = 0, double deviation = 1) {
  const DataType dtype = detail::drawn_dtype(self, "randn");
  OPFERRY_CHECK(deviation >= 0, "normal_() needs std >= 0, but got ", deviation);
  return detail::fill_at_random(self, [&](const Dims& shape, const phi::Place& place) {
    const Tensor drawn = paddle::experimental::gaussian(shape, 0, 1, /*seed=*/0, dtype, place);
    return mean == 0 && deviation == 1 ? drawn
                                       : paddle::experimental::scale(drawn, deviation, mean);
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

inline Tensor& uniform_(const Tensor& self, double from = 0, double to = 1) {
  detail::fill_uniform(self, from, to);
  return detail::as_result(self);
}

inline Tensor& normal_(const Tensor& self, double mean = 0, double deviation = 1) {
  detail::fill_normal(self, mean, deviation);
  return detail::as_result(self);
}

inline Tensor& random_(const Tensor& self, int64_t from, int64_t to) {
  detail::fill_integers(self, from, to);
  return detail::as_result(self);
}
inline Tensor& random_(const Tensor& self, int64_t to) { return opferry::random_(self, 0, to); }

inline Tensor& bernoulli_(const Tensor& self, double probability = 0.5) {
  OPFERRY_CHECK(probability >= 0 && probability <= 1,
                "bernoulli_() needs a probability from 0 to 1, but got ", probability);
  detail::fill_at_random(self, [&](const detail::Dims& shape, const phi::Place& place) {
    const Tensor drawn = detail::draw_uniform(shape, kFloat, place);
    return paddle::experimental::less_than(drawn, opferry::full_like(drawn, probability));
  });
  return detail::as_result(self);
}

/// 1 with each element's probability, and otherwise 0. The range is not checked.
inline Tensor bernoulli(const Tensor& probabilities) {
  const DataType dtype = detail::drawn_dtype(probabilities, "bernoulli");
  const Tensor result = opferry::new_empty(probabilities, opferry::sizes(probabilities));
  return detail::fill_at_random(result, [&](const detail::Dims& shape, const phi::Place& place) {
    const Tensor limits = opferry::contiguous(opferry::to(probabilities, dtype));
    return paddle::experimental::less_than(detail::draw_uniform(shape, dtype, place),
                                           opferry::view(limits, shape));
  });
}

/// `count` indices for each row of `weights`.
inline Tensor multinomial(const Tensor& weights, int64_t count, bool replacement = false) {
  OPFERRY_CHECK(opferry::is_floating_point(weights) &&
                    (opferry::dim(weights) == 1 || opferry::dim(weights) == 2),
                "multinomial() needs floating weights with 1 or 2 dimensions");
  OPFERRY_CHECK(count > 0 && (replacement || count <= opferry::size(weights, -1)),
                "multinomial() cannot draw ", count, " of ", opferry::size(weights, -1));
  if (opferry::dim(weights) == 2 && opferry::size(weights, 0) == 0) {
    return opferry::new_empty(weights, {0, count}, kLong);
  }
  const DeviceGuard guard(opferry::device(weights));
  const Tensor wide = opferry::to(weights, opferry::toOpMathType(opferry::dtype(weights)));
  return paddle::experimental::multinomial(opferry::contiguous(wide), count, replacement);
}

/// Seeds the generators of the CPU and of every GPU.
inline void seed_everything(uint64_t seed) {
  phi::DefaultCPUGenerator()->SetCurrentSeed(seed);
  for (int gpu = 0; gpu < target::gpu::device_count(); ++gpu) target::gpu::seed_philox(gpu, seed);
}

}  // namespace opferry
