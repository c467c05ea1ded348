// What PyTorch asks of the arguments of its indexing operators.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "opferry/ops/operand.h"
#include "opferry/ops/slices.h"

namespace opferry::detail {

inline bool is_index_dtype(DataType dtype) { return dtype == kLong || dtype == kInt; }

/// These operations take a 0-d tensor for a vector of one element.
inline Tensor at_least_1d(const Tensor& tensor) {
  return opferry::dim(tensor) == 0 ? opferry::unsqueeze(tensor, 0) : opferry::alias(tensor);
}

inline void require_index(const Tensor& self, const Tensor& index, const char* operation) {
  OPFERRY_CHECK(detail::is_index_dtype(opferry::dtype(index)), operation,
                "() expects an int64 or int32 index, but got ",
                opferry::toString(opferry::dtype(index)));
  detail::require_same_device(self, index);
}

/// For `gather` and `scatter`. An empty index fits anything.
inline void require_element_index(const Tensor& self, int64_t dim, const Tensor& index,
                                  const char* operation) {
  if (opferry::numel(index) == 0) return;
  const Tensor base = detail::at_least_1d(self);
  const Tensor positions = detail::at_least_1d(index);
  const IntArrayRef sizes = opferry::sizes(positions);
  detail::require_index(self, index, operation);
  bool fits = opferry::dim(base) == opferry::dim(positions);
  for (int64_t d = 0; fits && d < opferry::dim(base); ++d) {
    fits = d == dim || sizes[d] <= opferry::size(base, d);
  }
  OPFERRY_CHECK(fits, operation, "() cannot apply an index of sizes ", sizes,
                " to a tensor of sizes ", opferry::sizes(self));
}

inline void require_vector_index(const Tensor& self, const Tensor& index, const char* operation) {
  OPFERRY_CHECK_INDEX(opferry::dim(index) <= 1, operation, "() expects a vector for an index");
  detail::require_index(self, index, operation);
}

inline void require_source(const Tensor& self, const Tensor& source, const char* operation) {
  detail::require_same_dtype(self, source, operation);
  detail::require_same_device(self, source);
  detail::require_no_repeats(self);
  detail::require_no_overlap(self, source);
}

/// The corner of `source` that has the sizes of `index`.
inline Tensor scatter_source(const Tensor& self, const Tensor& index, const Tensor& source) {
  detail::require_source(self, source, "scatter");
  if (opferry::numel(index) == 0) return opferry::empty_like(index, opferry::dtype(self));
  const Tensor values = detail::at_least_1d(source);
  const Dims sizes = opferry::sizes(detail::at_least_1d(index)).vec();
  const IntArrayRef available = opferry::sizes(values);
  OPFERRY_CHECK(std::equal(sizes.begin(), sizes.end(), available.begin(), available.end(),
                           std::less_equal<>()),
                "scatter() cannot take ", IntArrayRef(sizes), " values from ", available);
  return opferry::as_strided(values, sizes, opferry::strides(values));
}

inline Tensor whole_slices(IntArrayRef sizes, const Tensor& source, const char* operation) {
  Tensor values = detail::at_least_1d(source);
  OPFERRY_CHECK(opferry::sizes(values) == sizes, operation, "() expects a source of sizes ", sizes,
                ", but got ", opferry::sizes(source));
  return values;
}

inline Tensor values_to_put(const Tensor& self, const Tensor& values) {
  detail::require_same_dtype(self, values, "index_put_");
  if (opferry::dim(values) > 0) detail::require_same_device(self, values);
  detail::require_no_overlap(self, values);
  const Device device = opferry::device(self);
  return opferry::device(values) == device ? values : opferry::to(values, device);
}

/// For a tensor that stands between the brackets at `dim`.
inline void require_subscript(const Tensor& self, int64_t dim, const Tensor& index) {
  OPFERRY_CHECK_INDEX(is_mask(index) || is_index_dtype(opferry::dtype(index)),
                      "An index must be int64, int32, uint8 or bool, but got ",
                      opferry::toString(opferry::dtype(index)));
  if (!opferry::is_cpu(index)) detail::require_same_device(self, index);
  OPFERRY_CHECK_INDEX(!is_mask(index) || opferry::sizes(index) ==
                                             opferry::sizes(self).slice(dim, opferry::dim(index)),
                      "A mask of sizes ", opferry::sizes(index), " does not fit a tensor of sizes ",
                      opferry::sizes(self), " at dimension ", dim);
}

/// Integer indices, in the order of their dimensions.
using IndicesByDim = std::vector<std::pair<int64_t, Tensor>>;

inline bool are_adjacent(const IndicesByDim& indices) {
  return indices.back().first - indices.front().first + 1 == static_cast<int64_t>(indices.size());
}

inline Dims broadcast_sizes(const IndicesByDim& indices) {
  Dims sizes;
  for (const auto& entry : indices)
    sizes = detail::broadcast_sizes<IndexError>(sizes, opferry::sizes(entry.second));
  return sizes;
}

}  // namespace opferry::detail
