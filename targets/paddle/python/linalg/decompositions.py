"""Factors of matrices. Where Paddle's gradient is absent or differs, it is written out here."""

from __future__ import annotations

from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from .._operands import COMPLEXES, cast, constant, count, dense, filled, function, real_type, refuse
from ..attributes import mH
from ..autograd import Function
from ..diagonals import diagonal, tril, triu
from ..indexing import diag_embed
from ..products import matmul
from ..shapes import sliced
from ._matrices import LinAlgError, check_matrix, identity


class SVD(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


class Eigenpairs(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class QR(NamedTuple):
    Q: Tensor
    R: Tensor


class PLU(NamedTuple):
    P: Tensor
    L: Tensor
    U: Tensor


class PackedLU(NamedTuple):
    LU: Tensor
    pivots: Tensor


def hermitian_of(a: Tensor) -> Tensor:
    """The matrix that a lower triangle stands for."""
    half = tril(a) + tril(a, -1)
    return (half + mH(half)) / 2


def _over_gaps(matrix: Tensor, values: Tensor) -> Tensor:
    """Each element off the diagonal, over the difference of its column's and its row's value."""
    one = identity(matrix, values.shape[-1])
    return (
        matrix * (1 - one) / (cast(values.unsqueeze(-2) - values.unsqueeze(-1), matrix.dtype) + one)
    )


class _Svd(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, is_full: bool) -> tuple[Tensor, ...]:
        factors = tuple(paddle.linalg.svd(dense(a), is_full))
        ctx.save_for_backward(*factors)
        ctx.set_materialize_grads(False)
        return factors

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Tensor, None]:
        def thin(u: Tensor, vh: Tensor) -> tuple[Tensor, Tensor]:
            return sliced(u, u.ndim - 1, 0, s.shape[-1]), sliced(vh, vh.ndim - 2, 0, s.shape[-1])

        full_u, s, full_vh = ctx.saved_tensors
        of_u, of_s, of_vh = (
            paddle.zeros_like(x) if g is None else g for g, x in zip(gradients, ctx.saved_tensors)
        )
        (u, vh), (of_u, of_vh) = thin(full_u, full_vh), thin(of_u, of_vh)
        inner = diag_embed(cast(of_s, u.dtype))
        if gradients[0] is None and gradients[2] is None:
            return matmul(matmul(u, inner), vh), None
        columns, rows = cast(s, u.dtype).unsqueeze(-2), cast(s, u.dtype).unsqueeze(-1)
        left, right = matmul(mH(u), of_u), matmul(vh, mH(of_vh))
        inner = inner + _over_gaps((left - mH(left)) * columns + rows * (right - mH(right)), s * s)
        if u.dtype in COMPLEXES:
            inner = inner + diag_embed(diagonal(left - mH(left), 0, -2, -1)) / (2 * columns)
        result = matmul(matmul(u, inner), vh)
        if u.shape[-2] > s.shape[-1]:
            result = result + matmul((of_u - matmul(u, left)) / columns, vh)
        if vh.shape[-1] > s.shape[-1]:
            result = result + matmul(u, (of_vh - matmul(mH(right), vh)) / rows)
        return result, None


@function
def svd(A: Tensor, full_matrices: bool = True, *, driver: str | None = None) -> SVD:
    check_matrix("svd", A)
    *batch, rows, columns = A.shape
    rank = min(rows, columns)
    if count(A):
        return SVD(*_Svd.apply(A, bool(full_matrices)))
    left, right = (rows, columns) if full_matrices else (rank, rank)
    return SVD(
        identity(A, rows, left),
        constant([*batch, rank], 0, real_type(A.dtype), A),
        identity(A, right, columns),
    )


@function
def svdvals(A: Tensor, *, driver: str | None = None) -> Tensor:
    return svd(A, False).S


class _Eigh(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, triangle: str) -> tuple[Tensor, ...]:
        pairs = tuple(paddle.linalg.eigh(dense(a), triangle))
        ctx.save_for_backward(*pairs)
        ctx.set_materialize_grads(False)
        return pairs

    @staticmethod
    def backward(ctx: Any, of_values: Any, of_vectors: Any) -> tuple[Tensor, None]:
        values, vectors = ctx.saved_tensors
        inner = diag_embed(
            cast(paddle.zeros_like(values) if of_values is None else of_values, vectors.dtype)
        )
        if of_vectors is not None:
            turn = matmul(mH(vectors), of_vectors)
            inner = inner + _over_gaps((turn - mH(turn)) / 2, values)
        return matmul(matmul(vectors, inner), mH(vectors)), None


@function
def eigh(input: Tensor, UPLO: str = "L") -> Eigenpairs:
    check_matrix("eigh", input, is_square=True)
    if count(input):
        return Eigenpairs(*_Eigh.apply(input, UPLO.upper()))
    return Eigenpairs(constant(input.shape[:-1], 0, real_type(input.dtype), input), input.clone())


@function
def eigvalsh(input: Tensor, UPLO: str = "L") -> Tensor:
    return eigh(input, UPLO).eigenvalues


@function
def qr(A: Tensor, mode: str = "reduced") -> QR:
    check_matrix("qr", A)
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"there is no mode named {mode!r}")
    *batch, rows, columns = A.shape
    inner = rows if mode == "complete" else min(rows, columns)
    if count(A):
        q, r = paddle.linalg.qr(dense(A), "complete" if inner > columns else "reduced")
    else:
        q, r = identity(A, rows, inner), constant([*batch, inner, columns], 0, A.dtype, A)
    return QR(filled([0], 0, A.dtype, A.place) if mode == "r" else q, r)


class _Cholesky(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor) -> Tensor:
        try:
            lower = paddle.linalg.cholesky(hermitian_of(a))
        except ValueError:
            raise LinAlgError("the matrix is not positive definite") from None
        ctx.save_for_backward(lower)
        return lower

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        from .solving import solve_triangular

        (lower,) = ctx.saved_tensors
        half = tril(matmul(mH(lower), gradient))
        solved = solve_triangular(mH(lower), (half + mH(tril(half, -1))) / 2, upper=True)
        return solve_triangular(lower, solved, upper=False, left=False)


@function
def cholesky(input: Tensor, *, upper: bool = False) -> Tensor:
    check_matrix("cholesky", input, is_square=True)
    if count(input) == 0:
        return input.clone()
    return mH(_Cholesky.apply(mH(input))) if upper else _Cholesky.apply(input)


@function
def lu_factor(A: Tensor, *, pivot: bool = True) -> PackedLU:
    check_matrix("lu_factor", A)
    if not pivot:
        refuse("pivot", pivot)
    if count(A) == 0:
        return PackedLU(
            A.clone(), filled([*A.shape[:-2], min(A.shape[-2:])], 0, paddle.int32, A.place)
        )
    packed, pivots = paddle.linalg.lu(dense(A))
    return PackedLU(packed, pivots.detach())


@function
def lu_unpack(
    LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True
) -> PLU:
    rows, rank, last = LU_data.shape[-2], min(LU_data.shape[-2:]), LU_data.ndim - 1
    nothing = filled([0], 0, LU_data.dtype, LU_data.place)
    order = identity(LU_data, rows)
    if count(LU_data) and unpack_pivots:
        order = paddle.linalg.lu_unpack(dense(LU_data.detach()), dense(LU_pivots))[0]
    lower = tril(sliced(LU_data, last, 0, rank), -1) + identity(LU_data, rows, rank)
    factors = (
        (lower, triu(sliced(LU_data, last - 1, 0, rank))) if unpack_data else (nothing, nothing)
    )
    return PLU(order if unpack_pivots else nothing, *factors)


@function
def lu(A: Tensor, *, pivot: bool = True) -> PLU:
    factors: PLU = lu_unpack(*lu_factor(A, pivot=pivot))
    return factors
