"""A custom `autograd.Function` in a graph.

As in eager code, `forward` runs on its own. One of Paddle's `pylayer` operators then passes the
results through, and has `backward` for its gradient.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Sequence
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base.dygraph.base import _convert_into_variable, to_static_mode_guard
from paddle.jit.dy2static.py_layer import StaticPyLayerContext
from paddle.pir import Value
from paddle.static.nn import static_pylayer

from .._operands import is_differentiable
from . import ExportError, calls, rewritten, second_copy, successors, views
from .tensor import mapped


def _is_real(value: object) -> bool:
    return isinstance(value, Value) and is_differentiable(value.dtype)


def apply(function: Any, ctx: Any, args: Sequence[Any], has_setup: bool) -> Any:
    args = tuple(_convert_into_variable(each) for each in args)
    ctx.needs_input_grad = tuple(_is_real(each) and not each.stop_gradient for each in args)
    is_recorded = paddle.is_grad_enabled() and any(ctx.needs_input_grad) and not views.is_saving()
    given = tuple(each.detach() if _is_real(each) and is_recorded else each for each in args)
    with paddle.no_grad():
        forward = rewritten(function.forward)
        returned = forward(*given) if has_setup else forward(ctx, *given)
        if has_setup:
            rewritten(function.setup_context)(ctx, given, returned)
    if not is_recorded:
        return returned
    if ctx._dirty:
        raise ExportError(f"{function.__name__} cannot be exported: it marks a tensor dirty")
    results = list(returned) if isinstance(returned, tuple) else [returned]
    results = _Link(function, ctx, args, results).attach()
    return tuple(results) if isinstance(returned, tuple) else results[0]


class _Link:
    def __init__(self, function: Any, ctx: Any, args: Sequence[Any], results: list[Any]) -> None:
        self.function, self.ctx, self.args, self.results = function, ctx, args, results
        self.inputs = [each for each, is_needed in zip(args, ctx.needs_input_grad) if is_needed]
        self.linked = [
            index
            for index, each in enumerate(results)
            if _is_real(each) and not any(each is other for other in ctx._non_differentiable)
        ]
        # The backward pass is built in a copy of the graph, so all that it reads is handed over.
        self.kept: dict[Any, Value] = {}
        mapped(self._keep, (vars(ctx), self.inputs, results))

    def _keep(self, held: Any) -> None:
        if isinstance(held, Value):
            self.kept[held.id] = successors.latest(held).detach()

    def attach(self) -> list[Any]:
        if not self.linked:
            return self.results
        pipe = StaticPyLayerContext()
        operands = [*self.inputs, *self.kept.values()]
        forward, backward = (functools.partial(f, pipe) for f in (self._forward, self._backward))
        outputs = static_pylayer(forward, operands, backward)
        results = list(self.results)
        for index, output in zip(self.linked, outputs if isinstance(outputs, list) else [outputs]):
            output.stop_gradient = False
            results[index] = output
        return results

    def _forward(self, pipe: Any, *operands: Value) -> list[Value]:
        pipe.save_for_backward(*self.kept.values())
        outputs = [_C_ops.assign(self.kept[self.results[index].id]) for index in self.linked]
        for each in outputs:
            each.stop_gradient = False
        return outputs

    def _backward(self, pipe: Any, *gradients: Any) -> list[Any]:
        with to_static_mode_guard(is_to_static=True):  # Paddle has left that mode by now.
            try:
                return self._gradients(pipe, gradients)
            finally:
                successors.forget()

    def _gradients(self, pipe: Any, gradients: Sequence[Any]) -> list[Any]:
        handed = dict(zip(self.kept, pipe.saved_tensor()))

        def restored(held: Any) -> Any:
            return mapped(lambda each: handed[each.id] if isinstance(each, Value) else each, held)

        ctx, given = copy.copy(self.ctx), dict(zip(self.linked, gradients))
        vars(ctx).update(restored(vars(self.ctx)))
        incoming = [
            paddle.zeros_like(restored(result))
            if given.get(index) is None and ctx.materialize_grads and isinstance(result, Value)
            else given.get(index)
            for index, result in enumerate(self.results)
        ]
        with paddle.no_grad():
            returned = rewritten(self.function.backward)(ctx, *incoming)
        returned = returned if isinstance(returned, tuple) else (returned,)
        if len(returned) < len(self.args):
            raise RuntimeError(
                f"{self.function.__name__}.backward returned {len(returned)} gradients,"
                f" not {len(self.args)}"
            )
        wanted = [each for each, is_needed in zip(returned, ctx.needs_input_grad) if is_needed]
        return [*map(self._conformed, wanted, restored(self.inputs)), *[None] * len(self.kept)]

    def _conformed(self, gradient: Any, input: Value) -> Value:
        if gradient is None:
            return paddle.zeros_like(input)
        summed = second_copy.module("autograd")._sum_to
        name = f"{self.function.__name__}.backward"
        gradient = calls.run(name, lambda g, x: summed(g, x.shape), (gradient, input), {})
        gradient = _C_ops.assign(gradient.astype(input.dtype))
        gradient.set_shape(input.shape)
        return gradient
