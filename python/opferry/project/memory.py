"""Results that are kept between runs, each with the questions that it was worked out from.

A result holds as long as those questions get the same answers. Some are `observed` afresh in each
run, such as a file's digest. Others are `remembered` themselves, such as what a module exports. So
editing a module costs its importers nothing, unless it changes what they take from it.
"""

import functools
import pickle
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar, cast

_T = TypeVar("_T")
_P = ParamSpec("_P")
_Key = tuple[Any, ...]  # A question is its function, and the arguments after the first.


class _Entry(NamedTuple):
    value: Any
    basis: dict[_Key, Any]  # The questions asked, in order, with their answers.


Learned = dict[_Key, _Entry]


class Memory:
    """What was `saved` counts only under the same `circumstances`."""

    def __init__(self, saved: bytes = b"", circumstances: Hashable = None) -> None:
        self._circumstances = circumstances
        then, entries = pickle.loads(saved) if saved else (None, {})
        self._saved: Learned = entries if then == circumstances else {}
        self._answers: dict[_Key, Any] = {}  # Those of this run.
        self._basis: dict[_Key, Any] = {}  # Of the result that is being worked out.
        self._learned: Learned = {}
        self._wanted: set[_Key] = set()

    def observe(self, key: _Key, look: Callable[[], _T]) -> _T:
        if key not in self._answers:
            self._answers[key] = self._work_out(look).value
        self._basis[key] = self._answers[key]
        return cast(_T, self._answers[key])

    def recall(self, owner: object, key: _Key, compute: Callable[[], _T]) -> _T:
        """`owner` is the first argument of the questions."""
        if key not in self._answers:
            entry = self._saved.get(key)
            if entry is None or not self._holds(owner, entry):
                entry = self._learned[key] = self._work_out(compute)
            self._answers[key] = entry.value
        self._basis[key] = self._answers[key]
        return cast(_T, self._answers[key])

    def _holds(self, owner: object, entry: _Entry) -> bool:
        checks = (ask(owner, *rest) == answer for (ask, *rest), answer in entry.basis.items())
        return bool(self._work_out(lambda: all(checks)).value)

    def _work_out(self, compute: Callable[[], object]) -> _Entry:
        outer, self._basis = self._basis, {}
        try:
            return _Entry(compute(), self._basis)
        finally:
            self._basis = outer

    def saved(self, key: _Key) -> Any:
        return self._saved[key].value

    def take_learned(self) -> Learned:
        """What a worker has worked out since it was last asked, for its parent to `keep`."""
        learned, self._learned = self._learned, {}
        return learned

    def keep(self, keys: Iterable[_Key], learned: Learned) -> None:
        """`keys` are saved with all that they rest on, and the rest is forgotten."""
        self._wanted.update(keys)
        self._saved |= learned

    def save(self) -> bytes:
        entries: Learned = {}
        pending = list(self._wanted)
        for key in pending:
            if key in self._saved and key not in entries:
                entries[key] = self._saved[key]
                pending += entries[key].basis
        return pickle.dumps((self._circumstances, entries))


class _HasMemory(Protocol):
    memory: Memory


_Owner = TypeVar("_Owner", bound=_HasMemory)


def observed(look: Callable[Concatenate[_Owner, _P], _T]) -> Callable[Concatenate[_Owner, _P], _T]:
    """For a question about the world. It is asked once in each run."""

    @functools.wraps(look)
    def ask(owner: _Owner, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return owner.memory.observe((ask, *args), lambda: look(owner, *args, **kwargs))

    return ask


def remembered(
    compute: Callable[Concatenate[_Owner, _P], _T],
) -> Callable[Concatenate[_Owner, _P], _T]:
    """For a question that depends on its positional arguments and on other questions alone."""

    @functools.wraps(compute)
    def ask(owner: _Owner, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return owner.memory.recall(owner, (ask, *args), lambda: compute(owner, *args, **kwargs))

    return ask
