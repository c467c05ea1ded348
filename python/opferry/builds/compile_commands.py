"""`python -m opferry.builds.compile_commands ROOT CUDA_HOME TARGET REQUESTS`, for --verify.

It prints the commands to run, for the framework whose package is the folder TARGET.
They are asked of the build module in ROOT's own runtime. A request is a kind (`cpp`, `host` for C++
in a CUDA extension, or `cuda`), a source and its flags. In the requests and in the commands each
word ends in a null, and each list of words in another.
"""

import importlib
import os
import sys
import types
from pathlib import Path


def main(root: str, cuda_home: str, target: str, requests: str) -> None:
    if cuda_home:
        os.environ["CUDA_HOME"] = cuda_home
    if target and os.path.dirname(target) not in sys.path:
        sys.path.append(os.path.dirname(target))  # It was found through PYTHONPATH.
    # ROOT stays off the search path, so that none of the project's modules can be imported.
    runtime = sys.modules["opferry_runtime"] = types.ModuleType("opferry_runtime")
    runtime.__path__ = [os.path.join(root, "opferry_runtime")]
    build = importlib.import_module("opferry_runtime.cpp_extension")
    for request in os.fsdecode(Path(requests).read_bytes()).split("\0\0")[:-1]:
        kind, source, *flags = request.split("\0")
        has_cuda = kind == "cuda" or (kind == "host" and cuda_home)
        make = build.CUDAExtension if has_cuda else build.CppExtension
        # The build chooses the compiler by the suffix, which a header or a .CU file would not do.
        stand_in, language = ("a.cu", "cu") if kind == "cuda" else ("a.cpp", "c++")
        extension = make("extension", [stand_in], extra_compile_args=flags)
        command = [*build.compiler_for(extension, stand_in), "-x", language, "-c", source]
        sys.stdout.buffer.write(os.fsencode("".join(f"{word}\0" for word in [*command, ""])))


if __name__ == "__main__":
    main(*sys.argv[1:])
