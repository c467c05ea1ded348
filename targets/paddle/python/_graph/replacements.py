"""What takes the place, in a graph, of the runtime's few functions that need memory or data."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

from . import ExportError, symbols, views
from .facades import kernels
from .symbols import Symbol
from .tensor import Traced, graph_place, sized, to_tensor, wrapped


def _write(cast: Any, target: Traced, value: Traced) -> Traced:
    views.write(target.value, cast(value, target.dtype).value)
    return target


def _in_order(tensor: Traced, order: Any) -> Traced:
    """Whether it copies decides what a later write reaches. The layout is Paddle's to choose."""
    return tensor if tensor.is_contiguous() else tensor.clone()


def _joint_size(plain: Any, first: Any, second: Any) -> Any:
    """Either may turn out to be 1. The kernel checks that they fit."""
    fixed = [each for each in (first, second) if not isinstance(each, Symbol)]
    if len(fixed) == 2:
        return plain(first, second)
    if fixed:
        return first * second if fixed == [1] else fixed[0]
    return symbols.broadcast(first, second)


def _bound(given: Any, size: Any, otherwise: Any) -> Any:
    if given is None:
        return otherwise
    if isinstance(given, Symbol) and given.is_data:
        given += size * symbols.smallest(symbols.greatest(-given, 0), 1)
        return symbols.smallest(symbols.greatest(given, 0), size)
    return symbols.greatest(given + size, 0) if given < 0 else symbols.smallest(given, size)


def _clipped(part: slice, size: Any) -> tuple[slice, Any]:
    start, stop = _bound(part.start, size, 0), _bound(part.stop, size, size)
    step = 1 if part.step is None else part.step
    return slice(start, stop, step), (symbols.greatest(stop - start, 0) + step - 1) // step


def _sliced(tensor: Traced, axis: int, start: Any, end: Any) -> Any:
    """The kernel takes an empty range too, so there is nothing to ask."""
    shape = tensor.shape
    shape[axis] = symbols.greatest(end - start, 0)
    if any(type(size) is int and size == 0 for size in shape):
        return kernels.full(shape, 0, tensor.dtype)
    return sized(kernels.slice(tensor, [axis], [start], [end], [1], []).value, shape)


def _table(twin: Any, like: Traced, build: Any, *settings: Any) -> Any:
    if not any(isinstance(each, Symbol) for each in settings):
        return twin._tensors(build(*settings), like.dtype, None)
    if build is np.arange and len(settings) == 1:
        return wrapped(paddle.arange(symbols.value_of(settings[0]), dtype="int64"))
    if build in (np.int64, np.float64):
        return kernels.full([], settings[0], paddle.int64 if build is np.int64 else like.dtype)
    return twin._tensors(build(*settings), like.dtype, None)


def _dropout_state(place: Any) -> Traced:
    return Traced(paddle.full([0], 0, "uint8"))


def _refuse_generator() -> None:
    raise ExportError("a graph cannot draw from a Generator")


def _of_layouts(original: Any, twin: Any) -> dict[str, Any]:
    formats = {name: each for name, each in vars(original).items() if "format" in name.lower()}
    own = {"_order_of": lambda tensor, memory_format: [], "in_order": _in_order}
    return {**formats, "_ORDERS": original._ORDERS, **own}


# For each module, a function of it and its twin that gives the twin's new globals.
BY_MODULE: dict[str, Callable[[Any, Any], dict[str, Any]]] = {
    "_operands": lambda original, twin: {
        "is_readable": lambda tensor: False,
        "is_one": symbols.is_one,
        "_joint_size": functools.partial(_joint_size, original._joint_size),
    },
    "_writing": lambda original, twin: {
        "write": functools.partial(_write, twin.cast),
        "is_sole_owner": lambda tensor: False,
        "same_memory": Traced.clone,
    },
    "attributes": lambda original, twin: {
        "_size": lambda given: given.item() if isinstance(given, Traced) else given
    },
    "devices": lambda original, twin: {"place_for": lambda value, model=None: graph_place()},
    "layouts": _of_layouts,
    "nn.functional._activations": lambda original, twin: {"_is_overwritable": lambda input: False},
    "nn.functional._max_pooling": lambda original, twin: {
        "_may_have_lost_infinity": lambda maxima: True
    },
    "nn.functional._recurrence": lambda original, twin: {"_dropout_state": _dropout_state},
    "nn.functional._shared": lambda original, twin: {"table": functools.partial(_table, twin)},
    "random_numbers": lambda original, twin: {
        "default_generator": original.default_generator,
        "fork_rng": _refuse_generator,
    },
    "shapes": lambda original, twin: {"sliced": _sliced},
    "subscripts": lambda original, twin: {"_clipped": _clipped},
    "tensors": lambda original, twin: {
        "_moved": lambda tensor, device, non_blocking: tensor,
        "from_numpy": to_tensor,
        "Size": (twin.Size, original.Size),
        "_TensorType": original._TensorType,
    },
}
