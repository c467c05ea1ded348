"""A model's parameters as one vector, and back."""

from __future__ import annotations

from collections.abc import Iterable

import paddle
from paddle import Tensor

from ..._operands import count
from ..parameter import replace_data


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    return paddle.concat([each.reshape([count(each)]) for each in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """The parameters become views of the vector."""
    start = 0
    for each in parameters:
        end = start + count(each)
        replace_data(each, vec.detach()[start:end].reshape(each.shape))
        start = end
