"""PyTorch's factories, which make CPU tensors by default. Paddle's use the current GPU."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from . import devices, layouts, tensors
from ._graph import mode, opaque, traced
from ._operands import (
    COMPLEXES,
    Operation,
    as_dtype,
    cast,
    category,
    default_dtype,
    dtype_of,
    filled,
    is_differentiable,
    method,
    number_of,
    sizes_of,
    store,
)
from .layouts import laid_out_like


def finished(made: Tensor, out: Any, requires_grad: bool, pin_memory: bool = False) -> Tensor:
    """Applies the options that all factories share."""
    if pin_memory:
        made = tensors.pin_memory(made)
    if out is not None:
        made = store(made, out)
    return tensors.requires_grad_(made) if requires_grad else made


def options_like(model: Tensor, dtype: Any, device: Any) -> tuple[Any, Any]:
    return model.dtype if dtype is None else as_dtype(dtype), devices.place_for(device, model)


def _chosen(dtype: Any, out: Tensor | None, otherwise: Any) -> Any:
    return as_dtype(dtype) if dtype is not None else otherwise if out is None else out.dtype


def _made(shape: Sequence[int], value: Any, dtype: Any, place: Any) -> Tensor:
    """None is no value in particular."""
    if min(shape, default=0) < 0:
        raise RuntimeError(f"a tensor cannot have a negative size, as in {list(shape)}")
    if value is None:
        return _C_ops.empty(list(shape), dtype, place)
    return filled(shape, value.item() if hasattr(value, "item") else value, dtype, place)


def _constant(value: int | None) -> Operation:
    def factory(
        *sizes: Any,
        size: Any = None,
        out: Tensor | None = None,
        dtype: Any = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        dtype, place = _chosen(dtype, out, default_dtype()), devices.place_for(device, out)
        made = _made(sizes_of(sizes, size), value, dtype, place)
        return finished(laid_out_like(made, made, memory_format), out, requires_grad, pin_memory)

    return traced(factory)


@traced
def full(
    size: Sequence[int],
    fill_value: Any,
    *,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    dtype, place = (
        _chosen(dtype, out, dtype_of(number_of(fill_value))),
        devices.place_for(device, out),
    )
    made = _made(sizes_of((size,)), fill_value, dtype, place)
    return finished(made, out, requires_grad, pin_memory)


@traced
def full_like(
    input: Tensor,
    fill_value: Any,
    *,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    memory_format: Any = None,
) -> Tensor:
    made = _made(input.shape, fill_value, *options_like(input, dtype, device))
    return finished(laid_out_like(made, input, memory_format), None, requires_grad, pin_memory)


def _constant_like(value: int | None) -> Operation:
    def like(
        input: Tensor,
        *,
        dtype: Any = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        if mode._dygraph_tracer_ is None:
            return full_like(input, value, dtype=dtype, requires_grad=requires_grad)
        if dtype is device is memory_format is None and input.is_contiguous():
            if value is None:
                made = _C_ops.empty_like(input, input.dtype, input.place)
            else:
                made = _C_ops.full_like(input, value, input.dtype, input.place)
        else:
            made = full_like(input, value, dtype=dtype, device=device, memory_format=memory_format)
        return finished(made, None, requires_grad, pin_memory)

    return opaque(like)


@method
def new_full(
    input: Tensor,
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    made = _made(sizes_of((size,)), fill_value, *options_like(input, dtype, device))
    return finished(made, None, requires_grad, pin_memory)


def _new_constant(name: str, value: int | None) -> Operation:
    def new(
        input: Tensor,
        *sizes: Any,
        size: Any = None,
        dtype: Any = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        made = _made(sizes_of(sizes, size), value, *options_like(input, dtype, device))
        return finished(made, None, requires_grad, pin_memory)

    return method(new, name)


zeros, ones, empty = map(_constant, (0, 1, None))
zeros_like, ones_like, empty_like = map(_constant_like, (0, 1, None))
new_zeros, new_ones = _new_constant("new_zeros", 0), _new_constant("new_ones", 1)
new_empty = _new_constant("new_empty", None)


@traced
def empty_strided(
    size: Sequence[int],
    stride: Sequence[int],
    *,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    reach = 1 + sum((length - 1) * step for length, step in zip(size, stride)) if all(size) else 0
    memory = empty(reach, dtype=dtype, device=device, pin_memory=pin_memory)
    made = paddle.as_strided(memory, list(size), list(stride)) if reach else memory.reshape(size)
    return finished(made, None, requires_grad)


@method
def new_empty_strided(
    input: Tensor,
    size: Sequence[int],
    stride: Sequence[int],
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    dtype, place = options_like(input, dtype, device)
    return empty_strided(size, stride, dtype=dtype, device=place, requires_grad=requires_grad)


@traced
def empty_permuted(
    size: Sequence[int],
    physical_layout: Sequence[int],
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    if sorted(physical_layout) != list(range(len(size))):
        raise RuntimeError(f"{list(physical_layout)} is no order of {len(size)} dimensions")
    made = layouts.in_order(empty(size, dtype=dtype, device=device), physical_layout)
    return finished(made, None, requires_grad)


@traced
def scalar_tensor(
    s: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False
) -> Tensor:
    dtype = default_dtype() if dtype is None else dtype
    return full((), s, dtype=dtype, device=device, requires_grad=requires_grad)


@traced
def eye(
    n: int,
    m: int | None = None,
    *,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    m = n if m is None else m
    if min(n, m) < 0:
        raise RuntimeError(f"a matrix cannot have {n} rows and {m} columns")
    made = _C_ops.eye(int(n), int(m), paddle.float32, devices.place_for(device, out))
    return finished(cast(made, _chosen(dtype, out, default_dtype())), out, requires_grad)


def counting(length: int, place: Any) -> Tensor:
    """The integers from 0."""
    bounds = (filled([1], each, paddle.int64, place) for each in (0, length, 1))
    return (
        _C_ops.arange(*bounds, paddle.int64, place)
        if length
        else filled([0], 0, paddle.int64, place)
    )


@traced
def arange(
    start: Any = None,
    end: Any = None,
    step: Any = 1,
    *,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    given = (0, start, step) if end is None else (0 if start is None else start, end, step)
    first, last, step = map(number_of, given)
    are_integers = all(category(dtype_of(each)) < 2 for each in (first, last, step))
    dtype = _chosen(dtype, out, paddle.int64 if are_integers else default_dtype())
    if not step or not math.isfinite(last - first) or (last - first) * step < 0:
        raise RuntimeError(f"steps of {step} do not lead from {first} to {last}")
    length = -((first - last) // step) if are_integers else math.ceil((last - first) / step)
    made = counting(int(length), devices.place_for(device, out))
    if not is_differentiable(dtype):
        first, step = int(first), int(step)
    elif not are_integers:
        made = cast(made, paddle.float64)
    if (first, step) != (0, 1):
        made = made * filled((), step, made.dtype, made.place) + filled(
            (), first, made.dtype, made.place
        )
    return finished(cast(made, dtype), out, requires_grad, pin_memory)


def _spaced(start: Any, end: Any, steps: int, dtype: Any, place: Any) -> Tensor:
    """In the widest dtype. Each half is counted from its own end, which is then exact."""
    if steps < 0:
        raise RuntimeError(f"the number of steps cannot be negative, as {steps} is")
    first, last = number_of(start), number_of(end)
    is_complex = any(isinstance(each, complex) for each in (first, last))
    if is_complex and dtype not in COMPLEXES:
        raise RuntimeError(f"complex numbers do not fit in {dtype}")
    wide = paddle.complex128 if is_complex else paddle.float64
    positions = counting(int(steps), place)
    ends = [
        filled((), each, wide, place) for each in (first, last, (last - first) / max(steps - 1, 1))
    ]
    rising = ends[0] + cast(positions, wide) * ends[2]
    falling = ends[1] - cast(steps - 1 - positions, wide) * ends[2]
    return paddle.where(positions < steps // 2, rising, falling) if steps > 1 else rising


def _spaced_type(start: Any, end: Any) -> Any:
    is_complex = any(dtype_of(each) in COMPLEXES for each in (start, end))
    return dtype_of(1j) if is_complex else default_dtype()


@traced
def linspace(
    start: Any,
    end: Any,
    steps: int,
    *,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    dtype = _chosen(dtype, out, _spaced_type(start, end))
    if not is_differentiable(dtype):
        start, end = int(number_of(start)), int(number_of(end))
    made = _spaced(start, end, steps, dtype, devices.place_for(device, out))
    return finished(cast(made, dtype), out, requires_grad)


@traced
def logspace(
    start: Any,
    end: Any,
    steps: int,
    base: float = 10.0,
    *,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    dtype = _chosen(dtype, out, _spaced_type(start, end))
    if not is_differentiable(dtype):
        start, end = int(number_of(start)), int(number_of(end))
    powers = _spaced(start, end, steps, dtype, devices.place_for(device, out))
    if powers.dtype in COMPLEXES:
        made = paddle.exp(powers * math.log(base))
    else:
        made = paddle.pow(filled(powers.shape, base, powers.dtype, powers.place), powers)
    return finished(cast(made, dtype), out, requires_grad)


@traced
def tensor(
    data: Any,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    made = tensors.from_data(data, as_dtype(dtype), devices.place_for(device, data))
    return finished(made, None, requires_grad, pin_memory)


@traced
def as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Tensor:
    """Shares the memory of a tensor or an array, if it can."""
    if isinstance(data, np.ndarray):
        device = devices.get_default_device() if device is None else device
        data = tensors.from_numpy(data)
    if isinstance(data, Tensor):
        return tensors.to(data, device, as_dtype(dtype))
    return tensor(data, dtype=dtype, device=device)


@traced
def frombuffer(
    buffer: Any, *, dtype: Any, count: int = -1, offset: int = 0, requires_grad: bool = False
) -> Tensor:
    width = paddle.core.size_of_dtype(dtype)
    octets = np.frombuffer(buffer, np.uint8, count * width if count >= 0 else -1, offset)
    return finished(tensors.from_numpy(octets).view(dtype), None, requires_grad)


def __getattr__(name: str) -> Operation:
    """Ports made by the first release take the random factories from here."""
    if name not in ("rand", "randn", "randint", "randperm"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import random_numbers

    factory: Operation = getattr(random_numbers, name)
    return factory
