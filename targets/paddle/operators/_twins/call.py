"""One call of a C++ function, taken apart into tensors and the text that a saved model holds.

opferry/twins/call.h reads that text. The `v1` in the operators' names is its version.
"""

from __future__ import annotations

import numbers
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import paddle

from .._export_error import ExportError
from . import values

WRITTEN, WATCHED, NEEDS_GRADIENT = 1, 2, 4
TENSORS = paddle.Tensor, paddle.pir.Value


def refusal(name: str, reason: str) -> ExportError:
    return ExportError(f"{name} cannot be exported: {reason}")


class Description(NamedTuple):
    fake: Callable[..., Any]
    writes: Sequence[int | str]


class ComputedNumber:
    """A number that only a run of the graph gives, such as a dynamic size."""

    def __init__(self, tensor: Any, kind: type) -> None:
        if any(size not in (1, -1) for size in tensor.shape):
            raise TypeError
        self.tensor, self.kind = tensor, kind

    @classmethod
    def of_its_dtype(cls, tensor: Any) -> ComputedNumber:
        if tensor.dtype == paddle.bool:
            return cls(tensor, bool)
        return cls(tensor, float if is_floating(tensor.dtype) else int)


def is_floating(dtype: Any) -> bool:
    return "FLOAT" in dtype.name or "COMPLEX" in dtype.name


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    if not isinstance(value, (list, tuple)):
        return function(value)
    items = [map_leaves(function, item) for item in value]
    return items if isinstance(value, list) else tuple(items)


class _Hole:
    """Where a tensor stood. `kind` is that of the number that it gives, if any."""

    def __init__(self, index: int, kind: type | None) -> None:
        self.index, self.kind = index, kind


class Template:
    """A call without its tensors, so that it can be kept and be run on others."""

    def __init__(self, name: str, function: Callable[..., Any], arguments: dict[Any, Any]) -> None:
        self.name, self.function = name, function
        self.arguments = arguments  # By position or keyword.

    def run(self, tensors: Sequence[Any], function: Callable[..., Any] | None = None) -> Any:
        def fill(leaf: Any) -> Any:
            if not isinstance(leaf, _Hole):
                return leaf
            return leaf.kind(tensors[leaf.index].item()) if leaf.kind else tensors[leaf.index]

        given = {key: map_leaves(fill, value) for key, value in self.arguments.items()}
        args = [given.pop(key) for key in list(given) if isinstance(key, int)]
        return (function or self.function)(*args, **given)

    def tensors_of(self, keys: Iterable[int | str]) -> set[int]:
        """The indices of the tensors in those arguments."""
        found = leaves([self.arguments.get(key) for key in keys])
        return {leaf.index for leaf in found if isinstance(leaf, _Hole)}

    def text(self, flags: Sequence[int]) -> str:
        """`flags` has a sum of WRITTEN and its kin for each tensor."""
        words = []
        for key, value in self.arguments.items():
            if isinstance(key, str):
                words.append(f"k{_quoted(key)}")
            words.append(self._words(value, flags))
        return " ".join(words)

    def _words(self, value: Any, flags: Sequence[int]) -> str:
        if isinstance(value, _Hole):
            return f"{value.kind.__name__[0].upper()}0" if value.kind else f"t{flags[value.index]}"
        if isinstance(value, (list, tuple)):
            return " ".join([f"l{len(value)}", *(self._words(item, flags) for item in value)])
        if value is None:
            return "n0"
        if isinstance(value, (bool, np.bool_)):
            return f"b{int(value)}"
        if isinstance(value, paddle.base.core.DataType):
            return f"d{value.value}"
        if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
            return f"i{int(value)}"
        if isinstance(value, (float, np.floating)):
            return f"f{struct.unpack('q', struct.pack('d', value))[0]}"
        if isinstance(value, paddle.device.Device):
            return f"p{_quoted(str(value))}"
        if isinstance(value, str):
            return f"s{_quoted(value)}"
        raise refusal(self.name, f"a graph cannot hold its {type(value).__name__} argument")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Call:
    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        self.tensors: list[Any] = []
        given = [*enumerate(args), *(kwargs or {}).items()]
        arguments = {key: map_leaves(self._take, value) for key, value in given}
        self.template = Template(name, function, arguments)

    def _take(self, leaf: Any) -> Any:
        tensor, kind = (
            (leaf.tensor, leaf.kind) if isinstance(leaf, ComputedNumber) else (leaf, None)
        )
        if not isinstance(tensor, TENSORS):
            return leaf
        self.tensors.append(values.current(tensor))
        return _Hole(len(self.tensors) - 1, kind)
