"""Python's operators and formatting, over values that may be unknown."""

import ast
import operator
import re
import string
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.scripts.values import (
    LONGEST,
    Unknown,
    Version,
    has_unknown,
    is_unknown,
    items_of,
    text_of,
)

_Operator = Callable[[Any, Any], Any]
_ARITHMETIC: dict[type, _Operator] = {
    ast.Add: operator.add,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.LShift: operator.lshift,
    ast.Mod: operator.mod,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.RShift: operator.rshift,
    ast.Sub: operator.sub,
}
_RELATIONS: dict[type, _Operator] = {
    ast.Eq: operator.eq,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.NotEq: operator.ne,
}
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([-+ #0]*\d{0,3}(?:\.\d{1,3})?[a-zA-Z%])")
_WIDE_FIELD = re.compile(r"\d{4}")
_WIDEST_INTEGER = 256  # In bits.


def binary(kind: type, left: Any, right: Any) -> Any:
    if kind is ast.Mod and isinstance(left, str):
        return _percent_format(left, right)
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return _with_unknown(kind, left, right)
    if _would_be_huge(kind, left, right):
        return Unknown()
    return _ARITHMETIC[kind](left, right)


def _with_unknown(kind: type, left: Any, right: Any) -> Any:
    known = right if isinstance(left, Unknown) else left
    if kind is ast.Add and isinstance(known, str):
        return text_of(left) + text_of(right)
    if kind is ast.Add and isinstance(known, list | tuple):
        return items_of(left) + items_of(right)
    if kind is ast.Div and isinstance(known, str | PurePosixPath):
        return PurePosixPath(left, right)
    return Unknown()


def _would_be_huge(kind: type, left: Any, right: Any) -> bool:
    if isinstance(left, int) and isinstance(right, int):
        grows_fast = kind in (ast.Pow, ast.LShift) and right > _WIDEST_INTEGER
        return grows_fast or max(left.bit_length(), right.bit_length()) > _WIDEST_INTEGER
    count, sequence = (left, right) if isinstance(left, int) else (right, left)
    return kind is ast.Mult and isinstance(sequence, Sequence) and len(sequence) * count > LONGEST


def compare(kind: type, left: Any, right: Any) -> bool | Unknown:
    if kind in (ast.In, ast.NotIn):
        found = _contains(right, left)
        return found if isinstance(found, Unknown) else found == (kind is ast.In)
    if kind in (ast.Is, ast.IsNot):
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            return Unknown()
        return (left is right) == (kind is ast.Is)
    if has_unknown(left) or has_unknown(right):
        return Unknown()
    if isinstance(left, Version) or isinstance(right, Version):
        left, right = _padded_release(left), _padded_release(right)
    return bool(_RELATIONS[kind](left, right))


def _padded_release(version: Any) -> tuple[int, ...]:
    release = version if isinstance(version, tuple) else Version(text_of(version)).release
    return (*release, 0, 0, 0, 0)[:4]


def _contains(container: Any, item: Any) -> bool | Unknown:
    if isinstance(container, Unknown) or has_unknown(item):
        return Unknown()
    return item in container or (has_unknown(container) and Unknown())


def subscript(container: Any, key: Any) -> Any:
    bounds = (key.start, key.stop, key.step) if isinstance(key, slice) else key
    if is_unknown(container) or has_unknown(bounds):
        return Unknown()
    try:
        return container[key]
    except LookupError:
        if has_unknown(container):
            return Unknown()
        raise


def format_value(value: Any, specification: str) -> str:
    if isinstance(value, Unknown) or is_unknown(specification) or _WIDE_FIELD.search(specification):
        return HOLE
    return format(value if isinstance(value, int | float) else text_of(value), specification)


def _percent_format(template: str, values: Any) -> str:
    rest = iter(values if isinstance(values, tuple) else [values])

    def fill(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        value = subscript(values, field[1]) if field[1] else next(rest, Unknown())
        if isinstance(value, Unknown):
            return HOLE
        return f"%{field[2]}" % (value if isinstance(value, int | float) else text_of(value))

    return _PERCENT_FIELD.sub(fill, template)


class Formatter(string.Formatter):
    """str.format, without its way into any attribute of an argument."""

    def get_field(
        self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Any, str]:
        if "." in field_name:
            return Unknown(), field_name
        try:
            return super().get_field(field_name, args, kwargs)[0], field_name
        except (LookupError, TypeError):
            return Unknown(), field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        return format_value(value, format_spec)
