"""`python launcher.py COMPILER ARGUMENTS...`: what a scored build runs as its g++ and its nvcc.

It makes real objects as cheaply as it can: unoptimised, for one GPU, and with the framework's own
headers precompiled. It leaves a record of each compilation in $SCOREBOARD_RECORDS. A file that
fails gives an empty object, so that one build shows the faults of all its files.
"""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

_ARCHITECTURE = "sm_80"
# Options of nvcc that choose GPUs, or build for several at once. Each takes a value.
_GPU_OPTIONS = {"-gencode", "--generate-code", "-arch", "--gpu-architecture", "--threads"}
_COSTLY = re.compile(r"-O[0-3s]|-g[0-3]?|-lineinfo")
# g++ reads a precompiled header only under the options that it was made with.
_SHAPES_HEADERS = re.compile(r"-(f|m|std=|pthread|D(NDEBUG|PADDLE_WITH_|_GLIBCXX_|Py_)|isystem)")
_CCACHE = {
    "CCACHE_DEPEND": "1",
    "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
}


def _value(arguments: Sequence[str], option: str) -> str:
    return arguments[arguments.index(option) + 1]


def _cheap(arguments: Sequence[str]) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        if word in _GPU_OPTIONS:
            next(words)
        elif word == "-isystem":
            yield f"-isystem={next(words)}"
        elif word.partition("=")[0] not in _GPU_OPTIONS and not _COSTLY.fullmatch(word):
            yield word


def _precompiled(compiler: str, arguments: Sequence[str]) -> Path:
    """A copy of $SCOREBOARD_HEADER that has been precompiled for these arguments."""
    header = Path(os.environ["SCOREBOARD_HEADER"])
    options = list(filter(_SHAPES_HEADERS.match, arguments))
    shape = sorted({option for option in options if not option.startswith("-isystem")})
    key = hashlib.sha256(repr([header.read_text(), shape]).encode()).hexdigest()[:16]
    copy = header.with_stem(f"{header.stem}-{key}")
    with copy.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not Path(f"{copy}.gch").exists():
            shutil.copyfile(header, copy)
            made = Path(f"{copy}.new")
            subprocess.run([compiler, *options, "-w", "-xc++-header", copy, "-o", made], check=True)
            made.rename(f"{copy}.gch")
    return copy


def _command(compiler: str, arguments: Sequence[str]) -> list[str]:
    cheap = list(_cheap(arguments))
    if Path(compiler).name == "nvcc":
        return [compiler, *cheap, f"-arch={_ARCHITECTURE}", "--Ofast-compile=max"]
    cheap = [word.replace("-isystem=", "-isystem", 1) for word in cheap]
    return [compiler, "-fpch-preprocess", "-include", str(_precompiled(compiler, cheap)), *cheap]


def _prerequisites(rule: Path) -> list[str]:
    """The files that a compiler's Makefile rule names."""
    words = re.findall(r"(?:\\ |[^\s\\])+", rule.read_text().partition(":")[2])
    return [os.path.abspath(word.replace("\\ ", " ")) for word in words]


def main(compiler: str, *arguments: str) -> int:
    if "-c" not in arguments:
        return subprocess.run([compiler, *arguments]).returncode
    source, output = os.path.abspath(_value(arguments, "-c")), _value(arguments, "-o")
    cache = ["ccache"] if shutil.which("ccache") else []
    result = subprocess.run(
        [*cache, *_command(compiler, arguments)],
        env={**os.environ, **_CCACHE},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    rule = Path(_value(arguments, "-MF"))
    compiles = result.returncode == 0
    if not compiles:
        subprocess.run(
            ["g++", "-xc++", "-c", os.devnull, "-o", output, "-MD", "-MF", rule], check=True
        )
    record = {
        "source": source,
        "compiles": compiles,
        "messages": result.stdout,
        "reads": [source, *_prerequisites(rule)],
    }
    name = hashlib.sha256(os.fsencode(os.path.abspath(output))).hexdigest()
    Path(os.environ["SCOREBOARD_RECORDS"], f"{name}.json").write_text(json.dumps(record))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
