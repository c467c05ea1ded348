"""`torch.utils.checkpoint`: what the backward pass needs is computed again, and not kept."""

from __future__ import annotations

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import paddle
from paddle import Tensor
from paddle.base import core

from . import amp, random_numbers
from ._graph import mode, opaque, rewritten
from ._operands import Operation, requires_grad


class CheckpointError(RuntimeError):
    pass


class _Open(threading.local):
    hooks: tuple[Operation, Operation] | None = None


_open = _Open()


@contextlib.contextmanager
def _saving_through(pack: Operation, unpack: Operation) -> Iterator[None]:
    """Paddle holds one pair of hooks, and checkpoints nest."""
    outer, _open.hooks = _open.hooks, (pack, unpack)
    core.eager.reset_saved_tensors_hooks()
    core.eager.register_saved_tensors_hooks(pack, unpack)
    try:
        yield
    finally:
        _open.hooks = outer
        core.eager.reset_saved_tensors_hooks()
        if outer:
            core.eager.register_saved_tensors_hooks(*outer)


class _Replay:
    """Stands for each saved tensor by its number, and runs the call again when one is wanted."""

    def __init__(self, call: Callable[[], Any], context: Any, keeps_random: bool) -> None:
        self._call = call
        self._contexts = [amp.present_region("cpu"), amp.present_region("cuda"), context]
        generators = random_numbers._paddles_generators() if keeps_random else []
        self._random = [(each, each.get_state()) for each in generators]
        self._shapes: list[Any] = []
        self._again: dict[int, Tensor] = {}

    def pack(self, tensor: Tensor) -> int:
        self._shapes.append(tensor.shape)
        return len(self._shapes) - 1

    def unpack(self, number: int) -> Tensor:
        if number not in self._again:
            self._again = dict(enumerate(self._run()))
        return self._again.pop(number)

    def _run(self) -> list[Tensor]:
        saved: list[Tensor] = []

        def keep(tensor: Tensor) -> Tensor:
            saved.append(tensor.detach())
            return saved[-1]

        with contextlib.ExitStack() as stack:
            stack.enter_context(random_numbers.fork_rng(enabled=bool(self._random)))
            for generator, state in self._random:
                generator.set_state(state)
            for context in (*self._contexts, paddle.enable_grad()):
                stack.enter_context(context)
            with _saving_through(keep, lambda tensor: tensor):
                self._call()
        if [each.shape for each in saved] != self._shapes:
            raise CheckpointError("the function did something else when it was run again")
        return saved


def noop_context_fn() -> tuple[Any, Any]:
    return contextlib.nullcontext(), contextlib.nullcontext()


@opaque
def checkpoint(
    function: Operation,
    *args: Any,
    use_reentrant: bool | None = None,
    context_fn: Callable[[], tuple[Any, Any]] = noop_context_fn,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    preserve_rng_state: bool = True,
    **kwargs: Any,
) -> Any:
    if mode._dygraph_tracer_ is None:  # A graph keeps what its backward pass needs.
        return rewritten(function)(*args, **kwargs)
    if use_reentrant is not False:
        if kwargs or context_fn is not noop_context_fn:
            raise ValueError("keywords and a context_fn need use_reentrant=False")
        if not any(map(requires_grad, args)):
            warnings.warn("no input requires a gradient, so no weight gets one", stacklevel=2)
            with paddle.no_grad():
                return function(*args)
    call = functools.partial(function, *args, **kwargs)
    first, second = context_fn()
    with first:
        if not paddle.is_grad_enabled():
            return call()
        replay = _Replay(call, second, preserve_rng_state)
        with _saving_through(replay.pack, replay.unpack):
            return call()


@opaque
def checkpoint_sequential(
    functions: Iterable[Operation],
    segments: int,
    input: Any,
    use_reentrant: bool | None = None,
    *,
    preserve_rng_state: bool = True,
) -> Any:
    steps = list(functions)
    length = len(steps) // segments

    def run(part: list[Operation], value: Any) -> Any:
        for step in part:
            value = (rewritten(step) if mode._dygraph_tracer_ is None else step)(value)
        return value

    for index in range(segments - 1):
        segment = functools.partial(run, steps[index * length : (index + 1) * length])
        input = checkpoint(
            segment, input, use_reentrant=use_reentrant, preserve_rng_state=preserve_rng_state
        )
    return run(steps[(segments - 1) * length :], input)
