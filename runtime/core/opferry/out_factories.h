// Factories that write into a given tensor, which they resize and whose dtype they keep.
#pragma once

#include <cstdint>

#include "opferry/factories.h"

namespace opferry {

inline Tensor& full_out(const Tensor& out, IntArrayRef sizes, const Scalar& value) {
  return opferry::fill_(opferry::resize_(out, sizes), value);
}
inline Tensor& zeros_out(const Tensor& out, IntArrayRef sizes) {
  return opferry::zero_(opferry::resize_(out, sizes));
}
inline Tensor& ones_out(const Tensor& out, IntArrayRef sizes) {
  return opferry::full_out(out, sizes, 1);
}

inline Tensor& eye_out(const Tensor& out, int64_t rows, int64_t columns) {
  const Tensor values = opferry::eye(rows, columns, opferry::options(out));
  return opferry::copy_(opferry::resize_(out, {rows, columns}), values);
}
inline Tensor& eye_out(const Tensor& out, int64_t size) {
  return opferry::eye_out(out, size, size);
}

/// A tensor that has the right number of elements keeps its shape.
inline Tensor& arange_out(const Tensor& out, const Scalar& start, const Scalar& end,
                          const Scalar& step) {
  const Tensor values = opferry::arange(start, end, step, opferry::dtype(out));
  if (opferry::numel(out) != opferry::numel(values)) opferry::resize_as_(out, values);
  return opferry::copy_(out, opferry::view_as(values, out));
}
inline Tensor& arange_out(const Tensor& out, const Scalar& end) {
  return opferry::arange_out(out, 0, end, 1);
}

}  // namespace opferry
