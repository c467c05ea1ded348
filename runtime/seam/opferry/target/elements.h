// The seam, part 3: writing elements that the core cannot reach from the host.
//
// Each call queues its work on the current stream of the current GPU and need not wait for it.
// No tensor is empty, and a destination never overlaps itself.
#pragma once

#include "opferry/target/tensor.h"

namespace opferry::target {

/// Sets each element of a GPU tensor, whatever its strides, to the bytes at `element` on the host.
void fill(const Tensor& tensor, const void* element);

/// Copies between tensors of one dtype and size on one GPU, whatever their strides.
void copy(const Tensor& destination, const Tensor& source);

/// The same between tensors of different dtypes.
void cast(const Tensor& destination, const Tensor& source);

/// Copies between 1-d, contiguous tensors of one dtype and size on different devices.
void transfer(const Tensor& destination, const Tensor& source);

}  // namespace opferry::target
