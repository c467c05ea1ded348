"""Logic, bits and divisors."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ._operands import (
    Operation,
    broadcast,
    cast,
    elementwise,
    is_differentiable,
    method,
    result_type,
)
from ._writing import in_place


def _logical(name: str, kernel: Operation) -> Operation:
    def function(input: Tensor, other: Tensor) -> Tensor:
        return kernel(cast(input, paddle.bool), cast(other, paddle.bool))

    return method(function, name)


def _of_integers(name: str, kernel: Operation) -> Operation:
    def function(input: Any, other: Any) -> Tensor:
        if (
            isinstance(other, Tensor)
            and getattr(input, "dtype", None) is other.dtype is paddle.bool
        ):
            return kernel(input, other)
        if is_differentiable(result_type(input, other)):
            raise RuntimeError(f"{name} takes integers or booleans")
        return elementwise(lambda a, b: kernel(*broadcast(a, b)), input, other)

    return method(function, name)


def _beside_operands(name: str) -> Operation:
    """Paddle's function of that name makes its constants on the current place."""

    def kernel(input: Tensor, other: Tensor) -> Tensor:
        with paddle.base.framework._dygraph_place_guard(input.place):
            return getattr(paddle, name)(input, other)

    return kernel


@method
def logical_not(input: Tensor) -> Tensor:
    return _C_ops.logical_not(cast(input, paddle.bool))


@method
def bitwise_not(input: Tensor) -> Tensor:
    return _C_ops.bitwise_not(input)


logical_and = _logical("logical_and", _C_ops.logical_and)
logical_or = _logical("logical_or", _C_ops.logical_or)
logical_xor = _logical("logical_xor", _C_ops.logical_xor)
bitwise_and = _of_integers("bitwise_and", _C_ops.bitwise_and)
bitwise_or = _of_integers("bitwise_or", _C_ops.bitwise_or)
bitwise_xor = _of_integers("bitwise_xor", _C_ops.bitwise_xor)
bitwise_left_shift = _of_integers("bitwise_left_shift", paddle.bitwise_left_shift)
bitwise_right_shift = _of_integers("bitwise_right_shift", paddle.bitwise_right_shift)
gcd, lcm = (_of_integers(name, _beside_operands(name)) for name in ("gcd", "lcm"))

logical_and_, logical_or_, logical_xor_ = map(in_place, (logical_and, logical_or, logical_xor))
bitwise_and_, bitwise_or_, bitwise_xor_ = map(in_place, (bitwise_and, bitwise_or, bitwise_xor))
bitwise_left_shift_, bitwise_right_shift_ = map(in_place, (bitwise_left_shift, bitwise_right_shift))
logical_not_, bitwise_not_, gcd_, lcm_ = map(in_place, (logical_not, bitwise_not, gcd, lcm))
