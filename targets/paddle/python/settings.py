"""PyTorch's switches for determinism, on the flags that converted C++ reads too."""

from __future__ import annotations

import paddle

_requested = {"mode": False, "warn_only": False}


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    if not isinstance(mode, bool):
        raise TypeError(f"mode must be a bool, not {type(mode).__name__}")
    if paddle.is_compiled_with_cuda():  # The CPU build has neither flag.
        paddle.set_flags(
            {"FLAGS_cudnn_deterministic": mode, "FLAGS_embedding_deterministic": int(mode)}
        )
    _requested.update(mode=mode, warn_only=warn_only)


def are_deterministic_algorithms_enabled() -> bool:
    if paddle.is_compiled_with_cuda():
        return bool(paddle.get_flags("FLAGS_cudnn_deterministic")["FLAGS_cudnn_deterministic"])
    return _requested["mode"]


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    return _requested["warn_only"]
