// Reading and writing chosen elements of a tensor, whatever its strides. Every kind of indexing
// comes down to this: Paddle's gather and scatter have other meanings than PyTorch's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "opferry/ops/arithmetic.h"
#include "opferry/ops/comparison.h"
#include "opferry/ops/index_checks.h"
#include "opferry/ops/kernel.h"
#include "opferry/ops/reductions.h"

namespace opferry::detail {

/// The same elements as integers, so that kernels which only move them serve every dtype.
inline Tensor as_words(const Tensor& tensor) {
  switch (opferry::element_size(tensor)) {
    case 1:
      return opferry::view(tensor, kByte);
    case 2:
      return opferry::view(tensor, kShort);
    case 4:
      return opferry::view(tensor, kInt);
    case 8:
      return opferry::view(tensor, kLong);
    default:
      return tensor;
  }
}

/// `index` as int64 in [0, size), or `Exception`. With `lowest` of -size, negatives count from the
/// end. For an index on a GPU, this waits for the stream.
template <typename Exception>
Tensor checked_index(const Tensor& index, int64_t lowest, int64_t size) {
  Tensor wide = opferry::to(index, kLong);
  if (opferry::numel(index) == 0) return wide;
  const auto least = opferry::item<int64_t>(opferry::min(wide));
  const auto most = opferry::item<int64_t>(opferry::max(wide));
  if (least < lowest || most >= size) {
    throw Exception(opferry::str("The index ", least < lowest ? least : most,
                                 " is out of bounds for a dimension of size ", size));
  }
  return least < 0 ? opferry::remainder(wide, size) : wide;
}

/// The sizes with which a 1-d tensor lies along `dim` of `rank` dimensions.
inline Dims along(size_t dim, size_t rank, int64_t size) {
  Dims sizes(rank, 1);
  sizes[dim] = size;
  return sizes;
}

class Selection {
 public:
  /// Element `i` of the selection lies `chosen[i] + dot(i, strides)` elements after the first
  /// element of `base`. `chosen` broadcasts to `sizes`.
  Selection(Tensor base, IntArrayRef sizes, IntArrayRef strides, Tensor chosen)
      : base_(std::move(base)), sizes_(sizes.vec()) {
    if (is_empty()) return;
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (strides[d] == 0) continue;
      const Tensor steps =
          opferry::arange(0, sizes[d] * strides[d], strides[d], opferry::options(chosen));
      chosen = opferry::add(chosen, opferry::view(steps, detail::along(d, sizes.size(), sizes[d])));
    }
    offsets_ = flat(chosen, kLong);
  }

  IntArrayRef sizes() const { return sizes_; }

  Tensor read() const {
    if (is_empty()) return opferry::empty(sizes_, opferry::options(base_));
    const DeviceGuard guard(opferry::device(base_));
    const Tensor words = kernel::gather(detail::as_words(memory()), offsets_, 0);
    return opferry::view(opferry::view(words, opferry::dtype(base_)), sizes_);
  }

  /// `values` has the dtype and device of the base, and broadcasts to the selection.
  void write(const Tensor& values) const {
    const Tensor source = detail::as_words(flat(values, opferry::dtype(base_)));
    modify(opferry::dtype(base_), [&](const Tensor& target) {
      Tensor words = detail::as_words(target);
      kernel::index_put_(words, {offsets_}, source);
    });
  }

  /// An element that is chosen several times gets each of its values. `reduce` may also be "mul",
  /// "amax" or "amin"; the last two do not pass NaN on.
  void accumulate(const Tensor& values, const char* reduce = "add") const {
    const DataType wide = detail::numeric_dtype(opferry::dtype(base_));
    const Tensor source = flat(values, wide);
    modify(wide,
           [&](Tensor target) { kernel::put_along_axis_(target, offsets_, source, 0, reduce); });
  }

  /// The same elements of another tensor with the base's sizes and strides.
  Selection in(Tensor other) const {
    Selection same = *this;
    same.base_ = std::move(other);
    return same;
  }

 private:
  bool is_empty() const { return detail::has_no_elements(sizes_); }

  Tensor flat(const Tensor& values, DataType dtype) const {
    const Tensor whole = detail::kernel_input(opferry::expand(values, sizes_), dtype);
    return opferry::as_strided(whole, {opferry::numel(whole)}, {1});
  }

  /// Everything from the first element of the base to its last, gaps included.
  Tensor memory() const {
    const int64_t span = detail::span(opferry::sizes(base_), opferry::strides(base_));
    return opferry::as_strided(base_, {span}, {1});
  }

  template <typename Change>
  void modify(DataType dtype, const Change& change) const {
    if (is_empty()) return;
    const DeviceGuard guard(opferry::device(base_));
    if (dtype == opferry::dtype(base_) && !opferry::is_pinned(base_)) return change(memory());
    // Paddle computes on a copy of pinned memory, and has no kernel for a narrow dtype.
    const Tensor copy = opferry::empty_like(memory(), dtype);
    change(opferry::copy_(copy, memory()));
    opferry::copy_(base_,
                   opferry::as_strided(copy, opferry::sizes(base_), opferry::strides(base_)));
  }

  Tensor base_;
  Dims sizes_;
  Tensor offsets_;
};

}  // namespace opferry::detail
