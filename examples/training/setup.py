from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="smoothing",
    version="1.0",
    packages=["smoothing"],
    install_requires=["torch>=2.1"],
    ext_modules=[CppExtension("smoothing._ops", ["smooth.cpp"])],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
