"""Numbers that are known only when the graph runs, such as the batch size.

A `Symbol` is a polynomial, so `4 * n // n` is 4 and `2 * n == n + n` needs no guess. A comparison
that stays open is answered by the current attempt, and the graph then checks that answer.
"""

from __future__ import annotations

import functools
import math
import numbers
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import paddle
from paddle import _C_ops
from paddle.pir import Value

from . import ExportError, attempts
from .attempts import sizes_of

_LIKELY = 10007  # Of two branches, the one for a large, odd size is tried first.
_KERNELS = {
    operator.floordiv: "floor_divide",
    operator.mod: "remainder",
    operator.truediv: "divide",
    operator.pow: "elementwise_pow",
    min: "minimum",
    max: "maximum",
    math.floor: "floor",
    math.log: "log",
}


class _Unknown:
    """What polynomials are made of. Its `key` is the same wherever it has the same meaning."""

    key: str
    likely: float
    least: float = -math.inf
    is_real = False
    is_data = False

    def compute(self) -> Value:
        raise NotImplementedError


class _Extent(_Unknown):
    likely, least = _LIKELY, 0

    def __init__(self, tensor: Value, axis: int) -> None:
        self.tensor, self.axis, self.key = tensor, axis, f"{tensor.id}[{axis}]"

    def compute(self) -> Value:
        return _C_ops.slice(sizes_of(self.tensor), [0], [self.axis], [self.axis + 1], [1], [0])


class _Element(_Unknown):
    likely, is_data = 3, True

    def __init__(self, tensor: Value) -> None:
        self.tensor, self.key = tensor, str(tensor.id)
        self.is_real = "float" in str(tensor.dtype).lower()

    def compute(self) -> Value:
        dtype = paddle.float64 if self.is_real else paddle.int64
        return _C_ops.reshape(_C_ops.cast(self.tensor.detach(), dtype), [])


class _Applied(_Unknown):
    def __init__(self, function: Callable[..., Any], *operands: Any) -> None:
        self.function, self.operands = function, operands
        self.key = f"{function.__name__}{tuple(map(_key, operands))}"
        self.is_data = any(isinstance(each, Symbol) and each.is_data for each in operands)
        self._is_wide = function in (operator.truediv, math.log) or any(map(_is_real, operands))
        self.is_real = self._is_wide and function is not math.floor
        try:
            self.likely = function(*map(_likely, operands))
        except (ArithmeticError, ValueError):
            self.likely = 1
        lows = [_least(each, 0) for each in operands]
        if function in (min, max):
            self.least = function(lows)
        elif function is not math.log and min(lows) >= 0:
            self.least = 0

    def compute(self) -> Value:
        dtype = paddle.float64 if self._is_wide else paddle.int64
        kernel = getattr(_C_ops, _KERNELS[self.function])
        result = kernel(*(value_of(each, dtype) for each in self.operands))
        return _C_ops.cast(result, paddle.int64) if self.function is math.floor else result


Product = tuple[str, ...]  # The sorted keys of some unknowns.


class Symbol:
    __array_ufunc__ = None

    def __init__(self, terms: dict[Product, Any], unknowns: dict[str, _Unknown]) -> None:
        self.terms = terms
        self.unknowns = {key: unknowns[key] for product in terms for key in product}
        self.is_data = any(each.is_data for each in self.unknowns.values())

    def __add__(self, other: Any) -> Any:
        if not _is_number(other):
            return NotImplemented
        other, terms = _lifted(other), dict(self.terms)
        for product, factor in other.terms.items():
            terms[product] = terms.get(product, 0) + factor
        return _simplest(terms, {**self.unknowns, **other.unknowns})

    def __mul__(self, other: Any) -> Any:
        if not _is_number(other):
            return NotImplemented
        other = _lifted(other)
        terms: dict[Product, Any] = {}
        for mine, first in self.terms.items():
            for theirs, second in other.terms.items():
                product = tuple(sorted(mine + theirs))
                terms[product] = terms.get(product, 0) + first * second
        return _simplest(terms, {**self.unknowns, **other.unknowns})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return greatest(self, -self)

    def __sub__(self, other: Any) -> Any:
        return self + -other if _is_number(other) else NotImplemented

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __floordiv__(self, other: Any) -> Any:
        return _divided(operator.floordiv, self, other)

    def __rfloordiv__(self, other: Any) -> Any:
        return _divided(operator.floordiv, other, self)

    def __mod__(self, other: Any) -> Any:
        return _divided(operator.mod, self, other)

    def __rmod__(self, other: Any) -> Any:
        return _divided(operator.mod, other, self)

    def __truediv__(self, other: Any) -> Any:
        return applied(operator.truediv, self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return applied(operator.truediv, other, self)

    def __pow__(self, other: Any) -> Any:
        if type(other) is int and other >= 0:
            return math.prod([self] * other)
        return applied(operator.pow, self * 1.0, other)

    def __floor__(self) -> Any:
        return applied(math.floor, self) if _is_real(self) else self

    def __ceil__(self) -> Any:
        return -math.floor(-self)

    def __trunc__(self) -> Any:
        if not _is_real(self):
            return self
        return math.floor(greatest(self, 0)) + math.ceil(smallest(self, 0))

    def __eq__(self, other: object) -> bool:
        return _is_number(other) and _is_zero(self - other)

    def __bool__(self) -> bool:
        return not _is_zero(self)

    def __hash__(self) -> int:
        return 0

    def __gt__(self, other: Any) -> Any:
        return _is_positive(self - other) if _is_number(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return _is_positive(other - self) if _is_number(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return not self < other if _is_number(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return not self > other if _is_number(other) else NotImplemented

    def __index__(self) -> NoReturn:
        if self.is_data:
            raise ExportError("it reads a tensor's values in Python")
        raise ExportError("it needs a size in Python, and that size is dynamic")

    __int__ = __float__ = __complex__ = __index__

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        self.__index__()

    def __repr__(self) -> str:
        return "?"


def _is_number(value: object) -> bool:
    return isinstance(value, (Symbol, numbers.Real))


def _lifted(number: Any) -> Symbol:
    if isinstance(number, Symbol):
        return number
    return Symbol({(): number.item() if hasattr(number, "item") else number}, {})


def _of(unknown: _Unknown) -> Symbol:
    return Symbol({(unknown.key,): 1}, {unknown.key: unknown})


def _simplest(terms: dict[Product, Any], unknowns: dict[str, _Unknown]) -> Any:
    kept = {product: factor for product, factor in terms.items() if factor}
    return Symbol(kept, unknowns) if any(kept) else kept.get((), 0)


def _key(number: Any) -> str:
    return str(sorted(_lifted(number).terms.items()))


def _is_real(number: Any) -> bool:
    symbol = _lifted(number)
    has_real_factor = any(isinstance(each, float) for each in symbol.terms.values())
    return has_real_factor or any(each.is_real for each in symbol.unknowns.values())


def kind_of(symbol: Symbol) -> type:
    return float if _is_real(symbol) else int


def _likely(number: Any) -> Any:
    symbol = _lifted(number)
    return sum(
        factor * math.prod(symbol.unknowns[key].likely for key in product)
        for product, factor in symbol.terms.items()
    )


def _least(number: Any, extent: int) -> float:
    """A lower bound, if no tensor has a size below `extent`."""
    symbol, total = _lifted(number), 0.0
    for product, factor in symbol.terms.items():
        unknowns = [symbol.unknowns[key] for key in product]
        lows = [extent if isinstance(each, _Extent) else each.least for each in unknowns]
        if product and (factor < 0 or min(lows) < 0):
            return -math.inf
        total += factor * math.prod(lows)
    return total


def applied(function: Callable[..., Any], *operands: Any) -> Any:
    if not all(map(_is_number, operands)):
        return NotImplemented
    if not any(isinstance(each, Symbol) for each in operands):
        return function(*operands)
    return _of(_Applied(function, *operands))


def _divided(function: Callable[..., Any], top: Any, bottom: Any) -> Any:
    quotient = _exact_quotient(top, bottom) if _is_number(top) and _is_number(bottom) else None
    if quotient is None:
        return applied(function, top, bottom)
    return quotient if function is operator.floordiv else 0


def _exact_quotient(top: Any, bottom: Any) -> Any:
    top, bottom = _lifted(top), _lifted(bottom)
    if len(bottom.terms) > 1 or _is_real(top) or _is_real(bottom):
        return 1 if top.terms == bottom.terms else None
    ((divisors, divisor),) = bottom.terms.items()
    terms = {}
    for product, factor in top.terms.items():
        if factor % divisor or any(product.count(key) < divisors.count(key) for key in divisors):
            return None
        rest = list(product)
        for key in divisors:
            rest.remove(key)
        terms[tuple(rest)] = factor // divisor
    return _simplest(terms, top.unknowns)


def smallest(first: Any, second: Any) -> Any:
    if _least(second - first, 0) >= 0:
        return first
    return second if _least(first - second, 0) >= 0 else applied(min, first, second)


def greatest(first: Any, second: Any) -> Any:
    if _least(first - second, 0) >= 0:
        return first
    return second if _least(second - first, 0) >= 0 else applied(max, first, second)


def broadcast(first: Symbol, second: Symbol) -> Any:
    """Of two sizes that are equal, unless one is 1. That is the greater, or 0 if either is."""
    if first.terms == second.terms:
        return first
    return greatest(first, second) * smallest(first * second, 1)


def _is_zero(number: Any) -> bool:
    """Code that finds two sizes unequal takes its general path, so that needs no check."""
    if not isinstance(number, Symbol):
        return bool(number == 0)
    if _least(number, 1) > 0 or _least(-number, 1) > 0:
        return False
    question, attempt = ("zero", min(_key(number), _key(-number))), attempts.current()
    if question not in attempt.known:
        is_zero = attempt.answer(question, False)
        if is_zero:
            _refuse_fixed_input(number)
        if is_zero or number.is_data:
            is_count = number.is_data and not _is_real(number)  # A count of 0 is a rare case.
            _check("equal" if is_zero else "not_equal", number, is_doubt=not is_count)
    return attempt.known[question]


def _refuse_fixed_input(difference: Symbol) -> None:
    unknown, *others = difference.unknowns.values()
    if not others and isinstance(unknown, _Extent):
        op = unknown.tensor.get_defining_op()
        if op is not None and op.name() == "pd_op.data":
            raise ExportError(
                f"dimension {unknown.axis} of the input {unknown.tensor.name} is dynamic,"
                " and the call takes only one size there"
            )


def _is_positive(number: Any, is_doubt: bool = True) -> bool:
    if not isinstance(number, Symbol):
        return bool(number > 0)
    if _least(number, 1) > 0 or _least(-number, 1) >= 0:
        return _least(number, 1) > 0
    question, attempt = ("positive", _key(number)), attempts.current()
    if question not in attempt.known:
        is_positive = attempt.answer(question, _likely(number) > 0)
        _check("greater_than" if is_positive else "less_equal", number, is_doubt)
    return attempt.known[question]


def is_one(size: Any) -> bool:
    """An order is checked, and `!=` is not. As for `squeeze`, no one graph could serve both."""
    return not _is_positive(size - 1, is_doubt=False) and bool(size == 1)


def _check(comparison: str, number: Symbol, is_doubt: bool) -> None:
    def holds() -> Value:
        value = value_of(number)
        return getattr(_C_ops, comparison)(value, value_of(0, value.dtype))

    attempts.current().check_last_answer(holds, is_doubt)


def value_of(number: Any, dtype: Any = None) -> Value:
    """A 0-d tensor, by default of int64 or float64."""
    own = paddle.float64 if _is_real(number) else paddle.int64
    dtype = own if dtype is None else dtype
    if not isinstance(number, Symbol):
        return _C_ops.full([], number, dtype, paddle.CPUPlace())
    known, terms = attempts.current().values, []
    for product, factor in number.terms.items():
        for key in product:
            if key not in known:
                known[key] = number.unknowns[key].compute()
        factors = [_as(known[key], own) for key in product]
        factors += [value_of(factor, own)] if factor != 1 or not product else []
        terms.append(functools.reduce(_C_ops.multiply, factors))
    return _as(functools.reduce(_C_ops.add, terms), dtype)


def _as(value: Value, dtype: Any) -> Value:
    return value if value.dtype == dtype else _C_ops.cast(value, dtype)


def extent(tensor: Value, axis: int) -> Any:
    size = tensor.shape[axis]
    return size if size >= 0 else _of(_Extent(tensor, axis))


def element(tensor: Value) -> Symbol:
    return _of(_Element(tensor))
