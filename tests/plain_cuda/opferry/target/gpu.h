// The GPU seam on bare CUDA. opferry's runtime/seam/ has the contracts.
//
// It keeps the traits of Paddle that the core has to cope with: the default stream is not
// stream 0, freed memory is cached for each stream, a block is held only for work that is already
// queued, and a graph replays on the stream that captured it. The current stream is per thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "opferry/bare/allocation.h"
#include "opferry/bare/devices.h"

namespace opferry::target::gpu {

int device_count();
std::string why_no_device();
int current_device();
void set_device(int device);
void wait_for_current_stream(int device);
bool& deterministic_flag();

std::pair<uint64_t, uint64_t> advance_philox(int device, uint64_t increment);
void seed_philox(int device, uint64_t seed);

using bare::Allocation;
using bare::AllocationDeleter;

std::shared_ptr<Allocation> allocate(int device, size_t bytes, CUstream_st* stream);
void hold_for_queued_work(Allocation* allocation, CUstream_st* stream);
void release_cached_memory(int device);
std::pair<int64_t, int64_t> memory_usage(int device, bool reserved);
void reset_peak_memory_usage(int device);

#define OPFERRY_TARGET_HAS_STREAMS

using SavedStream = CUstream_st*;

CUstream_st* current_stream(int device);
CUstream_st* default_stream(int device);
SavedStream exchange_stream(int device, CUstream_st* stream);
void restore_stream(int device, SavedStream stream);

struct Graph : bare::Graph {
  Graph(int device, int capture_mode) : bare::Graph(current_stream(device), capture_mode) {}
};

}  // namespace opferry::target::gpu
