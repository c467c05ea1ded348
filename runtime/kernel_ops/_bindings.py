"""The Python operators of the kernel library are compiled on first use, and kept in a cache."""

from __future__ import annotations

import functools
import sys
from pathlib import Path
from typing import Any

from . import _target, cpp_extension


@functools.cache
def module(source: str) -> Any:
    """Of a file in opferry/bindings/. Naming it in full is what brings it into a project."""
    copies = sys.modules[__name__.rpartition(".")[0]].__path__
    paths = [path for copy in copies if (path := Path(copy, source)).is_file()]
    if not paths:
        raise FileNotFoundError(f"the runtime has no {source}: convert the project again")
    with_cuda = _target.CUDA_VERSION is not None
    return cpp_extension.load(f"opferry_{paths[0].stem}", str(paths[0]), with_cuda=with_cuda)
