# Streams, devices and checks of the stable ABI.
version: 1
rules:
  - id: stable.cuda.stream
    function: aoti_torch_get_current_cuda_stream
    to: opferry::stable::get_current_cuda_stream($args)
    include: opferry/cuda/shim.h
    examples:
      - compile: |
          #include <torch/csrc/stable/tensor.h>
          extern "C" AOTITorchError aoti_torch_get_current_cuda_stream(int32_t, void**);
          cudaStream_t stable_stream(const torch::stable::Tensor& x) {
            void* stream = nullptr;
            TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(x.get_device_index(),
                                   &stream));
            return static_cast<cudaStream_t>(stream);
          }

  - id: stable.cuda.cublas
    function: torch_get_current_cuda_blas_handle
    to: opferry::stable::get_current_cuda_blas_handle($args)
    include: opferry/cuda/shim.h
    examples:
      - compile: |
          #include <torch/csrc/stable/c/shim.h>
          int stable_cublas(void** handle) { return torch_get_current_cuda_blas_handle(handle); }

  - id: stable.cuda.check
    macro: STD_CUDA_CHECK
    to: OPFERRY_CUDA_CHECK
    include: opferry/cuda/check.h
    examples:
      - compile: |
          #include <torch/csrc/stable/macros.h>
          void stable_check() { STD_CUDA_CHECK(cudaDeviceSynchronize()); }

  - id: stable.cuda.launch_check
    macro: STD_CUDA_KERNEL_LAUNCH_CHECK
    to: OPFERRY_CUDA_KERNEL_LAUNCH_CHECK
    include: opferry/cuda/check.h
    examples:
      - compile: |
          #include <torch/csrc/stable/macros.h>
          void stable_launch_check() { STD_CUDA_KERNEL_LAUNCH_CHECK(); }

  - id: stable.cuda.guard
    type: torch::stable::accelerator::DeviceGuard
    to: opferry::stable::DeviceGuard
    include: opferry/stable.h
    examples:
      - compile: |
          #include <torch/csrc/stable/accelerator.h>
          void stable_guard(int index) {
            const torch::stable::accelerator::DeviceGuard guard{index};
          }

  - id: stable.cuda.guard_members
    constructor: torch::stable::accelerator::DeviceGuard
    method: torch::stable::accelerator::DeviceGuard::set_index
    keep: true
    examples:
      - compile: |
          #include <torch/csrc/stable/accelerator.h>
          void stable_switch() { torch::stable::accelerator::DeviceGuard(0).set_index(1); }

  - id: stable.cuda.current_device
    function: torch::stable::accelerator::getCurrentDeviceIndex
    to: static_cast<int32_t>(opferry::current_device())
    include: opferry/device_guard.h
    examples:
      - compile: |
          #include <torch/csrc/stable/accelerator.h>
          int stable_device() { return torch::stable::accelerator::getCurrentDeviceIndex(); }
