"""Keeping a method's results without making a cycle.

`self.f = functools.cache(self._f)` makes one. A file's tree that hangs from a cycle is left to the
garbage collector, which then takes an eighth of the time of converting the file.
"""

import functools
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

_Owner = TypeVar("_Owner")
_Arguments = TypeVarTuple("_Arguments")
_T = TypeVar("_T")


def cached_method(
    compute: Callable[[_Owner, *_Arguments], _T],
) -> Callable[[_Owner, *_Arguments], _T]:
    name = f"_results_of{compute.__name__}"

    @functools.wraps(compute)
    def ask(owner: _Owner, /, *arguments: *_Arguments) -> _T:
        results: dict[object, _T] | None = getattr(owner, name, None)
        if results is None:
            setattr(owner, name, results := {})
        if arguments not in results:
            results[arguments] = compute(owner, *arguments)
        return results[arguments]

    return ask
