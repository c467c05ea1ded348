"""One run of a function on symbols, and what it had to assume about them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import paddle
from paddle import _C_ops
from paddle.pir import Value


def sizes_of(value: Value) -> Value:
    sizes = _C_ops.shape64(value)
    sizes.stop_gradient = True
    return sizes


class Answer(NamedTuple):
    is_true: bool
    is_last: bool  # The other has been tried, or is not worth trying.


class Attempt:
    """It gives the `planned` answers to the first questions, and the likeliest to the rest."""

    def __init__(self, planned: list[Answer]) -> None:
        self.answers = list(planned)
        self.known: dict[Any, bool] = {}
        self.checks: list[Any] = []  # Each makes a 0-d mask that must be true when the graph runs.
        self.values: dict[Any, Value] = {}  # Of the symbols that have been computed.
        self.has_written = False
        self._block = paddle.pir.get_current_insertion_point().block()
        self._last = self._block.back().id() if len(self._block) else None

    def answer(self, question: Any, likely: bool) -> bool:
        if len(self.known) == len(self.answers):
            self.answers.append(Answer(likely, False))
        self.known[question] = self.answers[len(self.known)].is_true
        return self.known[question]

    def next_plan(self) -> list[Answer] | None:
        """The same answers, up to the last that can still be turned round."""
        plan = self.answers[: len(self.known)]
        while plan and plan[-1].is_last:
            plan.pop()
        if not plan or self.has_written:
            return None
        return [*plan[:-1], Answer(not plan[-1].is_true, True)]

    def undo(self) -> None:
        for op in reversed(self._block.ops):
            if op.id() == self._last:
                break
            is_unused = op.num_results() and all(each.use_empty() for each in op.results())
            if is_unused and op.name() != "builtin.parameter":
                self._block.remove_op(op)

    def checked(self, value: Value) -> Value:
        """The value, which cannot be computed unless the assumptions hold.

        A saved graph keeps only what its results need, so an `assert` would be dropped.
        """
        if not self.checks:
            return value
        key = "checks", len(self.checks)
        if key not in self.values:
            holds = _C_ops.all(_C_ops.stack([each() for each in self.checks], 0), [0], True)
            failures = _C_ops.cast(_C_ops.logical_not(holds), paddle.int64)
            self.values[key] = _C_ops.index_select(paddle.zeros([1], "int64"), failures, 0)
        zero = self.values[key]
        if value.shape:
            tied = _C_ops.reshape(value, _C_ops.add(sizes_of(value), zero))
        else:
            line = _C_ops.reshape(value, zero + 1)
            line.set_shape([1])
            tied = _C_ops.reshape(line, [])
        tied.set_shape(value.shape)
        return tied


class _Running(threading.local):
    def __init__(self) -> None:
        self.attempts: list[Attempt] = []


_running = _Running()


def current() -> Attempt:
    return _running.attempts[-1]


@contextlib.contextmanager
def attempting(planned: list[Answer]) -> Iterator[Attempt]:
    _running.attempts.append(Attempt(planned))
    try:
        yield current()
    finally:
        _running.attempts.pop()
