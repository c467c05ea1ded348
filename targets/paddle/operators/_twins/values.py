"""What a value of a graph would be in an eager call, by the operators around it."""

from __future__ import annotations

from typing import Any

import paddle
from paddle.base.dygraph.base import _convert_into_variable
from paddle.jit.dy2static.parameter_recorder import _global_inplace_map
from paddle.pir import Value

_SIZES = {"shape", "shape64", "numel"}
_ARITHMETIC = {"add", "subtract", "multiply", "divide", "scale"}
_ON_NUMBERS = {
    *_ARITHMETIC,
    *("floor_divide", "remainder", "minimum", "maximum", "pow", "cast", "slice"),
    *("full", "full_int_array"),
}
# Their eager forms never share memory with an input.
_COPYING = {
    *_SIZES,
    *_ARITHMETIC,
    *("full", "full_like", "full_with_tensor", "empty", "empty_like", "uniform", "gaussian"),
    *("assign", "matmul", "conv2d", "relu", "sigmoid", "tanh", "concat", "stack", "combine"),
}


def _name(operation: Any) -> str:
    return "" if operation is None else str(operation.name().partition(".")[2])


def current(tensor: Any) -> Value:
    """Its value after all writes so far. A parameter or a buffer stays one, and is saved."""
    value = _convert_into_variable(tensor)
    later = _global_inplace_map.get(paddle.static.default_main_program(), value)
    return value if later is None else later


def is_from_sizes(value: object) -> bool:
    """Whether eager code has a number here, as for `2 * x.size(0)`."""
    if not isinstance(value, Value) or value.shape:
        return False
    pending, has_size = [value], False
    while pending:
        maker = pending.pop().get_defining_op()
        if _name(maker) in _SIZES:
            has_size = True
        elif _name(maker) in _ON_NUMBERS:
            pending += maker.operands_source()
        else:
            return False
    return has_size


def _copies(operation: Any) -> bool:
    if _name(operation) == "cast":
        return bool(operation.operand_source(0).dtype != operation.result(0).dtype)
    return _name(operation) in _COPYING or _name(operation).startswith("opferry_")


def _is_check(operation: Any) -> bool:
    is_slice = _name(operation) == "slice"
    return is_slice and _name(operation.operand_source(0).get_defining_op()) == "check_numerics"


def _maker(value: Value) -> Any:
    """Looks past the reshape by which the Python runtime ties its checks to a result."""
    maker = value.get_defining_op()
    if _name(maker) == "reshape":
        sizes = maker.operand_source(1).get_defining_op()
        parts = sizes.operands_source() if _name(sizes) == "add" else []
        source = maker.operand_source(0)
        users = [each for each in source.all_used_ops() if _name(each) not in _SIZES]
        if parts and _is_check(parts[1].get_defining_op()) and len(users) == 1:
            return _maker(source)
    return maker


def obstacle_to_writing(value: Value, others: list[Value]) -> str | None:
    """Why a write would be lost, if it would. `others` are the call's other tensors.

    A twin returns a changed copy, and the Python object then stands for that copy. This is right
    only if nothing else would see the write in an eager call.
    """
    maker = _maker(value)
    if _name(maker) in ("", "data", "parameter"):
        return "which is an input, a parameter or a buffer"
    # This is how a tensor of a dynamic size is filled.
    is_filled = _name(maker) == "expand" and not maker.operand_source(0).shape and value.shape
    if not _copies(maker) and not is_filled:
        return f"which comes from {maker.name()}, and may be a view"
    block = paddle.pir.get_current_insertion_point().block()
    if maker.get_parent_block().parent_op.id() != block.parent_op.id():
        return "which was made outside the branch or loop that writes to it"
    for user in value.all_used_ops():
        if not _copies(user):
            return f"of which {user.name()} may have taken a view"
    return "which it is given twice" if any(each.is_same(value) for each in others) else None
