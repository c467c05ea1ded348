"""Running g++ and nvcc, and remembering each verdict for as long as its inputs stay the same."""

import functools
import hashlib
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from support import Framework, cuda_home, run
from support.process import Argument

# What the build of a converted project passes, as PyTorch's does.
NVCC_DEFAULTS = (
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
)
_DISTRIBUTIONS = {"paddle": "paddlepaddle", "torch": "torch"}


@dataclass(frozen=True)
class Verdict:
    ok: bool
    messages: str
    inputs: dict[str, str]  # The digest of each file read, except system headers.
    output: str

    @property
    def first_error(self) -> str:
        lines = self.messages.splitlines()
        return next((line for line in lines if re.search(r"\berror\b", line)), self.messages)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _prerequisites(rule: Path) -> list[Path]:
    """The files that a Makefile rule of the compiler names."""
    words = re.findall(r"(?:\\ |[^\s\\])+", rule.read_text().partition(":")[2])
    return [Path(word.replace("\\ ", " ")).resolve() for word in words]


@functools.cache
def _version(program: str) -> str:
    return run([program, "--version"]).stdout


class Compiler:
    """Compiles against one framework. Threads may share it."""

    def __init__(self, framework: Framework, common_headers: Sequence[str], cache: Path) -> None:
        self.framework = framework
        self._common_headers = common_headers
        self._cache = cache / framework.package
        self._cache.mkdir(parents=True, exist_ok=True)
        self._version = version(_DISTRIBUTIONS[framework.package])
        self._precompiling = threading.Lock()

    def cxx(self, source: Path, flags: Sequence[str], *, syntax_only: bool = False) -> Verdict:
        command = [*self._cxx(), *flags, "-include", self._precompiled(), source]
        return self._run([*command, "-fsyntax-only" if syntax_only else "-c"])

    def plain_cxx(self, source: Path, flags: Sequence[str]) -> Verdict:
        """With no precompiled header."""
        return self._run([*self._cxx(), *flags, "-c", source])

    def cuda(self, source: Path, flags: Sequence[str], *, syntax_only: bool = False) -> Verdict:
        """With `syntax_only`, one pass of nvcc's front end checks both host and device code."""
        framework = [re.sub("^-isystem", "-isystem=", f) for f in self.framework.compile_flags]
        command = [cuda_home() / "bin/nvcc", "-std=c++17", "-w", "-arch=sm_80", *NVCC_DEFAULTS]
        stages = ["-ptx", "-fdevice-syntax-only"] if syntax_only else ["-c"]
        return self._run([*command, *framework, *flags, *stages, source])

    def _cxx(self) -> list[str]:
        options = ["-std=c++17", "-O0", "-w", "-fPIC", "-fvisibility=hidden", "-fopenmp"]
        return ["g++", *options, *self.framework.compile_flags, f"-isystem{cuda_home()}/include"]

    def _precompiled(self) -> Path:
        """A header of the framework's own headers, which take most of a small file's time."""
        text = "".join(f"#include <{name}>\n" for name in self._common_headers)
        header = self._cache / f"{self._key([*self._cxx(), text])}.h"
        with self._precompiling:
            if not Path(f"{header}.gch").exists():
                header.write_text(text)
                run([*self._cxx(), "-xc++-header", header, "-o", f"{header}.new"])
                Path(f"{header}.new").rename(f"{header}.gch")
        return header

    def _key(self, command: Sequence[Argument]) -> str:
        words = [self._version, _version(str(command[0])), *map(str, command)]
        return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:32]

    def _run(self, command: Sequence[Argument]) -> Verdict:
        """Failures are not remembered: a missing header leaves no list of inputs."""
        record = self._cache / f"{self._key(command)}.json"
        if record.exists():
            verdict = Verdict(**json.loads(record.read_text()))
            if all(_digest(Path(path)) == digest for path, digest in verdict.inputs.items()):
                return verdict
            record.unlink()
        output, rule = record.with_suffix(".o"), record.with_suffix(".d")
        result = run([*command, "-MMD", "-MF", rule, "-o", output], status=None)
        if result.returncode != 0:
            return Verdict(False, result.stderr + result.stdout, {}, "")
        inputs = {str(path): _digest(path) for path in _prerequisites(rule)}
        verdict = Verdict(True, "", inputs, str(output))
        record.with_suffix(".new").write_text(json.dumps(asdict(verdict)))
        record.with_suffix(".new").rename(record)
        return verdict
