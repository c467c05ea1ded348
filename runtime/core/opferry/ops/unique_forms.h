// PyTorch's three forms of `unique`. A target's ops/unique.h includes this.
#pragma once

#include <cstdint>
#include <tuple>

#include "opferry/ops/distinct.h"

namespace opferry {
namespace detail {

/// Along dimension 0, in order. The target defines it, and may leave out what is not asked for.
inline Distinct distinct_slices(const Tensor& slices, bool inverse, bool counted);

}  // namespace detail

/// PyTorch's `_unique2`. The values are always in order.
inline detail::Distinct unique2(const Tensor& self, bool /*sorted*/ = true,
                                bool return_inverse = false, bool return_counts = false) {
  const detail::Distinct all =
      detail::distinct_slices(opferry::flatten(self), return_inverse, return_counts);
  return detail::as_asked(all, self, return_inverse, return_counts);
}

/// PyTorch's `_unique`.
inline std::tuple<Tensor, Tensor> unique(const Tensor& self, bool sorted = true,
                                         bool return_inverse = false) {
  const detail::Distinct distinct = opferry::unique2(self, sorted, return_inverse);
  return {std::get<0>(distinct), std::get<1>(distinct)};
}

inline detail::Distinct unique_dim(const Tensor& self, int64_t dim, bool /*sorted*/ = true,
                                   bool /*return_inverse*/ = false,
                                   bool /*return_counts*/ = false) {
  return detail::distinct_along(
      self, dim, [](const Tensor& slices) { return detail::distinct_slices(slices, true, true); });
}

}  // namespace opferry
