// Writing elements on bare CUDA; runtime/paddle/opferry/target/elements.h says what each must do.
#pragma once

#include "opferry/target/tensor.h"

namespace opferry::target {

void fill(const Tensor& tensor, const void* element);
void copy(const Tensor& destination, const Tensor& source);
Tensor cast(const Tensor& source, DataType dtype);
void transfer(const Tensor& destination, const Tensor& source);

}  // namespace opferry::target
