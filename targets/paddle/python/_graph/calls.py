"""A call of the runtime while a graph is built: its arguments, its attempts and its errors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from paddle.base.dygraph.base import _convert_into_variable, in_to_static_mode
from paddle.pir import Value

from ..attributes import Size
from . import ExportError, attempts, origins, second_copy, successors, symbols, views
from .symbols import Symbol
from .tensor import Traced, mapped

_MOST_ATTEMPTS = 40


def build(entry: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    name, twin = second_copy.of(entry)
    if not in_to_static_mode():  # No write would reach the code that reads the tensor next.
        raise ExportError(f"{name} cannot be exported by enable_static(); use paddle.jit")
    return run(name.removeprefix("_"), twin, args, kwargs)


def run(name: str, twin: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """A function that raises may have been told that two sizes differ, so it is asked again."""
    plan: list[attempts.Answer] | None = []
    errors: list[Exception] = []
    while plan is not None and len(errors) < _MOST_ATTEMPTS:
        with attempts.attempting(name, plan) as attempt:
            try:
                result = _once(twin, args, kwargs, attempt)
            except Exception as error:
                errors.append(error)
                is_dead_end = isinstance(error, ExportError) and len(errors) > 1
                plan = attempt.next_plan() if _is_objection(error) or is_dead_end else None
                if plan is not None:
                    attempt.undo()
                continue
        others = () if attempt.has_written else attempt.other_plans()
        if any(_is_a_way(name, twin, args, kwargs, other) for other in others):
            reason = "what it does depends on a dynamic size or on values"
            raise ExportError(f"{name} cannot be exported: {reason}")
        return result
    cause = next((each for each in errors if not _is_objection(each)), errors[0])
    raise ExportError(f"{name} cannot be exported: {str(cause).strip()}") from cause


def _is_a_way(
    name: str, twin: Callable[..., Any], args: Any, kwargs: Any, plan: list[attempts.Answer]
) -> bool:
    """Whether eager code gives a result with these answers, where the graph fails its check."""
    with attempts.attempting(name, plan) as attempt:
        try:
            _once(twin, args, kwargs, attempt)
        except Exception as error:
            return attempt.has_written or isinstance(error, ExportError)
        finally:
            attempt.undo()
    return True


def _is_objection(error: Exception) -> bool:
    """Whether the runtime's own check of its arguments raised it."""
    trace: Any = error.__traceback__
    while trace.tb_next is not None:
        trace = trace.tb_next
    scope = trace.tb_frame.f_globals
    return not isinstance(error, ExportError) and "__int__" in scope["__builtins__"]


def _once(twin: Callable[..., Any], args: Any, kwargs: Any, attempt: attempts.Attempt) -> Any:
    small: set[Any] = set()  # The kinds of results so far that Paddle might find equal.
    seen: dict[Any, Traced] = {}

    def inward(given: Any) -> Any:
        if isinstance(given, paddle.Tensor):
            given = _convert_into_variable(given)
        if not isinstance(given, Value):
            return given
        given = successors.latest(given)
        size = origins.size_in(given)
        return seen.setdefault(given.id, Traced(given)) if size is None else size

    def outward(found: Any) -> Any:
        if isinstance(found, Symbol):
            return attempt.checked(symbols.value_of(found))
        if not isinstance(found, Traced):
            return found
        is_written = attempt.has_written and any(found is each for each in seen.values())
        if is_written:
            return found.value
        value = attempt.checked(found.value)
        if views.is_saving() and (not value.shape or 0 in value.shape):
            if (kind := (value.dtype, *value.shape)) in small:
                return attempts.apart(value)
            small.add(kind)
        return value

    result = mapped(outward, twin(*mapped(inward, args), **mapped(inward, kwargs)))
    return Size(result) if isinstance(result, second_copy.module("attributes").Size) else result
