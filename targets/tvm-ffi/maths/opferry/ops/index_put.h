// The accumulating `index_put`, from the kernel library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "opferry/kernel_ops/index_put.h"
#include "opferry/ops/slices.h"

namespace opferry {
namespace detail {

/// For each dimension of a mask, where it is set. They are found on the host.
inline std::vector<Tensor> set_positions(const Tensor& mask) {
  const Tensor flags = opferry::contiguous(opferry::to(opferry::cpu(mask), kBool));
  const bool* is_set = opferry::data<bool>(flags);
  const int64_t count = std::count(is_set, is_set + opferry::numel(flags), true);
  const IntArrayRef sizes = opferry::sizes(flags);
  const Tensor positions = opferry::empty({opferry::dim(flags), count}, kLong);
  auto* next = opferry::data<int64_t>(positions);
  for (int64_t i = 0, found = 0; found < count; ++i) {
    if (!is_set[i]) continue;
    for (int64_t d = opferry::dim(flags) - 1, rest = i; d >= 0; rest /= sizes[d--])
      next[d * count + found] = rest % sizes[d];
    ++found;
  }
  return opferry::unbind(positions);
}

}  // namespace detail

/// `index_put_` with `accumulate`. A missing index takes all of its dimension.
inline Tensor& index_put_accumulate_(const Tensor& self, ArrayRef<std::optional<Tensor>> indices,
                                     const Tensor& values) {
  const Tensor terms = detail::values_to_put(self, values);
  Tensor view = opferry::alias(self);
  detail::IndicesByDim by_dim;
  int64_t dim = 0;
  for (const std::optional<Tensor>& entry : indices) {
    if (!entry || !opferry::defined(*entry)) {
      ++dim;
      continue;
    }
    Tensor index = *entry;
    if (detail::is_mask(index) && opferry::dim(index) == 0) {
      view = opferry::unsqueeze(view, dim);
      index = opferry::unsqueeze(index, 0);
    }
    const int64_t named = detail::is_mask(index) ? opferry::dim(index) : 1;
    OPFERRY_CHECK_INDEX(dim + named <= opferry::dim(view), "Too many indices for a tensor of ",
                        opferry::dim(self), " dimensions");
    detail::require_subscript(view, dim, index);
    for (const Tensor& each :
         detail::is_mask(index) ? detail::set_positions(index) : std::vector{index})
      by_dim.emplace_back(dim++, each);
  }
  OPFERRY_CHECK_INDEX(!by_dim.empty() && dim <= opferry::dim(view),
                      "index_put_() needs at least one index, and at most one for each dimension");
  kernel_ops::accumulate_at(view, by_dim, terms);
  return detail::as_result(self);
}

inline Tensor index_put_accumulate(const Tensor& self, ArrayRef<std::optional<Tensor>> indices,
                                   const Tensor& values) {
  return opferry::index_put_accumulate_(opferry::clone(self), indices, values);
}

}  // namespace opferry
