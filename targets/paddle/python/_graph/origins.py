"""Reading the graph backwards, to tell which sizes are one and the same."""

from __future__ import annotations

import operator
from typing import Any

import paddle
from paddle.pir import Value

from . import symbols

_ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "minimum": symbols.smallest,
    "maximum": symbols.greatest,
}
# Their first result has the shape of their first operand.
_SHAPE_KEEPING = frozenset(
    [
        "abs",
        "assign",
        "batch_norm",
        "batch_norm_",
        "cast",
        "clip",
        "dropout",
        "exp",
        "full_like",
        "gelu",
        "isnan",
        "layer_norm",
        "log",
        "log_softmax",
        "pow",
        "relu",
        "rsqrt",
        "scale",
        "share_data_",
        "sigmoid",
        "silu",
        "softmax",
        "sqrt",
        "tanh",
        "where",
    ]
)
_BATCH_KEEPING = frozenset(
    ["conv2d", "conv3d", "depthwise_conv2d", "embedding", "pool2d", "pool3d"]
)
_BROADCASTING = frozenset(
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "maximum",
        "minimum",
        "bitwise_and",
        "equal",
        "not_equal",
        "greater_than",
        "greater_equal",
        "less_than",
        "less_equal",
    ]
)
_DEEPEST = 60


def producer(value: Value) -> tuple[str, Any]:
    """The operator that gives a value, and its name. A loop's variable has neither."""
    op = value.get_defining_op()
    return ("", None) if op is None else (op.name().partition(".")[2], op)


def shape_of(value: Value) -> list[Any]:
    return [
        size if size >= 0 else _size(value, axis, _DEEPEST) for axis, size in enumerate(value.shape)
    ]


def _size(value: Value, axis: int, depth: int) -> Any:
    name, op = producer(value)
    if value.shape[axis] >= 0 or not depth or op is None or not value.is_same(op.result(0)):
        return symbols.extent(value, axis)
    if name in _SHAPE_KEEPING or (name in _BATCH_KEEPING and axis == 0):
        if axis < op.operand_source(0).ndim:
            return _size(op.operand_source(0), axis, depth - 1)
    elif name == "transpose":
        return _size(op.operand_source(0), op.attrs()["perm"][axis] % value.ndim, depth - 1)
    elif name in _BROADCASTING:
        back = axis - value.ndim
        spread = [x for x in op.operands_source() if x.ndim >= -back and x.shape[back] != 1]
        if len(spread) == 1:
            return _size(spread[0], spread[0].ndim + back, depth - 1)
    return symbols.extent(value, axis)


def size_in(value: Value) -> Any:
    """What a 0-d value holds, if eager code has an `int` there, as for `2 * x.size(0)`. Or None."""
    if not value.is_dense_tensor_type() or value.shape or value.dtype != paddle.int64:
        return None
    found = _integer(value)
    return found if isinstance(found, symbols.Symbol) else None


def _integer(value: Value) -> Any:
    name, op = producer(value)
    if name == "full":
        return int(op.attrs()["value"])
    if name == "slice":
        (source, shape), (kind, start) = map(producer, op.operands_source()[:2])
        if source == "shape64" and kind == "full_int_array":
            tensor = shape.operand_source(0)
            return _size(tensor, start.attrs()["value"][0] % tensor.ndim, _DEEPEST)
    elif name == "scale":
        operand, (kind, factor) = _integer(op.operand_source(0)), producer(op.operand_source(1))
        if operand is not None and kind == "full" and op.attrs()["bias_after_scale"]:
            return operand * int(factor.attrs()["value"]) + int(op.attrs()["bias"])
    elif name in _ARITHMETIC:
        operands = list(map(_integer, op.operands_source()))
        if all(each is not None for each in operands):
            return _ARITHMETIC[name](*operands)
    return None
