"""The matrix product. It is apart from `products`, since the operator `@` needs no other."""

from __future__ import annotations

import paddle
from paddle import Tensor, _C_ops

from ._operands import (
    broadcast_shapes,
    cast,
    category,
    constant,
    expanded,
    float32,
    int64,
    is_usual,
    method,
    needs_gradient,
    widened,
)


@method
def matmul(input: Tensor, other: Tensor) -> Tensor:
    dtype, left, right = input.dtype, input.shape, other.shape
    if len(left) == 2 == len(right) and left[1] == right[0] and is_usual(input) and is_usual(other):
        return _C_ops.matmul(input, other, False, False)
    if other.dtype is not dtype and not paddle.is_autocast_enabled():
        raise RuntimeError(f"a product takes one dtype, not {dtype} and {other.dtype}")
    if not left or not right or left[-1] != right[-2 if len(right) > 1 else 0]:
        raise RuntimeError(f"the shapes {list(left)} and {list(right)} cannot be multiplied")
    if 0 in left or 0 in right:
        columns = right[-1:] if len(right) > 1 else []
        shape = [*broadcast_shapes(left[:-2], right[:-2]), *left[-2:-1], *columns]
        return constant(shape, 0, dtype, input, other)
    if len(left) == 1 and len(right) > 2:  # Paddle's second derivative fails for these two.
        return _matmul(input.unsqueeze(0), other).squeeze(-2)
    if len(right) == 1 and len(left) > 2:
        return _matmul(input, other.unsqueeze(1)).squeeze(-1)
    if len(right) > 2 and left[:-2] != right[:-2] and needs_gradient(input, other):
        batch = broadcast_shapes(left[:-2], right[:-2])  # Paddle's gradient fails for some.
        input, other = expanded(input, [*batch, *left[-2:]]), expanded(other, [*batch, *right[-2:]])
    if dtype is float32 or paddle.is_autocast_enabled():
        return _C_ops.matmul(input, other, False, False)
    wide = (cast(each, int64) if category(dtype) == 1 else widened(each) for each in (input, other))
    return cast(_C_ops.matmul(*wide, False, False), dtype)


_matmul = matmul.__dict__["on_tensors"]
