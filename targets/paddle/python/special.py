"""`torch.special`, and the functions of that kind that `torch` has too."""

from __future__ import annotations

import math

import paddle
from paddle import Tensor, _C_ops

from ._operands import (
    Operation,
    broadcast,
    cast,
    elementwise,
    float64,
    floating_type,
    function,
    method,
    needs_gradient,
)
from ._writing import in_place
from .maths import select
from .normalising import log_softmax, logsumexp, softmax
from .unary import erf, erfinv, exp2, expm1, floating, log1p, logit, round, sigmoid, sinc

_SHARED = log_softmax, logsumexp, softmax, erf, erfinv, exp2, expm1, log1p, logit, round, sinc
_TAIL = 3.0  # From here on, 1 - erf(x) has too few digits.


def _scaled_tail(x: Tensor) -> Tensor:
    """erfc(x) exp(x²) for x ≥ _TAIL, by Laplace's continued fraction."""
    fraction = x
    for term in range(40, 0, -1):
        fraction = x + (term / 2) / fraction
    return 1 / (fraction * math.sqrt(math.pi))


def _by_tail(x: Tensor, in_tail: Operation, elsewhere: Operation) -> Tensor:
    """Each part sees only numbers that suit it, so that the other's gradient is finite."""
    wide = cast(x, float64)
    is_far, edge = wide >= _TAIL, paddle.full_like(wide, _TAIL)
    far, near = in_tail(select(is_far, wide, edge)), elsewhere(select(is_far, edge, wide))
    return cast(select(is_far, far, near), x.dtype)


def _erfc(x: Tensor) -> Tensor:
    return _by_tail(x, lambda far: _scaled_tail(far) * paddle.exp(-far * far), lambda y: 1 - erf(y))


def _erfcx(x: Tensor) -> Tensor:
    return _by_tail(x, _scaled_tail, lambda y: (1 - erf(y)) * paddle.exp(y * y))


def _log_ndtr(x: Tensor) -> Tensor:
    return _by_tail(
        -x / math.sqrt(2),
        lambda far: paddle.log(_scaled_tail(far) / 2) - far * far,
        lambda y: paddle.log1p(-_erfc(-y) / 2),
    )


def _digamma(x: Tensor) -> Tensor:
    """Paddle's gradient is wrong below 0, so there it is reflected."""
    if not needs_gradient(x):
        return _C_ops.digamma(x)
    wide = cast(x, float64)
    is_low = (wide < 0) & (wide != paddle.floor(wide))
    turn = math.pi / paddle.tan(math.pi * select(is_low, wide, paddle.full_like(wide, 0.5)))
    return cast(_C_ops.digamma(select(is_low, 1 - wide, wide)) - turn, x.dtype)


def _entr(x: Tensor) -> Tensor:
    inside = -x * paddle.log(x)
    return select(
        x == 0, paddle.zeros_like(x), select(x < 0, paddle.full_like(x, -math.inf), inside)
    )


def _times_log(name: str, logarithm: Operation, of_one: float) -> Operation:
    def kernel(x: Tensor, y: Tensor) -> Tensor:
        x, y = broadcast(x, y)
        is_void = (x == 0) & (y <= of_one - 1)
        return x * logarithm(
            select(is_void | ((x == 0) & paddle.isinf(y)), paddle.full_like(y, of_one), y)
        )

    return method(
        lambda input, other: elementwise(kernel, input, other, dtype=floating_type(input, other)),
        name,
    )


erfc, erfcx = floating("erfc", _erfc), floating("erfcx", _erfcx)
ndtr = floating("ndtr", lambda x: _erfc(-x / math.sqrt(2)) / 2)
ndtri = floating("ndtri", lambda x: cast(erfinv(cast(x, float64) * 2 - 1) * math.sqrt(2), x.dtype))
log_ndtr, entr = floating("log_ndtr", _log_ndtr), floating("entr", _entr)
lgamma, digamma = floating("lgamma", _C_ops.lgamma), floating("digamma", _digamma)
i0, i0e = floating("i0", _C_ops.i0), floating("i0e", _C_ops.i0e)
i1, i1e = floating("i1", _C_ops.i1), floating("i1e", _C_ops.i1e)
xlogy, xlog1py = _times_log("xlogy", paddle.log, 1), _times_log("xlog1py", paddle.log1p, 0)
gammaln, psi, expit = lgamma, digamma, sigmoid


@function
def polygamma(n: int, input: Tensor) -> Tensor:
    if n < 0:
        raise RuntimeError(f"the order of a derivative cannot be negative, as {n} is")
    return elementwise(lambda x: paddle.polygamma(x, n), input, dtype=floating_type(input))


polygamma_method = method(lambda input, n: polygamma(n, input), "polygamma")


@method
def mvlgamma(input: Tensor, p: int) -> Tensor:
    if p < 1:
        raise RuntimeError(f"the dimension must be at least 1, and is {p}")

    def kernel(x: Tensor) -> Tensor:
        terms = (paddle.lgamma(x - step / 2) for step in range(p))
        return sum(terms, p * (p - 1) / 4 * math.log(math.pi))

    return elementwise(kernel, input, dtype=floating_type(input))


def _upper_gamma(a: Tensor, x: Tensor) -> Tensor:
    a, x = broadcast(a.detach(), x)
    is_defined = (a >= 0) & (x >= 0)
    found = paddle.gammaincc(*(select(is_defined, each, paddle.ones_like(x)) for each in (a, x)))
    return select(
        is_defined & (a + x > 0),
        select(a == 0, paddle.zeros_like(x), found),
        paddle.full_like(x, math.nan),
    )


@method
def igammac(input: Tensor, other: Tensor) -> Tensor:
    return elementwise(_upper_gamma, input, other, dtype=floating_type(input, other))


@method
def igamma(input: Tensor, other: Tensor) -> Tensor:
    lower = 1 - igammac(cast(input, float64), cast(other, float64))
    return cast(lower, floating_type(input, other))


multigammaln, gammainc, gammaincc = mvlgamma, igamma, igammac
erfc_, lgamma_, digamma_, i0_, xlogy_ = map(in_place, (erfc, lgamma, digamma, i0, xlogy))
mvlgamma_, igamma_, igammac_, polygamma_ = map(
    in_place, (mvlgamma, igamma, igammac, polygamma_method)
)
