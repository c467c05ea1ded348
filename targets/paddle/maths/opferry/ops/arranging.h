// Shorthands for joining and repeating, and differences between neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "opferry/ops/joining.h"

namespace opferry {
namespace detail {

/// Joins along `dim`, once `raise` has given each tensor enough dimensions.
template <typename Raise>
Tensor stacked_along(TensorList tensors, int64_t dim, const Raise& raise) {
  OPFERRY_CHECK(!tensors.empty(), "Stacking needs at least one tensor");
  std::vector<Tensor> parts;
  for (const Tensor& tensor : tensors) parts.push_back(raise(detail::at_least_1d(tensor)));
  return opferry::cat(parts, dim);
}

inline Tensor as_rows(const Tensor& x) {
  return opferry::dim(x) == 1 ? opferry::unsqueeze(x, 0) : x;
}

}  // namespace detail

inline Tensor hstack(TensorList tensors) {
  const bool vectors = !tensors.empty() && opferry::dim(tensors[0]) <= 1;
  return detail::stacked_along(tensors, vectors ? 0 : 1, opferry::alias);
}
inline Tensor vstack(TensorList tensors) {
  return detail::stacked_along(tensors, 0, detail::as_rows);
}
inline Tensor dstack(TensorList tensors) {
  return detail::stacked_along(tensors, 2, [](const Tensor& x) {
    return opferry::dim(x) > 2 ? x : opferry::unsqueeze(detail::as_rows(x), 2);
  });
}
inline Tensor column_stack(TensorList tensors) {
  return detail::stacked_along(tensors, 1, [](const Tensor& x) {
    return opferry::dim(x) == 1 ? opferry::unsqueeze(x, 1) : x;
  });
}

/// Unlike `repeat`, takes fewer counts than there are dimensions.
inline Tensor tile(const Tensor& self, IntArrayRef repeats) {
  detail::Dims counts(std::max(opferry::sizes(self).size(), repeats.size()), 1);
  std::copy(repeats.rbegin(), repeats.rend(), counts.rbegin());
  return opferry::repeat(self, counts);
}

/// Views of the vectors, each expanded along the dimensions of the others.
inline std::vector<Tensor> meshgrid(TensorList vectors, std::string_view indexing = "ij") {
  OPFERRY_CHECK(!vectors.empty(), "meshgrid() needs at least one tensor");
  OPFERRY_CHECK(indexing == "ij" || indexing == "xy",
                "meshgrid() indexes by \"ij\" or \"xy\", not \"", indexing, "\"");
  const bool swapped = indexing == "xy" && vectors.size() > 1;
  const auto dim_of = [&](size_t i) { return swapped && i < 2 ? 1 - i : i; };
  detail::Dims sizes(vectors.size());
  for (size_t i = 0; i < vectors.size(); ++i) {
    detail::require_same_dtype(vectors[0], vectors[i], "meshgrid");
    detail::require_same_device(vectors[0], vectors[i]);
    OPFERRY_CHECK(opferry::dim(vectors[i]) <= 1, "meshgrid() expects vectors, but got the sizes ",
                  opferry::sizes(vectors[i]));
    sizes[dim_of(i)] = opferry::numel(vectors[i]);
  }
  std::vector<Tensor> grids;
  for (size_t i = 0; i < vectors.size(); ++i) {
    const detail::Dims own = detail::along(dim_of(i), sizes.size(), sizes[dim_of(i)]);
    grids.push_back(opferry::expand(opferry::view(vectors[i], own), sizes));
  }
  return grids;
}

inline Tensor diff(const Tensor& self, int64_t n = 1, int64_t dim = -1,
                   const std::optional<Tensor>& prepend = {},
                   const std::optional<Tensor>& append = {}) {
  detail::require_dimensions(self, "diff");
  OPFERRY_CHECK(n >= 0, "diff() got a negative order");
  if (n == 0) return opferry::clone(self);
  std::vector<Tensor> parts = {self};
  if (prepend && opferry::defined(*prepend)) parts.insert(parts.begin(), *prepend);
  if (append && opferry::defined(*append)) parts.push_back(*append);
  Tensor result = parts.size() == 1 ? self : opferry::cat(parts, dim);
  for (int64_t step = std::min(n, opferry::size(result, dim)); step > 0; --step) {
    const Tensor later = opferry::slice(result, dim, 1);
    const Tensor earlier = opferry::slice(result, dim, 0, -1);
    result = opferry::dtype(result) == kBool ? opferry::ne(later, earlier)
                                             : opferry::sub(later, earlier);
  }
  return result;
}

}  // namespace opferry
