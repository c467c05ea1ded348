// What python/paddle calls through ctypes, so that Python and C++ share one state.
#include <cstdint>
#include <map>
#include <memory>

#include "opferry/cuda/kernel.h"
#include "opferry/target/gpu.h"
#include "paddle_gpu.h"

namespace {

namespace gpu = opferry::target::gpu;
using Block = std::shared_ptr<phi::Allocation>;
using phi::backends::gpu::CUDAGraph;

constexpr int kBlocks = 256;
constexpr int kThreads = 256;

__global__ void fill_kernel(float* result, int64_t count, float value) {
  OPFERRY_KERNEL_LOOP_TYPE(i, count, int64_t) result[i] = value;
}

__global__ void add_kernel(float* result, int64_t count, const float* a, const float* b) {
  OPFERRY_KERNEL_LOOP_TYPE(i, count, int64_t) result[i] = a[i] + b[i];
}

__global__ void matmul_kernel(float* result, int64_t side, const float* a, const float* b) {
  OPFERRY_KERNEL_LOOP_TYPE(i, side * side, int64_t) {
    float sum = 0;
    for (int64_t k = 0; k < side; ++k) sum += a[i - i % side + k] * b[k * side + i % side];
    result[i] = sum;
  }
}

}  // namespace

extern "C" {

int64_t double_device_count() { return gpu::device_count(); }
void double_set_device(int device) { gpu::set_device(device); }

cudaStream_t double_current_stream(int device) { return gpu::current_stream(device); }

void double_set_stream(int device, phi::StreamId handle) {
  static auto& streams = *new std::map<phi::StreamId, phi::CUDAStream>;
  const auto entry = streams.try_emplace(handle, phi::GPUPlace(device), phi::Stream(handle)).first;
  gpu::context_of(device).SetCUDAStream(&entry->second, /*clear=*/false);
}

cudaStream_t double_stream_of(int device, phi::GPUContext::Library library) {
  return gpu::context_of(device).stream_of(library);
}

Block* double_allocate(int device, size_t bytes) {
  return new Block(gpu::context_of(device).allocate(bytes));
}
void* double_address(const Block* block) { return (*block)->ptr(); }
void double_free(const Block* block) { delete block; }

int64_t double_memory_usage(int device, bool reserved, bool peak) {
  const auto [now, most] = gpu::memory_usage(device, reserved);
  return peak ? most : now;
}
void double_reset_peaks(int device) { gpu::reset_peak_memory_usage(device); }
void double_empty_cache(int device) { gpu::release_cached_memory(device); }

int64_t double_is_capturing() { return paddle::platform::IsCUDAGraphCapturing() ? 1 : 0; }
void double_begin_capture(int device, cudaStreamCaptureMode mode, int64_t pool) {
  paddle::platform::BeginCUDAGraphCapture(phi::GPUPlace(device), mode, pool);
}
CUDAGraph* double_end_capture() { return paddle::platform::EndCUDAGraphCapture().release(); }
void double_replay(CUDAGraph* graph) { graph->Replay(); }
void double_destroy_graph(const CUDAGraph* graph) { delete graph; }

void double_fill(cudaStream_t stream, float* result, int64_t count, float value) {
  fill_kernel<<<kBlocks, kThreads, 0, stream>>>(result, count, value);
}
void double_add(cudaStream_t stream, float* result, int64_t count, const float* a, const float* b) {
  add_kernel<<<kBlocks, kThreads, 0, stream>>>(result, count, a, b);
}
/// Of square matrices.
void double_matmul(cudaStream_t stream, float* result, int64_t side, const float* a,
                   const float* b) {
  matmul_kernel<<<kBlocks, kThreads, 0, stream>>>(result, side, a, b);
}

}  // extern "C"
