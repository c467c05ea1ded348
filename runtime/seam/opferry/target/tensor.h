// The seam, part 2: a tensor's description and its memory.
//
// The core checks arguments, works out all sizes and strides, and makes the right GPU current
// before it calls these. All but `defined` and `is_same` take defined tensors. A failure throws.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "opferry/array_ref.h"
#include "opferry/device.h"
#include "opferry/target/gpu.h"
#include "opferry/target/types.h"

namespace opferry::target {

bool defined(const Tensor& tensor);

/// Whether both handles refer to one tensor, or both to none.
bool is_same(const Tensor& a, const Tensor& b);

DataType dtype(const Tensor& tensor);

/// The two lists last as long as the tensor. Strides count elements.
IntArrayRef sizes(const Tensor& tensor);
IntArrayRef strides(const Tensor& tensor);

bool is_pinned(const Tensor& tensor);

/// A GPU with its index, or the CPU with none. Pinned memory belongs to the CPU.
Device device(const Tensor& tensor);

/// The block of memory that a tensor shares with its views.
struct Storage {
  char* data;
  int64_t bytes;
  int64_t offset;  ///< of the tensor's first element, in bytes
};

Storage storage(const Tensor& tensor);

/// What owns that memory; null if the tensor has none.
const std::shared_ptr<gpu::Allocation>& allocation(const Tensor& tensor);

/// New storage, as a tensor to take views of. `bytes` may be 0. On a GPU it comes from the pool of
/// the current stream, or of the graph that is being captured.
Tensor allocate(int64_t bytes, Device device, bool pinned);

/// Likewise for the caller's memory. `release`, if set, is called when its last view is gone.
/// A GPU with no index is the one that holds `data`.
Tensor wrap(void* data, int64_t bytes, Device device, std::function<void(void*)> release);

/// A new tensor on the storage of `base`, starting `offset` bytes into that storage. A back end may
/// add an overload for a `base` that can be used up.
Tensor view(const Tensor& base, DataType dtype, IntArrayRef sizes, IntArrayRef strides,
            int64_t offset);

/// Gives `tensor`, and so every handle to it, the description and storage of `source`.
void rebind(const Tensor& tensor, const Tensor& source);

}  // namespace opferry::target
