"""The files of `paddle.save`, which is what `torch.save` became in earlier ports."""

from __future__ import annotations

import collections
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

from .unpickling import RefusedNameError, SafeUnpickler

_NAMES = "StructuredToParameterName@@"


def _numeric_dtype(code: str, *flags: object) -> Any:
    if not re.fullmatch(r"[biufc]\d+", code):
        raise RefusedNameError(f"it holds an array of {code!r}, which is no kind of number")
    return np.dtype(code)


# NumPy's own would let a file make an array of pointers.
_NUMPYS = {
    "_reconstruct": lambda *placeholder: np.empty(0),
    "ndarray": "ndarray",
    "dtype": _numeric_dtype,
    "scalar": lambda dtype, data: np.frombuffer(data, dtype)[0],
}


class ArrayUnpickler(SafeUnpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPYS:
            return _NUMPYS[name]
        is_tuple = module in ("builtins", "__builtin__") and name == "tuple"
        return tuple if is_tuple else super().find_class(module, name)

    def set_state(self) -> None:
        made, state = self.stack[-2:]
        if isinstance(made, np.dtype) and state[1] != ">":
            self.stack.pop()
        elif isinstance(made, np.ndarray):
            _, shape, dtype, is_by_columns, data = self.stack.pop()
            array = np.frombuffer(data, dtype).reshape(shape, order="F" if is_by_columns else "C")
            made.__setstate__(array.__reduce__()[2])  # type: ignore[arg-type]
        else:
            super().set_state()


def with_tensors(saved: Any, placed: Callable[[Any], Any]) -> Any:
    """A tensor was saved as its name and its array, or in a state dictionary as the array alone."""

    def convert(value: Any) -> Any:
        if type(value) is tuple and list(map(type, value)) == [str, np.ndarray]:
            return placed(paddle.to_tensor(value[1], place="cpu"))
        if type(value) in (dict, collections.OrderedDict):
            return type(value)((key, convert(each)) for key, each in value.items())
        return type(value)(map(convert, value)) if type(value) in (list, tuple) else value

    if isinstance(saved, dict):
        saved.update((key, (name, saved[key])) for key, name in saved.pop(_NAMES, {}).items())
    return convert(saved)
