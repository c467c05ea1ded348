"""The sets in which a distribution's parameters and values must lie."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from .._operands import Operation, cast, elementwise, floating_type


class Constraint:
    is_discrete = False
    event_dim = 0

    def check(self, value: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define check")


class _Described(Constraint):
    def __init__(self, text: str, test: Operation, event_dim: int = 0, is_discrete: bool = False):
        self._text, self._test, self.event_dim, self.is_discrete = (
            text,
            test,
            event_dim,
            is_discrete,
        )

    def check(self, value: Tensor) -> Tensor:
        return self._test(cast(value.detach(), floating_type(value)))

    def __repr__(self) -> str:
        return self._text


class _Range(Constraint):
    """A bound that is None does not apply."""

    def __init__(self, lower: Any, upper: Any, ends: str = "[]", is_discrete: bool = False) -> None:
        self.lower_bound, self.upper_bound = lower, upper
        self._ends, self.is_discrete = ends, is_discrete

    def check(self, value: Tensor) -> Tensor:
        value = cast(value.detach(), floating_type(value))
        holds = value.floor() == value if self.is_discrete else value == value
        if self.lower_bound is not None:
            above = paddle.greater_equal if self._ends[0] == "[" else paddle.greater_than
            holds = holds & elementwise(above, value, self.lower_bound)
        if self.upper_bound is not None:
            below = paddle.less_equal if self._ends[1] == "]" else paddle.less_than
            holds = holds & elementwise(below, value, self.upper_bound)
        return holds

    def __repr__(self) -> str:
        low = "-inf" if self.lower_bound is None else self.lower_bound
        high = "inf" if self.upper_bound is None else self.upper_bound
        kind = "integers" if self.is_discrete else "numbers"
        return f"the {kind} in {self._ends[0]}{low}, {high}{self._ends[1]}"


class independent(Constraint):
    def __init__(self, base_constraint: Constraint, reinterpreted_batch_ndims: int) -> None:
        self.base_constraint, self._joined = base_constraint, reinterpreted_batch_ndims
        self.is_discrete = base_constraint.is_discrete
        self.event_dim = base_constraint.event_dim + reinterpreted_batch_ndims

    def check(self, value: Tensor) -> Tensor:
        holds = self.base_constraint.check(value)
        return holds.all(list(range(-self._joined, 0))) if self._joined else holds

    def __repr__(self) -> str:
        return f"tensors of {self.base_constraint}"


def greater_than(lower_bound: Any) -> Constraint:
    return _Range(lower_bound, None, "()")


def greater_than_eq(lower_bound: Any) -> Constraint:
    return _Range(lower_bound, None, "[)")


def less_than(upper_bound: Any) -> Constraint:
    return _Range(None, upper_bound, "()")


def interval(lower_bound: Any, upper_bound: Any) -> Constraint:
    return _Range(lower_bound, upper_bound)


def half_open_interval(lower_bound: Any, upper_bound: Any) -> Constraint:
    return _Range(lower_bound, upper_bound, "[)")


def integer_interval(lower_bound: Any, upper_bound: Any) -> Constraint:
    return _Range(lower_bound, upper_bound, is_discrete=True)


def counts_up_to(total: int) -> Constraint:
    def test(value: Tensor) -> Tensor:
        return (value >= 0).all(-1) & (value.sum(-1) <= total)

    return _Described(f"vectors of at most {total} counts", test, 1, is_discrete=True)


def _is_simplex(value: Tensor) -> Tensor:
    return (value >= 0).all(-1) & ((value.sum(-1) - 1).abs() < 1e-6)


def _is_one_hot(value: Tensor) -> Tensor:
    return boolean.check(value).all(-1) & (value.sum(-1) == 1)


def _is_cholesky_factor(value: Tensor) -> Tensor:
    return (value.tril() == value).all([-2, -1]) & (value.diagonal(0, -2, -1) > 0).all(-1)


def _is_positive_definite(value: Tensor) -> Tensor:
    is_symmetric = paddle.isclose(value, value.mT, atol=1e-6).all([-2, -1])
    return is_symmetric & (paddle.linalg.eigvalsh(value) > 0).all(-1)


real = _Range(None, None)
real_vector = independent(real, 1)
positive, nonnegative, unit_interval = greater_than(0.0), greater_than_eq(0.0), interval(0.0, 1.0)
boolean = integer_interval(0, 1)
nonnegative_integer, positive_integer = integer_interval(0, None), integer_interval(1, None)
simplex = _Described("vectors of probabilities", _is_simplex, 1)
one_hot = _Described("one-hot vectors", _is_one_hot, 1, is_discrete=True)
lower_cholesky = _Described("lower triangles with a positive diagonal", _is_cholesky_factor, 2)
positive_definite = _Described("positive definite matrices", _is_positive_definite, 2)
