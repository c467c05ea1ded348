from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

extension = CUDAExtension(  # type: ignore[no-untyped-call]
    "gemm", ["gemm.cu"], include_dirs=["third_party/cutlass/include"]
)
setup(name="gemm", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
