"""The Jacobians of `torch.func`, a row at a time by reverse mode, since Paddle has no other."""

from __future__ import annotations

import contextvars
import functools
from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor

from ._graph import eager_only
from ._operands import FLOATS, Operation, count, requires_grad

# Whether another Jacobian is being taken of this one, which then needs a graph of its own.
_is_nested = contextvars.ContextVar("is_nested", default=False)


def _variable(tensor: Any, is_nested: bool) -> Tensor:
    if not isinstance(tensor, Tensor) or tensor.dtype not in FLOATS:
        raise RuntimeError("a Jacobian is taken with respect to real tensors only")
    if is_nested and requires_grad(tensor):
        return tensor.clone()
    return tensor.detach().clone().requires_grad_()


def _jacobians(output: Any, variables: Sequence[Tensor], is_nested: bool) -> list[Tensor]:
    if not isinstance(output, Tensor) or output.dtype not in FLOATS:
        raise RuntimeError("a Jacobian is taken of real tensors only")
    shapes = [[*output.shape, *x.shape] for x in variables]
    if not requires_grad(output) or count(output) == 0:
        return [x.detach().new_zeros(shape) for x, shape in zip(variables, shapes)]
    rows = []
    for index in range(count(output)):
        unit = paddle.zeros([count(output)], output.dtype, device=output.place)
        unit[index] = 1
        seed = unit.reshape(output.shape)
        found = paddle.grad(output, variables, seed, True, is_nested, allow_unused=True)
        rows.append([paddle.zeros_like(x) if g is None else g for g, x in zip(found, variables)])
    stacked = [paddle.stack(list(parts)).reshape(s) for parts, s in zip(zip(*rows), shapes)]
    return stacked if is_nested else [each.detach() for each in stacked]


@eager_only("a graph runs no backward pass of its own")
def jacrev(func: Operation, argnums: int | tuple[int, ...] = 0, has_aux: bool = False) -> Operation:
    positions = (argnums,) if isinstance(argnums, int) else argnums

    @functools.wraps(func)
    def jacobian(*args: Any) -> Any:
        is_nested, arguments = _is_nested.get(), list(args)

        def of(output: Any) -> Any:
            found = _jacobians(output, [arguments[i] for i in positions], is_nested)
            return found[0] if isinstance(argnums, int) else tuple(found)

        token = _is_nested.set(True)
        try:
            with paddle.enable_grad():
                for position in positions:
                    arguments[position] = _variable(args[position], is_nested)
                outputs, aux = func(*arguments) if has_aux else (func(*arguments), None)
                is_several = isinstance(outputs, (tuple, list))
                result = type(outputs)(map(of, outputs)) if is_several else of(outputs)
        finally:
            _is_nested.reset(token)
        return (result, aux) if has_aux else result

    return jacobian


jacfwd = jacrev
