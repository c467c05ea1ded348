// The less common views, and broadcasting of shapes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "opferry/copies.h"
#include "opferry/views.h"

namespace opferry {

/// The dimensions that are not named keep their order.
inline Tensor movedim(const Tensor& self, IntArrayRef source, IntArrayRef destination) {
  OPFERRY_CHECK(source.size() == destination.size(), "movedim() cannot move ", source, " to ",
                destination);
  const int64_t rank = opferry::dim(self);
  detail::Dims order(std::max<int64_t>(rank, 1), -1);
  const auto is_placed = [&](int64_t dim) { return std::count(order.begin(), order.end(), dim); };
  for (size_t i = 0; i < source.size(); ++i) {
    const int64_t from = detail::wrap_dim(source[i], rank);
    const int64_t to = detail::wrap_dim(destination[i], rank);
    OPFERRY_CHECK(!is_placed(from) && order[to] == -1, "movedim() got a dimension twice in ",
                  source, " or ", destination);
    order[to] = from;
  }
  order.resize(rank);
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!is_placed(dim)) *std::find(order.begin(), order.end(), -1) = dim;
  }
  return opferry::permute(self, order);
}

/// Windows of `size` elements, `step` apart, along a new last dimension.
inline Tensor unfold(const Tensor& self, int64_t dim, int64_t size, int64_t step) {
  detail::ViewBuilder view{self};
  dim = detail::wrap_dim(dim, view.rank());
  const bool is_scalar = view.rank() == 0;
  const int64_t length = is_scalar ? 1 : view.sizes[dim];
  OPFERRY_CHECK(size >= 0 && size <= length && step > 0, "unfold() cannot take windows of ", size,
                " in steps of ", step, " from a size of ", length);
  view.insert(view.rank(), size, is_scalar ? 1 : view.strides[dim]);
  if (!is_scalar) {
    view.sizes[dim] = (length - size) / step + 1;
    view.strides[dim] = detail::checked_multiply(view.strides[dim], step);
  }
  return view.build();
}

/// The pieces between the indices, which are read as a slice's are.
inline std::vector<Tensor> tensor_split(const Tensor& self, IntArrayRef indices, int64_t dim = 0) {
  detail::require_dimensions(self, "tensor_split");
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const int64_t end : indices) {
    pieces.push_back(opferry::slice(self, dim, start, end));
    start = end;
  }
  pieces.push_back(opferry::slice(self, dim, start));
  return pieces;
}

/// Exactly `sections` pieces; the first ones are longer by one if need be.
inline std::vector<Tensor> tensor_split(const Tensor& self, int64_t sections, int64_t dim = 0) {
  detail::require_dimensions(self, "tensor_split");
  const int64_t size = opferry::size(self, dim);
  OPFERRY_CHECK(sections > 0, "tensor_split() needs at least one section, but got ", sections);
  detail::Dims lengths(sections, size / sections);
  std::fill_n(lengths.begin(), size % sections, size / sections + 1);
  return opferry::split_with_sizes(self, lengths, dim);
}

inline Tensor mT(const Tensor& self) {
  OPFERRY_CHECK(opferry::dim(self) != 1, "mT() needs a matrix or a batch of them");
  return opferry::dim(self) == 0 ? opferry::alias(self) : opferry::transpose(self, -2, -1);
}

inline Tensor ravel(const Tensor& self) { return opferry::view(opferry::contiguous(self), {-1}); }

inline Tensor atleast_1d(const Tensor& self) {
  return opferry::dim(self) == 0 ? opferry::view(self, {1}) : self;
}
inline Tensor atleast_2d(const Tensor& self) {
  return opferry::dim(self) < 2 ? opferry::unsqueeze(opferry::atleast_1d(self), 0) : self;
}
inline Tensor atleast_3d(const Tensor& self) {
  return opferry::dim(self) < 3 ? opferry::unsqueeze(opferry::atleast_2d(self), -1) : self;
}

/// The shape that two shapes broadcast to.
inline std::vector<int64_t> infer_size(IntArrayRef a, IntArrayRef b) {
  if (a.size() < b.size()) std::swap(a, b);
  std::vector<int64_t> shape = a.vec();
  for (size_t d = 0; d < b.size(); ++d) {
    int64_t& size = shape[a.size() - b.size() + d];
    OPFERRY_CHECK(size == b[d] || size == 1 || b[d] == 1, "The sizes ", a, " and ", b,
                  " cannot be broadcast together");
    if (size == 1) size = b[d];
  }
  return shape;
}

inline std::vector<Tensor> broadcast_tensors(TensorList tensors) {
  detail::Dims shape;
  for (const Tensor& tensor : tensors) shape = opferry::infer_size(shape, opferry::sizes(tensor));
  std::vector<Tensor> views;
  for (const Tensor& tensor : tensors) views.push_back(opferry::expand(tensor, shape));
  return views;
}

/// Views of `flat`, one after another, shaped as the tensors.
inline std::vector<Tensor> unflatten_dense_tensors(const Tensor& flat, TensorList tensors) {
  std::vector<Tensor> parts;
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    const int64_t count = opferry::numel(tensor);
    parts.push_back(count == 0 ? opferry::new_empty(flat, opferry::sizes(tensor))
                               : opferry::view_as(opferry::narrow(flat, 0, start, count), tensor));
    start += count;
  }
  return parts;
}

/// The elements of all the tensors in one row; a view if there is one tensor and it is contiguous.
inline Tensor flatten_dense_tensors(TensorList tensors) {
  OPFERRY_CHECK_VALUE(!tensors.empty(), "flatten_dense_tensors() needs at least one tensor");
  if (tensors.size() == 1) return opferry::ravel(tensors[0]);
  DataType dtype = opferry::dtype(tensors[0]);
  int64_t end = 0;
  for (const Tensor& tensor : tensors) {
    OPFERRY_CHECK(opferry::device(tensor) == opferry::device(tensors[0]),
                  "flatten_dense_tensors() needs tensors on one device");
    dtype = opferry::promoteTypes(dtype, opferry::dtype(tensor));
    end += opferry::numel(tensor);
  }
  Tensor flat = opferry::new_empty(tensors[0], {end}, dtype);
  const std::vector<Tensor> parts = opferry::unflatten_dense_tensors(flat, tensors);
  for (size_t i = 0; i < parts.size(); ++i) opferry::copy_(parts[i], tensors[i]);
  return flat;
}

}  // namespace opferry
