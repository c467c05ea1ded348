// Looking values up by index, and indices by value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "opferry/ops/gather.h"
#include "opferry/ops/indexing.h"
#include "opferry/ops/sorting.h"

namespace opferry {
namespace detail {

inline void require_long(const Tensor& index, const char* operation) {
  OPFERRY_CHECK(opferry::dtype(index) == kLong, operation, "() expects an int64 index, but got ",
                opferry::toString(opferry::dtype(index)));
}

inline bool is_given(const std::optional<Tensor>& tensor) {
  return tensor && opferry::defined(*tensor);
}

/// Bisects for all values at once. Paddle's own search misplaces the infinities.
inline Tensor insertion_points(const Tensor& rows, const Tensor& values, bool right) {
  const int64_t length = opferry::size(rows, 1);
  Tensor low = opferry::zeros(opferry::sizes(values), opferry::options(values).dtype(kLong));
  Tensor high = opferry::full_like(low, length);
  for (int64_t left = length; left > 0; left /= 2) {
    const Tensor middle = opferry::floor_divide(opferry::add(low, high), 2);
    const Tensor found = detail::indexed_along(rows, 1, opferry::sizes(values),
                                               opferry::clamp_max(middle, length - 1))
                             .read();
    const Tensor is_past = right ? opferry::gt(found, values) : opferry::ge(found, values);
    low = opferry::where(is_past, low, opferry::minimum(opferry::add(middle, 1), high));
    high = opferry::where(is_past, middle, high);
  }
  return low;
}

}  // namespace detail

/// Indexes the flattened tensor.
inline Tensor take(const Tensor& self, const Tensor& index) {
  detail::require_long(index, "take");
  const int64_t count = opferry::numel(self);
  const Tensor positions =
      detail::checked_index<IndexError>(opferry::flatten(index), -count, count);
  return opferry::view_as(opferry::index_select(opferry::flatten(self), 0, positions), index);
}
OPFERRY_DETAIL_OUT(take, kApart)

/// Unlike `gather`, broadcasts, and counts a negative index from the end.
inline Tensor take_along_dim(const Tensor& self, const Tensor& index,
                             std::optional<int64_t> dim = std::nullopt) {
  detail::require_long(index, "take_along_dim");
  if (!dim) return opferry::gather(opferry::view(self, {-1}), 0, opferry::view(index, {-1}));
  OPFERRY_CHECK(opferry::dim(self) == opferry::dim(index),
                "take_along_dim() cannot apply an index of sizes ", opferry::sizes(index),
                " to a tensor of sizes ", opferry::sizes(self));
  const int64_t size = opferry::size(self, *dim);
  const int64_t along = detail::wrap_dim(*dim, opferry::dim(self));
  detail::Dims sizes = opferry::sizes(self).vec();
  sizes[along] = 1;
  sizes = detail::broadcast_sizes(sizes, opferry::sizes(index));
  const Tensor positions =
      opferry::expand(opferry::remainder(index, std::max<int64_t>(size, 1)), sizes);
  sizes[along] = size;
  return opferry::gather(opferry::expand(self, sizes), along, positions);
}

/// The last three parameters concern only the gradient.
inline Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/ = -1,
                        bool /*scale_grad_by_freq*/ = false, bool /*sparse*/ = false) {
  OPFERRY_CHECK(opferry::dim(weight) == 2, "embedding() expects a matrix of weights");
  detail::Dims sizes = opferry::sizes(indices).vec();
  sizes.push_back(opferry::size(weight, 1));
  return opferry::view(opferry::index_select(weight, 0, opferry::flatten(indices)), sizes);
}

inline Tensor one_hot(const Tensor& self, int64_t classes = -1) {
  detail::require_long(self, "one_hot");
  OPFERRY_CHECK(classes > 0 || opferry::numel(self) > 0,
                "one_hot() cannot infer the number of classes from an empty tensor");
  if (classes == -1) classes = opferry::item<int64_t>(opferry::max(self)) + 1;
  detail::Dims sizes = opferry::sizes(self).vec();
  sizes.push_back(classes);
  return opferry::scatter_(opferry::new_zeros(self, sizes), -1, opferry::unsqueeze(self, -1), 1);
}

/// With weights, the result is float for float ones and otherwise double.
inline Tensor bincount(const Tensor& self, const std::optional<Tensor>& weights = {},
                       int64_t minlength = 0) {
  const DataType own = opferry::dtype(self);
  detail::require_dtype(opferry::isIntegralType(own), own, "bincount");
  OPFERRY_CHECK(minlength >= 0, "bincount() got a negative minlength");
  OPFERRY_CHECK(opferry::dim(self) == 1, "bincount() expects a vector");
  if (opferry::numel(self) == 0) return opferry::new_zeros(self, {minlength}, kLong);
  OPFERRY_CHECK(opferry::item<int64_t>(opferry::min(self)) >= 0, "bincount() got a negative value");
  Tensor amounts = opferry::ones_like(self, kLong);
  if (detail::is_given(weights)) {
    amounts = opferry::to(*weights, opferry::dtype(*weights) == kFloat ? kFloat : kDouble);
  }
  const int64_t bins = std::max(opferry::item<int64_t>(opferry::max(self)) + 1, minlength);
  return opferry::index_add_(opferry::new_zeros(amounts, {bins}), 0, opferry::to(self, kLong),
                             amounts);
}

/// Counts in equal bins, the last of which includes `max`. Equal limits mean those of the data.
/// As in PyTorch, only a GPU takes integers.
inline Tensor histc(const Tensor& self, int64_t bins = 100, const Scalar& min = 0,
                    const Scalar& max = 0) {
  const DataType dtype = opferry::dtype(self);
  OPFERRY_CHECK(bins > 0, "histc() needs at least one bin");
  detail::require_dtype(
      opferry::isFloatingType(dtype) || (opferry::is_cuda(self) && dtype != kBool), dtype, "histc");
  double low = min.toDouble();
  double high = max.toDouble();
  if (low == high && opferry::numel(self) > 0) {
    low = opferry::item<double>(opferry::min(self));
    high = opferry::item<double>(opferry::max(self));
  }
  if (low == high) {
    low -= 1;
    high += 1;
  }
  OPFERRY_CHECK(low < high && std::isfinite(high - low), "histc() cannot divide the range from ",
                low, " to ", high);
  const Tensor values = opferry::to(self, opferry::isFloatingType(dtype) ? dtype : kDouble);
  const Tensor inside = opferry::masked_select(
      values, opferry::logical_and(opferry::ge(values, low), opferry::le(values, high)));
  const Tensor width = opferry::sub(detail::constant(high, values), low);
  const Tensor places = opferry::div(opferry::mul(opferry::sub(inside, low), bins), width);
  return opferry::to(
      opferry::bincount(opferry::clamp_max(opferry::to(places, kLong), bins - 1), {}, bins), dtype);
}

/// A vector is searched for all values. Otherwise each row is searched for its own row of them.
inline Tensor searchsorted(const Tensor& sorted, const detail::Operand& values,
                           bool out_int32 = false, bool right = false,
                           std::optional<std::string_view> side = std::nullopt,
                           const std::optional<Tensor>& sorter = {}) {
  OPFERRY_CHECK(!side || side == "right" || (side == "left" && !right),
                "searchsorted() got a side that is unknown or contradicts `right`: ", *side);
  if (!values.is_number()) detail::require_same_device(sorted, values.tensor());
  const DataType dtype = detail::common_dtype({sorted, values});
  const Tensor sought = values.cast(dtype, opferry::device(sorted));
  const int64_t batch_rank = opferry::dim(sorted) - 1;
  OPFERRY_CHECK(batch_rank == 0 || (batch_rank > 0 && opferry::dim(sought) == batch_rank + 1 &&
                                    opferry::sizes(sorted).slice(0, batch_rank) ==
                                        opferry::sizes(sought).slice(0, batch_rank)),
                "searchsorted() cannot look for values of sizes ", opferry::sizes(sought), " in ",
                opferry::sizes(sorted));
  const DataType index_dtype = out_int32 ? kInt : kLong;
  if (opferry::numel(sought) == 0)
    return opferry::new_empty(sought, opferry::sizes(sought), index_dtype);
  detail::require_dtype(dtype != kBool, dtype, "searchsorted");
  Tensor sequence = opferry::to(sorted, dtype);
  if (detail::is_given(sorter)) {
    detail::require_long(*sorter, "searchsorted");
    OPFERRY_CHECK(opferry::is_same_size(sorted, *sorter),
                  "searchsorted() expects a sorter of the sequence's sizes");
    sequence = opferry::gather(sequence, -1, *sorter);
  }
  const int64_t rows = detail::product(opferry::sizes(sorted).slice(0, batch_rank));
  const Tensor points =
      detail::insertion_points(opferry::reshape(sequence, {rows, opferry::size(sorted, -1)}),
                               opferry::reshape(sought, {rows, -1}), right || side == "right");
  return opferry::contiguous(opferry::reshape_as(opferry::to(points, index_dtype), sought));
}

inline Tensor bucketize(const detail::Operand& values, const Tensor& boundaries,
                        bool out_int32 = false, bool right = false) {
  OPFERRY_CHECK(opferry::dim(boundaries) == 1, "bucketize() expects a vector of boundaries");
  return opferry::searchsorted(boundaries, values, out_int32, right);
}

OPFERRY_DETAIL_OUT(searchsorted, kSameDtype)
OPFERRY_DETAIL_OUT(bucketize, kSameDtype)

inline Tensor isin(const Tensor& self, const detail::Operand& members,
                   bool /*assume_unique*/ = false, bool invert = false) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool && members.dtype() != kBool,
                "isin() does not take bool values");
  const Device device = detail::common_device({self, members});
  const DataType dtype = detail::common_dtype({self, members});
  Tensor found = opferry::new_zeros(self, opferry::sizes(self), kBool);
  const Tensor all = opferry::flatten(members.cast(dtype, device));
  // NaN equals nothing, and would mislead the search.
  const Tensor sorted =
      std::get<0>(opferry::sort(opferry::masked_select(all, opferry::eq(all, all))));
  if (opferry::numel(sorted) > 0) {
    const Tensor values = opferry::to(self, dtype);
    const Tensor place =
        opferry::clamp_max(opferry::searchsorted(sorted, values), opferry::numel(sorted) - 1);
    opferry::eq_out(found, opferry::take(sorted, place), values);
  }
  return invert ? opferry::logical_not_(found) : found;
}

/// Each position of `repeats`, as often as it says.
inline Tensor repeat_interleave(const Tensor& repeats,
                                std::optional<int64_t> output_size = std::nullopt) {
  OPFERRY_CHECK(opferry::dim(repeats) == 1, "repeat_interleave() expects a vector of counts");
  const DataType dtype = opferry::dtype(repeats);
  detail::require_dtype(detail::is_index_dtype(dtype), dtype, "repeat_interleave");
  if (opferry::numel(repeats) == 0) return opferry::clone(repeats);
  OPFERRY_CHECK(opferry::item<int64_t>(opferry::min(repeats)) >= 0,
                "repeat_interleave() got a negative count");
  const Tensor ends = opferry::cumsum(repeats, 0);
  const auto total = opferry::item<int64_t>(opferry::select(ends, 0, -1));
  OPFERRY_CHECK(output_size.value_or(total) == total, "The counts add up to ", total, ", not ",
                *output_size);
  // An element's position is the number of runs that have ended by then.
  return opferry::cumsum(opferry::narrow(opferry::bincount(ends), 0, 0, total), 0, dtype);
}

/// With no `dim`, repeats the elements of the flattened tensor.
inline Tensor repeat_interleave(const Tensor& self, const Tensor& repeats,
                                std::optional<int64_t> dim = std::nullopt,
                                std::optional<int64_t> output_size = std::nullopt) {
  const Tensor input = dim ? self : opferry::flatten(self);
  const int64_t along = dim.value_or(0);
  OPFERRY_CHECK(opferry::dim(repeats) <= 1, "repeat_interleave() expects a vector of counts");
  const Tensor counts = opferry::expand(repeats, {opferry::size(input, along)});
  return opferry::index_select(input, along, opferry::repeat_interleave(counts, output_size));
}

inline Tensor repeat_interleave(const Tensor& self, int64_t repeats,
                                std::optional<int64_t> dim = std::nullopt,
                                std::optional<int64_t> output_size = std::nullopt) {
  OPFERRY_CHECK(repeats >= 0, "repeat_interleave() got a negative count");
  const Tensor input = dim ? self : opferry::flatten(self);
  const int64_t along = detail::wrap_dim(dim.value_or(0), opferry::dim(input));
  const Tensor spaced = opferry::unsqueeze(input, along + 1);
  detail::Dims sizes = opferry::sizes(spaced).vec();
  sizes[along + 1] = repeats;
  const int64_t total = sizes[along] * repeats;
  OPFERRY_CHECK(output_size.value_or(total) == total, "The counts add up to ", total, ", not ",
                *output_size);
  return opferry::flatten(opferry::clone(opferry::expand(spaced, sizes), MemoryFormat::Contiguous),
                          along, along + 1);
}

}  // namespace opferry
