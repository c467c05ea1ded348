"""The functions of matrices that `torch` itself has, with the arguments that they had first."""

from __future__ import annotations

from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from .._operands import method, needs_gradient
from ..attributes import mH
from ..diagonals import triu
from . import decompositions, functions, solving
from ._matrices import identity, in_batches

lu_unpack, logdet = decompositions.lu_unpack, solving.logdet
matrix_exp, matrix_power = functions.matrix_exp, functions.matrix_power
det = method(lambda input: solving.det(input), "det")
slogdet = method(lambda input: solving.slogdet(input), "slogdet")
inverse = method(lambda input: solving.inv(input), "inverse")
pinverse = method(lambda input, rcond=1e-15: solving.pinv(input, rcond), "pinverse")


class SVD(NamedTuple):
    U: Tensor
    S: Tensor
    V: Tensor


@method
def svd(input: Tensor, some: bool = True, compute_uv: bool = True) -> SVD:
    u, s, vh = decompositions.svd(input, not (some and compute_uv))
    return SVD(u, s, mH(vh)) if compute_uv else SVD(paddle.zeros_like(u), s, paddle.zeros_like(vh))


@method
def qr(input: Tensor, some: bool = True) -> Any:
    return decompositions.qr(input, "reduced" if some else "complete")


@method
def cholesky(input: Tensor, upper: bool = False) -> Tensor:
    return decompositions.cholesky(input, upper=upper)


@method
def lu_solve(input: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    return solving.lu_solve(LU_data, LU_pivots, input)


class Solution(NamedTuple):
    solution: Tensor
    cloned_coefficient: Tensor


@method
def triangular_solve(
    input: Tensor,
    A: Tensor,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
) -> Solution:
    a = A.transpose(-1, -2) if transpose else A
    found = solving.solve_triangular(
        a, input, upper=upper != transpose, unitriangular=unitriangular
    )
    return Solution(found, in_batches(A, input)[0].clone())


@method
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    given = mH(input2) if upper else input2
    if needs_gradient(given):  # PyTorch gives the factor a gradient in both triangles.
        lower = given - triu(given.detach(), 1)
        return solving.solve(mH(lower), solving.solve(*in_batches(lower, input)))
    half = solving.solve_triangular(given, input, upper=False)
    return solving.solve_triangular(mH(given), half, upper=True)


@method
def cholesky_inverse(input: Tensor, upper: bool = False) -> Tensor:
    return cholesky_solve(identity(input, input.shape[-1]), input, upper)
