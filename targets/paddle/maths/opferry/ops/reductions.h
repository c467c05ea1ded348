// Sums, products and extremes along dimensions. An empty list of dimensions means all of them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "opferry/ops/comparison.h"
#include "opferry/ops/forms.h"
#include "opferry/ops/kernel.h"
#include "opferry/ops/reduced_dims.h"

namespace opferry {
namespace detail {

/// Presents a tensor to a kernel as [outer, reduced, inner], whatever its rank and dimensions.
class Reduction {
 public:
  Reduction(const Tensor& self, const ReducedDims& dims, bool keepdim)
      : self_(detail::require_defined(self)) {
    const int64_t rank = opferry::dim(self);
    const std::vector<bool> reduced = dims.among(rank);
    // The reduced dimensions gather at the first of them, so adjacent ones need no copy.
    Dims after;
    for (int64_t dim = 0, seen = 0; dim < rank; ++dim) {
      const int64_t size = opferry::size(self, dim);
      seen += reduced[dim] ? 1 : 0;
      const int part = reduced[dim] ? 1 : seen > 0 ? 2 : 0;
      parts_[part] *= size;
      (part == 2 ? after : order_).push_back(dim);
      if (!reduced[dim] || keepdim) sizes_.push_back(reduced[dim] ? 1 : size);
    }
    order_.insert(order_.end(), after.begin(), after.end());
  }

  /// How many elements go into each of the result.
  int64_t length() const { return parts_[1]; }

  /// `compute` reduces axis 1 of its argument. `identity` is the result of reducing nothing.
  template <typename Compute>
  Tensor run(DataType wide, DataType dtype, const Scalar& identity, const Compute& compute) const {
    if (detail::has_no_elements(parts_)) {
      return opferry::full(sizes_, identity, opferry::options(self_).dtype(dtype));
    }
    const DeviceGuard guard(opferry::device(self_));
    const Tensor input = detail::kernel_input(opferry::permute(self_, order_), wide);
    const Tensor result = compute(detail::kernel_input(opferry::view(input, parts_), wide));
    return opferry::view(opferry::to(result, dtype), sizes_);
  }

 private:
  Tensor self_;
  Dims order_;
  Dims parts_ = {1, 1, 1};
  Dims sizes_;
};

/// An `out` decides the dtype in which a total is taken.
inline DataType dtype_of_out(const Tensor& out, std::optional<DataType> dtype) {
  if (dtype) detail::require_out_dtype(out, *dtype);
  return opferry::dtype(out);
}

/// Paddle's CPU kernels add one element after another, and a float stops growing at 2^24.
inline DataType accumulator(const Tensor& self, DataType dtype) {
  if (!opferry::isFloatingType(detail::kernel_dtype(dtype))) return kLong;
  return opferry::is_cpu(self) ? kDouble : detail::kernel_dtype(dtype);
}

inline Tensor sum_axis(const Tensor& x) { return kernel::sum(x, {1}, opferry::dtype(x), true); }

enum class Extreme : uint8_t { kMax, kMin };

/// NaN wins. Not every kernel of Paddle's passes it on, so that is seen to here.
inline Tensor extreme_axis(const Tensor& x, Extreme which) {
  Tensor value = which == Extreme::kMax ? kernel::max(x, {1}, true) : kernel::min(x, {1}, true);
  if (!opferry::is_floating_point(x)) return value;
  const Tensor nan = detail::constant(std::numeric_limits<double>::quiet_NaN(), x);
  return detail::choose(kernel::any(kernel::isnan(x), {1}, true), nan, value);
}

/// The first position of the extreme. Paddle's `argmax` alone would pass over NaN.
inline Tensor position_of_extreme(const Tensor& x, Extreme which) {
  const Tensor is_extreme = detail::exactly_equal(x, detail::extreme_axis(x, which));
  const Tensor found = kernel::logical_or(is_extreme, kernel::isnan(x));
  return kernel::argmax(opferry::to(found, kInt), 1, true);
}

inline Tensor extreme_values(const Tensor& self, const ReducedDims& dims, bool keepdim,
                             Extreme which) {
  const Reduction reduction(self, dims, keepdim);
  OPFERRY_CHECK(reduction.length() > 0 || !dims.list.empty(), "An empty tensor has no extreme");
  OPFERRY_CHECK_INDEX(reduction.length() > 0, "A dimension of size 0 has no extreme");
  const DataType dtype = opferry::dtype(self);
  return reduction.run(detail::numeric_dtype(dtype), dtype, 0,
                       [&](const Tensor& x) { return detail::extreme_axis(x, which); });
}

inline Tensor extreme_positions(const Tensor& self, std::optional<int64_t> dim, bool keepdim,
                                Extreme which) {
  const Reduction reduction(self, dim, keepdim);
  OPFERRY_CHECK_INDEX(reduction.length() > 0, "A dimension of size 0 has no extreme");
  return reduction.run(detail::numeric_dtype(opferry::dtype(self)), kLong, 0,
                       [&](const Tensor& x) { return detail::position_of_extreme(x, which); });
}

template <typename Compute>
Tensor truth(const Tensor& self, const ReducedDims& dims, bool keepdim, bool identity,
             const Compute& compute) {
  const DataType dtype = opferry::dtype(self) == kByte ? kByte : kBool;
  // Here alone an empty list reduces nothing.
  if (dims.is_empty_list) return opferry::to(opferry::ne(self, 0), dtype);
  return Reduction(self, dims, keepdim).run(kBool, dtype, identity, [&](const Tensor& x) {
    return compute(x, Dims{1}, true);
  });
}

template <typename Compute>
Tensor scan(const Tensor& self, int64_t dim, DataType dtype, const Compute& compute) {
  dim = detail::wrap_dim(dim, opferry::dim(detail::require_defined(self)));
  const Tensor input = opferry::to(self, dtype);
  if (opferry::numel(self) <= 1) return opferry::clone(input, MemoryFormat::Contiguous);
  detail::require_dtype(dtype != kBool, dtype, "cumsum");
  const DeviceGuard guard(opferry::device(self));
  const Tensor wide = detail::kernel_input(input, detail::accumulator(self, dtype));
  return opferry::to(compute(wide, static_cast<int>(dim)), dtype);
}

}  // namespace detail

/// Integers and bools add up to int64.
inline Tensor sum(const Tensor& self, const detail::ReducedDims& dims, bool keepdim = false,
                  std::optional<DataType> dtype = std::nullopt) {
  const DataType total = detail::total_dtype(self, dtype);
  return detail::Reduction(opferry::to(self, total), dims, keepdim)
      .run(detail::accumulator(self, total), total, 0, detail::sum_axis);
}
inline Tensor sum(const Tensor& self, std::optional<DataType> dtype = std::nullopt) {
  return opferry::sum(self, detail::ReducedDims(), false, dtype);
}

inline Tensor mean(const Tensor& self, const detail::ReducedDims& dims, bool keepdim = false,
                   std::optional<DataType> dtype = std::nullopt) {
  const DataType result = dtype.value_or(opferry::dtype(self));
  OPFERRY_CHECK(detail::kind_of(result) >= 2, "mean() needs a floating-point dtype, but got ",
                opferry::toString(result));
  const detail::Reduction reduction(self, dims, keepdim);
  const auto average = [&](const Tensor& x) {
    return detail::kernel::divide(detail::sum_axis(x), detail::constant(reduction.length(), x));
  };
  const double of_nothing = std::numeric_limits<double>::quiet_NaN();
  return reduction.run(detail::accumulator(self, result), result, of_nothing, average);
}
inline Tensor mean(const Tensor& self, std::optional<DataType> dtype = std::nullopt) {
  return opferry::mean(self, detail::ReducedDims(), false, dtype);
}

inline Tensor prod(const Tensor& self, int64_t dim, bool keepdim = false,
                   std::optional<DataType> dtype = std::nullopt) {
  const DataType total = detail::total_dtype(self, dtype);
  const auto multiply = [](const Tensor& x) { return detail::kernel::prod(x, {1}, true, false); };
  const DataType wide = opferry::isIntegralType(total, true) ? kLong : detail::kernel_dtype(total);
  return detail::Reduction(opferry::to(self, total), dim, keepdim).run(wide, total, 1, multiply);
}
inline Tensor prod(const Tensor& self, std::optional<DataType> dtype = std::nullopt) {
  return opferry::prod(opferry::reshape(self, {opferry::numel(self)}), 0, false, dtype);
}

inline Tensor amax(const Tensor& self, IntArrayRef dims = {}, bool keepdim = false) {
  return detail::extreme_values(self, dims, keepdim, detail::Extreme::kMax);
}
inline Tensor amin(const Tensor& self, IntArrayRef dims = {}, bool keepdim = false) {
  return detail::extreme_values(self, dims, keepdim, detail::Extreme::kMin);
}
inline Tensor max(const Tensor& self) { return opferry::amax(self); }
inline Tensor min(const Tensor& self) { return opferry::amin(self); }

/// The values, and the first index at which each is found.
inline std::tuple<Tensor, Tensor> max(const Tensor& self, int64_t dim, bool keepdim = false) {
  return {opferry::amax(self, dim, keepdim),
          detail::extreme_positions(self, dim, keepdim, detail::Extreme::kMax)};
}
inline std::tuple<Tensor, Tensor> min(const Tensor& self, int64_t dim, bool keepdim = false) {
  return {opferry::amin(self, dim, keepdim),
          detail::extreme_positions(self, dim, keepdim, detail::Extreme::kMin)};
}

inline Tensor argmax(const Tensor& self, std::optional<int64_t> dim = std::nullopt,
                     bool keepdim = false) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "argmax() does not take a bool tensor");
  return detail::extreme_positions(self, dim, keepdim, detail::Extreme::kMax);
}
inline Tensor argmin(const Tensor& self, std::optional<int64_t> dim = std::nullopt,
                     bool keepdim = false) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "argmin() does not take a bool tensor");
  return detail::extreme_positions(self, dim, keepdim, detail::Extreme::kMin);
}

/// Bool, or uint8 for a uint8 tensor.
inline Tensor all(const Tensor& self, const detail::ReducedDims& dims = {}, bool keepdim = false) {
  return detail::truth(self, dims, keepdim, true, OPFERRY_DETAIL_KERNEL(all));
}
inline Tensor any(const Tensor& self, const detail::ReducedDims& dims = {}, bool keepdim = false) {
  return detail::truth(self, dims, keepdim, false, OPFERRY_DETAIL_KERNEL(any));
}

inline Tensor count_nonzero(const Tensor& self, const detail::ReducedDims& dims = {}) {
  return opferry::sum(opferry::to(self, kBool), dims);
}

inline Tensor cumsum(const Tensor& self, int64_t dim,
                     std::optional<DataType> dtype = std::nullopt) {
  return detail::scan(self, dim, detail::total_dtype(self, dtype), OPFERRY_DETAIL_KERNEL(cumsum));
}
inline Tensor cumprod(const Tensor& self, int64_t dim,
                      std::optional<DataType> dtype = std::nullopt) {
  return detail::scan(self, dim, detail::total_dtype(self, dtype), OPFERRY_DETAIL_KERNEL(cumprod));
}

#define OPFERRY_DETAIL_SCAN_FORMS(name)                                                 \
  inline Tensor& name##_out(const Tensor& out, const Tensor& self, int64_t dim,         \
                            std::optional<DataType> dtype = std::nullopt) {             \
    return detail::deliver(out, detail::Out::kSameDtype,                                \
                           opferry::name(self, dim, detail::dtype_of_out(out, dtype))); \
  }                                                                                     \
  inline Tensor& name##_(const Tensor& self, int64_t dim,                               \
                         std::optional<DataType> dtype = std::nullopt) {                \
    return opferry::name##_out(self, self, dim, dtype);                                 \
  }
OPFERRY_DETAIL_SCAN_FORMS(cumsum)
OPFERRY_DETAIL_SCAN_FORMS(cumprod)
#undef OPFERRY_DETAIL_SCAN_FORMS

#define OPFERRY_DETAIL_TOTAL_OUT(name, Along)                                                     \
  inline Tensor& name##_out(const Tensor& out, const Tensor& self, const Along& dims,             \
                            bool keepdim = false, std::optional<DataType> dtype = std::nullopt) { \
    return detail::deliver(out, detail::Out::kSameDtype,                                          \
                           opferry::name(self, dims, keepdim, detail::dtype_of_out(out, dtype))); \
  }
OPFERRY_DETAIL_TOTAL_OUT(sum, detail::ReducedDims)
OPFERRY_DETAIL_TOTAL_OUT(mean, detail::ReducedDims)
OPFERRY_DETAIL_TOTAL_OUT(prod, int64_t)
#undef OPFERRY_DETAIL_TOTAL_OUT

// `max` has one result or two, and so one `out` or two.
#define OPFERRY_DETAIL_EXTREME_OUT(name)                                                      \
  template <typename... Other>                                                                \
  std::enable_if_t<sizeof...(Other) <= 1, Tensor&> name##_out(                                \
      const Tensor& out, const Tensor& self, const Other&... other) {                         \
    return detail::deliver(out, detail::Out::kCastable, opferry::name(self, other...),        \
                           {self, other...});                                                 \
  }                                                                                           \
  inline std::tuple<Tensor&, Tensor&> name##_out(const Tensor& values, const Tensor& indices, \
                                                 const Tensor& self, int64_t dim,             \
                                                 bool keepdim = false) {                      \
    return detail::deliver_pair(values, indices, opferry::name(self, dim, keepdim));          \
  }
OPFERRY_DETAIL_EXTREME_OUT(max)
OPFERRY_DETAIL_EXTREME_OUT(min)
#undef OPFERRY_DETAIL_EXTREME_OUT

OPFERRY_DETAIL_OUT(amax, kSameDtype)
OPFERRY_DETAIL_OUT(amin, kSameDtype)
OPFERRY_DETAIL_OUT(argmax, kSameDtype)
OPFERRY_DETAIL_OUT(argmin, kSameDtype)
OPFERRY_DETAIL_OUT(all, kSameDtype)
OPFERRY_DETAIL_OUT(any, kSameDtype)

}  // namespace opferry
