// Indexing along one dimension with a tensor. Here an index may not be negative.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "opferry/ops/routes.h"
#include "opferry/ops/selection.h"

namespace opferry {
namespace detail {

/// Selects `sizes` elements of `base`, whose position along `dim` is `index`.
inline Selection indexed_along(const Tensor& base, int64_t dim, IntArrayRef sizes,
                               const Tensor& index) {
  Dims strides = opferry::strides(base).vec();
  const int64_t step = std::exchange(strides[dim], 0);
  return {base, sizes, strides, opferry::mul(index, step)};
}

/// The elements of `gather` and `scatter`: one for each of `index`.
inline Selection element_selection(const Tensor& self, int64_t dim, const Tensor& index,
                                   const char* operation) {
  const Tensor base = detail::at_least_1d(self);
  const Tensor positions = detail::at_least_1d(index);
  const IntArrayRef sizes = opferry::sizes(positions);
  dim = detail::wrap_dim(dim, opferry::dim(base));
  if (opferry::numel(index) == 0) return {base, sizes, sizes, positions};
  detail::require_element_index(self, dim, index, operation);
  return detail::indexed_along(
      base, dim, sizes, detail::checked_index<Error>(positions, 0, opferry::size(base, dim)));
}

/// The whole slices of `index_add` and its kin: one for each of `index`.
template <typename Exception>
Selection slice_selection(const Tensor& self, int64_t dim, const Tensor& index, bool from_end) {
  const Tensor base = detail::at_least_1d(self);
  dim = detail::wrap_dim(dim, opferry::dim(base));
  Dims sizes = opferry::sizes(base).vec();
  const int64_t size = std::exchange(sizes[dim], opferry::numel(index));
  const Tensor positions = detail::checked_index<Exception>(index, from_end ? -size : 0, size);
  return detail::indexed_along(
      base, dim, sizes, opferry::reshape(positions, detail::along(dim, sizes.size(), sizes[dim])));
}

}  // namespace detail

inline Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  const Tensor base = detail::at_least_1d(self);
  dim = detail::wrap_dim(dim, opferry::dim(base));
  detail::require_vector_index(self, index, "index_select");
  detail::Dims sizes = opferry::sizes(base).vec();
  const int64_t size = std::exchange(sizes[dim], opferry::numel(index));
  const Tensor positions = dim == 0 && size > 0 ? detail::checked_index<IndexError>(index, 0, size)
                                                : detail::checked_index<Error>(index, 0, size);
  if (opferry::dim(self) == 0) {
    OPFERRY_CHECK(sizes[0] == 1, "A 0-d tensor takes exactly one index");
    return opferry::clone(self);
  }
  if (detail::has_no_elements(sizes)) return opferry::empty(sizes, opferry::options(self));
  const DeviceGuard guard(opferry::device(self));
  const Tensor words =
      detail::kernel::gather(detail::as_words(detail::kernel_input(self, opferry::dtype(self))),
                             detail::kernel_input(detail::at_least_1d(positions), kLong), dim);
  return opferry::view(words, opferry::dtype(self));
}

inline Tensor gather(const Tensor& self, int64_t dim, const Tensor& index,
                     bool /*sparse_grad*/ = false) {
  return opferry::view_as(detail::element_selection(self, dim, index, "gather").read(), index);
}

inline Tensor& scatter_(const Tensor& self, int64_t dim, const Tensor& index,
                        const detail::Operand& source) {
  const detail::Selection selection = detail::element_selection(self, dim, index, "scatter");
  detail::require_no_repeats(self);
  selection.write(source.is_number() ? detail::constant(source.number(), self)
                                     : detail::scatter_source(self, index, source.tensor()));
  return detail::as_result(self);
}

inline Tensor& scatter_add_(const Tensor& self, int64_t dim, const Tensor& index,
                            const Tensor& source) {
  if (const auto& route = detail::routes::scatter_add; route.serves(self))
    return route.kernel(self, dim, index, source);
  const detail::Selection selection = detail::element_selection(self, dim, index, "scatter_add");
  selection.accumulate(detail::scatter_source(self, index, source));
  return detail::as_result(self);
}

inline Tensor& index_add_(const Tensor& self, int64_t dim, const Tensor& index,
                          const Tensor& source, const Scalar& alpha = 1) {
  if (const auto& route = detail::routes::index_add; route.serves(self))
    return route.kernel(self, dim, index, source, alpha);
  detail::require_vector_index(self, index, "index_add");
  detail::require_source(self, source, "index_add");
  const auto selection = opferry::dim(self) > 1
                             ? detail::slice_selection<Error>(self, dim, index, false)
                             : detail::slice_selection<IndexError>(self, dim, index, false);
  const Tensor values = detail::whole_slices(selection.sizes(), source, "index_add");
  selection.accumulate(alpha.toDouble() == 1 ? values
                                             : opferry::mul(values, detail::constant(alpha, self)));
  return detail::as_result(self);
}

inline Tensor& index_copy_(const Tensor& self, int64_t dim, const Tensor& index,
                           const Tensor& source) {
  detail::require_vector_index(self, index, "index_copy");
  detail::require_source(self, source, "index_copy");
  const auto selection = detail::slice_selection<IndexError>(self, dim, index, false);
  selection.write(detail::whole_slices(selection.sizes(), source, "index_copy"));
  return detail::as_result(self);
}

/// Alone among these, it counts a negative index from the end.
inline Tensor& index_fill_(const Tensor& self, int64_t dim, const Tensor& index,
                           const detail::Operand& value) {
  detail::require_vector_index(self, index, "index_fill");
  OPFERRY_CHECK(!value.has_dimensions(), "index_fill() expects a 0-d value");
  const Scalar number = value.is_number() ? value.number() : opferry::item(value.tensor());
  detail::slice_selection<IndexError>(self, dim, index, true).write(detail::constant(number, self));
  return detail::as_result(self);
}

inline Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index,
                      const detail::Operand& source) {
  return opferry::scatter_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source);
}
inline Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index,
                          const Tensor& source) {
  return opferry::scatter_add_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source);
}
inline Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                        const Scalar& alpha = 1) {
  return opferry::index_add_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source,
                             alpha);
}
inline Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index,
                         const Tensor& source) {
  return opferry::index_copy_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source);
}
inline Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index,
                         const detail::Operand& value) {
  return opferry::index_fill_(opferry::clone(self), dim, index, value);
}

/// One row for each element that is not zero. As in PyTorch, the result is column-major.
inline Tensor nonzero(const Tensor& self) {
  const int64_t rank = opferry::dim(self);
  const int64_t count = opferry::item<int64_t>(opferry::count_nonzero(self));
  Tensor result = opferry::t(opferry::empty({rank, count}, opferry::options(self).dtype(kLong)));
  if (rank == 0 || count == 0) return result;
  const DeviceGuard guard(opferry::device(self));
  return opferry::copy_(result, detail::kernel::nonzero(detail::kernel_input(self, kBool)));
}

/// For each dimension, the indices of the elements that are not zero.
inline std::vector<Tensor> where(const Tensor& condition) {
  return opferry::unbind(opferry::nonzero(detail::at_least_1d(condition)), 1);
}

OPFERRY_DETAIL_OUT(index_select, kApart)
OPFERRY_DETAIL_OUT(gather, kApart)
OPFERRY_DETAIL_OUT(scatter, kSameDtype)
OPFERRY_DETAIL_OUT(scatter_add, kSameDtype)
OPFERRY_DETAIL_OUT(index_add, kSameDtype)
OPFERRY_DETAIL_OUT(index_copy, kSameDtype)
OPFERRY_DETAIL_OUT(nonzero, kSameDtype)

}  // namespace opferry
