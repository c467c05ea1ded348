"""`torch.amp`'s regions, and its decorators for the two halves of a custom function."""

from __future__ import annotations

import functools
from typing import Any

import paddle
from paddle import Tensor

from ._operands import FLOATS, Operation, cast


def autocast(
    device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: bool | None = None
) -> Any:
    name = {"cpu": "bfloat16", "cuda": "float16"}[device_type] if dtype is None else str(dtype)
    return paddle.amp.auto_cast(enable=enabled, dtype=name.rpartition(".")[2])


def cuda_autocast(enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> Any:
    return autocast("cuda", dtype, enabled)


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
        is_on = paddle.is_autocast_enabled()
        state = paddle.base.core._get_amp_attrs()
        ctx._autocast = (state._amp_dtype, state._amp_level.name) if is_on else None
        if cast_inputs is None or not is_on:
            return fwd(ctx, *args)
        ctx._autocast = None
        with paddle.amp.auto_cast(enable=False):
            return fwd(ctx, *_cast(args, device_type, cast_inputs))

    return forward


def custom_bwd(bwd: Operation | None = None, *, device_type: str = "cuda") -> Operation:
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *gradients: Any) -> Any:
        dtype, level = ctx._autocast or ("float16", "O1")
        with paddle.amp.auto_cast(enable=ctx._autocast is not None, dtype=dtype, level=level):
            return bwd(ctx, *gradients)

    return backward
