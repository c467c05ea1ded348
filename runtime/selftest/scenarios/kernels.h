// Kernels for tests of ordering. They name no framework.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

static __global__ void store(int* destination, int value) { *destination = value; }

static __global__ void spin(uint64_t nanoseconds) {
  const auto now = [] {
    uint64_t time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const uint64_t start = now(); now() - start < nanoseconds;) {
  }
}

// Holds up the stream for far longer than the host needs to get ahead of it.
static inline void keep_busy(cudaStream_t stream) { spin<<<1, 1, 0, stream>>>(100'000'000); }

// Only a reader that waits for the stream sees the value.
static inline void store_late(int* destination, int value, cudaStream_t stream) {
  keep_busy(stream);
  store<<<1, 1, 0, stream>>>(destination, value);
}
