# What a setup.py asks PyTorch about the machine and its features, to choose what to build.
version: 1
rules:
  - id: build.cmake_prefix_path
    python_build: torch.utils.cmake_prefix_path
    to: opferry_runtime.framework.CMAKE_PREFIX_PATH

  - id: build.cuda_architecture_flags
    python_build: torch._C._cuda_getArchFlags
    to: opferry_runtime.framework.cuda_architecture_flags
    caveat: this gives the architectures that the extension is built for, not the framework's
    hint: set TORCH_CUDA_ARCH_LIST to choose them

  - id: build.cuda_architectures
    python_build: torch.cuda.get_arch_list
    to: opferry_runtime.framework.cuda_architectures
    caveat: this gives the architectures that the extension is built for, not the framework's
    hint: set TORCH_CUDA_ARCH_LIST to choose them

  - id: build.cuda_current_device
    python_build: torch.cuda.current_device
    to: opferry_runtime.framework.cuda_current_device

  - id: build.cuda_device_capability
    python_build: torch.cuda.get_device_capability
    to: opferry_runtime.framework.cuda_device_capability

  - id: build.cuda_device_count
    python_build: torch.cuda.device_count
    to: opferry_runtime.framework.cuda_device_count

  - id: build.cuda_device_name
    python_build: torch.cuda.get_device_name
    to: opferry_runtime.framework.cuda_device_name

  - id: build.cuda_device_properties
    python_build: torch.cuda.get_device_properties
    to: opferry_runtime.framework.cuda_device_properties
    caveat: the properties that the runtime gives are name, major and minor
    hint: check that the script reads no other

  - id: build.cuda_is_available
    python_build: torch.cuda.is_available
    to: opferry_runtime.framework.cuda_is_available

  - id: build.cuda_is_built
    python_build: [torch.backends.cuda.is_built, torch.cuda._is_compiled]
    to: opferry_runtime.framework.cuda_is_built

  - id: build.cuda_version
    python_build: torch.version.cuda
    to: opferry_runtime.framework.CUDA_VERSION

  - id: build.cudnn_is_available
    python_build: torch.backends.cudnn.is_available
    to: opferry_runtime.framework.cudnn_is_available

  - id: build.cudnn_version
    python_build: torch.backends.cudnn.version
    to: opferry_runtime.framework.cudnn_version

  - id: build.describe_other_device
    python_build:
      [torch.xpu.current_device, torch.xpu.get_device_capability, torch.xpu.get_device_name]
    to: opferry_runtime.framework.describe_other_device

  - id: build.has_cuda
    python_build: [torch._C._has_cuda, torch.has_cuda]
    to: opferry_runtime.framework.HAS_CUDA

  - id: build.has_cudnn
    python_build: [torch._C._has_cudnn, torch.has_cudnn]
    to: opferry_runtime.framework.HAS_CUDNN

  - id: build.has_mkl
    python_build: [torch._C._has_mkldnn, torch._C.has_mkl, torch.has_mkl, torch.has_mkldnn]
    to: opferry_runtime.framework.HAS_MKL

  - id: build.has_openmp
    python_build: [torch._C.has_openmp, torch.has_openmp]
    to: opferry_runtime.framework.HAS_OPENMP

  - id: build.has_other_device
    python_build: [torch._C._has_mps, torch._C._has_xpu, torch.has_mps]
    to: opferry_runtime.framework.HAS_OTHER_DEVICE

  - id: build.hip_version
    python_build: [torch.version.hip, torch.version.rocm]
    to: opferry_runtime.framework.HIP_VERSION

  - id: build.is_debug_build
    python_build: torch.version.debug
    to: opferry_runtime.framework.IS_DEBUG_BUILD

  - id: build.mkl_is_available
    python_build: [torch.backends.mkl.is_available, torch.backends.mkldnn.is_available]
    to: opferry_runtime.framework.mkl_is_available

  - id: build.mps_is_available
    python_build: [torch.backends.mps.is_available, torch.backends.mps.is_built]
    to: opferry_runtime.framework.mps_is_available

  - id: build.openmp_is_available
    python_build: torch.backends.openmp.is_available
    to: opferry_runtime.framework.openmp_is_available

  - id: build.add_on_is_available
    python_build:
      [torch.is_mlu_available, torch.is_musa_available, torch.mlu.is_available,
       torch.musa.is_available, torch.npu.is_available]
    add_on: true
    to: opferry_runtime.framework.other_device_is_available

  - id: build.other_device_is_available
    python_build: [torch.xpu._is_compiled, torch.mps.is_available, torch.xpu.is_available]
    to: opferry_runtime.framework.other_device_is_available

  - id: build.parallel_info
    python_build: [torch._C._parallel_info, torch.__config__.parallel_info]
    to: opferry_runtime.framework.parallel_info

  - id: build.uses_cxx11_abi
    python_build: torch._C._GLIBCXX_USE_CXX11_ABI
    to: opferry_runtime.framework.USES_CXX11_ABI

  - id: build.compiled_with_cxx11_abi
    python_build: torch.compiled_with_cxx11_abi
    to: opferry_runtime.framework.uses_cxx11_abi

  - id: build.version_class
    python_build: torch.torch_version.TorchVersion
    to: opferry_runtime.framework.Version
