// `scatter_add`, from the kernel library.
#pragma once

#include <cstdint>

#include "opferry/kernel_ops/scatter_add.h"

namespace opferry {

using kernel_ops::scatter_add_;

inline Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index,
                          const Tensor& source) {
  return opferry::scatter_add_(opferry::clone(self, MemoryFormat::Contiguous), dim, index, source);
}

}  // namespace opferry
