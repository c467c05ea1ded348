"""Lengths of vectors, and distances and angles between them."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._operands import (
    COMPLEXES,
    broadcast,
    cast,
    constant,
    count,
    elementwise,
    floating_type,
    store,
    wrap_dims,
)
from ..._vector_norm import vector_norm
from ._shared import at_least, precise, table


@precise
def _normalize(input: Tensor, p: float, dim: Any, eps: float) -> Tensor:
    if p == 2 and eps > 1e-18 and input.dtype not in COMPLEXES:
        squares = _C_ops.sum(input * input, wrap_dims(dim, input), None, True)
        return input / _C_ops.sqrt(at_least(squares, eps * eps))
    return input / cast(at_least(vector_norm(input, p, dim, True), eps), input.dtype)


def normalize(
    input: Tensor, p: float = 2.0, dim: Any = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    result = _normalize(input, 2 if p == "fro" else p, dim, eps)  # type: ignore[comparison-overlap]
    return result if out is None else store(result, out)


def as_floats(*tensors: Tensor) -> Any:
    first = tensors[0].dtype
    if all(each.dtype is first for each in tensors) and tensors[0].is_floating_point():
        return tensors
    dtype = floating_type(*tensors)
    return [cast(each, dtype) for each in tensors]


@precise
def _cosine(x1: Tensor, x2: Tensor, dim: int, eps: float) -> Tensor:
    first, second = (_normalize(each, 2, dim, eps) for each in broadcast(x1, x2))
    return _C_ops.sum(first * second, wrap_dims(dim, first), None, False)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    return _cosine(*as_floats(x1, x2), dim, eps)


@precise
def _length(difference: Tensor, p: float, eps: float, keepdim: bool) -> Tensor:
    return vector_norm(difference + float(eps), p, -1, keepdim)


def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    return _length(*as_floats(elementwise(_C_ops.subtract, x1, x2)), p, eps, keepdim)


@precise
def pdist(input: Tensor, p: float = 2) -> Tensor:
    if input.ndim != 2 or p < 0:
        raise RuntimeError("pdist takes a matrix, and a p that is not negative")
    rows = input.shape[0]
    if rows < 2 or count(input) == 0:
        return constant([rows * (rows - 1) // 2], 0, input.dtype, input)
    first, second = (paddle.gather(input, each) for each in table(input, np.triu_indices, rows, 1))
    return vector_norm(first - second, p, 1)
