from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="sample",
    version="1",
    ext_modules=[
        CUDAExtension(
            "sample",
            ["module.cpp", "streams.cu"],
            define_macros=[("WITH_STREAMS", None)],
            extra_compile_args={"cxx": [], "nvcc": ["--use_fast_math"]},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
