"""The installed Paddle. Importing this refuses one that is too old, before it fails obscurely.

Paddle itself is not imported: that takes seconds, and pip runs setup.py several times.
"""

from __future__ import annotations

import importlib.util
import runpy
import warnings
from pathlib import Path

_OLDEST = _NEWEST_TRIED = (3, 3)
_BUILT_FROM_SOURCE = (0, 0)
_HOW_TO_INSTALL = (
    "Install paddlepaddle or paddlepaddle-gpu, 3.3 or later. The GPU build comes from Paddle's own "
    "package index, as PyPI's is too old"
)


def _locate() -> Path:
    spec = importlib.util.find_spec("paddle")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(
            f"this package needs Paddle, which is not installed here. {_HOW_TO_INSTALL}. "
            "Then use `pip install --no-build-isolation`.",
            name="paddle",
        )
    return Path(spec.origin).parent


ROOT = _locate()
_facts = runpy.run_path(str(ROOT / "version" / "__init__.py"))
CUDA_VERSION: str | None = _facts["cuda_version"] if _facts["cuda_version"][:1].isdigit() else None


def _check(version: str, release: tuple[int, int]) -> None:
    if _BUILT_FROM_SOURCE < release < _OLDEST:
        raise ImportError(f"Paddle {version} is too old for this package. {_HOW_TO_INSTALL}.")
    if not _OLDEST <= release <= _NEWEST_TRIED:
        message = f"opferry's runtime has not been tried with Paddle {version}; check your results"
        warnings.warn(message, stacklevel=1)


_check(_facts["full_version"], (int(_facts["major"]), int(_facts["minor"])))
