"""Linear and bilinear maps."""

from __future__ import annotations

import math

from paddle import Tensor, _C_ops

from ..._operands import COMPLEXES, constant
from ._shared import numeric


@numeric
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    shape, weights = input.shape, weight.shape
    if not shape or len(weights) not in (1, 2) or shape[-1] != weights[-1]:
        raise RuntimeError(f"shapes {list(shape)} and {list(weights)} cannot be multiplied")
    if 0 in shape or 0 in weights:
        product = constant([*shape[:-1], *weights[:-1]], 0, input.dtype, input, weight)
    elif (
        bias is not None
        and len(shape) > 1
        and len(weights) == 2
        and bias.shape == weights[:1]
        and input.dtype not in COMPLEXES
    ):
        return _C_ops.linear_v2(input, weight, bias, True)
    else:
        product = _C_ops.matmul(input, weight, False, len(weights) == 2)
    return product if bias is None else _C_ops.add(product, bias)


@numeric
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    (*batch, left), (*other, right), outputs = input1.shape, input2.shape, weight.shape[0]
    if batch != other or weight.shape[1:] != [left, right]:
        shapes = [list(each.shape) for each in (input1, input2, weight)]
        raise RuntimeError(f"the inputs and the weight do not fit each other: {shapes}")
    rows = math.prod(batch)
    halfway = linear(input2.reshape([rows, right]), weight.reshape([outputs * left, right]))
    terms = halfway.reshape([rows, outputs, left]) * input1.reshape([rows, 1, left])
    result = terms.sum(2).reshape([*batch, outputs])
    return result if bias is None else result + bias
