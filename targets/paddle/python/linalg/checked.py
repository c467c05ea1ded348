"""The forms that give a failure as a number, `info`, and do not raise."""

from __future__ import annotations

from typing import NamedTuple

import paddle
from paddle import Tensor

from .. import maths, sums
from .._operands import cast, count, filled, function
from ..attributes import mH
from ..diagonals import diagonal
from ..joining import stack
from ._matrices import LinAlgError, identity
from .decompositions import cholesky, eigvalsh, lu_factor
from .solving import lu_solve


class Inverse(NamedTuple):
    inverse: Tensor
    info: Tensor


class Solution(NamedTuple):
    result: Tensor
    info: Tensor


class Factor(NamedTuple):
    L: Tensor
    info: Tensor


class PackedLU(NamedTuple):
    LU: Tensor
    pivots: Tensor
    info: Tensor


def _first(has_failed: Tensor) -> Tensor:
    """Which step failed, counted from 1, or 0 if none did."""
    if count(has_failed) == 0:
        return filled(has_failed.shape[:-1], 0, paddle.int32, has_failed.place)
    return cast(maths.mul(sums.argmax(has_failed, -1) + 1, sums.any(has_failed, -1)), paddle.int32)


@function
def lu_factor_ex(A: Tensor, *, pivot: bool = True, check_errors: bool = False) -> PackedLU:
    packed, pivots = lu_factor(A, pivot=pivot)
    info = _first(maths.eq(diagonal(packed.detach(), 0, -2, -1), 0))
    if check_errors and sums.any(info).item():
        raise LinAlgError("the matrix is singular")
    return PackedLU(packed, pivots, info)


@function
def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False) -> Solution:
    packed, pivots, info = lu_factor_ex(A, check_errors=check_errors)
    if left and (B.ndim == 1 or B.shape == A.shape[:-1]):
        return Solution(lu_solve(packed, pivots, B.unsqueeze(-1)).squeeze(-1), info)
    return Solution(lu_solve(packed, pivots, B, left=left), info)


@function
def inv_ex(A: Tensor, *, check_errors: bool = False) -> Inverse:
    packed, pivots, info = lu_factor_ex(A, check_errors=check_errors)
    return Inverse(lu_solve(packed, pivots, identity(A, A.shape[-1])), info)


@function
def cholesky_ex(input: Tensor, *, upper: bool = False, check_errors: bool = False) -> Factor:
    """A matrix that fails gets the identity for its factor."""
    try:
        return Factor(
            cholesky(input, upper=upper), filled(input.shape[:-2], 0, paddle.int32, input.place)
        )
    except LinAlgError:
        if check_errors:
            raise
    size, a = input.shape[-1], mH(input.detach()) if upper else input.detach()
    least = [eigvalsh(a[..., :order, :order])[..., 0] for order in range(1, size + 1)]
    info = _first(stack(least, -1) <= 0)
    mended = maths.where((info > 0)[..., None, None], identity(input, size), input)
    return Factor(cholesky(mended, upper=upper), info)
