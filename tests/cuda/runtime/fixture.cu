#include <kernels.h>

#include "fixture.h"
#include "opferry/cuda/device.h"
#include "opferry/cuda/memory.h"

static __global__ void unpack_philox(uint64_t* seed_and_offset, opferry::PhiloxState state) {
  const auto [seed, offset] = opferry::unpack(state);
  seed_and_offset[0] = seed;
  seed_and_offset[1] = offset;
}

void hold_up(cudaStream_t stream) { keep_busy(stream); }

void write_late(void* destination, int value, cudaStream_t stream) {
  store_late(static_cast<int*>(destination), value, stream);
}

void write_philox(void* seed_and_offset, opferry::PhiloxState state, cudaStream_t stream) {
  unpack_philox<<<1, 1, 0, stream>>>(static_cast<uint64_t*>(seed_and_offset), state);
}

void OnGpu::SetUp() {
  if (!opferry::cuda_is_available()) GTEST_SKIP() << "there is no GPU";
  // Loading a kernel on its first launch waits for the device, and would hide a missing wait.
  cudaFuncAttributes attributes{};
  OPFERRY_CUDA_CHECK(cudaFuncGetAttributes(&attributes, spin));
  OPFERRY_CUDA_CHECK(cudaFuncGetAttributes(&attributes, store));
  opferry::empty_cache();
}

void OnGpu::TearDown() {
  if (IsSkipped()) return;
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(opferry::current_stream(), opferry::default_stream());
}
