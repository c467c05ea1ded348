// Python's `x[...]` and `x[...] = value`: integers, slices, None, an ellipsis, indices and masks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "opferry/ops/gather.h"
#include "opferry/ops/selection.h"
#include "opferry/ops/slices.h"

namespace opferry {
namespace detail {

/// Applies to a view the entries that need no copy, and gathers the rest by dimension.
class Subscript : public Slicer {
 public:
  Subscript(const Tensor& self, ArrayRef<indexing::TensorIndex> entries) : Slicer(self, entries) {
    for (const indexing::TensorIndex& entry : entries) apply(entry);
  }

  bool is_view() const { return indices_.empty(); }
  const IndicesByDim& indices() const { return indices_; }

  /// The indices' dimensions replace the indexed ones if those are adjacent, and else come first.
  Selection selection() const {
    const Dims block = detail::broadcast_sizes(indices_);
    Dims sizes = opferry::sizes(view_).vec();
    Dims strides = opferry::strides(view_).vec();
    Tensor chosen = opferry::zeros(block, opferry::options(view_).dtype(kLong));
    for (auto entry = indices_.rbegin(); entry != indices_.rend(); ++entry) {
      const auto& [dim, index] = *entry;
      if (!detail::has_no_elements(block)) {
        const Tensor positions = detail::checked_index<IndexError>(index, -sizes[dim], sizes[dim]);
        chosen = opferry::add(chosen, opferry::to(positions, opferry::device(view_)), strides[dim]);
      }
      sizes.erase(sizes.begin() + dim);
      strides.erase(strides.begin() + dim);
    }
    const int64_t place = detail::are_adjacent(indices_) ? indices_.front().first : 0;
    Dims chosen_sizes = block;
    chosen_sizes.resize(block.size() + sizes.size() - place, 1);
    sizes.insert(sizes.begin() + place, block.begin(), block.end());
    strides.insert(strides.begin() + place, block.size(), 0);
    return {view_, sizes, strides, opferry::reshape(chosen, chosen_sizes)};
  }

 private:
  void apply(const indexing::TensorIndex& entry) {
    if (const auto* boolean = entry.as<bool>()) {
      slice_by(indexing::None);
      indices_.emplace_back(next_ - 1, opferry::zeros({*boolean ? 1 : 0}, kLong));
    } else if (const auto* tensor = entry.as<Tensor>()) {
      apply_tensor(*tensor);
    } else {
      slice_by(entry);
    }
  }

  void apply_tensor(const Tensor& index) {
    if (opferry::dim(index) == 0 && opferry::isIntegralType(opferry::dtype(index), true)) {
      if (is_mask(index)) return apply(opferry::item<bool>(index));
      return apply(opferry::item<int64_t>(index));
    }
    detail::require_subscript(view_, next_, index);
    if (!is_mask(index)) {
      indices_.emplace_back(next_++, index);
      return;
    }
    for (const Tensor& positions : opferry::where(index)) indices_.emplace_back(next_++, positions);
  }

  IndicesByDim indices_;
};

/// One index for each of the first dimensions. A missing one takes all of its dimension.
inline std::vector<indexing::TensorIndex> as_entries(ArrayRef<std::optional<Tensor>> indices) {
  std::vector<indexing::TensorIndex> entries;
  for (const std::optional<Tensor>& index : indices) {
    if (!index || !opferry::defined(*index)) {
      entries.emplace_back(indexing::Slice());
    } else {
      entries.emplace_back(*index);
    }
  }
  return entries;
}

}  // namespace detail

/// A view, unless an entry is a bool or a tensor with dimensions.
inline Tensor index(const Tensor& self, ArrayRef<indexing::TensorIndex> indices) {
  OPFERRY_CHECK(!indices.empty(), "index() needs at least one index");
  const detail::Subscript subscript(self, indices);
  return subscript.is_view() ? subscript.view() : subscript.selection().read();
}

inline Tensor& index_put_(const Tensor& self, ArrayRef<indexing::TensorIndex> indices,
                          const detail::Operand& value) {
  OPFERRY_CHECK(!indices.empty(), "index_put_() needs at least one index");
  const detail::Subscript subscript(self, indices);
  const Tensor values = value.is_number()
                            ? value.as_tensor(opferry::dtype(self), opferry::device(self))
                            : detail::without_leading_ones(value.tensor());
  if (subscript.is_view()) {
    opferry::copy_(subscript.view(), values);
  } else {
    subscript.selection().write(detail::values_to_put(subscript.view(), values));
  }
  return detail::as_result(self);
}

/// The `index` that takes a list of optional tensors. It always copies.
inline Tensor index_by_tensors(const Tensor& self, ArrayRef<std::optional<Tensor>> indices) {
  const Tensor result = opferry::index(self, detail::as_entries(indices));
  return opferry::is_alias_of(result, self) ? opferry::clone(result) : result;
}

inline Tensor& index_put_(const Tensor& self, ArrayRef<std::optional<Tensor>> indices,
                          const Tensor& values, bool accumulate) {
  const detail::Subscript subscript(self, detail::as_entries(indices));
  const Tensor source = detail::values_to_put(self, values);
  if (subscript.is_view()) {
    accumulate ? opferry::add_(subscript.view(), source) : opferry::copy_(subscript.view(), source);
  } else if (accumulate && detail::routes::index_put.serves(self)) {
    detail::routes::index_put.kernel(subscript.view(), subscript.indices(), source);
  } else if (accumulate) {
    subscript.selection().accumulate(source);
  } else {
    subscript.selection().write(source);
  }
  return detail::as_result(self);
}

inline Tensor index_put(const Tensor& self, ArrayRef<std::optional<Tensor>> indices,
                        const Tensor& values, bool accumulate = false) {
  return opferry::index_put_(opferry::clone(self), indices, values, accumulate);
}

inline Tensor& masked_fill_(const Tensor& self, const Tensor& mask, const detail::Operand& value) {
  const Tensor filled = detail::with_masked(self, mask, value);
  if (opferry::is_same_size(self, detail::without_repeats(self))) {
    return detail::update(self, filled, {mask});
  }
  // PyTorch still allows this on an expanded tensor, where only the masked elements may be written.
  const Tensor whole_mask = opferry::expand_as(mask, self);
  return opferry::index_put_(self, {whole_mask}, opferry::index(filled, {whole_mask}));
}

inline Tensor masked_select(const Tensor& self, const Tensor& mask) {
  OPFERRY_CHECK(opferry::dtype(mask) == kBool, "masked_select() expects a bool mask, but got ",
                opferry::toString(opferry::dtype(mask)));
  detail::require_same_device(self, mask);
  const detail::Dims sizes = detail::broadcast_sizes(opferry::sizes(self), opferry::sizes(mask));
  return opferry::index(opferry::expand(self, sizes), {opferry::expand(mask, sizes)});
}
OPFERRY_DETAIL_OUT(masked_select, kApart)

}  // namespace opferry
