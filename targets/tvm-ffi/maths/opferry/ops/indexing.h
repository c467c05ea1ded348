// Python's `x[...]` and `x[...] = value`, where that is a view.
#pragma once

#include "opferry/ops/operand.h"
#include "opferry/ops/slices.h"

namespace opferry {

inline Tensor index(const Tensor& self, ArrayRef<indexing::TensorIndex> indices) {
  OPFERRY_CHECK(!indices.empty(), "index() needs at least one index");
  detail::Slicer slicer(self, indices);
  for (const indexing::TensorIndex& entry : indices) {
    OPFERRY_CHECK_NOT_IMPLEMENTED(!entry.as<Tensor>() && !entry.as<bool>(),
                                  "An index must be an integer, a slice, None or an ellipsis");
    slicer.slice_by(entry);
  }
  return slicer.view();
}

inline Tensor& index_put_(const Tensor& self, ArrayRef<indexing::TensorIndex> indices,
                          const detail::Operand& value) {
  opferry::copy_(opferry::index(self, indices),
                 value.is_number() ? value.as_tensor(opferry::dtype(self), opferry::device(self))
                                   : detail::without_leading_ones(value.tensor()));
  return detail::as_result(self);
}

}  // namespace opferry
