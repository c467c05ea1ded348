"""The programs that a script starts. None is run: nvcc's version is known, and cmake's options
are noted for the reader of the CMake files."""

import posixpath
import re
from collections.abc import Callable
from typing import Any

from opferry.build_reader.assumptions import CUDA_VERSION
from opferry.build_reader.choices import Run
from opferry.build_reader.scripts.values import Builtin, Record, Unknown, items_of, text_of
from opferry.build_reader.targets import cmake_options

_NVCC_BANNER = f"nvcc\nCuda compilation tools, release {CUDA_VERSION}, V{CUDA_VERSION}.88\n"


class Programs:
    def __init__(self, run: Run) -> None:
        self._run = run

    def functions(self) -> dict[str, Builtin]:
        functions: dict[str, Callable[..., Any]] = {
            **dict.fromkeys(["subprocess.check_output", "subprocess.getoutput"], self._output),
            **dict.fromkeys(["subprocess.Popen", "subprocess.run"], self._process),
            **dict.fromkeys(["os.system", "subprocess.call", "subprocess.check_call"], self.status),
        }
        return {name: Builtin(function, tolerant=True) for name, function in functions.items()}

    def status(self, *command: Any, **options: Any) -> int | Unknown:
        return 0 if isinstance(self._output(*command, **options), str) else Unknown()

    def _process(self, *command: Any, **options: Any) -> Record | Unknown:
        output = self._output(*command, **options)
        return Record({"returncode": 0, "stdout": output}) if isinstance(output, str) else output

    def _output(self, args: Any, *_: Any, **__: Any) -> str | Unknown:
        words = args.split() if isinstance(args, str) else list(map(text_of, items_of(args)))
        if re.search(r"nvcc\W* (-V|--version)$", " ".join(words)):
            return _NVCC_BANNER
        if posixpath.basename(words[0]) == "cmake":
            self._run.cmake_options |= cmake_options(words)
        return Unknown()
