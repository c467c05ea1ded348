"""Registering a module's hooks, and calling those of the backward pass."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from paddle.nn.layer.layers import HookRemoveHelper

from .._graph import ExportError, mode
from .._operands import Operation, cast, needs_gradient, result_type

Gradients = tuple[Any, ...]


class RemovableHandle(HookRemoveHelper):  # type: ignore[misc]
    @property
    def id(self) -> int:
        return int(self._hook_id)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a module that holds a handle gets one for the copy's own hooks."""
        return _restored_handle, (self._hooks_ref() or OrderedDict(), self.id)


def _restored_handle(hooks: Any, key: int) -> RemovableHandle:
    handle = RemovableHandle(hooks)
    handle._hook_id = key
    return handle


def register(
    hooks: Any, hook: Operation, prepend: bool = False, flags: Sequence[Any] = ()
) -> RemovableHandle:
    """`flags` are the tables in which Paddle looks up how to call the hook."""
    handle = RemovableHandle(hooks, extra_hook_dict=list(flags))
    hooks[handle.id] = hook
    hooks.move_to_end(handle.id, last=not prepend)
    for table in flags:
        table[handle.id] = True
    return handle


def _intercepted(values: Gradients, change: Callable[[Gradients], Gradients]) -> Gradients:
    """Copies of the values, whose gradients pass through `change` together.

    They are joined into one tensor, as only a tensor's hook survives a second backward pass.
    """
    tracked = {index: each for index, each in enumerate(values) if needs_gradient(each)}
    if not tracked:
        return values
    layouts = {index: (each.shape, each.dtype) for index, each in tracked.items()}
    dtype, length = result_type(*tracked.values()), len(values)

    def join(parts: Any) -> Any:
        return paddle.concat([cast(parts[index], dtype).reshape([-1]) for index in layouts])

    def part(joined: Any) -> dict[int, Any]:
        pieces = paddle.split(joined, [math.prod(shape) for shape, _ in layouts.values()])
        return {
            index: cast(piece.reshape(shape), own)
            for piece, (index, (shape, own)) in zip(pieces, layouts.items())
        }

    joined = join(tracked)
    joined.register_hook(
        lambda gradient: join(change(tuple(map(part(gradient).get, range(length)))))
    )
    copies = part(joined)
    return tuple(copies.get(index, each) for index, each in enumerate(values))


def _chained(hooks: Any, module: Any, gradients: Gradients, *more: Gradients) -> Gradients:
    for hook in list(hooks.values()):
        changed = hook(module, gradients, *more)
        if changed is not None and len(changed) != len(gradients):
            raise RuntimeError(f"a hook returned {len(changed)} gradients for {len(gradients)}")
        gradients = gradients if changed is None else tuple(changed)
    return gradients


def call_with_backward_hooks(module: Any, call: Operation, args: Gradients, kwargs: Any) -> Any:
    if mode._dygraph_tracer_ is None:
        raise ExportError(f"{type(module).__name__} cannot be exported: it has a backward hook")
    hooks, reaches_inputs = module._backward_hooks, needs_gradient(*args)
    of_outputs: list[Gradients] = []

    def at_outputs(gradients: Gradients) -> Gradients:
        gradients = _chained(module._backward_pre_hooks, module, gradients)
        if reaches_inputs:
            of_outputs[:] = [gradients]
        else:
            _chained(hooks, module, (None,) * arity, gradients)
        return gradients

    def at_inputs(gradients: Gradients) -> Gradients:
        return _chained(hooks, module, gradients, of_outputs.pop()) if of_outputs else gradients

    arity = len(args)
    result = call(*_intercepted(args, at_inputs), **kwargs)
    if not isinstance(result, tuple):
        return _intercepted((result,), at_outputs)[0]
    results = _intercepted(result, at_outputs)
    return results if type(result) is tuple else type(result)(*results)
