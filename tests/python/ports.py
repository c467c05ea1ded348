"""Running a PyTorch script as it is, and converted where PyTorch cannot be imported."""

import shutil
import sys
from pathlib import Path

from support import convert, run
from support.installing import without_torch

PROGRAMS = Path(__file__).with_name("programs")
_QUIET = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}


def converted(script, folder):
    """The folder of the port."""
    (folder / "source").mkdir()
    shutil.copy(PROGRAMS / script, folder / "source")
    return convert(folder / "source", folder / "port").output


def on_pytorch(*arguments, **variables):
    return run([sys.executable, *arguments], env={**_QUIET, **variables}, timeout=300)


def on_paddle(port, *arguments, status=0, **variables):
    environment = {**_QUIET, **without_torch(), **variables}
    return run([sys.executable, *arguments], env=environment, cwd=port, status=status, timeout=300)
