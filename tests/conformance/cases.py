"""A case is a few lines of PyTorch's Python, with the tensors that they start from.

A suite's `groups()` gives, for each name such as "nn.Conv2d", a function that makes its cases.
"""

import ast
import enum
import math
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

IMPORTS = "import torch\n"


class UnspellableError(Exception):
    """A value of a sample cannot be written as source."""


@dataclass(frozen=True)
class Input:
    """A tensor, with its layout, in a form that needs no framework."""

    dtype: str
    memory: np.ndarray  # As float32, where NumPy lacks the dtype.
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    requires_grad: bool

    @classmethod
    def of(cls, tensor: Any) -> "Input":
        if str(tensor.layout) != "torch.strided":
            raise UnspellableError("a sparse tensor")
        if tensor.ndim > 64:
            raise UnspellableError("more dimensions than NumPy has")
        data = tensor.detach().resolve_conj().resolve_neg()
        if data.is_contiguous():
            data = data.clone()
        length = data.untyped_storage().nbytes() // data.element_size()
        memory, dtype = data.as_strided([length], [1], 0), str(data.dtype).removeprefix("torch.")
        memory = memory.float() if dtype == "bfloat16" else memory
        layout = tuple(data.shape), data.stride(), data.storage_offset()
        return cls(dtype, memory.numpy().copy(), *layout, tensor.requires_grad)


@dataclass
class Case:
    form: str  # What sets it apart, such as "float32" or "keywords". Results are counted by this.
    code: (
        str  # Statements that may use `torch`. The last is an expression, whose value is compared.
    )
    inputs: dict[str, Input] = field(default_factory=dict)
    must_raise: bool = False  # Other cases that raise under PyTorch are left out.
    has_values: bool = True  # If not, only shapes and dtypes are compared. Random ones are noticed.
    tolerance: float = 1.0  # Times the usual one.

    def spell(self, value: Any) -> str:
        """Source text for a value. Its tensors become inputs."""
        import torch

        if isinstance(value, torch.Tensor):
            self.inputs[name := f"t{len(self.inputs)}"] = Input.of(value)
            return name
        if isinstance(value, np.generic):
            return self.spell(value.item())
        if isinstance(value, torch.Size):
            return f"torch.Size({list(value)})"
        if isinstance(value, list | tuple):
            items = ", ".join(map(self.spell, value))
            return (
                f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
            )
        if isinstance(value, dict):
            return f"{{{', '.join(f'{key!r}: {self.spell(item)}' for key, item in value.items())}}}"
        if isinstance(value, torch.dtype | torch.memory_format | torch.layout):
            return str(value)
        if isinstance(value, torch.device):
            return f"torch.device({str(value)!r})"
        if isinstance(value, float) and not math.isfinite(value):
            return f"float({str(value)!r})"
        is_literal = isinstance(value, bool | int | float | complex | str | slice | range)
        if (is_literal and not isinstance(value, enum.Enum)) or value is None or value is ...:
            return repr(value)
        raise UnspellableError(type(value).__name__)

    def arguments(self, args: Iterable[Any], kwargs: dict[str, Any]) -> str:
        named = (f"{name}={self.spell(value)}" for name, value in kwargs.items())
        return ", ".join([*map(self.spell, args), *named])

    def definition(self) -> str:
        """What follows `def name`."""
        lines = self.code.splitlines()
        if isinstance(last := ast.parse(self.code).body[-1], ast.Expr):
            lines[last.lineno - 1] = f"return {lines[last.lineno - 1]}"
        return f"({', '.join(self.inputs)}):\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


Groups = dict[str, Callable[[], Iterable[Case]]]
