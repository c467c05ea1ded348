"""Norms of vectors, and the distances that are made of them."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from . import sums
from ._matmul import matmul
from ._operands import (
    broadcast_shapes,
    cast,
    constant,
    function,
    in_kind,
    method,
    wrap_dim,
)
from ._vector_norm import root_of as root_of
from ._vector_norm import vector_norm as vector_norm
from ._writing import in_place
from .maths import select, sub


@method
def norm(
    input: Tensor,
    p: Any = "fro",
    dim: Any = None,
    keepdim: bool = False,
    out: None = None,
    dtype: Any = None,
) -> Tensor:
    if p == "nuc":
        from .linalg import matrix_norm

        return matrix_norm(input, p, (0, 1) if dim is None else dim, keepdim, dtype=dtype)
    return vector_norm(input, 2 if p in ("fro", None) else p, dim, keepdim, dtype=dtype)


@method
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    return vector_norm(sub(input, other), p)


@function
def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1] or p < 0:
        raise RuntimeError(
            "cdist takes matrices with rows of one length, and an order of at least 0"
        )
    rows = [x1.shape[-2], x2.shape[-2]]
    if 0 in x1.shape or 0 in x2.shape:
        return constant(
            [*broadcast_shapes(x1.shape[:-2], x2.shape[:-2]), *rows], 0, x1.dtype, x1, x2
        )
    is_large = max(rows) > 25 and compute_mode == "use_mm_for_euclid_dist_if_necessary"
    if p != 2 or not (is_large or compute_mode == "use_mm_for_euclid_dist"):
        return vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)
    squares = sums.sum(x1 * x1, -1).unsqueeze(-1) + sums.sum(x2 * x2, -1).unsqueeze(-2)
    return root_of(paddle.nn.functional.relu(squares - 2 * matmul(x1, x2.transpose(-1, -2))), 2)


@method
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    others = [axis for axis in range(input.ndim) if axis != wrap_dim(dim, input)]
    if not others or p <= 0 or maxnorm < 0:
        raise RuntimeError("renorm takes two dimensions or more, a positive order and a bound")

    def kernel(x: Tensor) -> Tensor:
        size = vector_norm(x, p, others, True)
        return x * cast(
            select(size > maxnorm, maxnorm / (size + 1e-7), paddle.ones_like(size)), x.dtype
        )

    return in_kind(kernel, input)


renorm_ = in_place(renorm)
