"""PyTorch's switches for the whole process: determinism, threads, printing and anomalies."""

from __future__ import annotations

import os
from typing import Any

import paddle
from paddle.base import core

from . import backends

_requested = {"mode": False, "warn_only": False}
_threads = {"within": int(os.environ.get("OMP_NUM_THREADS") or 1), "between": 1}
_anomalies = {"mode": False, "check_nan": True}


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    if not isinstance(mode, bool):
        raise TypeError(f"mode must be a bool, not {type(mode).__name__}")
    backends.ask_for_determinism("algorithms", mode)
    backends.set_flag("FLAGS_embedding_deterministic", int(mode))
    _requested.update(mode=mode, warn_only=warn_only)


def are_deterministic_algorithms_enabled() -> bool:
    if paddle.is_compiled_with_cuda() and not backends.cudnn.deterministic:  # C++ may have set it.
        return bool(paddle.get_flags("FLAGS_cudnn_deterministic")["FLAGS_cudnn_deterministic"])
    return _requested["mode"]


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    return _requested["warn_only"]


def _checked_threads(threads: int) -> int:
    if not isinstance(threads, int) or threads < 1:
        raise RuntimeError(f"the number of threads must be a positive integer, not {threads!r}")
    return threads


def set_num_threads(threads: int, /) -> None:
    core.set_num_threads(_checked_threads(threads))
    _threads["within"] = threads


def get_num_threads() -> int:
    return _threads["within"]


def set_num_interop_threads(threads: int, /) -> None:
    """Only TorchScript runs operators side by side, so eager code never uses these."""
    _threads["between"] = _checked_threads(threads)


def get_num_interop_threads() -> int:
    return _threads["between"]


def parallel_info() -> str:
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS")
    lines = [f"Threads within an operator: {get_num_threads()}", f"Processors: {os.cpu_count()}"]
    return "\n".join(
        [*lines, *(f"{name}: {os.environ.get(name, 'not set')}" for name in names), ""]
    )


def show() -> str:
    version = paddle.version
    return f"Paddle {version.full_version}\nCUDA: {version.cuda()}\ncuDNN: {version.cudnn()}\n"


_PRINT_PROFILES = {
    "default": (4, 1000, 3, 80),
    "short": (2, 1000, 2, 80),
    "full": (4, float("inf"), 3, 80),
}


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    names = "precision", "threshold", "edgeitems", "linewidth"
    chosen = dict(zip(names, _PRINT_PROFILES.get(profile or "", ())))
    given = zip(names, (precision, threshold, edgeitems, linewidth))
    chosen.update((name, value) for name, value in given if value is not None)
    whole = {name: int(min(value, 2**31 - 1)) for name, value in chosen.items()}
    paddle.set_printoptions(**whole, sci_mode=bool(sci_mode))


class detect_anomaly:
    def __init__(self, check_nan: bool = True) -> None:
        self._earlier, self._wanted = dict(_anomalies), {"mode": True, "check_nan": check_nan}

    def __enter__(self) -> None:
        _anomalies.update(self._wanted)

    def __exit__(self, *exception: Any) -> None:
        _anomalies.update(self._earlier)


class set_detect_anomaly(detect_anomaly):
    """It acts at once, and can be a context too."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        super().__init__(check_nan)
        self._wanted["mode"] = mode
        self.__enter__()


def is_anomaly_enabled() -> bool:
    return _anomalies["mode"]
