"""Sparse tensors in coordinate form, which are Paddle's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor

from . import creation, sums
from ._graph import eager_only
from ._operands import count, method, sizes_of
from .subscripts import with_items


@eager_only("it takes sparse tensors")
def sparse_coo_tensor(
    indices: Any,
    values: Any,
    size: Sequence[int] | None = None,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    elements = creation.as_tensor(values, dtype, device)
    places = creation.as_tensor(indices, paddle.int64, elements.place)
    if size is None:
        size = [
            *((sums.amax(places, 1) + 1).tolist() if count(places) else [0] * len(places)),
            *elements.shape[1:],
        ]
    is_constant = elements.stop_gradient and not requires_grad
    return paddle.sparse.sparse_coo_tensor(
        places, elements, sizes_of((size,)), place=elements.place, stop_gradient=is_constant
    )


@method
def to_dense(input: Tensor) -> Tensor:
    """Paddle's keeps one of the values at a place, and does not add them."""
    if not input.is_sparse_coo():
        return input
    values = input.values()
    zeros = creation.zeros(input.shape, dtype=values.dtype, device=values.place)
    return with_items(zeros, tuple(input.indices()), values, accumulate=True)


@method
def to_sparse(input: Tensor, sparse_dim: int | None = None) -> Tensor:
    return input if input.is_sparse_coo() else input.to_sparse_coo(sparse_dim or input.ndim)


@eager_only("it takes sparse tensors")
def mm(mat1: Tensor, mat2: Tensor) -> Tensor:
    """A sparse matrix times a dense one."""
    (rows, columns), right = mat1.indices(), to_dense(mat2)
    terms = mat1.values().unsqueeze(1) * paddle.index_select(right, columns)
    return paddle.index_add(right.new_zeros([mat1.shape[0], right.shape[1]]), rows, 0, terms)
