// The distinct values or slices of a tensor. NaN differs from everything.
#pragma once

#include <cstdint>
#include <optional>

#include "opferry/ops/gather.h"
#include "opferry/ops/joining.h"
#include "opferry/ops/sorting.h"
#include "opferry/ops/unique_forms.h"

namespace opferry {
namespace detail {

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

inline Distinct distinct_slices(const Tensor& slices, bool inverse, bool counted) {
  if (routes::unique.serves(slices)) return routes::unique.kernel(slices, inverse, counted);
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

}  // namespace detail

inline detail::Distinct unique_consecutive(const Tensor& self, bool return_inverse = false,
                                           bool return_counts = false,
                                           std::optional<int64_t> dim = std::nullopt) {
  if (dim && (*dim != 0 || opferry::dim(self) != 1))
    return detail::distinct_along(self, *dim, detail::runs_of);
  return detail::as_asked(detail::runs_of(opferry::flatten(self)), self, return_inverse,
                          return_counts);
}

}  // namespace opferry
