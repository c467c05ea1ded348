"""Questions about dtypes, and the casts that are methods."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any, Union

import paddle
from paddle import Tensor

from . import _operands, devices, tensors
from ._graph import TENSORS, traced
from ._operands import (
    COMPLEXES,
    FLOATS,
    Operation,
    as_dtype,
    cast,
    category,
    default_dtype,
    method,
    real_type,
)
from .layouts import laid_out_like


def _caster(name: str, dtype: Any) -> Operation:
    """Paddle's own would pass a gradient through integers."""

    def to(input: Tensor, memory_format: Any = None) -> Tensor:
        return (
            input
            if input.dtype is dtype
            else laid_out_like(cast(input, dtype), input, memory_format)
        )

    return method(to, name)


bool, byte, char = (
    _caster("bool", paddle.bool),
    _caster("byte", paddle.uint8),
    _caster("char", paddle.int8),
)
short, int, long = (
    _caster("short", paddle.int16),
    _caster("int", paddle.int32),
    _caster("long", paddle.int64),
)
cfloat, cdouble = _caster("cfloat", paddle.complex64), _caster("cdouble", paddle.complex128)
is_floating_point = method(lambda input: input.dtype in FLOATS, "is_floating_point")
is_complex = method(lambda input: input.dtype in COMPLEXES, "is_complex")


@traced
def result_type(tensor: Any, other: Any) -> Any:
    return _operands.result_type(tensor, other)


def promote_types(type1: Any, type2: Any) -> Any:
    return _operands.promote_types(type1, type2)


def can_cast(from_: Any, to: Any) -> builtins.bool:
    return category(from_) <= category(to)


def get_default_dtype() -> Any:
    return default_dtype()


def set_default_dtype(d: Any) -> None:
    if d not in FLOATS:
        raise TypeError(f"only a floating-point dtype can be the default, and {d} is none")
    paddle.set_default_dtype(str(d).rpartition(".")[2])


def set_default_tensor_type(t: Any) -> None:
    kind = tensors.tensor_type_of(t)
    set_default_dtype(kind.dtype)
    devices.set_default_device("cuda" if kind.is_cuda else "cpu")


class finfo:
    def __init__(self, type: Any = None) -> None:
        dtype = real_type(default_dtype() if type is None else as_dtype(type))
        if dtype not in FLOATS:
            raise TypeError(f"finfo takes a floating-point dtype, not {dtype}")
        limits = paddle.finfo(dtype)
        self.bits, self.eps, self.max, self.min = limits.bits, limits.eps, limits.max, limits.min
        self.tiny = self.smallest_normal = limits.tiny
        self.resolution, self.dtype = limits.resolution, str(dtype).rpartition(".")[2]


def iinfo(type: Any) -> Any:
    if category(as_dtype(type)) != 1:
        raise TypeError(f"iinfo takes an integer dtype, not {type}")
    return paddle.iinfo(as_dtype(type))


# For annotations.
Number = _Number = Union[builtins.int, float, builtins.bool]
Device = Union[devices.device, str, builtins.int, None]
_size = Sequence[builtins.int]
_dtype = paddle.dtype
AnyTensor = TENSORS  # For isinstance, which must also know the tensors of a graph.


class SymInt:
    """Only PyTorch's compilers make these."""
