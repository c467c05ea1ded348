"""Installing a converted project as its users would: with pip and Paddle, and no PyTorch."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from support.modules import compiler
from support.paths import cuda_home
from support.process import TIMEOUT_SECONDS, run

_HIDING = Path(__file__).with_name("without_torch")


def without_torch(*folders: Path) -> dict[str, str]:
    """An environment in which Python also searches `folders`, and `import torch` fails."""
    return {"PYTHONPATH": os.pathsep.join(map(str, [_HIDING, *folders]))}


def build_environment(project: Path) -> dict[str, str]:
    """Makes a build quick. CFLAGS replaces Python's own, so assertions are on."""
    environment = {
        **without_torch(),
        "CUDA_HOME": str(cuda_home()),
        "TORCH_CUDA_ARCH_LIST": "8.0",
        "CFLAGS": "-g0",
        "CXX": shlex.join(compiler()),
        "CCACHE_BASEDIR": str(project),
        "CCACHE_NOHASHDIR": "1",
    }
    if shutil.which("ccache"):
        environment["PYTORCH_NVCC"] = shlex.join(["ccache", str(cuda_home() / "bin" / "nvcc")])
    return environment


def pip_install(
    project: Path,
    target: Path,
    *more: str,
    env: Mapping[str, str] | None = None,
    status: int | None = 0,
    timeout: float = TIMEOUT_SECONDS,
) -> subprocess.CompletedProcess[str]:
    """Runs `pip install --no-build-isolation PROJECT` into `target`. It builds inside PROJECT."""
    options = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir", "--verbose"]
    return run(
        [
            sys.executable,
            "-P",
            "-m",
            "pip",
            "install",
            *options,
            "--target",
            target,
            *more,
            project,
        ],
        env={**build_environment(project), **(env or {})},
        status=status,
        timeout=timeout,
    )
