// Tensors that share another's memory. Nothing here reads or writes an element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "opferry/detail/geometry.h"
#include "opferry/metadata.h"

namespace opferry {
namespace detail {

/// A tensor's sizes, strides and offset, to be edited and made into a view of it.
struct ViewBuilder {
  const Tensor& base;
  Dims sizes = opferry::sizes(base).vec();
  Dims strides = opferry::strides(base).vec();
  int64_t offset = opferry::storage_offset(base);

  int64_t rank() const { return static_cast<int64_t>(sizes.size()); }
  void erase(int64_t dim) {
    sizes.erase(sizes.begin() + dim);
    strides.erase(strides.begin() + dim);
  }
  void insert(int64_t dim, int64_t size, int64_t stride) {
    sizes.insert(sizes.begin() + dim, size);
    strides.insert(strides.begin() + dim, stride);
  }
  Tensor build() const {
    return target::view(base, target::dtype(base), sizes, strides,
                        offset * opferry::element_size(base));
  }
};

/// In-place calls take a const handle, so that they accept `x[0]`, and return it as PyTorch's do.
inline Tensor& as_result(const Tensor& self) { return const_cast<Tensor&>(self); }

inline Tensor& become(const Tensor& self, const Tensor& source) {
  target::rebind(self, source);
  return detail::as_result(self);
}

inline void require_dimensions(const Tensor& self, const char* operation) {
  OPFERRY_CHECK(opferry::dim(self) > 0, operation, "() cannot be applied to a 0-dim tensor");
}

}  // namespace detail

inline Tensor alias(const Tensor& self) { return detail::ViewBuilder{self}.build(); }

/// No view carries autograd history, so this is an alias.
inline Tensor detach(const Tensor& self) { return opferry::alias(self); }

inline Tensor as_strided(const Tensor& self, IntArrayRef sizes, IntArrayRef strides,
                         std::optional<int64_t> storage_offset = std::nullopt) {
  const int64_t width = opferry::element_size(self);
  const int64_t offset = storage_offset.value_or(opferry::storage_offset(self));
  const int64_t span = detail::span(sizes, strides);
  const int64_t capacity = target::storage(self).bytes / width;
  OPFERRY_CHECK(offset >= 0 && (span == 0 || span <= capacity - offset), "The sizes ", sizes,
                ", strides ", strides, " and offset ", offset,
                " are out of bounds for a storage of ", capacity, " elements");
  return target::view(self, target::dtype(self), sizes, strides, offset * width);
}

/// Throws where `reshape` would copy.
inline Tensor view(const Tensor& self, IntArrayRef shape) {
  const detail::Dims sizes = detail::infer_shape(shape, opferry::numel(self));
  const auto strides = detail::view_strides(opferry::sizes(self), opferry::strides(self), sizes);
  OPFERRY_CHECK(strides, "A tensor with sizes ", opferry::sizes(self), " and strides ",
                opferry::strides(self), " has no view of shape ", shape, "; use reshape");
  return target::view(self, target::dtype(self), sizes, *strides, target::storage(self).offset);
}

/// The same bytes as another dtype. If that has another width, the last dimension makes up for it.
inline Tensor view(const Tensor& self, DataType dtype) {
  detail::ViewBuilder view{self};
  const int64_t from = opferry::element_size(self);
  const auto to = static_cast<int64_t>(opferry::elementSize(dtype));
  if (from != to) {
    OPFERRY_CHECK(view.rank() > 0 && view.strides.back() == 1, "To view a tensor as ",
                  opferry::toString(dtype), ", its last dimension must have stride 1");
    const auto rescale = [&](int64_t& count) {
      OPFERRY_CHECK(count * from % to == 0, "To view a tensor as ", opferry::toString(dtype),
                    ", its last size, other strides and offset must be multiples of ", to / from);
      count = count * from / to;
    };
    rescale(view.sizes.back());
    rescale(view.offset);
    std::for_each(view.strides.begin(), view.strides.end() - 1, rescale);
  }
  return target::view(self, dtype, view.sizes, view.strides, view.offset * to);
}

inline Tensor view_as(const Tensor& self, const Tensor& other) {
  return opferry::view(self, opferry::sizes(other));
}

/// A complex tensor's parts, in a new last dimension of size 2.
inline Tensor view_as_real(const Tensor& self) {
  OPFERRY_CHECK(opferry::is_complex(self), "Expected a complex tensor, but got one of type ",
                opferry::toString(opferry::dtype(self)));
  detail::ViewBuilder view{self};
  view.insert(view.rank(), 1, 1);
  return opferry::view(view.build(), target::dtype(self) == kComplexFloat ? kFloat : kDouble);
}

inline Tensor view_as_complex(const Tensor& self) {
  const DataType dtype = opferry::dtype(self);
  OPFERRY_CHECK((dtype == kFloat || dtype == kDouble) && opferry::dim(self) > 0 &&
                    opferry::size(self, -1) == 2,
                "view_as_complex() needs a float or double tensor whose last size is 2");
  const Tensor pairs = opferry::view(self, dtype == kFloat ? kComplexFloat : kComplexDouble);
  detail::ViewBuilder view{pairs};
  view.erase(view.rank() - 1);
  return view.build();
}

inline Tensor permute(const Tensor& self, IntArrayRef dims) {
  detail::ViewBuilder view{self};
  OPFERRY_CHECK(dims.size() == view.sizes.size(), "permute() got ", dims, " for a tensor of ",
                view.rank(), " dimensions");
  std::vector<bool> taken(dims.size());
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t dim = detail::wrap_dim(dims[i], view.rank());
    OPFERRY_CHECK(!taken[dim], "permute() got a dimension twice in ", dims);
    taken[dim] = true;
    view.sizes[i] = target::sizes(self)[dim];
    view.strides[i] = target::strides(self)[dim];
  }
  return view.build();
}

inline Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  detail::ViewBuilder view{self};
  dim0 = detail::wrap_dim(dim0, view.rank());
  dim1 = detail::wrap_dim(dim1, view.rank());
  if (dim0 != dim1) {
    std::swap(view.sizes[dim0], view.sizes[dim1]);
    std::swap(view.strides[dim0], view.strides[dim1]);
  }
  return view.build();
}

inline Tensor t(const Tensor& self) {
  OPFERRY_CHECK(opferry::dim(self) <= 2, "t() expects at most 2 dimensions, but got ",
                opferry::dim(self));
  return opferry::transpose(self, 0, -1);
}

/// As Python's `start:end:step`, for a positive step.
inline Tensor slice(const Tensor& self, int64_t dim = 0,
                    std::optional<int64_t> start = std::nullopt,
                    std::optional<int64_t> end = std::nullopt, int64_t step = 1) {
  detail::ViewBuilder view{self};
  dim = detail::wrap_dim(dim, view.rank(), false);
  OPFERRY_CHECK(step > 0, "slice step must be positive, but got ", step);
  const int64_t size = view.sizes[dim];
  const auto position = [size](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t first = position(start.value_or(0));
  const int64_t length = position(end.value_or(size)) - first;
  view.sizes[dim] = length > 0 ? (length - 1) / step + 1 : 0;
  view.offset += first * view.strides[dim];
  view.strides[dim] = detail::checked_multiply(view.strides[dim], step);
  return view.build();
}

inline Tensor narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  detail::require_dimensions(self, "narrow");
  OPFERRY_CHECK(length >= 0, "narrow(): the length must not be negative, but got ", length);
  const int64_t size = opferry::size(self, dim);
  OPFERRY_CHECK_INDEX(start >= -size && start <= size, "narrow(): the start ", start,
                      " is out of range for size ", size);
  if (start < 0) start += size;
  OPFERRY_CHECK(length <= size - start, "narrow(): start (", start, ") + length (", length,
                ") exceeds the size (", size, ")");
  return opferry::slice(self, dim, start, start + length);
}

inline Tensor select(const Tensor& self, int64_t dim, int64_t index) {
  detail::ViewBuilder view{self};
  dim = detail::wrap_dim(dim, view.rank(), false);
  const int64_t size = view.sizes[dim];
  OPFERRY_CHECK_INDEX(index >= -size && index < size, "Index ", index,
                      " is out of range for dimension ", dim, " of size ", size);
  view.offset += (index < 0 ? index + size : index) * view.strides[dim];
  view.erase(dim);
  return view.build();
}

inline Tensor real(const Tensor& self) {
  return opferry::is_complex(self) ? opferry::select(opferry::view_as_real(self), -1, 0) : self;
}
inline Tensor imag(const Tensor& self) {
  return opferry::select(opferry::view_as_real(self), -1, 1);
}

/// Drops those of `dims` that have size 1.
inline Tensor squeeze(const Tensor& self, IntArrayRef dims) {
  detail::ViewBuilder view{self};
  std::vector<bool> listed(view.sizes.size() + 1);
  for (const int64_t given : dims) {
    const int64_t dim = detail::wrap_dim(given, view.rank());
    OPFERRY_CHECK(!listed[dim], "squeeze() got a dimension twice in ", dims);
    listed[dim] = true;
  }
  for (int64_t dim = view.rank(); dim-- > 0;) {
    if (listed[dim] && view.sizes[dim] == 1) view.erase(dim);
  }
  return view.build();
}
inline Tensor squeeze(const Tensor& self, int64_t dim) {
  return opferry::squeeze(self, IntArrayRef(dim));
}
inline Tensor squeeze(const Tensor& self) {
  return opferry::squeeze(self, detail::row_major_order(opferry::sizes(self).size()));
}

inline Tensor unsqueeze(const Tensor& self, int64_t dim) {
  detail::ViewBuilder view{self};
  dim = detail::wrap_dim(dim, view.rank() + 1);
  view.insert(dim, 1, dim == view.rank() ? 1 : view.sizes[dim] * view.strides[dim]);
  return view.build();
}

/// Repeats dimensions of size 1, and adds new ones in front, by a stride of 0. -1 keeps a size.
inline Tensor expand(const Tensor& self, IntArrayRef shape, bool /*implicit*/ = false) {
  detail::ViewBuilder view{self};
  const int64_t added = static_cast<int64_t>(shape.size()) - view.rank();
  const auto stretch = [&](int64_t dim, int64_t size) {
    if (size == view.sizes[dim]) return;
    OPFERRY_CHECK(size >= 0 && view.sizes[dim] == 1, "The sizes ", target::sizes(self),
                  " cannot be expanded to ", shape);
    view.sizes[dim] = size;
    view.strides[dim] = 0;
  };
  OPFERRY_CHECK(added >= 0, "The sizes ", target::sizes(self), " cannot be expanded to ", shape);
  for (int64_t dim = 0; dim < view.rank(); ++dim) {
    if (shape[added + dim] != -1) stretch(dim, shape[added + dim]);
  }
  for (int64_t dim = added; dim-- > 0;) {
    view.insert(0, 1, view.rank() == 0 ? 0 : view.sizes[0] * view.strides[0]);
    stretch(0, shape[dim]);
  }
  return view.build();
}

inline Tensor expand_as(const Tensor& self, const Tensor& other) {
  return opferry::expand(self, opferry::sizes(other));
}

inline Tensor unflatten(const Tensor& self, int64_t dim, IntArrayRef sizes) {
  OPFERRY_CHECK(!sizes.empty(), "unflatten() needs at least one size");
  dim = detail::wrap_dim(dim, opferry::dim(self));
  const detail::Dims parts = detail::infer_shape(sizes, opferry::size(self, dim));
  detail::Dims shape = opferry::sizes(self).vec();
  shape.insert(shape.erase(shape.begin() + dim), parts.begin(), parts.end());
  return opferry::view(self, shape);
}

inline std::vector<Tensor> split_with_sizes(const Tensor& self, IntArrayRef lengths,
                                            int64_t dim = 0) {
  detail::require_dimensions(self, "split");
  const int64_t size = opferry::size(self, dim);
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    pieces.push_back(opferry::narrow(self, dim, start, length));
    start += length;
  }
  OPFERRY_CHECK(start == size, "split(): the lengths ", lengths, " do not add up to ", size);
  return pieces;
}

inline std::vector<Tensor> split(const Tensor& self, IntArrayRef lengths, int64_t dim = 0) {
  return opferry::split_with_sizes(self, lengths, dim);
}

/// Pieces of `length` each; the last may be shorter.
inline std::vector<Tensor> split(const Tensor& self, int64_t length, int64_t dim = 0) {
  detail::require_dimensions(self, "split");
  const int64_t size = opferry::size(self, dim);
  OPFERRY_CHECK(length > 0 || (length == 0 && size == 0), "split(): cannot split a size of ", size,
                " into pieces of ", length);
  detail::Dims lengths(size == 0 ? 0 : (size - 1) / length, length);
  lengths.push_back(size - static_cast<int64_t>(lengths.size()) * length);
  return opferry::split_with_sizes(self, lengths, dim);
}

/// At most `chunks` pieces.
inline std::vector<Tensor> chunk(const Tensor& self, int64_t chunks, int64_t dim = 0) {
  detail::require_dimensions(self, "chunk");
  OPFERRY_CHECK(chunks > 0, "chunk(): the number of chunks must be positive, but got ", chunks);
  const int64_t size = opferry::size(self, dim);
  if (size == 0) return opferry::split_with_sizes(self, detail::Dims(chunks, 0), dim);
  return opferry::split(self, (size - 1) / chunks + 1, dim);
}

inline std::vector<Tensor> unbind(const Tensor& self, int64_t dim = 0) {
  std::vector<Tensor> pieces(opferry::size(self, dim));
  int64_t index = 0;
  for (Tensor& piece : pieces) piece = opferry::select(self, dim, index++);
  return pieces;
}

inline Tensor& transpose_(const Tensor& self, int64_t dim0, int64_t dim1) {
  return detail::become(self, opferry::transpose(self, dim0, dim1));
}
inline Tensor& t_(const Tensor& self) { return detail::become(self, opferry::t(self)); }
inline Tensor& squeeze_(const Tensor& self) { return detail::become(self, opferry::squeeze(self)); }
inline Tensor& squeeze_(const Tensor& self, int64_t dim) {
  return detail::become(self, opferry::squeeze(self, dim));
}
inline Tensor& squeeze_(const Tensor& self, IntArrayRef dims) {
  return detail::become(self, opferry::squeeze(self, dims));
}
inline Tensor& unsqueeze_(const Tensor& self, int64_t dim) {
  return detail::become(self, opferry::unsqueeze(self, dim));
}
inline Tensor& as_strided_(const Tensor& self, IntArrayRef sizes, IntArrayRef strides,
                           std::optional<int64_t> storage_offset = std::nullopt) {
  return detail::become(self, opferry::as_strided(self, sizes, strides, storage_offset));
}

}  // namespace opferry
