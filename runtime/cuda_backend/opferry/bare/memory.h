// Device memory in stream order, for callers that bring no allocator.
//
// A freed block is reused only on the stream that it was allocated for. One that was allocated
// during a capture, whoever began that, belongs to the graph for as long as the graph exists.
// cudaMallocAsync would not do: freeing needs the stream, which a result may outlive, and a graph
// whose result it allocated can be launched only once.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "opferry/bare/allocation.h"

// Each module has a pool of its own.
#pragma GCC visibility push(hidden)

namespace opferry::bare {

/// `device` need not be current.
std::shared_ptr<Allocation> allocate(int device, size_t bytes, cudaStream_t stream);

/// Freed blocks are reused at once, and never go back to CUDA, which would wait for the device.
void* allocate_pinned(size_t bytes);
void release_pinned(void* address, size_t bytes);

/// `stream` is of the current device.
void hold_for_queued_work(Allocation* allocation, cudaStream_t stream);

/// For memory that is not the pool's: calls `release` once nothing holds it. That is noticed in a
/// later call of this function.
void release_when_idle(Allocation allocation, std::function<void()> release);

/// `device` is current.
void release_cached_memory(int device);
std::pair<int64_t, int64_t> memory_usage(int device, bool reserved);
void reset_peak_memory_usage(int device);

}  // namespace opferry::bare

#pragma GCC visibility pop
