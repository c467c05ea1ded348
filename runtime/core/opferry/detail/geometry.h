// Arithmetic on sizes and strides. Nothing here touches a tensor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "opferry/array_ref.h"
#include "opferry/error.h"

namespace opferry::detail {

using Dims = std::vector<int64_t>;

/// Apart, so that what is left of `size` and `stride` is small enough to be inlined.
[[noreturn]] OPFERRY_NOINLINE inline void refuse_dim(int64_t dim, int64_t rank) {
  OPFERRY_CHECK_INDEX(rank > 0, "Dimension ", dim, " was given, but the tensor has no dimensions");
  OPFERRY_INDEX_ERROR("Dimension out of range: ", dim, " is not in [", -rank, ", ", rank - 1, "]");
}

/// `dim` counted from the front. With `wrap_scalar`, a 0-d tensor accepts 0 and -1.
inline int64_t wrap_dim(int64_t dim, int64_t rank, bool wrap_scalar = true) {
  if (wrap_scalar) rank = std::max<int64_t>(rank, 1);
  if (dim < -rank || dim >= rank) detail::refuse_dim(dim, rank);
  return dim < 0 ? dim + rank : dim;
}

inline int64_t checked_multiply(int64_t a, int64_t b) {
  const auto wide = static_cast<__int128_t>(a) * b;
  OPFERRY_CHECK(wide == static_cast<int64_t>(wide), "A tensor's size overflows 64 bits");
  return static_cast<int64_t>(wide);
}

inline bool has_no_elements(IntArrayRef sizes) {
  bool is_empty = false;  // std::find is unrolled, which lists this short pay for.
  for (const int64_t size : sizes) is_empty |= size == 0;
  return is_empty;
}

inline int64_t product(IntArrayRef sizes) {
  if (has_no_elements(sizes)) return 0;
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, checked_multiply);
}

/// How many elements of storage lie from the first element to the last, both included.
inline int64_t span(IntArrayRef sizes, IntArrayRef strides) {
  OPFERRY_CHECK(sizes.size() == strides.size(), "The sizes ", sizes, " and the strides ", strides,
                " differ in length");
  for (const int64_t size : sizes) OPFERRY_CHECK(size >= 0, "Negative dimension in ", sizes);
  if (has_no_elements(sizes)) return 0;
  int64_t elements = 1;
  for (size_t d = 0; d < sizes.size(); ++d) {
    OPFERRY_CHECK(strides[d] >= 0, "Negative stride in ", strides);
    const int64_t reach = checked_multiply(sizes[d] - 1, strides[d]);
    OPFERRY_CHECK(reach <= INT64_MAX - elements, "A tensor's size overflows 64 bits");
    elements += reach;
  }
  return elements;
}

// An "order" lists the dimensions from the fastest-moving to the slowest.

inline Dims row_major_order(size_t rank) {
  Dims order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

inline Dims channels_last_order(size_t rank) {
  Dims order = row_major_order(rank);
  std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  return order;
}

/// The order that `strides` suggests. A stride of 0 says nothing about its dimension, which keeps
/// its place; of two equal strides, the smaller dimension is the faster.
inline Dims stride_order(IntArrayRef sizes, IntArrayRef strides) {
  Dims order = row_major_order(sizes.size());
  for (size_t next = 1; next < order.size(); ++next) {
    for (size_t moving = next, other = next; other-- > 0;) {
      const int64_t a = order[other];
      const int64_t b = order[moving];
      if (strides[a] == 0 || strides[b] == 0) continue;
      if (strides[a] < strides[b]) break;
      if (strides[a] == strides[b] && sizes[a] <= sizes[b]) continue;
      std::swap(order[other], order[moving]);
      moving = other;
    }
  }
  return order;
}

inline Dims packed_strides(IntArrayRef sizes, IntArrayRef order) {
  Dims strides(sizes.size());
  int64_t stride = 1;
  for (const int64_t d : order) {
    strides[d] = stride;
    stride = checked_multiply(stride, std::max<int64_t>(sizes[d], 1));
  }
  return strides;
}

inline void write_contiguous_strides(IntArrayRef sizes, int64_t* strides) {
  int64_t stride = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    strides[d] = stride;
    stride = checked_multiply(stride, std::max<int64_t>(sizes[d], 1));
  }
}

inline Dims contiguous_strides(IntArrayRef sizes) {
  Dims strides(sizes.size());
  write_contiguous_strides(sizes, strides.data());
  return strides;
}

/// The stride of a dimension of size 1 does not matter, here or below.
inline bool is_packed(IntArrayRef sizes, IntArrayRef strides, IntArrayRef order) {
  int64_t expected = 1;
  for (const int64_t d : order) {
    if (sizes[d] != 1 && strides[d] != expected) return false;
    expected *= sizes[d];
  }
  return true;
}

// Asked on every call of most extensions, so it builds no order.
inline bool is_row_major(IntArrayRef sizes, IntArrayRef strides) {
  int64_t expected = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    if (sizes[d] != 1 && strides[d] != expected) return has_no_elements(sizes);
    expected *= sizes[d];
  }
  return true;
}

/// Whether the elements fill their span, each once, in any order of the dimensions.
inline bool is_dense(IntArrayRef sizes, IntArrayRef strides) {
  if (is_row_major(sizes, strides)) return true;
  Dims order = row_major_order(sizes.size());
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return strides[a] < strides[b]; });
  return is_packed(sizes, strides, order);
}

/// Whether the strides, with or without gaps, put the channels last. Ambiguous ones do not.
inline bool resembles_channels_last(IntArrayRef sizes, IntArrayRef strides) {
  if ((sizes.size() != 4 && sizes.size() != 5) || strides[1] == 0) return false;
  int64_t least = 0;
  for (const int64_t d : channels_last_order(sizes.size())) {
    if (sizes[d] == 0 || strides[d] < least || (d == 0 && least == strides[1])) return false;
    least = strides[d] * sizes[d];
  }
  return true;
}

/// `shape` with its -1, if any, worked out so that it has `elements` elements.
inline Dims infer_shape(IntArrayRef shape, int64_t elements) {
  Dims sizes = shape.vec();
  const auto unknown = std::find(sizes.begin(), sizes.end(), -1);
  if (unknown != sizes.end()) *unknown = 1;
  for (const int64_t size : sizes) {
    OPFERRY_CHECK(size >= 0, "The shape ", shape, " may have one -1 and no other negative size");
  }
  if (unknown != sizes.end()) {
    const int64_t known = product(sizes);
    OPFERRY_CHECK(known != 0, "The -1 in the shape ", shape, " could be any size");
    *unknown = elements / known;
  }
  OPFERRY_CHECK(product(sizes) == elements, "The shape ", shape, " is invalid for input of size ",
                elements);
  return sizes;
}

/// The strides with which `shape` walks the same elements in the same order, if there are any.
inline std::optional<Dims> view_strides(IntArrayRef sizes, IntArrayRef strides, IntArrayRef shape) {
  if (has_no_elements(sizes) && sizes == shape) return strides.vec();
  if (sizes.empty() || has_no_elements(sizes)) return contiguous_strides(shape);

  // From the back, take a run of evenly spaced elements and deal it out to the new dimensions.
  Dims result(shape.size());
  size_t undealt = shape.size();
  for (size_t d = sizes.size(); d > 0;) {
    const int64_t step = strides[d - 1];
    int64_t run = sizes[--d];
    while (d > 0 && (sizes[d - 1] == 1 || strides[d - 1] == run * step)) run *= sizes[--d];
    int64_t dealt = 1;
    while (undealt > 0 && (dealt < run || shape[undealt - 1] == 1)) {
      result[--undealt] = dealt * step;
      dealt *= shape[undealt];
    }
    if (dealt != run) return std::nullopt;
  }
  return result;
}

}  // namespace opferry::detail
