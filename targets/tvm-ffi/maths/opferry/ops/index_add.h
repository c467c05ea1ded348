// `index_add`, from the kernel library.
#pragma once

#include <cstdint>

#include "opferry/kernel_ops/index_add.h"

namespace opferry {

using kernel_ops::index_add_;

inline Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                        const Scalar& alpha = 1) {
  return opferry::index_add_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source,
                             alpha);
}

}  // namespace opferry
