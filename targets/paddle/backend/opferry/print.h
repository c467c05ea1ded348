// Streams a tensor.
#pragma once

#include <ostream>

#include "opferry/detail/print_tensor.h"

// In the tensor's namespace, where argument-dependent lookup finds it.
namespace paddle {

inline std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return opferry::detail::print_tensor(out, tensor);
}

}  // namespace paddle
