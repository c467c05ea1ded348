// Makes the runtime's GPU calls one by one, for test_cpu_paddle.py.
#include <functional>
#include <map>
#include <string>

#include "opferry/cuda.h"
#include "opferry/extension.h"

namespace {

using namespace opferry;

const std::map<std::string, std::function<void()>> kGpuCalls = {
    {"current_device", [] { current_device(); }},
    {"set_device", [] { set_device(0); }},
    {"device_guard", [] { DeviceGuard(Device("cuda:0")); }},
    {"synchronize", [] { synchronize(); }},
    {"device_properties", [] { device_properties(0); }},
    {"current_stream", [] { current_stream(); }},
    {"default_stream", [] { default_stream(0); }},
    {"stream_from_pool", [] { stream_from_pool(true); }},
    {"external_stream", [] { external_stream(cudaStreamPerThread, 0); }},
    {"event", [] { Event().record(); }},
    {"cublas_handle", [] { cublas_handle(); }},
    {"raw_alloc", [] { raw_alloc(64); }},
    {"device_stats", [] { device_stats(0); }},
    {"generator", [] { default_cuda_generator(); }},
    {"graph", [] { CudaGraph().capture_begin(); }},
    {"factory", [] { zeros({2}, kCUDA); }},
    {"move", [] { to(zeros({2}), kCUDA); }},
    {"pin_memory", [] { pin_memory(zeros({2})); }},
};

// record_stream on a GPU needs Paddle's blocks to be owned in the way that its CPU ones are.
bool hook_deleter(const Tensor& tensor) {
  const auto& block = target::allocation(tensor);
  detail::record_stream(block, Stream(Stream::DEFAULT, kCPU));
  const auto* deleter = std::get_deleter<target::gpu::AllocationDeleter>(block);
  return deleter != nullptr && deleter->target<detail::HoldOnRelease>() != nullptr;
}

}  // namespace

PYBIND11_MODULE(cpu_paddle, module) {
  module.attr("gpu_calls") = py::dict();
  for (const auto& [name, call] : kGpuCalls)
    module.attr("gpu_calls")[name.c_str()] = py::cpp_function(call);
  module.def("harmless_calls", [] {
    empty_cache();
    cuda_manual_seed_all(1);
    return std::tuple(int{device_count()}, cuda_is_available());
  });
  module.def("hook_deleter", hook_deleter);
}
