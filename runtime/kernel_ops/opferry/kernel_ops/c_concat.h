// Paddle's c_concat and c_split. Each is the other's gradient.
#pragma once

#include <cstdint>

#include "opferry/kernel_ops/ring.h"
#include "opferry/kernels/c_concat.h"

namespace opferry {
namespace detail {

/// Checks the caller's place, and gives `x` as the part that it is or that it holds `parts` of.
inline kernels::Part checked_part(const char* operation, const Tensor& x, int parts,
                                  const kernels::RingPlace& place) {
  detail::require_dimensions(x, operation);
  opferry::ring_place(place.ring);
  detail::call_library(operation, [&] { kernels::check_place(operation, place); });
  OPFERRY_CHECK_VALUE(opferry::size(x, -1) % parts == 0, operation, "() cannot split ",
                      opferry::size(x, -1), " columns among ", parts, " ranks");
  return {detail::product(opferry::sizes(x).slice(0, opferry::dim(x) - 1)),
          opferry::size(x, -1) / parts, detail::kernel_dtype(opferry::dtype(x), operation)};
}

inline Tensor empty_with_width(const Tensor& x, int64_t width) {
  Dims sizes = opferry::sizes(x).vec();
  sizes.back() = width;
  return opferry::new_empty(x, sizes);
}

}  // namespace detail

/// The ranks' tensors, joined along the last dimension.
inline Tensor c_concat(const Tensor& x, int rank, int nranks, int64_t ring_id) {
  const kernels::RingPlace place = {ring_id, rank, nranks};
  const kernels::Part part = detail::checked_part("c_concat", x, 1, place);
  const Tensor input = opferry::contiguous(x);
  Tensor out = detail::empty_with_width(x, part.width * nranks);
  detail::run_kernel("c_concat", x, [&](const kernels::Context& context) {
    kernels::c_concat(context, place, opferry::data(input), part, opferry::data(out));
  });
  return out;
}

/// This rank's share of the last dimension.
inline Tensor c_split(const Tensor& x, int rank, int nranks, int64_t ring_id) {
  const kernels::RingPlace place = {ring_id, rank, nranks};
  const kernels::Part part = detail::checked_part("c_split", x, nranks, place);
  const Tensor input = opferry::contiguous(x);
  Tensor out = detail::empty_with_width(x, part.width);
  detail::run_kernel("c_split", x, [&](const kernels::Context& context) {
    kernels::c_split(context, place, opferry::data(input), part, opferry::data(out));
  });
  return out;
}

}  // namespace opferry
