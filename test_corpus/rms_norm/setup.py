from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CppExtension, CUDAExtension

if CUDA_HOME:
    extension = CUDAExtension(
        "rms_norm",
        ["csrc/rms_norm.cpp", "csrc/rms_norm.cu"],
        define_macros=[("WITH_CUDA", None)],
        depends=["csrc/rms_norm.h"],
    )
else:
    extension = CppExtension("rms_norm", ["csrc/rms_norm.cpp"], depends=["csrc/rms_norm.h"])

setup(
    name="rms-norm",
    version="1.0",
    install_requires=["torch>=2.1"],
    ext_modules=[extension],
    cmdclass={"build_ext": BuildExtension},
)
