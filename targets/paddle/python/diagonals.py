"""Diagonals and triangles of matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from . import devices, sums
from ._graph import traced
from ._operands import (
    Operation,
    cast,
    constant,
    count,
    in_kind,
    int64,
    method,
    needs_gradient,
    reshaped,
    wrap_dim,
)
from ._writing import in_place
from .creation import counting
from .indexing import diag_embed
from .shapes import movedim, ravel
from .subscripts import with_items


def _diagonal_places(tensor: Tensor, offset: int, dim1: int, dim2: int) -> tuple[Tensor, Tensor]:
    rows, columns = tensor.shape[dim1] - max(-offset, 0), tensor.shape[dim2] - max(offset, 0)
    steps = counting(max(min(rows, columns), 0), tensor.place)
    return steps + max(-offset, 0), steps + max(offset, 0)


@method
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    first, second = wrap_dim(dim1, input), wrap_dim(dim2, input)
    if first == second:
        raise RuntimeError("a diagonal takes two different dimensions")
    rest = [size for axis, size in enumerate(input.shape) if axis not in (first, second)]
    shape = [*rest, count(_diagonal_places(input, offset, first, second)[0])]
    if 0 in shape:
        return constant(shape, 0, input.dtype, input)
    if needs_gradient(input):
        return in_kind(_C_ops.diagonal, input, offset, first, second)
    return _C_ops.diagonal(input, offset, first, second)


@method
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    if input.ndim not in (1, 2):
        raise RuntimeError(f"diag takes a vector or a matrix, not {input.ndim} dimensions")
    return diag_embed(input, diagonal) if input.ndim == 1 else _diagonal(input, diagonal).clone()


_diagonal = diagonal
diagflat = method(lambda input, offset=0: diag_embed(ravel(input), offset), "diagflat")


@method
def trace(input: Tensor) -> Tensor:
    if input.ndim != 2:
        raise RuntimeError(f"trace takes a matrix, not {input.ndim} dimensions")
    return sums.sum(diagonal(input))


@method
def diagonal_scatter(
    input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Tensor:
    index = (..., *_diagonal_places(input, offset, dim1, dim2))
    return movedim(
        with_items(movedim(input, (dim1, dim2), (-2, -1)), index, src), (-2, -1), (dim1, dim2)
    )


def _fill_diagonal(input: Tensor, fill_value: Any, wrap: bool = False) -> Tensor:
    if input.ndim < 2 or (input.ndim > 2 and len(set(input.shape)) > 1):
        raise RuntimeError(f"{list(input.shape)} has no diagonal to fill")
    if wrap and input.ndim == 2:
        return reshaped(
            with_items(ravel(input), slice(None, None, input.shape[1] + 1), fill_value), input.shape
        )
    return with_items(input, (counting(min(input.shape), input.place),) * input.ndim, fill_value)


def _triangle(name: str, kernel: Operation) -> Operation:
    def triangle(input: Tensor, diagonal: int = 0) -> Tensor:
        if input.ndim < 2:
            raise RuntimeError(f"{name} takes at least two dimensions")
        return in_kind(kernel, input, int(diagonal)) if count(input) else input.clone()

    return method(triangle, name)


tril, triu = _triangle("tril", _C_ops.tril), _triangle("triu", _C_ops.triu)
tril_, triu_ = in_place(tril), in_place(triu)
fill_diagonal_ = in_place(method(_fill_diagonal, "fill_diagonal"))


def _indices_of(triangle: Operation) -> Operation:
    def indices(
        row: int,
        col: int,
        offset: int = 0,
        *,
        dtype: Any = int64,
        device: Any = None,
        layout: Any = None,
    ) -> Tensor:
        found = np.stack(triangle(row, offset, col)).astype(np.int64)
        return cast(paddle.to_tensor(found, place=devices.place_for(device)), dtype)

    return traced(indices)


tril_indices, triu_indices = _indices_of(np.tril_indices), _indices_of(np.triu_indices)
