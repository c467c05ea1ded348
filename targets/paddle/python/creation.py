"""PyTorch's factories, which make CPU tensors by default. Paddle's use the current GPU."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor

from . import devices, tensors
from ._operands import COMPLEXES, HALVES, Operation, cast, dtype_of


def _place(device: Any) -> Any:
    return devices.place_of(devices.get_default_device() if device is None else device)


def _placed(name: str) -> Operation:
    def factory(*args: Any, device: Any = None, **kwargs: Any) -> Tensor:
        if device is None:
            # A copy of a tensor, or what is written into one, stays on its device.
            model = args[0] if args and name in ("tensor", "as_tensor") else kwargs.get("out")
            device = model.place if isinstance(model, Tensor) else None
        return getattr(paddle, name)(*args, device=_place(device), **kwargs)

    factory.__name__ = factory.__qualname__ = name
    return factory


def _widened(name: str, for_integers: paddle.dtype) -> Operation:
    """Paddle's has no kernel for the narrow dtypes, so those are made in a wider one and cast."""
    placed = _placed(name)
    wider = {
        **dict.fromkeys((paddle.uint8, paddle.int8, paddle.int16), for_integers),
        **dict.fromkeys(HALVES, paddle.float32),
    }
    if name == "eye":
        wider[paddle.bool] = for_integers

    def factory(*args: Any, dtype: Any = None, requires_grad: bool = False, **named: Any) -> Tensor:
        if dtype in wider and named.get("out") is None:
            wide = placed(*args, dtype=wider[dtype], **named)
            return cast(wide, dtype).requires_grad_(requires_grad)
        if dtype is not None:
            named["dtype"] = dtype
        return placed(*args, requires_grad=requires_grad, **named)

    factory.__name__ = factory.__qualname__ = name
    return factory


tensor, as_tensor = map(_placed, ("tensor", "as_tensor"))
zeros, ones, empty, rand, randn = map(_placed, ("zeros", "ones", "empty", "rand", "randn"))
arange, eye, randperm = (_widened(name, paddle.int64) for name in ("arange", "eye", "randperm"))
_real_linspace = _widened("linspace", paddle.float64)


def linspace(start: Any, end: Any, steps: int, *, dtype: Any = None, **options: Any) -> Tensor:
    """Paddle's has no complex numbers."""
    if dtype is None and any(dtype_of(each) in COMPLEXES for each in (start, end)):
        dtype = dtype_of(1j)
    if dtype is None or dtype not in COMPLEXES:
        return _real_linspace(start, end, steps, dtype=dtype, **options)
    requires_grad = options.pop("requires_grad", False)
    first, last = complex(start), complex(end)
    ends = (first.real, last.real), (first.imag, last.imag)
    parts = [_real_linspace(*each, steps, dtype=paddle.float64, **options) for each in ends]
    return cast(paddle.complex(*parts), dtype).requires_grad_(requires_grad)


def full(
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    """Paddle's makes floats of an integer."""
    value = fill_value.item() if hasattr(fill_value, "item") else fill_value
    dtype = dtype_of(value) if dtype is None else dtype
    return paddle.full(list(size), value, dtype, device=_place(device), requires_grad=requires_grad)


def randint(
    *args: Any, dtype: Any = None, device: Any = None, requires_grad: bool = False, **named: Any
) -> Tensor:
    names = ["low", "high", "size"]
    unnamed = [name for name in names if name not in named]
    given = {"low": 0, **dict(zip(unnamed[len(unnamed) - len(args) :], args)), **named}
    if given.keys() != set(names):
        raise TypeError("randint() takes low, high and size; a generator is not converted")
    values = paddle.randint(int(given["low"]), int(given["high"]), list(given["size"]))
    return tensors.to(values, _place(device), dtype).requires_grad_(requires_grad)
