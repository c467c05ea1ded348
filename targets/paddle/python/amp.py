"""`torch.amp`'s regions, and its decorators for the two halves of a custom function."""

from __future__ import annotations

import contextlib
import functools
import threading
import warnings
from typing import Any

import paddle
from paddle import Tensor

from ._operands import FLOATS, HALVES, Operation, cast
from .loss_scaling import GradScaler as GradScaler


class _State(threading.local):
    """Whether a GPU's region is open is Paddle's to know, since its own code opens them too."""

    def __init__(self) -> None:
        self.is_on_for_cpu, self.is_cache_enabled = False, True
        self.dtypes = {"cpu": paddle.bfloat16, "cuda": paddle.float16}


_state = _State()


def is_autocast_available(device_type: str) -> bool:
    return device_type in _state.dtypes


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    if device_type == "cuda":
        return bool(paddle.is_autocast_enabled())
    return device_type == "cpu" and _state.is_on_for_cpu


def get_autocast_dtype(device_type: str) -> Any:
    if not is_autocast_available(device_type):
        raise RuntimeError(f"autocast is for 'cpu' and 'cuda', not for {device_type!r}")
    if device_type == "cuda" and paddle.is_autocast_enabled():
        return getattr(paddle, paddle.get_autocast_dtype())
    return _state.dtypes[device_type]


def is_autocast_cpu_enabled() -> bool:
    return is_autocast_enabled("cpu")


def get_autocast_cpu_dtype() -> Any:
    return get_autocast_dtype("cpu")


def get_autocast_gpu_dtype() -> Any:
    return get_autocast_dtype("cuda")


def is_autocast_cache_enabled() -> bool:
    return _state.is_cache_enabled


def clear_autocast_cache() -> None:
    """Paddle casts a weight each time, so there is none."""


class autocast(contextlib.ContextDecorator):
    """One region may be entered many times, and within itself."""

    def __init__(
        self,
        device_type: str,
        dtype: Any = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(f"device_type must be a string, not {type(device_type).__name__}")
        present = get_autocast_dtype(device_type)
        dtype = getattr(paddle, dtype) if isinstance(dtype, str) else dtype
        self.device, self.fast_dtype = device_type, present if dtype is None else dtype
        if enabled and device_type == "cuda" and not paddle.is_compiled_with_cuda():
            warnings.warn("there is no GPU, so this autocast region is off", stacklevel=2)
            enabled = False
        self._enabled = enabled and self.fast_dtype in HALVES
        self._cache_enabled = _state.is_cache_enabled if cache_enabled is None else cache_enabled
        self._exits: list[contextlib.ExitStack] = []

    def _recreate_cm(self) -> autocast:
        """A decorated function may run in several threads."""
        return autocast(self.device, self.fast_dtype, self._enabled, self._cache_enabled)

    def __enter__(self) -> autocast:
        leaving = contextlib.ExitStack()
        leaving.callback(vars(_state).update, dict(vars(_state)))
        if self.device == "cuda":
            name = "bfloat16" if self.fast_dtype == paddle.bfloat16 else "float16"
            leaving.enter_context(paddle.amp.auto_cast(enable=self._enabled, dtype=name))
        else:
            _state.is_on_for_cpu = self._enabled
        _state.dtypes = {**_state.dtypes, self.device: self.fast_dtype}
        _state.is_cache_enabled = self._cache_enabled
        self._exits.append(leaving)
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.pop().close()


def present_region(device_type: str) -> autocast:
    """To do later work as it would be done now."""
    return autocast(device_type, None, is_autocast_enabled(device_type))


def cuda_autocast(enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> autocast:
    return autocast("cuda", paddle.float16 if dtype is None else dtype, enabled, cache_enabled)


def cpu_autocast(enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> autocast:
    return autocast("cpu", paddle.bfloat16 if dtype is None else dtype, enabled, cache_enabled)


def _cast(value: Any, device_type: str, dtype: Any) -> Any:
    if isinstance(value, Tensor):
        is_eligible = value.dtype in FLOATS and value.dtype != paddle.float64
        return cast(value, dtype) if is_eligible and value.device.type == device_type else value
    if isinstance(value, dict):
        return {key: _cast(each, device_type, dtype) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_cast(each, device_type, dtype) for each in value)
    return value


def custom_fwd(
    fwd: Operation | None = None, *, device_type: str = "cuda", cast_inputs: Any = None
) -> Operation:
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    @functools.wraps(fwd)
    def forward(ctx: Any, *args: Any) -> Any:
        if cast_inputs is None or not is_autocast_enabled(device_type):
            ctx._autocast = present_region(device_type)
            return fwd(ctx, *args)
        ctx._autocast = autocast(device_type, enabled=False)
        with ctx._autocast:
            return fwd(ctx, *_cast(args, device_type, cast_inputs))

    return forward


def custom_bwd(bwd: Operation | None = None, *, device_type: str = "cuda") -> Operation:
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *gradients: Any) -> Any:
        with ctx._autocast:
            return bwd(ctx, *gradients)

    return backward
