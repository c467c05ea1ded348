// From the distinct slices of a tensor to what PyTorch's operators return.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "opferry/tensor.h"

namespace opferry::detail {

/// The distinct values, the place among them of each original one, and how often each occurs.
using Distinct = std::tuple<Tensor, Tensor, Tensor>;

/// What was not asked for is empty.
inline Distinct as_asked(const Distinct& all, const Tensor& self, bool inverse, bool counted) {
  const auto& [values, places, counts] = all;
  return {values, inverse ? opferry::view_as(places, self) : opferry::new_empty(self, {0}, kLong),
          counted ? counts : opferry::new_empty(self, {0}, kLong)};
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

}  // namespace opferry::detail
