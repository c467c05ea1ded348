// Shows which stream and whose memory a call uses.
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

using torch::Tensor;

__global__ void increment_kernel(float* to, const float* from, int64_t count, int64_t delay) {
  for (const int64_t start = clock64(); clock64() - start < delay;) {
  }
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i] + 1;
}

void increment(const Tensor& to, const Tensor& from, int64_t delay) {
  increment_kernel<<<1, 256>>>(to.data_ptr<float>(), from.data_ptr<float>(), from.numel(), delay);
}

// Through a temporary, which is freed while its kernels are still queued.
Tensor plus_two(const Tensor& x, int64_t delay) {
  const c10::cuda::CUDAGuard guard(x.device());
  const Tensor between = torch::empty_like(x);
  const Tensor y = torch::empty_like(x);
  increment(between, x, delay);
  increment(y, between, 0);
  return y;
}

// Reads `x` late, on a side stream that nothing waits for.
void copy_in_background(const Tensor& to, const Tensor& x, int64_t delay, bool record) {
  const auto side = at::cuda::getStreamFromPool();
  at::cuda::CUDAEvent ready;
  ready.record();
  ready.block(side);
  const at::cuda::CUDAStreamGuard guard(side);
  increment(to, x, delay);
  if (record) x.record_stream(side);
}

void bind_streams(py::module_ m) {
  m.def("plus_two", &plus_two, py::arg("x"), py::arg("delay") = 0);
  m.def("copy_in_background", &copy_in_background);
  m.def("current", [](const std::optional<Tensor>&) {
    return reinterpret_cast<uintptr_t>(at::cuda::getCurrentCUDAStream().stream());
  });
  m.def("empty_under_guard", [](const Tensor& x) {
    const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
    return torch::empty_like(x);
  });
  m.def("pool_bytes", [] {
    const auto stats = c10::cuda::CUDACachingAllocator::getDeviceStats(0);
    return std::make_pair(stats.allocated_bytes[0].current, stats.reserved_bytes[0].current);
  });
  m.def("empty_cache", [] { c10::cuda::CUDACachingAllocator::emptyCache(); });
}
