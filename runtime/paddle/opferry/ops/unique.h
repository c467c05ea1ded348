// The distinct values or slices of a tensor. NaN differs from everything.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

#include "opferry/ops/gather.h"
#include "opferry/ops/joining.h"
#include "opferry/ops/sorting.h"

namespace opferry {
namespace detail {

/// The distinct values, the place among them of each original one, and how often each occurs.
using Distinct = std::tuple<Tensor, Tensor, Tensor>;

/// The runs of equal slices along dimension 0.
inline Distinct runs_of(const Tensor& slices) {
  const int64_t count = opferry::size(slices, 0);
  const Tensor is_first = opferry::new_ones(slices, {count}, kBool);
  if (count > 1) {
    const Tensor differs =
        opferry::ne(opferry::slice(slices, 0, 1), opferry::slice(slices, 0, 0, -1));
    opferry::copy_(opferry::slice(is_first, 0, 1),
                   opferry::any(opferry::reshape(differs, {count - 1, -1}), 1));
  }
  const Tensor starts = opferry::flatten(opferry::nonzero(is_first));
  const Tensor ends = opferry::cat({starts, opferry::new_full(starts, {1}, count)});
  return {opferry::index_select(slices, 0, starts), opferry::sub(opferry::cumsum(is_first, 0), 1),
          opferry::sub(opferry::slice(ends, 0, 1), starts)};
}

inline Distinct distinct_slices(const Tensor& slices) {
  const int64_t count = opferry::size(slices, 0);
  if (count == 0) return detail::runs_of(slices);
  // Stable sorts by each element, from the last to the first, order the slices as a dictionary
  // does.
  const Tensor rows = opferry::reshape(slices, {count, -1});
  Tensor order = opferry::argsort(opferry::select(rows, 1, -1));
  for (int64_t column = opferry::size(rows, 1) - 2; column >= 0; --column) {
    const Tensor keys = opferry::index_select(opferry::select(rows, 1, column), 0, order);
    order = opferry::index_select(order, 0, opferry::argsort(keys));
  }
  const auto [values, places, counts] = detail::runs_of(opferry::index_select(slices, 0, order));
  return {values, opferry::scatter(order, 0, order, places), counts};
}

/// What was not asked for is empty.
inline Distinct as_asked(const Distinct& all, const Tensor& self, bool inverse, bool counted) {
  const auto& [values, places, counts] = all;
  return {values, inverse ? opferry::view_as(places, self) : opferry::new_empty(places, {0}),
          counted ? counts : opferry::new_empty(counts, {0})};
}

/// As on PyTorch's CPU, the places and the counts are given whether asked for or not.
template <typename Find>
Distinct distinct_along(const Tensor& self, int64_t dim, const Find& find) {
  const IntArrayRef sizes = opferry::sizes(self);
  dim = detail::wrap_dim(dim, opferry::dim(self), false);
  OPFERRY_CHECK(std::count(sizes.begin(), sizes.end(), 0) == (sizes[dim] == 0 ? 1 : 0),
                "Empty slices cannot be compared");
  Dims to_front = {dim};
  for (int64_t d = 0; d < opferry::dim(self); ++d) {
    if (d != dim) to_front.push_back(d);
  }
  Dims back(to_front.size());
  for (int64_t d = 0; d < opferry::dim(self); ++d) back[to_front[d]] = d;
  const auto [values, places, counts] = find(opferry::permute(self, to_front));
  return {opferry::permute(values, back), places, counts};
}

}  // namespace detail

/// PyTorch's `_unique2`. The values are always in order.
inline detail::Distinct unique2(const Tensor& self, bool /*sorted*/ = true,
                                bool return_inverse = false, bool return_counts = false) {
  return detail::as_asked(detail::distinct_slices(opferry::flatten(self)), self, return_inverse,
                          return_counts);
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
  return detail::distinct_along(self, dim, detail::distinct_slices);
}

inline detail::Distinct unique_consecutive(const Tensor& self, bool return_inverse = false,
                                           bool return_counts = false,
                                           std::optional<int64_t> dim = std::nullopt) {
  if (dim && (*dim != 0 || opferry::dim(self) != 1))
    return detail::distinct_along(self, *dim, detail::runs_of);
  return detail::as_asked(detail::runs_of(opferry::flatten(self)), self, return_inverse,
                          return_counts);
}

}  // namespace opferry
