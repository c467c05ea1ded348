// `_unique`, `_unique2` and `unique_dim`, from the kernel library.
#pragma once

#include "opferry/kernel_ops/unique.h"
#include "opferry/ops/unique_forms.h"

namespace opferry::detail {

inline Distinct distinct_slices(const Tensor& slices, bool inverse, bool counted) {
  return kernel_ops::distinct_slices(slices, inverse, counted);
}

}  // namespace opferry::detail
