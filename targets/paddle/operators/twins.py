"""Static twins: what lets `to_static` and `jit.save` put converted C++ into a graph.

A twin is chosen without being asked for. This module is for one whose results cannot be inferred.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._export_error import ExportError
from ._twins import gradient, graph, values
from ._twins.call import Call, ComputedNumber, Description, map_leaves
from ._twins.samples import unknown_size

__all__ = ["ExportError", "describe", "unknown_size"]


def describe(function: Any, fake: Callable[..., Any], *, writes: Iterable[int | str]) -> None:
    """States what an operator, or a function of a pybind11 module, gives and writes.

    `fake` takes the same arguments, and returns tensors of the right shapes and dtypes. `writes`
    has the positions or keywords of the arguments that are changed in place.
    """
    graph.descriptions[_name_of(function)] = Description(fake, tuple(writes))


def _name_of(function: Any) -> str:
    if inspect.isbuiltin(function):
        return f"{function.__module__}.{function.__name__}"
    name = function if isinstance(function, str) else getattr(function, "_name", None)
    if not isinstance(name, str):
        raise TypeError(f"expected an operator, its name or a C++ function, but got {function!r}")
    return name.removesuffix(".default")


# The runtime's C++ calls these two.


def _add_function(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any] | None
) -> Any:
    def as_given(leaf: Any) -> Any:
        """Taken for a tensor, a dynamic size could choose another overload than it does eagerly."""
        return ComputedNumber.of_its_dtype(leaf) if values.is_from_sizes(leaf) else leaf

    name = _name_of(function)
    by_keyword = {key: map_leaves(as_given, value) for key, value in (kwargs or {}).items()}
    call = Call(name, function, map_leaves(as_given, args), by_keyword)
    return graph.add(call, graph.descriptions.get(name))


def _gradients(name: str, text: str, given: list[Any], count: int | list[Any]) -> list[Any]:
    """The first `count` are the inputs. An earlier library gives those and the rest apart."""
    inputs, saved = (given[:count], given[count:]) if isinstance(count, int) else (given, count)
    return gradient.gradients(name, text, inputs, saved)
