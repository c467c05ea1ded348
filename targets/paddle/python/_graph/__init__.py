"""The runtime under `paddle.jit`, where a tensor is a `Value` with sizes of -1 and no data.

The runtime is written for eager tensors. While Paddle builds a graph, each entry point hands its
call to a second copy of the same source, which sees a `Traced` for each tensor and a
`Symbol` for each size that is not known yet. Eager calls load only this file and `rewriting`.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import paddle

from .._export_error import ExportError as ExportError
from . import rewriting

Entry = TypeVar("Entry", bound=Callable[..., Any])

mode = paddle.base.framework.global_var  # It has no tracer while a graph is built.
TENSORS = paddle.Tensor, paddle.pir.Value
_entries: weakref.WeakSet[Any] = weakref.WeakSet()

# Without `full_graph`, Paddle would also try to compile each function that an entry point calls.
_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
paddle.base.core.eval_frame_skip_file_prefix((_FOLDER,))


def opaque(entry: Entry) -> Entry:
    """Paddle does not rewrite its source. Without `full_graph`, it runs between two graphs."""
    paddle.jit.marker.force_dynamic(entry)
    paddle.jit.not_to_static(entry)
    _entries.add(entry)
    return entry


def is_entry(function: object) -> bool:
    return function in _entries


def build(entry: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Adds a call of one of the runtime's functions to the graph."""
    from . import calls

    return calls.build(entry, args, kwargs)


@paddle.jit.not_to_static  # type: ignore[untyped-decorator]
def rewritten(function: Any) -> Any:
    """The user's function as Paddle would call it, so that it sees no size of -1."""
    if inspect.isfunction(function) and function.__name__ != "<lambda>":
        # Paddle passes over a function that a decorator has taken the name of.
        with contextlib.suppress(OSError):
            convert = paddle.jit.dy2static.convert_call_func.convert_to_static
            return rewriting.served(convert(function))
    return rewriting.Call(function)


def traced(function: Entry) -> Entry:
    """Makes an entry point of a function, which must be kept in a global of the runtime."""

    @functools.wraps(function)
    def entry(*args: Any, **kwargs: Any) -> Any:
        if mode._dygraph_tracer_ is None:
            return build(entry, args, kwargs)
        return function(*args, **kwargs)

    return opaque(entry)  # type: ignore[return-value]


def eager_only(reason: str) -> Callable[[Entry], Entry]:
    def decorate(function: Entry) -> Entry:
        @functools.wraps(function)
        def entry(*args: Any, **kwargs: Any) -> Any:
            if mode._dygraph_tracer_ is None:
                raise ExportError(f"{function.__name__} cannot be exported: {reason}")
            return function(*args, **kwargs)

        return opaque(entry)  # type: ignore[return-value]

    return decorate
