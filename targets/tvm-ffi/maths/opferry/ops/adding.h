// `add_` and `sum`.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>
#include <vector>

#include "opferry/ops/adding_kernels.h"
#include "opferry/ops/operand.h"
#include "opferry/ops/reduced_dims.h"
#include "opferry/ops/result_checks.h"

namespace opferry {
namespace detail {

/// The tensors have one dtype and one size. `to` may repeat an element, and then gathers a sum.
inline void add_on_host(const Tensor& to, const Tensor& from, const Scalar& alpha) {
  const HostArray written = detail::host_array(to);
  const HostArray read = detail::host_array(from);
  const std::vector<Loop> loops = plan_loops(target::sizes(to), written, read);
  detail::visit_addable(written.dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const auto factor = static_cast<opmath_type<T>>(alpha.to<T>());
    detail::run_loops(loops, written.data, read.data, [&](Row sums, Row terms, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        T& sum = *reinterpret_cast<T*>(sums.skip(i).data);
        sum = detail::add_scaled<T>(sum, *reinterpret_cast<T*>(terms.skip(i).data), factor);
      }
    });
  });
}

/// `self` has elements, and the dtype in which the sum is taken.
inline void add_to(const Tensor& self, const Operand& other, const Scalar& alpha) {
  const Device device = target::device(self);
  const DataType dtype = target::dtype(self);
  const DeviceGuard guard(device);
  if (device.is_cuda() && !opferry::is_cuda(other.tensor())) {
    // On a GPU, PyTorch does not round a number to the tensor's dtype first.
    const DataType wide = opferry::isReducedFloatingType(dtype) ? kFloat : dtype;
    return detail::add_number_on_gpu(self, opferry::item(other.cast(wide, kCPU)), alpha);
  }
  Tensor terms = other.cast(dtype, device);
  const bool is_itself = opferry::data(terms) == opferry::data(self) &&
                         target::sizes(terms) == target::sizes(self) &&
                         target::strides(terms) == target::strides(self);
  if (!is_itself && detail::extents_intersect(self, terms)) terms = opferry::clone(terms);
  terms = opferry::expand_as(terms, self);
  device.is_cuda() ? detail::add_on_gpu(self, terms, alpha)
                   : detail::add_on_host(self, terms, alpha);
}

}  // namespace detail

/// `self += alpha * other`, for a tensor that broadcasts to `self` or a number.
inline Tensor& add_(const Tensor& self, const detail::Operand& other, const Scalar& alpha = 1) {
  const DataType dtype = detail::common_dtype({self, other});
  detail::require_alpha_for(dtype, alpha);
  detail::require_can_hold(self, dtype);
  if (!other.is_number()) {
    if (other.has_dimensions() || opferry::is_cuda(other.tensor())) {
      detail::require_same_device(self, other.tensor());
    }
    opferry::expand_as(other.tensor(), self);  // Throws unless it broadcasts.
    detail::require_no_partial_overlap(self, other.tensor());
  }
  if (opferry::numel(self) == 0) return detail::as_result(self);
  detail::require_no_repeats(self);

  const Tensor sums = opferry::to(self, dtype);
  detail::add_to(sums, other, alpha);
  return opferry::is_same(sums, self) ? detail::as_result(self) : opferry::copy_(self, sums);
}

/// Integers and bools add up to int64. The order of the additions depends only on the layout.
inline Tensor sum(const Tensor& self, const detail::ReducedDims& dims, bool keepdim = false,
                  std::optional<DataType> dtype = std::nullopt) {
  const DataType total = detail::total_dtype(self, dtype);
  detail::visit_addable(total, [](auto) {});
  const std::vector<bool> reduced = dims.among(opferry::dim(self));
  detail::Dims kept;
  detail::Dims sizes;
  for (int64_t dim = 0; dim < opferry::dim(self); ++dim) {
    kept.push_back(reduced[dim] ? 1 : opferry::size(self, dim));
    if (keepdim || !reduced[dim]) sizes.push_back(kept.back());
  }
  const TensorOptions options = opferry::options(self).dtype(total);
  if (opferry::numel(self) == 0) return opferry::zeros(sizes, options);

  // Each term is first cast to the result's dtype, which only a narrowing cast makes felt.
  const bool is_exact = total == kLong && opferry::isIntegralType(target::dtype(self), true);
  const Tensor terms = is_exact ? self : opferry::to(self, total);
  const DeviceGuard guard(target::device(self));
  if (opferry::is_cuda(self)) {
    const Tensor result = opferry::empty(kept, options);
    detail::sum_on_gpu(opferry::expand_as(result, self), terms);
    return opferry::view(result, sizes);
  }
  const Tensor sums = opferry::zeros(kept, detail::accumulator_of(total));
  detail::add_on_host(opferry::expand_as(sums, self), opferry::to(terms, target::dtype(sums)), 1);
  return opferry::view(opferry::to(sums, total), sizes);
}
inline Tensor sum(const Tensor& self, std::optional<DataType> dtype = std::nullopt) {
  return opferry::sum(self, detail::ReducedDims(), false, dtype);
}

}  // namespace opferry
