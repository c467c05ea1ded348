from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="routed",
    py_modules=["offered"],
    ext_modules=[
        CUDAExtension("routed", ["routed.cpp"], extra_compile_args={"nvcc": ["--use_fast_math"]})
    ],
    cmdclass={"build_ext": BuildExtension},
)
