"""Making tensors of a dataset's items, inside whatever containers hold them."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from .. import creation
from .._operands import cast, promote_types

_NUMPYS = (np.ndarray, np.generic)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, _NUMPYS) and value.dtype.kind in "biufc"


def _like(model: Any, parts: Any) -> Any:
    """A container of the model's class, if that can be made. A plain tuple becomes a list."""
    if isinstance(model, tuple):
        return type(model)(*parts) if hasattr(model, "_fields") else parts
    try:
        if not isinstance(model, (MutableMapping, MutableSequence)):
            return type(model)(parts)
        twin: Any = copy.copy(model)
        for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
            twin[key] = part
    except TypeError:
        return parts
    return twin


def default_convert(data: Any) -> Any:
    if _is_numeric(data):
        return creation.as_tensor(data)
    if isinstance(data, Mapping):
        return _like(data, {key: default_convert(data[key]) for key in data})
    if isinstance(data, Sequence) and not isinstance(data, (str, bytes)):
        return _like(data, list(map(default_convert, data)))
    return data


def _check_same(what: str, values: Iterable[Any]) -> None:
    first, *others = values
    for index, other in enumerate(others, 1):
        if other != first:
            raise RuntimeError(f"item {index} of the batch has the {what} {other}, not {first}")


def _stacked(batch: Sequence[Tensor]) -> Tensor:
    _check_same("shape", (tuple(each.shape) for each in batch))
    dtype = functools.reduce(promote_types, (each.dtype for each in batch))
    return paddle.stack([cast(each, dtype) for each in batch])


def default_collate(batch: Any) -> Any:
    first = batch[0]
    if isinstance(first, Tensor):
        return _stacked(batch)
    if isinstance(first, (str, bytes)):
        return batch
    if _is_numeric(first):
        _check_same("shape", map(np.shape, batch))
        return creation.as_tensor(np.stack(batch))
    if isinstance(first, (int, float)):
        return creation.tensor(batch, dtype=paddle.float64 if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return _like(first, {key: default_collate([each[key] for each in batch]) for key in first})
    if isinstance(first, Sequence):
        _check_same("length", map(len, batch))
        return _like(first, [default_collate(column) for column in zip(*batch)])
    kind = f"an array of {first.dtype}" if isinstance(first, _NUMPYS) else type(first).__name__
    raise TypeError(f"a batch cannot be made of {kind}; pass a collate_fn")
