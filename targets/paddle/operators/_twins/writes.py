"""Which tensors of a graph a twin may write to.

A twin returns a changed copy, and the Python object then stands for that copy. This is right only
if nothing else could see the write in an eager call.
"""

from __future__ import annotations

from typing import Any

import paddle

# Operators whose eager forms never share memory with an input.
_COPYING = {
    *("full", "full_like", "full_with_tensor", "empty", "empty_like", "uniform", "gaussian"),
    *("assign", "add", "subtract", "multiply", "divide", "scale", "matmul", "linear_v2"),
    *("conv2d", "relu", "sigmoid", "tanh", "concat", "stack", "combine", "shape", "shape64"),
}


def _copies(operation: Any) -> bool:
    name = operation.name().partition(".")[2]
    return name in _COPYING or name.startswith("opferry_")


def obstacle(tensor: Any, others: list[Any]) -> str | None:
    """Why a write to `tensor` would be lost, if it would. `others` are the call's other tensors."""
    maker = tensor.get_defining_op() if isinstance(tensor, paddle.pir.Value) else None
    if maker is None or maker.name() in ("pd_op.data", "builtin.parameter"):
        return "which is an input, a parameter or a constant of the graph"
    if not _copies(maker):
        return f"which comes from {maker.name()}, and may be a view"
    if maker.get_parent_block() != paddle.pir.get_current_insertion_point().block():
        return "which was made outside the branch, loop or autograd function that writes to it"
    for user in tensor.all_used_ops():
        if not _copies(user):
            return f"of which {user.name()} may have taken a view"
    if any(isinstance(each, paddle.pir.Value) and each.is_same(tensor) for each in others):
        return "which it is given twice"
    return None
