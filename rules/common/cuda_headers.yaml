# PyTorch's CUDA headers. Each brings in the toolkit headers that the original did.
version: 1
rules:
  - id: cuda.header.guard
    header: [c10/cuda/CUDAGuard.h, c10/core/StreamGuard.h]
    to: opferry/cuda/stream_guard.h
    examples:
      - compile: "#include <c10/cuda/CUDAGuard.h>"
      - compile: "#include <c10/core/StreamGuard.h>"

  - id: cuda.header.device_guard
    header: [ATen/DeviceGuard.h, c10/core/DeviceGuard.h]
    to: opferry/device_of.h
    examples:
      - compile: "#include <ATen/DeviceGuard.h>"

  - id: cuda.header.stream
    header: [c10/cuda/CUDAStream.h, c10/cuda/CUDAFunctions.h]
    to: opferry/cuda/stream.h
    examples:
      - compile: "#include <c10/cuda/CUDAStream.h>"

  - id: cuda.header.check
    header: [c10/cuda/CUDAException.h, c10/cuda/CUDAMacros.h]
    to: opferry/cuda/check.h
    examples:
      - compile: "#include <c10/cuda/CUDAException.h>"

  - id: cuda.header.atomics
    header: [ATen/cuda/Atomic.cuh, THC/THCAtomics.cuh, ATen/native/cuda/KernelUtils.cuh]
    to: opferry/cuda/atomics.h
    examples:
      - compile: "#include <ATen/cuda/Atomic.cuh>"
      - compile: "#include <THC/THCAtomics.cuh>"

  - id: cuda.header.warp
    header: [ATen/cuda/DeviceUtils.cuh, THC/THCDeviceUtils.cuh]
    to: opferry/cuda/warp.h
    examples:
      - compile: "#include <ATen/cuda/DeviceUtils.cuh>"

  - id: cuda.header.kernel
    header: ATen/cuda/detail/KernelUtils.h
    to: opferry/cuda/kernel.h
    examples:
      - compile: "#include <ATen/cuda/detail/KernelUtils.h>"

  - id: cuda.header.tensor_info
    header: [ATen/cuda/detail/TensorInfo.cuh, ATen/cuda/detail/IndexUtils.cuh]
    to: opferry/cuda/tensor_info.h
    examples:
      - compile: "#include <ATen/cuda/detail/IndexUtils.cuh>"

  - id: cuda.header.apply_utils
    header: ATen/cuda/CUDAApplyUtils.cuh
    to: opferry/cuda.h
    include: [opferry/cuda/atomics.h, opferry/cuda/tensor_info.h]
    examples:
      - compile: "#include <ATen/cuda/CUDAApplyUtils.cuh>"

  - id: cuda.header.cub
    header: ATen/cuda/cub.cuh
    to: opferry/cuda.h
    include: <cub/cub.cuh>
    examples:
      - compile: "#include <ATen/cuda/cub.cuh>"

  - id: cuda.header.cudnn
    header: ATen/cudnn/*
    to: opferry/cuda/cudnn.h
    examples:
      - compile: "#include <ATen/cudnn/Handle.h>"

  - id: cuda.header.other
    header: [ATen/cuda/*, c10/cuda/*, THC/*, ATen/CUDAGeneratorImpl.h]
    to: opferry/cuda.h
    examples:
      - compile: "#include <ATen/cuda/CUDAContext.h>"
      - compile: "#include <c10/cuda/CUDACachingAllocator.h>"

  - id: cuda.header.availability
    header: torch/cuda.h
    to: opferry/device_guard.h
    examples:
      - compile: "#include <torch/cuda.h>"
