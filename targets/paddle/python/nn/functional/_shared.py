"""What the functions of `torch.nn.functional` share: dtypes, errors, sizes and constants."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._graph import build, mode, opaque
from ..._operands import COMPLEXES, HALVES, Operation, cast, category, float32, float64, int64

Sizes = tuple[int, ...]

_SAME_PLACE = paddle.base.core.Place()
_MOST_TABLES = 256
_tables: dict[Any, Any] = {}


def _recast(value: Any, sources: Sequence[Any], dtype: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_recast(each, sources, dtype) for each in value)
    return cast(value, dtype) if isinstance(value, Tensor) and value.dtype in sources else value


def _computed(takes_integers: bool, is_precise: bool) -> Callable[[Operation], Operation]:
    """Makes a decorator that runs a function in a dtype for which Paddle has kernels."""

    def in_other_dtype(function: Operation, first: Tensor, args: Any, kwargs: Any) -> Any:
        dtype = first.dtype
        if dtype in HALVES and (is_precise or first.place.is_cpu_place()):
            sources, wide = tuple(HALVES), float32
        elif dtype in HALVES or dtype in COMPLEXES:
            return function(*args, **kwargs)
        elif takes_integers and category(dtype) == 1:
            sources, wide = (dtype,), float64
        else:
            raise NotImplementedError(f"{function.__name__} does not take tensors of {dtype}")
        named = {name: _recast(each, sources, wide) for name, each in kwargs.items()}
        result = function(*_recast(args, sources, wide), **named)
        stays_wide = is_precise and wide is float32 and paddle.is_autocast_enabled()
        return result if stays_wide else _recast(result, (wide,), dtype)

    def decorate(function: Operation) -> Operation:
        name = function.__code__.co_varnames[0]

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if mode._dygraph_tracer_ is None:
                return build(call, args, kwargs)
            first = args[0] if args else kwargs.get(name)
            if not isinstance(first, Tensor):
                raise TypeError(f"{name} must be a tensor, not {type(first).__name__}")
            dtype = first.dtype
            try:
                if dtype is float32 or dtype is float64:
                    return function(*args, **kwargs)
                return in_other_dtype(function, first, args, kwargs)
            except ValueError as error:
                if "(InvalidArgument)" in str(error):  # A kernel's complaint.
                    raise RuntimeError(str(error)) from None
                raise

        return opaque(call)

    return decorate


floating = _computed(takes_integers=False, is_precise=False)
numeric = _computed(takes_integers=True, is_precise=False)
# For sums of many terms, which half precision would spoil on a GPU too.
precise = _computed(takes_integers=False, is_precise=True)


def sizes(value: Any, rank: int, name: str) -> Sizes:
    """One integer for each dimension, from one for all or from as many."""
    if type(value) is int:
        return (value,) * rank
    is_listed = isinstance(value, (tuple, list)) or getattr(value, "ndim", 0) > 0
    listed = tuple(map(operator.index, value if is_listed else (value,)))
    if len(listed) not in (1, rank):
        raise RuntimeError(f"{name} must be one integer or {rank}, not {list(listed)}")
    return listed * (rank // len(listed))


def split_shape(input: Tensor, rank: int) -> tuple[Sizes, Sizes]:
    """The batch, if there is one, and the channels; and the `rank` spatial sizes."""
    shape = tuple(input.shape)
    if len(shape) - rank not in (1, 2):
        raise RuntimeError(f"expected {rank + 1} or {rank + 2} dimensions, not the shape {shape}")
    return shape[:-rank], shape[-rank:]


def shaped(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    wanted = list(shape)
    return tensor if tensor.shape == wanted else _C_ops.reshape(tensor, wanted)


def as_batch(input: Tensor, leading: Sizes, spatial: Sizes) -> Tensor:
    """As Paddle's kernels take it: with a batch, and with two spatial dimensions or three."""
    if len(leading) == 2 and len(spatial) > 1:
        return input
    return _C_ops.reshape(input, [1] * (2 - len(leading)) + [*leading, *planar(spatial, 1)])


def planar(values: Sizes, neutral: int) -> Sizes:
    return (neutral, *values) if len(values) == 1 else values


def per_channel(values: Tensor, rank: int) -> Tensor:
    """To broadcast over a batch of `rank` dimensions."""
    return values if rank <= 2 else _C_ops.reshape(values, [values.shape[0]] + [1] * (rank - 2))


def table(like: Tensor, make: Operation, *settings: Any) -> Any:
    """`make(*settings)` on the device of `like`, with reals in its dtype. Never write to it."""
    key = id(like.dtype), like._place_str, make, settings  # Places and dtypes are slow to compare.
    if (found := _tables.get(key)) is None:
        if len(_tables) >= _MOST_TABLES:
            _tables.clear()
        found = _tables[key] = _tensors(make(*settings), like.dtype, like.place)
    return found


def _tensors(arrays: Any, dtype: Any, place: Any) -> Any:
    if isinstance(arrays, (tuple, list)):
        return [_tensors(each, dtype, place) for each in arrays]
    tensor = paddle.to_tensor(np.asarray(arrays), place=place)
    return cast(tensor, dtype) if arrays.dtype.kind == "f" else tensor


def real(like: Tensor, value: float) -> Tensor:
    return table(like, np.float64, value)


def choose(condition: Tensor, chosen: Any, other: Any) -> Tensor:
    """One of the two may be a number. The tensor has the shape of the result."""
    if isinstance(chosen, (int, float)):
        chosen = _C_ops.full_like(other, chosen, other.dtype, _SAME_PLACE)
    elif isinstance(other, (int, float)):
        other = _C_ops.full_like(chosen, other, chosen.dtype, _SAME_PLACE)
    if condition.shape != other.shape:
        condition = _C_ops.expand(condition, other.shape)
    return _C_ops.where(condition, chosen, other)


def checked(indices: Tensor) -> Tensor:
    """Paddle counts a negative index from the end. This makes it one that its kernels refuse."""
    if indices.dtype is not int64:
        if category(indices.dtype) != 1:
            raise RuntimeError(f"indices must be integers, not {indices.dtype}")
        indices = cast(indices, int64)
    return _C_ops.bitwise_and(indices, table(indices, np.int64, 2**52 - 1))


def raise_bad_index(error: Exception, what: str, size: int) -> NoReturn:
    raise IndexError(f"{what} is not in the range from 0 to {size - 1}") from error


def at_least(x: Tensor, low: float) -> Tensor:
    return _C_ops.clip(x, float(low), math.inf)


def gradient_only(x: Tensor) -> Tensor:
    """Zeros that pass their gradient on to `x`."""
    return x - x.detach()


def named(function: Operation, name: str) -> Operation:
    """So that one made for each rank is printed and pickled like any other."""
    function.__name__ = function.__qualname__ = name
    function.__module__ = __package__
    return function
