"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import functools
import math
from typing import Any

from paddle import Tensor

from . import maths, sums
from ._matmul import matmul as matmul
from ._operands import (
    alias,
    broadcast,
    broadcast_shapes,
    cast,
    expanded,
    function,
    is_differentiable,
    method,
    reshaped,
    result_type,
    sizes_of,
    wrap_dim,
)
from ._writing import in_place
from .joining import roll
from .shapes import permute
from .unary import conj


def _product(name: str, ranks: tuple[int, int], input: Tensor, other: Tensor) -> Tensor:
    if (input.ndim, other.ndim) != ranks or input.shape[:-2] != other.shape[:-2]:
        raise RuntimeError(f"{name} cannot multiply {list(input.shape)} and {list(other.shape)}")
    return _matmul(input, other)


_matmul = matmul.__dict__["on_tensors"]
mm = method(lambda input, mat2: _product("mm", (2, 2), input, mat2), "mm")
bmm = method(lambda input, mat2: _product("bmm", (3, 3), input, mat2), "bmm")
mv = method(lambda input, vec: _product("mv", (2, 1), input, vec), "mv")
dot = method(lambda input, tensor: _product("dot", (1, 1), input, tensor), "dot")
vdot = method(lambda input, other: dot(conj(input), other), "vdot")


@method
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    if (input.ndim, vec2.ndim) != (1, 1):
        raise RuntimeError("an outer product takes two vectors")
    return maths.mul(input.unsqueeze(1), vec2.unsqueeze(0))


def _added(input: Tensor, product: Tensor, beta: Any, alpha: Any) -> Tensor:
    if broadcast_shapes(input.shape, product.shape) != product.shape:
        raise RuntimeError(
            f"{list(input.shape)} cannot be added to a product of {list(product.shape)}"
        )
    if not is_differentiable(product.dtype):
        beta, alpha = int(beta), int(alpha)
    scaled = product if alpha == 1 else cast(maths.mul(product, alpha), product.dtype)
    return (
        scaled
        if beta == 0
        else cast(maths.add(scaled, input, alpha=beta), result_type(input, product))
    )


@method
def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return _added(input, mm(mat1, mat2), beta, alpha)


@method
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return _added(input, mv(mat, vec), beta, alpha)


@method
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return _added(input, outer(vec1, vec2), beta, alpha)


@method
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Any = 1, alpha: Any = 1
) -> Tensor:
    return _added(input, bmm(batch1, batch2), beta, alpha)


@method
def addbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Any = 1, alpha: Any = 1
) -> Tensor:
    return _added(input, sums.sum(bmm(batch1, batch2), 0, dtype=batch1.dtype), beta, alpha)


@function
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    dims = dims.tolist() if isinstance(dims, Tensor) else dims
    dims = dims[0] if isinstance(dims, list) and len(dims) == 1 else dims
    pairs = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    ours, theirs = (
        [wrap_dim(axis, x) for axis in sizes_of((each,))] for x, each in zip((a, b), pairs)
    )
    for own, other in zip(ours, theirs):  # A size of 1 stands for any.
        if a.shape[own] != b.shape[other]:
            (size,) = broadcast_shapes(a.shape[own], b.shape[other])
            a, b = (
                expanded(x, [*x.shape[:axis], size, *x.shape[axis + 1 :]])
                for x, axis in ((a, own), (b, other))
            )
    rows, columns = (
        [axis for axis in range(x.ndim) if axis not in each] for x, each in ((a, ours), (b, theirs))
    )
    shape = [
        [x.shape[axis] for axis in each]
        for x, each in ((a, rows), (a, ours), (b, theirs), (b, columns))
    ]
    sizes = list(map(math.prod, shape))
    left, right = (
        reshaped(permute(a, rows + ours), sizes[:2]),
        reshaped(permute(b, theirs + columns), sizes[2:]),
    )
    return reshaped(mm(left, right), shape[0] + shape[3])


@method
def inner(input: Tensor, other: Tensor) -> Tensor:
    return (
        tensordot(input, other, ([-1], [-1]))
        if input.ndim and other.ndim
        else maths.mul(input, other)
    )


@method
def kron(input: Tensor, other: Tensor) -> Tensor:
    rank = max(input.ndim, other.ndim)
    first, second = ([1] * (rank - each.ndim) + list(each.shape) for each in (input, other))
    left = reshaped(input, [n for size in first for n in (size, 1)])
    right = reshaped(other, [n for size in second for n in (1, size)])
    return reshaped(maths.mul(left, right), [m * n for m, n in zip(first, second)])


@method
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    a, b = broadcast(input, other)
    axis = (
        wrap_dim(dim, a)
        if dim is not None
        else next((i for i, n in enumerate(a.shape) if n == 3), 0)
    )
    if not a.ndim or a.shape[axis] != 3:
        raise RuntimeError("a cross product takes a dimension of size 3")
    ahead, behind = (functools.partial(roll, shifts=step, dims=axis) for step in (-1, 1))
    return maths.sub(maths.mul(ahead(a), behind(b)), maths.mul(behind(a), ahead(b)))


ger = alias(outer, "ger")
addmm_, addmv_, addr_, baddbmm_, addbmm_ = map(in_place, (addmm, addmv, addr, baddbmm, addbmm))
