"""Arithmetic operators between tensors of different kinds, such as a mask and floats.

Paddle's own refuse these. Converted code comes here where an operand looks like a mask or an index.
"""

from __future__ import annotations

import operator
from typing import Any

from paddle import Tensor

from . import maths
from ._operands import Operation


def _operator(plain: Operation, promoted: Operation) -> Operation:
    def apply(left: Any, right: Any) -> Any:
        are_tensors = isinstance(left, Tensor) and isinstance(right, Tensor)
        return promoted(left, right) if are_tensors else plain(left, right)

    return apply


add = _operator(operator.add, maths.add)
sub = _operator(operator.sub, maths.sub)
mul = _operator(operator.mul, maths.mul)
truediv = _operator(operator.truediv, maths.div)
