"""Systems of equations, inverses and determinants."""

from __future__ import annotations

from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from .. import maths, reductions, sums, unary
from .._operands import (
    COMPLEXES,
    cast,
    constant,
    count,
    dense,
    filled,
    function,
    int64,
    method,
    real_type,
)
from ..attributes import mH
from ..autograd import Function
from ..diagonals import diagonal, tril, triu
from ..products import matmul
from ._matrices import LinAlgError, check_matrix, identity, in_batches
from .decompositions import eigh, hermitian_of, lu_factor, lu_unpack, svd, svdvals


def _transposed(matrix: Tensor) -> Tensor:
    return matrix.transpose(-1, -2)


class _Solution(Function):
    """Paddle's gradient of one side uses that of the other, and crashes if that is not wanted."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, is_upper: bool | None) -> Tensor:
        try:
            if is_upper is None:
                found = paddle.linalg.solve(dense(a), dense(b))
            else:
                found = paddle.linalg.triangular_solve(dense(a), dense(b), is_upper)
        except ValueError as error:
            if "singular" in str(error).lower():
                raise LinAlgError("the matrix is singular") from None
            raise
        ctx.save_for_backward(a, found)
        ctx.is_upper = is_upper
        return found

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        a, found = ctx.saved_tensors
        of_b = _Solution.apply(mH(a), gradient, None if ctx.is_upper is None else not ctx.is_upper)
        return -matmul(of_b, mH(found)), of_b, None


def _solved(a: Tensor, b: Tensor, is_upper: bool | None = None) -> Tensor:
    """With `is_upper`, the matrix is a triangle."""
    if b.ndim < 2 or b.shape[-2] != a.shape[-1]:
        raise RuntimeError(f"{list(a.shape)} and {list(b.shape)} make no system of equations")
    a, b = in_batches(a, b)
    return _Solution.apply(a, b, is_upper) if count(b) else constant(b.shape, 0, b.dtype, a, b)


@function
def solve_triangular(
    input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    check_matrix("solve_triangular", input, is_square=True)
    if not left:
        return _transposed(
            solve_triangular(
                _transposed(input), _transposed(B), upper=not upper, unitriangular=unitriangular
            )
        )
    a = triu(input, int(unitriangular)) if upper else tril(input, -int(unitriangular))
    a = a + identity(a, a.shape[-1]) if unitriangular else a
    return _solved(a, B, bool(upper))


@function
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    check_matrix("solve", A, is_square=True)
    if not left:
        return _transposed(solve(_transposed(A), _transposed(B)))
    if B.ndim == 1 or B.shape == A.shape[:-1]:
        return solve(A, B.unsqueeze(-1)).squeeze(-1)
    if A.dtype in COMPLEXES:
        return lu_solve(*lu_factor(A), B)
    return _solved(A, B)


@function
def lu_solve(
    LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, adjoint: bool = False
) -> Tensor:
    if not left:
        return mH(lu_solve(LU, pivots, mH(B), adjoint=not adjoint))
    order, lower, upper = lu_unpack(LU, pivots)
    if adjoint:
        half = solve_triangular(mH(upper), B, upper=False)
        return matmul(order, solve_triangular(mH(lower), half, upper=True))
    half = solve_triangular(lower, matmul(_transposed(order), B), upper=False)
    return solve_triangular(upper, half, upper=True)


@function
def inv(A: Tensor) -> Tensor:
    check_matrix("inv", A, is_square=True)
    return solve(A, identity(A, A.shape[-1]))


class SignAndLogarithm(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


def _signed_pivots(a: Tensor) -> tuple[Tensor, Tensor]:
    """The determinant is the product of the first, and of all the second."""
    check_matrix("a determinant", a, is_square=True)
    packed, pivots = lu_factor(a)
    rows = paddle.cumsum(paddle.ones_like(pivots), -1) if count(pivots) else pivots
    swaps = sums.sum(maths.ne(pivots, rows), -1)
    return cast(1 - 2 * (swaps % 2), a.dtype), diagonal(packed, 0, -2, -1)


@function
def det(A: Tensor) -> Tensor:
    sign, pivots = _signed_pivots(A)
    return sign * reductions.prod(pivots, -1)


@function
def slogdet(A: Tensor) -> SignAndLogarithm:
    sign, pivots = _signed_pivots(A)
    return SignAndLogarithm(
        sign * reductions.prod(unary.sgn(pivots), -1), sums.sum(unary.log(unary.abs(pivots)), -1)
    )


@method
def logdet(input: Tensor) -> Tensor:
    sign, logarithm = slogdet(input)
    return maths.add(unary.log(sign if sign.dtype in COMPLEXES else sign.detach()), logarithm)


def _counts(sizes: Tensor, a: Tensor, atol: Any, rtol: Any) -> Tensor:
    """Which of a matrix's singular values are more than rounding."""

    def for_each(tolerance: Any) -> Any:
        return (
            cast(tolerance, sizes.dtype).unsqueeze(-1)
            if isinstance(tolerance, Tensor)
            else tolerance
        )

    least = for_each(0.0 if atol is None else atol)
    if rtol is None:
        usual = paddle.finfo(sizes.dtype).eps * max(a.shape[-2:])
        rtol = (
            cast(least <= 0, sizes.dtype).squeeze(-1) * usual
            if isinstance(least, Tensor)
            else usual * (least <= 0)
        )
    return maths.gt(
        sizes, maths.maximum(maths.mul(sums.amax(sizes, -1, True), for_each(rtol)), least)
    )


@function
def matrix_rank(
    input: Tensor, tol: Any = None, hermitian: bool = False, *, atol: Any = None, rtol: Any = None
) -> Tensor:
    check_matrix("matrix_rank", input)
    if count(input) == 0:
        return filled(input.shape[:-2], 0, int64, input.place)
    a = input.detach()
    sizes = unary.abs(eigh(a).eigenvalues) if hermitian else svdvals(a)
    return sums.sum(_counts(sizes, a, *((atol, rtol) if tol is None else (tol, 0.0))), -1)


class _Pseudoinverse(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, atol: Any, rtol: Any, is_hermitian: bool) -> Tensor:
        u, s, vh = svd(hermitian_of(a) if is_hermitian else a, False)
        inverted = maths.where(_counts(s, a, atol, rtol), 1 / s, 0)
        result = matmul(mH(vh) * cast(inverted, a.dtype).unsqueeze(-2), mH(u))
        ctx.save_for_backward(a, result)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        """Golub and Pereyra's derivative, which holds while the rank stays as it is."""
        a, inverse = ctx.saved_tensors
        back, turned = mH(inverse), mH(gradient)
        beside_range = matmul(turned - matmul(a, matmul(inverse, turned)), matmul(inverse, back))
        in_null_space = matmul(matmul(back, inverse), turned - matmul(matmul(turned, inverse), a))
        return beside_range + in_null_space - matmul(matmul(back, gradient), back), None, None, None


@function
def pinv(
    input: Tensor, rcond: Any = None, hermitian: bool = False, *, atol: Any = None, rtol: Any = None
) -> Tensor:
    check_matrix("pinv", input)
    if count(input) == 0:
        return _transposed(input).clone()
    return _Pseudoinverse.apply(input, atol, rtol if rcond is None else rcond, hermitian)


class LeastSquares(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


@function
def lstsq(
    input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None
) -> LeastSquares:
    """Each of LAPACK's drivers gives some of the results, and leaves the others empty."""
    driver = driver or ("gelsy" if input.place.is_cpu_place() else "gels")
    is_vector = b.ndim == 1 or b.shape == input.shape[:-1]
    sides, (rows, columns) = b.unsqueeze(-1) if is_vector else b, input.shape[-2:]
    solution, rank = matmul(pinv(input, rcond), sides), matrix_rank(input, rtol=rcond)
    residuals = values = filled([0], 0, real_type(input.dtype), input.place)
    if (
        rows > columns
        and driver != "gelsy"
        and (driver == "gels" or sums.all(rank == columns).item())
    ):
        residuals = sums.sum(unary.square(unary.abs(matmul(input, solution) - sides)), -2)
    values = svdvals(input.detach()) if driver in ("gelsd", "gelss") else values
    rank = filled([0], 0, int64, input.place) if driver == "gels" else rank
    return LeastSquares(solution.squeeze(-1) if is_vector else solution, residuals, rank, values)
