# What a setup.py takes from PyTorch's build module, and what it asks about PyTorch's own build.
version: 1
rules:
  - id: build.module
    python_build: torch.utils.cpp_extension
    to: opferry_runtime.cpp_extension

  - id: build.extensions
    python_build:
      [torch.utils.cpp_extension.BuildExtension, torch.utils.cpp_extension.CppExtension,
       torch.utils.cpp_extension.CUDAExtension, torch.utils.cpp_extension.load,
       torch.utils.cpp_extension.load_inline]
    to: opferry_runtime.cpp_extension.$name

  - id: build.folders
    python_build:
      [torch.utils.cpp_extension.CUDA_HOME, torch.utils.cpp_extension.CUDNN_HOME,
       torch.utils.cpp_extension.HIP_HOME, torch.utils.cpp_extension.ROCM_HOME,
       torch.utils.cpp_extension._find_cuda_home, torch.utils.cpp_extension._join_cuda_home,
       torch.utils.cpp_extension._get_build_directory, torch.utils.cpp_extension.include_paths,
       torch.utils.cpp_extension.library_paths]
    to: opferry_runtime.cpp_extension.$name

  - id: build.compilers
    python_build:
      [torch.utils.cpp_extension.COMMON_NVCC_FLAGS, torch.utils.cpp_extension._get_cuda_arch_flags,
       torch.utils.cpp_extension.get_cxx_compiler, torch.utils.cpp_extension.is_ninja_available]
    to: opferry_runtime.cpp_extension.$name

  - id: build.platform
    python_build:
      [torch.utils.cpp_extension.IS_HIP_EXTENSION, torch.utils.cpp_extension.IS_LINUX,
       torch.utils.cpp_extension.IS_MACOS, torch.utils.cpp_extension.IS_WINDOWS]
    to: opferry_runtime.cpp_extension.$name

  - id: build.version
    python_build: [torch.__version__, torch.version.__version__]
    to: opferry_runtime.framework.PYTORCH_VERSION
    caveat: there is no PyTorch to ask, so this is the release that the runtime reproduces
    hint: a test for a feature stays right; check any file name or label that is made from it

  - id: build.pytorch_folder
    python_build:
      [torch.__file__, torch.__path__, torch._C.__file__, torch.utils.cpp_extension.TORCH_LIB_PATH,
       torch.utils.cpp_extension._TORCH_PATH]
    unsupported: this leads to PyTorch's own headers and libraries, which the build no longer has
    hint: >-
      use include_paths() and library_paths() of opferry_runtime.cpp_extension; an extension has
      them already

  - id: build.pytorch_flags
    python_build:
      [torch.__config__.show, torch.version.git_version, torch._C._PYBIND11_BUILD_ABI,
       torch._C._PYBIND11_COMPILER_TYPE, torch._C._PYBIND11_STDLIB, torch._C._cxx_flags]
    unsupported: this tells how PyTorch itself was built, which no longer matters
    hint: "remove it: the runtime passes the flags that match the framework"

  - id: build.pytorch_steps
    python_build:
      [torch.utils.cpp_extension._check_cuda_version, torch.utils.cpp_extension._run_ninja_build,
       torch.utils.cpp_extension._write_ninja_file,
       torch.utils.cpp_extension.check_compiler_ok_for_platform,
       torch.utils.cpp_extension.get_compiler_abi_compatibility_and_version,
       torch.utils.cpp_extension.verify_ninja_availability]
    unsupported: this is a step of PyTorch's own build, which the runtime's does not have
    hint: "remove it: the runtime needs no ninja, and takes its compilers from CXX and CUDA_HOME"

  - id: build.sycl
    python_build: [torch.utils.cpp_extension.SYCL_HOME, torch.utils.cpp_extension.SyclExtension]
    unsupported: only CPU and CUDA extensions are converted
    hint: remove this branch of the build
