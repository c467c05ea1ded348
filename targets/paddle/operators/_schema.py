"""An operator's schema: reading its text, and fitting a call's arguments to it."""

from __future__ import annotations

import ast
import operator
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import paddle
from paddle.pir import Value

from ._twins.call import ComputedNumber

CLASS_PREFIX = "__torch__.torch.classes."

_SCHEMA = re.compile(r"\s*([\w:.]+)\s*(\(.*)", re.DOTALL)
_BASE_TYPE = re.compile(r"[\w.]+")
_AFTER_BASE_TYPE = re.compile(
    r"\s*(?P<marks>(?:(?:\([^)]*\)|[!?]|\[\s*\d*\s*\])\s*)*)"
    r"(?P<name>\w*)\s*(?:=\s*(?P<default>.+))?",
    re.DOTALL,
)
_ANNOTATION = re.compile(r"\([^)]*\)|!")
_TOKEN = re.compile(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|.""", re.DOTALL)
_NAMED_DEFAULTS = {
    "Mean": 1,
    "float": paddle.float32,
    "long": paddle.int64,
    "complex": paddle.complex64,
    "inf": float("inf"),
    "-inf": float("-inf"),
}
_REQUIRED = object()

Converter = Callable[[Any], Any]


def _instance_of(*kinds: type) -> Converter:
    def convert(value: Any) -> Any:
        if not isinstance(value, kinds):
            raise TypeError
        return value

    return convert


def _to_int(value: Any) -> int | ComputedNumber:
    if isinstance(value, Value):
        return ComputedNumber(value, int)
    number = operator.index(value.item() if isinstance(value, paddle.Tensor) else value)
    if not -(2**63) <= number < 2**63:
        raise TypeError
    return int(number)


def _to_float(value: Any) -> float | ComputedNumber:
    if isinstance(value, Value):
        return ComputedNumber(value, float)
    if isinstance(value, (str, bytes)):
        raise TypeError
    return float(value)


def _to_bool(value: Any) -> bool | ComputedNumber:
    if isinstance(value, Value):
        return ComputedNumber(value, bool)
    if not hasattr(value, "__bool__"):
        raise TypeError
    return bool(value)


def _to_scalar(value: Any) -> Any:
    if isinstance(value, Value):
        return ComputedNumber.of_its_dtype(value)
    number = value.item() if hasattr(value, "item") else value
    return _instance_of(int, float, complex)(number)


def _to_device(value: Any) -> Any:
    return paddle.device(value.replace("gpu", "cuda")) if type(value) is str else value


# None is an undefined tensor. Types that are not listed arrive as they are.
_CONVERTERS: dict[str, Converter] = {
    "Tensor": _instance_of(paddle.Tensor, type(None), Value),
    "int": _to_int,
    "SymInt": _to_int,
    "DeviceIndex": _to_int,
    "float": _to_float,
    "SymFloat": _to_float,
    "bool": _to_bool,
    "SymBool": _to_bool,
    "complex": complex,
    "str": _instance_of(str),
    "Scalar": _to_scalar,
    "ScalarType": _instance_of(type(paddle.float32)),
    "Device": _to_device,
}
_PLAIN_TYPES = {
    "Tensor": paddle.Tensor,
    "int": int,
    "SymInt": int,
    "float": float,
    "bool": bool,
    "str": str,
}


def _optional(convert: Converter) -> Converter:
    return lambda value: None if value is None else convert(value)


def _list(convert: Converter, size: int) -> Converter:
    def convert_all(value: Any) -> list[Any]:
        if size and isinstance(value, (int, float)):
            value = [value] * size
        if isinstance(value, (str, Mapping)):
            raise TypeError
        return [convert(item) for item in value]

    return convert_all


def _tuple(converters: Sequence[Converter]) -> Converter:
    def convert_all(value: Any) -> tuple[Any, ...]:
        if len(value) != len(converters):
            raise TypeError
        return tuple(convert(item) for convert, item in zip(converters, value))

    return convert_all


def _dictionary(key: Converter, item: Converter) -> Converter:
    return lambda value: {key(name): item(each) for name, each in dict(value).items()}


def _object_of(name: str) -> Converter:
    def convert(value: Any) -> Any:
        if getattr(type(value), "_qualified_name", None) != name:
            raise TypeError
        return value

    return convert


@dataclass(frozen=True)
class Argument:
    name: str
    type: str
    annotation: str  # "(a!)" or "!" where the operator writes to it.
    default: Any
    keyword_only: bool
    convert: Converter

    @property
    def is_written(self) -> bool:
        return "!" in self.annotation


@dataclass(frozen=True)
class Schema:
    text: str
    name: str
    arguments: Sequence[Argument]
    results: Sequence[Argument]

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
        """A value for each argument. A misfit raises RuntimeError, as in PyTorch."""
        positional = [each.name for each in self.arguments if not each.keyword_only]
        if len(args) > len(positional):
            self._fail(f"takes {len(positional)} positional argument(s) but {len(args)} were given")
        given = dict(zip(positional, args))
        for name in kwargs:
            if name in given:
                self._fail(f"got the argument '{name}' both by position and by keyword")
            if all(name != each.name for each in self.arguments):
                self._fail(f"has no argument '{name}'")
        given.update(kwargs)
        return [self._value(each, given.get(each.name, each.default)) for each in self.arguments]

    def parameters(self) -> tuple[tuple[Any, ...], ...]:
        """For C++, each one's name, a type that needs no converting, its converter, any default."""
        return tuple(
            (sys.intern(each.name), _PLAIN_TYPES.get(each.type.rstrip("?"), Argument), each.convert)
            + (() if each.default is _REQUIRED else (each.default,))
            for each in self.arguments
        )

    def split(self, values: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        """A function in Python gets by keyword just the arguments that must be given so."""
        pairs = list(zip(self.arguments, values))
        by_keyword = {each.name: value for each, value in pairs if each.keyword_only}
        return [value for each, value in pairs if not each.keyword_only], by_keyword

    def _value(self, argument: Argument, value: Any) -> Any:
        if value is _REQUIRED:
            self._fail(f"is missing a value for argument '{argument.name}'")
        try:
            return argument.convert(value)
        except (TypeError, ValueError):
            self._fail(
                f"expected a value of type '{argument.type}' for argument '{argument.name}' "
                f"but found type '{type(value).__name__}'"
            )

    def _fail(self, problem: str) -> None:
        raise RuntimeError(f"{self.name}() {problem}. Declaration: {self.text}")


def _top_level(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each token that no bracket encloses, closing brackets included."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if depth == 0:
            yield token.start(), token[0]


def _split(text: str) -> list[str]:
    cuts = [-1, *(offset for offset, token in _top_level(text) if token == ","), len(text)]
    parts = (text[start + 1 : end].strip() for start, end in zip(cuts, cuts[1:]))
    return [part for part in parts if part]


def _parse_default(text: str | None) -> Any:
    if text is None:
        return _REQUIRED
    return _NAMED_DEFAULTS[text] if text in _NAMED_DEFAULTS else ast.literal_eval(text)


def _closing_bracket(text: str) -> int:
    """Where the bracket that `text` starts with is closed."""
    return next((offset for offset, _ in _top_level(text)), len(text))


def _parse_base_type(text: str) -> tuple[str, Converter]:
    """The type that `text` starts with, up to any annotation, `?` or `[]`."""
    if text.startswith(("(", "Dict(")):
        start = text.index("(")
        end = start + _closing_bracket(text[start:])
        members = [each.convert for each in _parse_arguments(text[start + 1 : end])]
        if start and len(members) != 2:
            raise ValueError("a Dict needs the type of its keys and that of its values")
        return text[: end + 1], _dictionary(*members) if start else _tuple(members)
    match = _BASE_TYPE.match(text)
    if match is None:
        raise ValueError(f"{text!r} does not start with a type")
    if match[0].startswith(CLASS_PREFIX):
        return match[0], _object_of(match[0])
    return match[0], _CONVERTERS.get(match[0], lambda value: value)


def _parse_arguments(text: str) -> Iterator[Argument]:
    keyword_only = False
    for part in _split(text):
        if part == "*":
            keyword_only = True
            continue
        base, convert = _parse_base_type(part)
        match = _AFTER_BASE_TYPE.fullmatch(part, len(base))
        if match is None:
            raise ValueError(f"{part!r} is not a type and a name")
        suffixes = "".join(_ANNOTATION.sub("", match["marks"]).split())
        for optional, size in re.findall(r"(\?)|\[(\d*)\]", suffixes):
            convert = _optional(convert) if optional else _list(convert, int(size or 0))
        yield Argument(
            name=match["name"],
            type=base + suffixes,
            annotation="".join(_ANNOTATION.findall(match["marks"])),
            default=_parse_default(match["default"]),
            keyword_only=keyword_only,
            convert=convert,
        )


def parse_schema(text: str) -> Schema:
    try:
        match = _SCHEMA.fullmatch(text)
        if match is None:
            raise ValueError("it does not start with a name and a bracket")
        name, rest = match.groups()
        end = _closing_bracket(rest)
        before, arrow, results = (part.strip() for part in rest[end + 1 :].partition("->"))
        if before or not arrow:
            raise ValueError("it has no '->' after its arguments")
        if results.startswith("(") and _closing_bracket(results) == len(results) - 1:
            results = results[1:-1]
        arguments = list(_parse_arguments(rest[1:end]))
        return Schema(" ".join(text.split()), name, arguments, list(_parse_arguments(results)))
    except (ValueError, SyntaxError) as error:
        raise RuntimeError(f"cannot read the schema {text!r}: {error}") from error
