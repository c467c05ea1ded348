"""Makes one recorded call, and takes its gradients. It is the same for both sides."""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import arrays
from ..calls import AUTOGRAD, CLASS_METHOD, Call
from ..comparator import Raised, Tensor
from ..errors import last_words
from ..outcome import Inputs, Observer, Outcome, find_slot, transposed
from ..side import Side
from ..store import Store
from ..tree import Tree
from .builder import Builder
from .finder import Finder

Scope = Callable[[], AbstractContextManager[object]]

# What cotangents are made of: sixteenths, which every dtype holds exactly, of both signs and never
# zero. Their number is prime, and RandomState gives the same in every release of NumPy.
_DRAWN = np.random.RandomState(0).choice([*range(-24, -7), *range(8, 25)], 8191).astype("f") / 16


def _call_plainly(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


class UnreadableError(Exception):
    """The call left something like a tensor with no memory."""


@dataclass
class Run:
    outcome: Outcome
    error: Exception | None  # Of the call, or else of its backward pass.
    # By object and path, the settings that differed before the call: the original's, the port's.
    odd_settings: dict[tuple[int, str], tuple[Any, Any]] = field(default_factory=dict)


@dataclass
class Runner:
    side: Side
    tree: Tree
    finder: Finder
    store: Store
    on_call: Callable[[], None] = lambda: None  # Importing is over, and the time limit starts.
    make_call: Callable[..., Any] = _call_plainly

    def run(
        self,
        call: Call,
        forward: Scope = contextlib.nullcontext,
        backward: Scope = contextlib.nullcontext,
        mend_settings: bool = False,
    ) -> Run:
        side, encoded = self.side, call.inputs
        function = self.finder.find(call.function)
        builder = Builder(side, self.finder, self.store, encoded)
        with side.modes(True, encoded["default_dtype"]):
            inputs = builder.build()
        odd = self._odd_settings(call, inputs, mend_settings)
        args = inputs.args
        if call.function.kind == CLASS_METHOD:
            function, args = getattr(args[0], call.function.path.rpartition(".")[2]), args[1:]
        elif call.function.kind == AUTOGRAD:
            function = function.apply
        before = {label: side.read(tensor) for label, tensor in builder.computed.items()}

        self.on_call()
        result, error = None, None
        try:
            with side.modes(encoded["records_gradients"], encoded["default_dtype"]), forward():
                result = self.make_call(function, args, inputs.kwargs)
                side.synchronize()
        except (Exception, SystemExit) as raised:
            error = raised if isinstance(raised, Exception) else RuntimeError(repr(raised))
            error = error.with_traceback(raised.__traceback__)
        observer = Observer(side, self.tree, inputs)
        try:
            run = Run(observer.outcome(call, result, error), error, odd)
        except Exception as raised:
            side.synchronize()
            raise UnreadableError(last_words(raised)) from raised
        if error is None and builder.leaves:
            outputs = self._outputs(observer, builder.computed, before)
            try:
                with side.modes(True, encoded["default_dtype"]), backward():
                    self._backward(outputs, builder.leaves)
            except Exception as raised:
                run.error, run.outcome.gradients = (
                    raised,
                    Raised(type(raised).__name__, str(raised)),
                )
            else:
                run.outcome.gradients = self._gradients(observer, builder)
        return run

    def _odd_settings(
        self, call: Call, inputs: Inputs, mend: bool
    ) -> dict[tuple[int, str], tuple[Any, Any]]:
        odd = {}
        for number, record in enumerate(call.inputs["objects"]):
            for path, wanted in record["settings"].items():
                owner, slot = find_slot(self.side, inputs.objects[number][1], path)
                found = getattr(owner, slot.name, wanted) if slot else wanted
                if slot and isinstance(found, (bool, int, float, str)) and found != wanted:
                    odd[number, path] = wanted, found
                    if mend:
                        object.__setattr__(owner, slot.name, wanted)
        return odd

    def _outputs(
        self, observer: Observer, computed: Mapping[str, Any], before: Mapping[str, bytes]
    ) -> dict[str, Any]:
        """What the call returned, and what it wrote to without returning it."""
        returned = {self.side.layout(each).address for each in observer.returned.values()}
        written = {
            label: tensor
            for label, tensor in computed.items()
            if self.side.layout(tensor).address not in returned
            and self.side.read(tensor) != before[label]
        }
        return {**observer.returned, **written}

    def _backward(self, outputs: Mapping[str, Any], leaves: Mapping[str, Any]) -> None:
        side = self.side
        cotangents: dict[int, tuple[Any, arrays.Array]] = {}
        for where, tensor in outputs.items():
            layout = side.layout(tensor)
            if arrays.is_differentiable(layout.dtype) and side.requires_grad(tensor):
                earlier = cotangents.get(id(tensor), (None, 0))[1]
                cotangents[id(tensor)] = (
                    tensor,
                    earlier + _seeded(where, layout.shape, layout.dtype),
                )
        for leaf in leaves.values():
            side.set_gradient(leaf, None)
        seeds = []
        for tensor, values in cotangents.values():
            layout = side.layout(tensor)
            data = arrays.encode(np.asarray(values), layout.dtype)
            seeds.append(side.dense(data, layout.dtype, layout.shape, layout.device))
        if seeds:
            side.backward([tensor for tensor, _ in cotangents.values()], seeds)
            side.synchronize()

    def _gradients(self, observer: Observer, builder: Builder) -> dict[str, Tensor | None]:
        found: dict[str, Tensor | None] = {}
        for label, leaf in builder.leaves.items():
            gradient = self.side.gradient(leaf)
            seen = None if gradient is None else replace(observer.tensor(gradient), strides=None)
            found[label] = transposed(seen) if label in builder.transposed else seen
        return found


def _seeded(where: str, shape: tuple[int, ...], dtype: str) -> arrays.Array:
    values = np.resize(np.roll(_DRAWN, zlib.crc32(where.encode(errors="replace"))), shape)
    return values + 1j * _seeded(f"{where}.imag", shape, "") if "complex" in dtype else values
