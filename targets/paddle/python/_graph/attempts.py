"""One run of a function on symbols, and what it had to assume about them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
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

    def __init__(self, name: str, planned: list[Answer]) -> None:
        self.name = name  # Of the function.
        self.answers = list(planned)
        self.known: dict[Any, bool] = {}
        self.checks: list[Any] = []  # Each makes a 0-d mask that must be true when the graph runs.
        self.doubts: list[int] = []  # Checked answers whose opposite the function may take too.
        self.values: dict[Any, Value] = {}  # Of the symbols that have been computed.
        self.has_written = False
        self._block = paddle.pir.get_current_insertion_point().block()
        self._last = self._block.back().id() if len(self._block) else None

    def answer(self, question: Any, likely: bool) -> bool:
        if len(self.known) == len(self.answers):
            self.answers.append(Answer(likely, False))
        self.known[question] = self.answers[len(self.known)].is_true
        return self.known[question]

    def check_last_answer(self, holds: Callable[[], Value], is_doubt: bool) -> None:
        self.checks.append(holds)
        if is_doubt:
            self.doubts.append(len(self.known) - 1)

    def other_plans(self) -> Iterator[list[Answer]]:
        """For each doubt, the other answer, unless that has been tried."""
        for index in self.doubts:
            if not (answer := self.answers[index]).is_last:
                yield [*self.answers[:index], Answer(not answer.is_true, True)]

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
            one = _C_ops.cast(holds, paddle.float32)
            # The one operator whose error has words of ours. It raises for the NaN of 0 / 0.
            words = self.name, "was not exported for these sizes or values"
            counts, _ = _C_ops.check_numerics(_C_ops.divide(one, one), *words, 0, -1, "")
            self.values[key] = _C_ops.slice(counts, [0], [0], [1], [1], [])
        return _tied(value, self.values[key])


def apart(value: Value) -> Value:
    """The value, which Paddle cannot merge with an equal one. A predictor would lose one of two."""
    return _tied(value, _C_ops.cast(paddle.uniform([1], "float32", 0.0, 0.5, seed=1), paddle.int64))


def _tied(value: Value, zero: Value) -> Value:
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
def attempting(name: str, planned: list[Answer]) -> Iterator[Attempt]:
    _running.attempts.append(Attempt(name, planned))
    try:
        yield current()
    finally:
        _running.attempts.pop()
