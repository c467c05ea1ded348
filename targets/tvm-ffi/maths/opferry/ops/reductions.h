// Extremes, `all`, `any` and running sums, for the small tensors that plan a launch.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>

#include "opferry/ops/operand.h"
#include "opferry/ops/reduced_dims.h"
#include "opferry/ops/row_kernels.h"

namespace opferry {
namespace detail {

/// A 0-d tensor counts as a row of one element.
inline Tensor with_dim_last(const Tensor& self, int64_t dim) {
  if (opferry::dim(self) == 0) return opferry::unsqueeze(self, 0);
  return opferry::squeeze(opferry::transpose(opferry::unsqueeze(self, -1), dim, -1), dim);
}

inline Tensor packed_copy(const Tensor& self, DataType dtype) {
  return opferry::copy_(opferry::new_empty(self, opferry::sizes(self), dtype), self);
}

inline Rows rows_of(const Tensor& packed) {
  const int64_t length = opferry::size(packed, -1);
  return {opferry::data(packed), opferry::dtype(packed), opferry::numel(packed) / length, length};
}

/// The values, and their indices.
inline std::tuple<Tensor, Tensor> extremes(const Tensor& self, int64_t dim, bool keepdim,
                                           Extreme extreme) {
  dim = detail::wrap_dim(dim, opferry::dim(self));
  const DataType computed = detail::computed_dtype(opferry::dtype(self));
  Tensor lines = detail::with_dim_last(self, dim);
  OPFERRY_CHECK_INDEX(opferry::size(lines, -1) > 0, "The dimension ", dim, " has no elements");
  if (opferry::dtype(lines) != computed || !opferry::is_contiguous(lines)) {
    lines = detail::packed_copy(lines, computed);
  }
  Dims sizes = opferry::sizes(lines).vec();
  sizes.pop_back();
  if (keepdim && opferry::dim(self) > 0) sizes.insert(sizes.begin() + dim, 1);
  const Tensor values = opferry::new_empty(lines, sizes);
  const Tensor indices = opferry::new_empty(lines, sizes, kLong);
  const Rows rows = detail::rows_of(lines);
  auto* positions = opferry::data<int64_t>(indices);
  if (opferry::is_cuda(self) && rows.count > 0) {
    const DeviceGuard guard(opferry::device(self));
    detail::find_extremes_on_gpu(rows, extreme, opferry::data(values), positions);
  } else {
    detail::visit_computed(computed, [&](auto zero) {
      using T = decltype(zero);
      for (int64_t r = 0; r < rows.count; ++r) {
        const T* row = static_cast<const T*>(rows.data) + r * rows.length;
        const Candidate<T> best = extreme.among(row, 0, rows.length, 1);
        opferry::data<T>(values)[r] = best.value;
        positions[r] = best.index;
      }
    });
  }
  return {opferry::to(values, opferry::dtype(self)), indices};
}

inline Tensor extreme_of_all(const Tensor& self, Extreme extreme) {
  OPFERRY_CHECK(opferry::numel(self) > 0, "A tensor with no elements has no largest or smallest");
  return std::get<0>(detail::extremes(opferry::flatten(self), 0, false, extreme));
}

inline Tensor index_of_extreme(const Tensor& self, std::optional<int64_t> dim, bool keepdim,
                               Extreme extreme) {
  OPFERRY_CHECK(opferry::dtype(self) != kBool, "argmax() and argmin() do not take bools");
  if (dim) return std::get<1>(detail::extremes(self, *dim, keepdim, extreme));
  const Tensor index = std::get<1>(detail::extremes(opferry::flatten(self), 0, false, extreme));
  return opferry::view(index, Dims(keepdim ? opferry::dim(self) : 0, 1));
}

/// The result for uint8 is uint8, as in PyTorch.
inline Tensor truth_of_all(const Tensor& self, Extreme extreme) {
  const DataType dtype = opferry::dtype(self) == kByte ? kByte : kBool;
  if (opferry::numel(self) == 0) return opferry::new_full(self, {}, !extreme.is_largest, dtype);
  return opferry::to(detail::extreme_of_all(opferry::to(self, kBool), extreme), dtype);
}

inline constexpr Extreme kLargest{true};
inline constexpr Extreme kSmallest{false};

}  // namespace detail

inline Tensor max(const Tensor& self) { return detail::extreme_of_all(self, detail::kLargest); }
inline Tensor min(const Tensor& self) { return detail::extreme_of_all(self, detail::kSmallest); }

inline std::tuple<Tensor, Tensor> max(const Tensor& self, int64_t dim, bool keepdim = false) {
  return detail::extremes(self, dim, keepdim, detail::kLargest);
}
inline std::tuple<Tensor, Tensor> min(const Tensor& self, int64_t dim, bool keepdim = false) {
  return detail::extremes(self, dim, keepdim, detail::kSmallest);
}

inline Tensor argmax(const Tensor& self, std::optional<int64_t> dim = {}, bool keepdim = false) {
  return detail::index_of_extreme(self, dim, keepdim, detail::kLargest);
}
inline Tensor argmin(const Tensor& self, std::optional<int64_t> dim = {}, bool keepdim = false) {
  return detail::index_of_extreme(self, dim, keepdim, detail::kSmallest);
}

inline Tensor any(const Tensor& self) { return detail::truth_of_all(self, detail::kLargest); }
inline Tensor all(const Tensor& self) { return detail::truth_of_all(self, detail::kSmallest); }

/// Integers and bools add up to int64.
inline Tensor cumsum(const Tensor& self, int64_t dim, std::optional<DataType> dtype = {}) {
  dim = detail::wrap_dim(dim, opferry::dim(self));
  const DataType total = detail::total_dtype(self, dtype);
  detail::require_dtype(total != kBool, total, "cumsum");
  const DataType summed = opferry::isFloatingType(detail::computed_dtype(total)) ? kDouble : kLong;
  Tensor result = opferry::new_empty(self, opferry::sizes(self), total);
  if (opferry::numel(self) == 0) return result;

  const Tensor sums =
      detail::packed_copy(detail::with_dim_last(opferry::to(self, total), dim), summed);
  const detail::Rows rows = detail::rows_of(sums);
  if (opferry::is_cuda(self)) {
    const DeviceGuard guard(opferry::device(self));
    detail::accumulate_on_gpu(rows);
  } else {
    detail::visit_summed(summed, [&](auto zero) {
      auto* row = static_cast<decltype(zero)*>(rows.data);
      for (int64_t r = 0; r < rows.count; ++r, row += rows.length) {
        std::partial_sum(row, row + rows.length, row);
      }
    });
  }
  opferry::copy_(detail::with_dim_last(result, dim), sums);
  return result;
}

inline Tensor& cumsum_out(const Tensor& out, const Tensor& self, int64_t dim,
                          std::optional<DataType> dtype = {}) {
  OPFERRY_CHECK(dtype.value_or(opferry::dtype(out)) == opferry::dtype(out),
                "cumsum_out() is asked for another dtype than that of its output, ",
                opferry::dtype(out));
  detail::require_same_device(out, self);
  const Tensor sums = opferry::cumsum(self, dim, opferry::dtype(out));
  if (!opferry::is_same_size(out, sums)) opferry::resize_(out, opferry::sizes(sums));
  return opferry::copy_(out, sums);
}

}  // namespace opferry
