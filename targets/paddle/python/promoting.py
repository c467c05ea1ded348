"""Operators between two values that may be tensors.

Paddle's own refuse tensors of different kinds, such as a mask and floats, and small dtypes.
"""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from . import bits, maths
from ._graph import TENSORS, build, mode, opaque
from ._matmul import matmul as _matmul
from ._operands import Operation


def _operator(plain: Operation, promoted: Operation) -> Operation:
    on_tensors = promoted.__dict__["on_tensors"]

    def apply(left: Any, right: Any) -> Any:
        if mode._dygraph_tracer_ is None and is_for_graph(left, right):
            return build(apply, (left, right), {})
        if isinstance(left, Tensor):
            return on_tensors(left, right) if isinstance(right, _OPERANDS) else mixed(left, right)
        if isinstance(right, Tensor):
            return on_tensors(left, right) if isinstance(left, _OPERANDS) else mixed(left, right)
        return plain(left, right)

    def mixed(left: Any, right: Any) -> Any:
        if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
            return on_tensors(
                *(
                    paddle.to_tensor(each, place="cpu") if isinstance(each, np.ndarray) else each
                    for each in (left, right)
                )
            )
        other = right if isinstance(left, Tensor) else left
        if other is None or isinstance(other, str):
            return plain(other, object())
        # Another library's class, such as a wrapper of tensors, is asked as PyTorch would ask it.
        name = plain.__name__.strip("_")
        reflected = (
            getattr(right, f"__{_MIRRORED.get(name, f'r{name}')}__", None)
            if right is other
            else None
        )
        result = NotImplemented if reflected is None else reflected(left)
        return plain(left, right) if result is NotImplemented else result

    return opaque(apply)


def is_for_graph(*operands: Any) -> bool:
    """Another library's class does its own arithmetic."""
    are_known = all(isinstance(each, (*TENSORS, *_OPERANDS, np.ndarray)) for each in operands)
    return are_known and any(isinstance(each, TENSORS) for each in operands)


_OPERANDS = Tensor, float, int, numbers.Number, np.bool_
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}

add, sub = _operator(operator.add, maths.add), _operator(operator.sub, maths.sub)
mul, truediv = _operator(operator.mul, maths.mul), _operator(operator.truediv, maths.div)
floordiv = _operator(operator.floordiv, maths.floor_divide)
mod, pow = _operator(operator.mod, maths.remainder), _operator(operator.pow, maths.pow)
eq, ne = _operator(operator.eq, maths.eq), _operator(operator.ne, maths.ne)
lt, le = _operator(operator.lt, maths.lt), _operator(operator.le, maths.le)
gt, ge = _operator(operator.gt, maths.gt), _operator(operator.ge, maths.ge)
and_, or_ = _operator(operator.and_, bits.bitwise_and), _operator(operator.or_, bits.bitwise_or)
xor = _operator(operator.xor, bits.bitwise_xor)
lshift = _operator(operator.lshift, bits.bitwise_left_shift)
rshift = _operator(operator.rshift, bits.bitwise_right_shift)
matmul = _operator(operator.matmul, _matmul)
