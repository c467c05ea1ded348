"""The few functions of the runtime that work on memory, and what takes their place in a graph."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import paddle

from . import ExportError, symbols, views
from .facades import kernels
from .symbols import Symbol
from .tensor import Traced, graph_place, sized, to_tensor, wrapped


def _write(target: Traced, value: Traced) -> Traced:
    from .twins import module

    views.write(target.value, module("_operands").cast(value, target.dtype).value)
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


def of(path: str, original: Any, twin: Any) -> dict[str, Any]:
    if path == "_operands":
        return {"is_readable": lambda tensor: False, "_joint_size": functools.partial(_joint_size, original._joint_size)}
    if path == "_writing":
        return {"write": _write, "is_sole_owner": lambda tensor: False, "same_memory": Traced.clone}
    if path == "attributes":
        return {"_size": lambda given: given.item() if isinstance(given, Traced) else given}
    if path == "devices":
        return {"place_for": lambda value, model=None: graph_place()}
    if path == "layouts":
        formats = {name: each for name, each in vars(original).items() if "format" in name.lower()}
        return {
            **formats,
            "_ORDERS": original._ORDERS,
            "_order_of": lambda tensor, memory_format: [],
            "in_order": _in_order,
        }
    if path == "nn.functional._activations":
        return {"_is_overwritable": lambda input: False}
    if path == "nn.functional._max_pooling":
        return {"_may_have_lost_infinity": lambda maxima: True}
    if path == "random_numbers":
        return {"default_generator": original.default_generator, "fork_rng": _refuse_generator}
    if path == "nn.functional._recurrence":
        return {"_dropout_state": _dropout_state}
    if path == "nn.functional._shared":
        return {"table": functools.partial(_table, twin)}
    if path == "shapes":
        return {"sliced": _sliced}
    if path == "subscripts":
        return {"_clipped": _clipped}
    if path == "tensors":
        return {
            "_moved": lambda tensor, device, non_blocking: tensor,
            "from_numpy": lambda ndarray: to_tensor(ndarray),
            "Size": (twin.Size, original.Size),
            "_TensorType": original._TensorType,
        }
    return {}
