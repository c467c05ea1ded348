from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="decay",
    version="1.5",
    packages=["decay"],
    ext_modules=[CppExtension("decay._C", ["decay.cpp"], extra_compile_args=["-O0", "-g0"])],
    cmdclass={"build_ext": BuildExtension},
)
