"""What a call needs of an operator's schema: names, defaults, and where the tensors are.

The kernel checks the types, since it has them from C++.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_PIECE = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\S|\s+""")
_PARAMETER = re.compile(r"(?P<type>[^=]*?\W)(?P<name>\w+)\s*(?:=(?P<default>.*))?", re.DOTALL)
_FIXED_LIST = re.compile(r"(?:int|SymInt|float)\s*\[\s*(\d+)\s*\]")
# A kernel takes a dtype, layout or memory format by its name.
_WORDS = {"Mean": 1, "float": "float32", "long": "int64", "complex": "complex64"}
_WORDS |= {name: name for name in ("strided", "contiguous_format")}
_NO_DEFAULT = object()


class MisfitError(RuntimeError):
    """The arguments are not for this operator. Nothing has run."""


class Parameter(NamedTuple):
    name: str
    default: Any
    holds_tensors: bool
    repeats: int  # For `int[2]`, which one number may stand for.


def _parameter_texts(text: str) -> Iterator[str]:
    """`text` follows the opening bracket."""
    depth, current = 0, ""
    for piece in _PIECE.findall(text):
        if depth > 0 or piece not in (",", ")"):
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(piece, 0)
            current += piece
            continue
        if current.strip():
            yield current.strip()
        if piece == ")":
            return
        current = ""
    raise ValueError("a bracket is not closed")


def _default(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    return float(text) if text in ("inf", "-inf") else ast.literal_eval(text)


def _parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if match is None:
        raise ValueError(f"{text!r} is not a type and a name")
    fixed = _FIXED_LIST.match(text)
    default = _NO_DEFAULT if match["default"] is None else _default(match["default"].strip())
    return Parameter(
        match["name"], default, text.startswith("Tensor"), int(fixed[1]) if fixed else 0
    )


def _tensors_in(value: Any, name: str) -> Iterator[Any]:
    if hasattr(value, "__dlpack__"):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _tensors_in(item, name)
    elif value is not None:
        raise MisfitError(f"{name} cannot be this {type(value).__name__}")


class Schema:
    def __init__(self, text: str) -> None:
        self.text = text
        try:
            texts = list(_parameter_texts(text.partition("(")[2]))
            self._parameters = [_parameter(each) for each in texts if each != "*"]
        except (ValueError, SyntaxError) as error:
            raise RuntimeError(f"cannot read the schema {text!r}: {error}") from error
        self._positional = texts.index("*") if "*" in texts else len(texts)
        self._repeating = [(i, p.repeats) for i, p in enumerate(self._parameters) if p.repeats]

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
        """A value for each parameter."""
        if len(args) > self._positional:
            raise MisfitError(f"{len(args)} are given by position, and {self._positional} may be")
        values, unused = list(args), dict(kwargs)
        for parameter in self._parameters[len(args) :]:
            values.append(unused.pop(parameter.name, parameter.default))
            if values[-1] is _NO_DEFAULT:
                raise MisfitError(f"{parameter.name} is missing")
        if unused:
            raise MisfitError(f"the keyword {next(iter(unused))} is unknown or given twice")
        for position, count in self._repeating:
            if isinstance(values[position], (int, float)):
                values[position] = [values[position]] * count
        return values

    def tensors(self, values: Sequence[Any]) -> list[Any]:
        pairs = zip(self._parameters, values)
        return [t for p, value in pairs if p.holds_tensors for t in _tensors_in(value, p.name)]

    def explain(self, misfit: MisfitError) -> str:
        """A kernel knows its parameters only by number."""
        reason = re.sub(
            r"^arg(\d+)(?= cannot)", lambda m: self._parameters[int(m[1])].name, str(misfit)
        )
        return f"{reason}. Declaration: {self.text}"
