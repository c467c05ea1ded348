// Reading, making and filling diagonals. A positive offset is above the main diagonal.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "opferry/ops/joining.h"

namespace opferry {
namespace detail {

inline Tensor triangle_indices(int64_t rows, int64_t columns, int64_t offset, bool lower,
                               const TensorOptions& given) {
  const TensorOptions options = TensorOptions(kLong).merge_in(given);
  const Tensor inside =
      detail::triangle(opferry::ones({rows, columns}, options.dtype(kBool)), offset, lower);
  return opferry::contiguous(opferry::to(opferry::t(opferry::nonzero(inside)), options.dtype()));
}

}  // namespace detail

/// A view, in which the diagonal is the last dimension.
inline Tensor diagonal(const Tensor& self, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) {
  detail::ViewBuilder view{self};
  dim1 = detail::wrap_dim(dim1, view.rank());
  dim2 = detail::wrap_dim(dim2, view.rank());
  OPFERRY_CHECK(dim1 != dim2, "A diagonal needs two different dimensions");
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  const int64_t length =
      std::max<int64_t>(std::min(view.sizes[dim1] - row, view.sizes[dim2] - column), 0);
  if (length > 0) view.offset += row * view.strides[dim1] + column * view.strides[dim2];
  view.insert(view.rank(), length, view.strides[dim1] + view.strides[dim2]);
  view.erase(std::max(dim1, dim2));
  view.erase(std::min(dim1, dim2));
  return view.build();
}

inline Tensor diag_embed(const Tensor& self, int64_t offset = 0, int64_t dim1 = -2,
                         int64_t dim2 = -1) {
  const int64_t side = opferry::size(self, -1) + std::abs(offset);
  dim1 = detail::wrap_dim(dim1, opferry::dim(self) + 1);
  dim2 = detail::wrap_dim(dim2, opferry::dim(self) + 1);
  OPFERRY_CHECK(dim1 != dim2, "A diagonal needs two different dimensions");
  detail::Dims sizes = opferry::sizes(self).vec();
  sizes.pop_back();
  sizes.insert(sizes.begin() + std::min(dim1, dim2), side);
  sizes.insert(sizes.begin() + std::max(dim1, dim2), side);
  Tensor result = opferry::new_zeros(self, sizes);
  opferry::copy_(opferry::diagonal(result, offset, dim1, dim2), self);
  return result;
}

/// A matrix from a vector, or a copy of a matrix's diagonal.
inline Tensor diag(const Tensor& self, int64_t offset = 0) {
  if (opferry::dim(self) == 1) return opferry::diag_embed(self, offset);
  OPFERRY_CHECK(opferry::dim(self) == 2, "diag() expects a vector or a matrix, but got the sizes ",
                opferry::sizes(self));
  return opferry::clone(opferry::diagonal(self, offset));
}

inline Tensor trace(const Tensor& self) {
  OPFERRY_CHECK(opferry::dim(self) == 2, "trace() expects a matrix, but got the sizes ",
                opferry::sizes(self));
  return opferry::sum(opferry::diagonal(self));
}

/// With `wrap`, the diagonal of a tall matrix starts again after a gap of one row.
inline Tensor& fill_diagonal_(const Tensor& self, const Scalar& value, bool wrap = false) {
  const IntArrayRef sizes = opferry::sizes(self);
  OPFERRY_CHECK(sizes.size() == 2 ||
                    (sizes.size() > 2 && std::equal(sizes.begin() + 1, sizes.end(), sizes.begin())),
                "fill_diagonal_() expects a matrix or equal sizes, but got ", sizes);
  const int64_t step = wrap ? sizes[1] + 1 : sizes[0];
  for (int64_t row = 0; row < sizes[0]; row += step) {
    Tensor line = opferry::slice(self, 0, row);
    while (opferry::dim(line) > 1) line = opferry::diagonal(line);
    opferry::fill_(line, value);
  }
  return detail::as_result(self);
}

inline Tensor tril_indices(int64_t rows, int64_t columns, int64_t offset = 0,
                           const TensorOptions& options = {}) {
  return detail::triangle_indices(rows, columns, offset, true, options);
}
inline Tensor triu_indices(int64_t rows, int64_t columns, int64_t offset = 0,
                           const TensorOptions& options = {}) {
  return detail::triangle_indices(rows, columns, offset, false, options);
}

}  // namespace opferry
