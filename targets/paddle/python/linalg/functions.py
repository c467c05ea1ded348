"""Norms, powers and products of matrices."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from paddle import Tensor

from .. import diagonals, joining, maths, products, reductions, sums, unary
from .._graph import traced
from .._operands import (
    cast,
    count,
    filled,
    float64,
    function,
    method,
    promote_types,
    reshaped,
    wrap_dims,
)
from ..norms import vector_norm
from ..shapes import atleast_1d, movedim
from ._matrices import check_matrix, identity
from .decompositions import svdvals
from .solving import inv


@function
def matrix_norm(
    input: Tensor,
    ord: Any = "fro",
    dim: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: Any = None,
) -> Tensor:
    x, axes = input if dtype is None else cast(input, dtype), wrap_dims(dim, input)
    if len(axes) != 2 or ord not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise RuntimeError(f"there is no norm of order {ord!r} over the dimensions {dim}")
    if ord == "fro":
        return vector_norm(x, 2, axes, keepdim)
    matrices = movedim(x, axes, (-2, -1))
    sizes = (
        svdvals(matrices)
        if ord in ("nuc", 2, -2)
        else vector_norm(matrices, 1, -2 if ord in (1, -1) else -1)
    )
    is_sum = ord == "nuc" or (ord > 0 and sizes.shape[-1] == 0)
    found = (sums.sum if is_sum else sums.amax if ord > 0 else sums.amin)(sizes, -1)
    return reshaped(found, sums.reduced_shape(x, axes, keepdim))


@function
def norm(
    input: Tensor, ord: Any = None, dim: Any = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    axes = wrap_dims(dim, input)
    if ord is not None and (len(axes) > 1 or isinstance(ord, str)):
        return matrix_norm(input, ord, axes, keepdim, dtype=dtype)
    return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)


@function
def cond(input: Tensor, p: Any = None) -> Tensor:
    if p in (None, 2, -2):
        least, most = sums.aminmax(svdvals(input), dim=-1)
        return least / most if p == -2 else most / least
    return matrix_norm(input, p) * matrix_norm(inv(input), p)


@method
def matrix_power(input: Tensor, n: int) -> Tensor:
    if input.ndim < 2 or input.shape[-1] != input.shape[-2]:
        raise RuntimeError(f"a power takes square matrices, not {list(input.shape)}")
    result, square = identity(input, input.shape[-1]), inv(input) if n < 0 else input
    for bit in reversed(f"{abs(n):b}"):
        result = products.matmul(result, square) if bit == "1" else result
        square = products.matmul(square, square)
    return result


@method
def matrix_exp(input: Tensor) -> Tensor:
    """Taylor's series of a small fraction of the matrix, squared again and again."""
    wide = cast(input, promote_types(input.dtype, float64))
    check_matrix("matrix_exp", wide, is_square=True)
    if count(input) == 0:
        return input.clone()
    halvings = max(math.frexp(sums.amax(matrix_norm(wide.detach(), 1)).item())[1] + 1, 0)
    one = result = identity(wide, input.shape[-1])
    for term in range(16, 0, -1):
        result = one + products.matmul(wide, result) * (0.5**halvings / term)
    return cast(matrix_power(result, 2**halvings), input.dtype)


@function
def multi_dot(tensors: Sequence[Tensor]) -> Tensor:
    if len(tensors) < 2:
        raise RuntimeError("multi_dot takes at least two tensors")
    return functools.reduce(products.matmul, tensors)


@function
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    return sums.sum(maths.mul(unary.conj(x), y), dim)


@function
def cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    return products.cross(input, other, dim)


@traced
def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    return diagonals.diagonal(A, offset, dim1, dim2)


@traced
def vander(x: Tensor, *, N: int | None = None) -> Tensor:
    columns = (x.shape[-1] if x.ndim else 1) if N is None else N
    x = atleast_1d(x)
    if columns <= 1:
        raise RuntimeError("a Vandermonde matrix has at least two columns")
    return reductions.cumprod(
        joining.stack([filled(x.shape, 1, x.dtype, x.place), *[x] * (columns - 1)], -1), -1
    )
