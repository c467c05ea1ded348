"""Which value stands for a tensor that has been written to.

Paddle keeps such a table for `x[i] = y`, and its rewritten code looks up each tensor that it reads.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

import paddle
from paddle.autograd.backward_utils import ValueDict
from paddle.jit.dy2static.parameter_recorder import _global_inplace_map as _tables
from paddle.pir import Value

from .origins import producer

_THEIRS = "paddle", __name__.partition(".")[0]
_DEEPEST = 3


class _Table(ValueDict):  # type: ignore[misc]
    def items(self) -> Iterator[tuple[Value, Value]]:
        """After a branch, Paddle goes on with a plain dictionary of these, which goes by identity.

        One value may have many Python objects, so those that the model holds are listed too.
        """
        held = [container[key] for container, key in _places()]
        for each in [*self.keys(), *self.values(), *held]:
            if each in self:
                yield each, self[each]


def _table() -> _Table:
    key = id(paddle.static.default_main_program())
    if not isinstance(_tables.params_dict.get(key), _Table):
        _tables.params_dict[key] = _Table(_tables.params_dict.get(key))
    return _tables.params_dict[key]  # type: ignore[no-any-return]


def latest(value: Value) -> Value:
    table = _table()
    while value in table:
        value = table[value]
    return value


def earliest(value: Value) -> Value:
    """The parameter or the input that a value stands for, or else the value itself."""
    given = (old for old in _table() if producer(old)[0] in ("parameter", "data"))
    return next((old for old in given if latest(old).is_same(value)), value)


def add(old: Value, new: Value) -> None:
    _table()[old] = new


def forget() -> None:
    _tables.pop(paddle.static.default_main_program())


def refresh_containers() -> None:
    """Paddle does not look up the items of a list or a dictionary that is passed on whole."""
    for container, key in _places(least_depth=1):
        container[key] = latest(container[key])


def frames() -> Iterator[Any]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _places(least_depth: int = 0) -> Iterator[tuple[Any, Any]]:
    """Where the running functions of the model hold values."""

    def within(container: Any, depth: int) -> Iterator[tuple[Any, Any]]:
        pairs = container.items() if isinstance(container, dict) else enumerate(container)
        for key, item in list(pairs):
            if isinstance(item, Value):
                if depth >= least_depth and not isinstance(container, tuple):
                    yield container, key
            elif isinstance(item, (list, tuple, dict)) and depth < _DEEPEST:
                yield from within(item, depth + 1)

    for frame in frames():
        if frame.f_code.co_name == "pir_from_func_spec":  # What called the model.
            return
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _THEIRS:
            yield from within(dict(frame.f_locals), 0)
