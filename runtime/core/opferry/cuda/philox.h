// The seed and offset that a kernel is given for its Philox generator.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <tuple>

namespace opferry {

// Holds the values themselves or, in a captured graph, where each replay will find them.
struct PhiloxState {
  union Payload {
    uint64_t val;
    int64_t* ptr;
  };

  PhiloxState() = default;
  PhiloxState(uint64_t seed, uint64_t offset) : seed_{seed}, offset_{offset} {}
  PhiloxState(int64_t* seed, int64_t* offset, uint64_t offset_in_graph)
      : offset_intragraph_(offset_in_graph), captured_(true) {
    seed_.ptr = seed;
    offset_.ptr = offset;
  }

  Payload seed_{};
  Payload offset_{};
  uint64_t offset_intragraph_ = 0;
  bool captured_ = false;
};

// The seed and the offset. Call it in the kernel: a captured state points to device memory.
__host__ __device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxState state) {
  if (!state.captured_) return {state.seed_.val, state.offset_.val};
  return {static_cast<uint64_t>(*state.seed_.ptr),
          static_cast<uint64_t>(*state.offset_.ptr) + state.offset_intragraph_};
}

}  // namespace opferry
