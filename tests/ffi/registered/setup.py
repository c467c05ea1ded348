from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="registered",
    version="1",
    ext_modules=[CppExtension("registered", ["classes.cpp", "operators.cpp"])],
    cmdclass={"build_ext": BuildExtension},
)
