from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="gemm",
    ext_modules=[CUDAExtension("gemm", ["gemm.cu"], include_dirs=["third_party/cutlass/include"])],
    cmdclass={"build_ext": BuildExtension},
)
