// Scattering that combines the values which meet at one element, and scattering by a mask.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "opferry/ops/gather.h"
#include "opferry/ops/indexing.h"

namespace opferry {
namespace detail {

/// The value that leaves any other as it is. `dtype` is one that kernels serve.
inline Scalar neutral_value(std::string_view reduce, DataType dtype) {
  if (reduce == "prod") return 1;
  if (reduce != "amax" && reduce != "amin") return 0;
  if (opferry::isFloatingType(dtype)) {
    return (reduce == "amax" ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  const int64_t most =
      dtype == kInt ? std::numeric_limits<int32_t>::max() : std::numeric_limits<int64_t>::max();
  return reduce == "amax" ? -most - 1 : most;
}

/// A contiguous copy in which to combine values, so that they are rounded only at the end.
inline Tensor running_totals(const Tensor& self) {
  const DataType wide = detail::numeric_dtype(opferry::dtype(self));
  return opferry::copy_(opferry::new_empty(self, opferry::sizes(self), wide), self);
}

/// Combines `values` into the elements of `totals` that `selection` names.
inline Tensor combined(const Tensor& totals, const Selection& selection, const Tensor& values,
                       std::string_view reduce, bool include_self) {
  const DataType dtype = opferry::dtype(values);
  detail::require_dtype(dtype != kBool || reduce != "mean", dtype, "scatter_reduce");
  if (!include_self) {
    selection.write(
        detail::constant(detail::neutral_value(reduce, opferry::dtype(totals)), totals));
  }
  const auto tally = [&](const Tensor& start, const Tensor& increments) {
    Tensor counts = opferry::copy_(opferry::empty_like(totals, kLong), start);
    selection.in(detail::at_least_1d(counts)).accumulate(increments);
    return counts;
  };
  if (reduce == "amax" || reduce == "amin") {
    const char* extreme = reduce == "amax" ? "amax" : "amin";
    if (opferry::isFloatingType(dtype)) {
      const Tensor nans = tally(opferry::isnan(totals), opferry::isnan(values));
      selection.accumulate(values, extreme);
      opferry::masked_fill_(totals, opferry::gt(nans, 0), std::numeric_limits<double>::quiet_NaN());
    } else {
      selection.accumulate(values, extreme);
    }
    return opferry::to(totals, dtype);
  }
  selection.accumulate(values, reduce == "prod" ? "mul" : "add");
  Tensor result = opferry::to(totals, dtype);
  if (reduce != "mean") return result;
  const Tensor counts = opferry::clamp_min(
      tally(detail::constant(include_self, totals), detail::constant(1, totals)), 1);
  if (opferry::isFloatingType(dtype)) return opferry::div_(result, counts);
  return opferry::floor_divide_(result, counts);
}

inline std::string_view reduction_named(std::string_view reduce) {
  if (reduce == "max") return "amax";
  if (reduce == "min") return "amin";
  OPFERRY_CHECK(reduce == "sum" || reduce == "prod" || reduce == "mean" || reduce == "amax" ||
                    reduce == "amin",
                "Expected sum, prod, mean, amax or amin as the reduction, but got ", reduce);
  return reduce;
}

}  // namespace detail

/// Without `include_self`, an element that gets values starts from nothing.
inline Tensor scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index,
                             const Tensor& source, std::string_view reduce,
                             bool include_self = true) {
  const Tensor totals = detail::running_totals(self);
  const detail::Selection selection =
      detail::element_selection(totals, dim, index, "scatter_reduce");
  // `self` is only read here, so it may overlap itself or the source.
  const Tensor values =
      detail::scatter_source(opferry::empty({0}, opferry::options(self)), index, source);
  return detail::combined(totals, selection, values, detail::reduction_named(reduce), include_self);
}

inline Tensor index_reduce(const Tensor& self, int64_t dim, const Tensor& index,
                           const Tensor& source, std::string_view reduce,
                           bool include_self = true) {
  OPFERRY_CHECK(reduce == detail::reduction_named(reduce) && reduce != "sum",
                "index_reduce() reduces by prod, mean, amax or amin, not ", reduce);
  detail::require_vector_index(self, index, "index_reduce");
  detail::require_same_dtype(self, source, "index_reduce");
  detail::require_same_device(self, source);
  const Tensor totals = detail::running_totals(self);
  const auto selection = detail::slice_selection<IndexError>(totals, dim, index, false);
  return detail::combined(totals, selection,
                          detail::whole_slices(selection.sizes(), source, "index_reduce"), reduce,
                          include_self);
}

OPFERRY_DETAIL_FORMS(scatter_reduce, kSameDtype)
OPFERRY_DETAIL_IN_PLACE(index_reduce)

inline Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index,
                      const detail::Operand& source, std::string_view reduce) {
  OPFERRY_CHECK(reduce == "add" || reduce == "multiply",
                "scatter() reduces by add or multiply, not ", reduce);
  const Tensor values = source.is_number()
                            ? opferry::expand_as(detail::constant(source.number(), self), index)
                            : source.tensor();
  return opferry::scatter_reduce(self, dim, index, values, reduce == "add" ? "sum" : "prod");
}
inline Tensor& scatter_(const Tensor& self, int64_t dim, const Tensor& index,
                        const detail::Operand& source, std::string_view reduce) {
  return detail::update(self, opferry::scatter(self, dim, index, source, reduce),
                        detail::tensors_among(source));
}

/// The masked elements get the first elements of `source`, in order.
inline Tensor& masked_scatter_(const Tensor& self, const Tensor& mask, const Tensor& source) {
  OPFERRY_CHECK(opferry::dtype(mask) == kBool, "masked_scatter() expects a bool mask, but got ",
                opferry::toString(opferry::dtype(mask)));
  detail::require_source(self, source, "masked_scatter");
  detail::require_same_device(self, mask);
  const Tensor whole_mask = detail::at_least_1d(opferry::expand_as(mask, self));
  const detail::Selection selection =
      detail::Subscript(detail::at_least_1d(self), {whole_mask}).selection();
  const int64_t count = selection.sizes()[0];
  OPFERRY_CHECK(count <= opferry::numel(source), "masked_scatter() needs ", count,
                " values, but got ", opferry::numel(source));
  selection.write(opferry::narrow(opferry::flatten(source), 0, 0, count));
  return detail::as_result(self);
}
inline Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  const detail::Dims sizes = detail::broadcast_sizes(opferry::sizes(self), opferry::sizes(mask));
  return opferry::masked_scatter_(
      opferry::clone(opferry::expand(self, sizes), MemoryFormat::Contiguous), mask, source);
}

}  // namespace opferry
