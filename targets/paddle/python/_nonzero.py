"""`nonzero`. It is apart from `counting`, which needs many modules that `where` does not."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ._operands import cast, count, dense, filled, int64, method, reshaped
from .shapes import unbind


@method
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    truths = cast(input, paddle.bool)
    if count(input) == 0:
        found = filled([0, input.ndim], 0, int64, input.place)
    else:
        found = _C_ops.nonzero(truths if input.ndim else reshaped(truths, [1]))
    if as_tuple:
        return tuple(map(dense, unbind(found, 1)))
    return found if input.ndim else filled([found.shape[0], 0], 0, int64, input.place)
