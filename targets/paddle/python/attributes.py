"""The attributes of tensors and dtypes that Paddle's lack, or give in another form.

Converted code calls `real(x)` for `x.real` whatever x is, so others keep their own.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from . import devices
from ._graph import TENSORS, build, mode, opaque
from ._operands import COMPLEXES, FLOATS, Operation, count, method, number_of
from ._operands import requires_grad as _requires_grad


class _AnySize(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, paddle.Size) or super().__instancecheck__(instance)


def _size(given: Any) -> Any:
    """In a graph, a dynamic size is a 0-d value."""
    is_ready = type(given) is int or isinstance(given, paddle.pir.Value)
    return given if is_ready else operator.index(number_of(given))


class Size(tuple[int, ...], metaclass=_AnySize):
    """Paddle's is a list, so it is no key of a dictionary, and selects rows as an index."""

    def __new__(cls, sizes: Iterable[Any] = ()) -> Size:
        return super().__new__(cls, map(_size, sizes))

    def numel(self) -> int:
        return math.prod(self)

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Size(found) if isinstance(index, slice) else found

    def __add__(self, other: Any) -> Any:
        return _joined(self, other)

    def __radd__(self, other: Any) -> Any:
        return _joined(other, self)

    def __mul__(self, times: Any) -> Size:
        return Size(super().__mul__(times))


def _joined(first: Any, second: Any) -> Any:
    if not all(isinstance(each, (tuple, paddle.Size)) for each in (first, second)):
        return NotImplemented
    both = (*first, *second)
    return Size(both) if all(type(each) is int for each in both) else both


@opaque
def number(value: Any) -> Any:
    """For `float(number(x))`: Paddle's raises unless the one element is 0-d."""
    if isinstance(value, paddle.pir.Value):
        return value.reshape([]) if value.shape else value
    return number_of(value)


@opaque
def shape(value: Any) -> Any:
    if mode._dygraph_tracer_ is None and isinstance(value, TENSORS):
        return build(shape, (value,), {})
    return tuple.__new__(Size, value.shape) if isinstance(value, Tensor) else value.shape


@method
def size(input: Tensor, dim: int | None = None) -> Any:
    return shape(input) if dim is None else input.shape[dim]


def _attribute(
    name: str, of_tensor: Operation | None, of_dtype: Operation | None = None
) -> Operation:
    def get(value: Any) -> Any:
        if of_tensor and isinstance(value, TENSORS):
            return build(get, (value,), {}) if mode._dygraph_tracer_ is None else of_tensor(value)
        is_dtype = of_dtype and isinstance(value, paddle.dtype)
        return of_dtype(value) if of_dtype and is_dtype else getattr(value, name)

    get.__name__ = get.__qualname__ = name
    return opaque(get)


def _imaginary_part(tensor: Tensor) -> Tensor:
    if tensor.dtype not in COMPLEXES:
        raise RuntimeError("only a complex tensor has an imaginary part")
    return paddle.imag(tensor)


def _adjoint(tensor: Tensor) -> Tensor:
    if tensor.ndim == 1:
        raise RuntimeError("a vector has no adjoint")
    axes = list(range(tensor.ndim))
    flipped = _C_ops.transpose(tensor, axes[:-2] + axes[:-3:-1]) if axes else tensor
    return paddle.conj(flipped) if tensor.dtype in COMPLEXES else flipped


real = _attribute("real", lambda x: paddle.real(x) if x.dtype in COMPLEXES else x)
imag = _attribute("imag", _imaginary_part)
H, mH = _attribute("H", _adjoint), _attribute("mH", _adjoint)
is_cpu = _attribute("is_cpu", lambda x: devices.device(x.place).type == "cpu")
is_sparse = _attribute("is_sparse", lambda x: x.is_sparse_coo())
is_meta, is_mps, is_xpu, is_nested, is_quantized = (
    _attribute(f"is_{kind}", lambda x: False)
    for kind in ("meta", "mps", "xpu", "nested", "quantized")
)
nbytes = _attribute("nbytes", lambda x: count(x) * x.element_size())
grad_fn = _attribute(
    "grad_fn", lambda x: x.grad_fn if _requires_grad(x) and not x.is_leaf else None
)
requires_grad = _attribute("requires_grad", _requires_grad)
is_floating_point = _attribute("is_floating_point", None, lambda dtype: dtype in FLOATS)
is_complex = _attribute("is_complex", None, lambda dtype: dtype in COMPLEXES)
is_signed = _attribute("is_signed", None, lambda dtype: dtype not in (paddle.bool, paddle.uint8))
itemsize = _attribute("itemsize", None, paddle.core.size_of_dtype)
