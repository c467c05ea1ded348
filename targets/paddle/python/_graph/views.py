"""In-place writes in a graph, whose values cannot change.

A write makes a new value for the whole tensor, and takes each of its views again. Paddle's own
table for `x[i] = y` then stands the new values in for the old, wherever rewritten code reads one.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import _C_ops
from paddle.jit.dy2static.parameter_recorder import _global_inplace_map as _successors
from paddle.pir import Value

from . import ExportError, attempts
from .origins import producer

# Each operator's arguments after the tensor: an operand by its position, or an attribute.
_VIEWS: dict[str, tuple[int | str, ...]] = {
    "slice": ("axes", 1, 2, "infer_flags", "decrease_axis"),
    "strided_slice": ("axes", 1, 2, 3),
    "transpose": ("perm",),
    "reshape": (1,),
    "squeeze": (1,),
    "unsqueeze": (1,),
    "flatten": ("start_axis", "stop_axis"),
    "share_data_": (),
}
_REORDERING = ("slice", "strided_slice", "transpose")
_SOME_SIZE = 7


def latest(value: Value) -> Value:
    found = _successors.get(paddle.static.default_main_program(), value)
    return value if found is None else found


def supersede(old: Value, new: Value) -> None:
    attempts.current().has_written = True
    _successors.add(paddle.static.default_main_program(), old, new)


def _sizes(value: Value) -> list[int]:
    return [_SOME_SIZE if size < 0 else size for size in value.shape]


def _packed(sizes: list[int], last: int = 1) -> list[int]:
    return [last * math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))]


def _reshaped_strides(old: list[int], strides: list[int], new: list[int]) -> list[int] | None:
    """None if eager code would copy."""
    runs: list[list[int]] = []  # The length and the step of each stretch of evenly spaced elements.
    for size, stride in zip(old, strides):
        if runs and size > 1 and runs[-1][1] == size * stride:
            runs[-1] = [runs[-1][0] * size, stride]
        elif size > 1:
            runs.append([size, stride])
    if len(runs) < 2:
        return _packed(new, runs[0][1] if runs else 1)
    found = []
    for size in new:
        if size > 1 and (not runs or runs[0][0] % size):
            return None
        if size > 1:
            runs[0][0] //= size
        found.append(runs[0][0] * runs[0][1] if size > 1 else 1)
        runs = runs[1:] if runs and runs[0][0] == 1 else runs
    return found


def _layout(value: Value) -> tuple[list[Any], list[int]]:
    """The operators by which it is a view, the first first, and the strides of the eager tensor."""
    name, op = producer(value)
    if name not in _VIEWS:
        return [], _packed(_sizes(value))
    source, attributes = op.operand_source(0), op.attrs()
    steps, own = _layout(source)
    if name == "transpose":
        own = [own[axis] for axis in attributes["perm"]]
    elif name == "slice":
        own = [each for axis, each in enumerate(own) if axis not in attributes["decrease_axis"]]
    elif name == "strided_slice":
        kind, given = producer(op.operand_source(3))
        gaps = given.attrs()["value"] if kind == "full_int_array" else []
        gap_of = dict(zip(attributes["axes"], gaps))
        own = [each * gap_of.get(axis, 1) for axis, each in enumerate(own)]
    else:
        found = _reshaped_strides(_sizes(source), own, _sizes(value))
        if found is None:
            return [], _packed(_sizes(value))
        own = found
    return [*steps, op], own


def is_dense(value: Value) -> bool:
    sizes = _sizes(value)
    strides = zip(sizes, _layout(value)[1], _packed(sizes))
    return all(size < 2 or own == packed for size, own, packed in strides)


def base_of(value: Value) -> Value:
    steps = _layout(value)[0]
    return steps[0].operand_source(0) if steps else value


def _again(op: Any, source: Value) -> Value:
    name, attributes = op.name().partition(".")[2], op.attrs()
    if name == "share_data_":
        return source.detach()
    given = (op.operand_source(n) if isinstance(n, int) else attributes[n] for n in _VIEWS[name])
    view = getattr(_C_ops, name)(source, *given)
    view.set_shape(op.result(0).shape)
    return view


def _with_view_replaced(base: Value, steps: list[Any], new: Value) -> Value:
    names = [op.name().partition(".")[2] for op in steps]
    if any(name in _REORDERING for name in names):
        places = _C_ops.reshape(paddle.arange(_C_ops.numel(base)), _C_ops.shape64(base))
        places.set_shape(base.shape)
        for op in steps:
            places = _again(op, places)
        is_narrow = base.dtype not in (paddle.float32, paddle.float64, paddle.int64)
        wide = paddle.float64 if is_narrow and not base.is_complex() else base.dtype
        whole, part = (_C_ops.reshape(each.astype(wide), [-1]) for each in (base, new))
        new = _C_ops.scatter(whole, _C_ops.reshape(places, [-1]), part, True).astype(base.dtype)
    if steps:
        new = _C_ops.reshape(new, _C_ops.shape64(base))
    if not base.stop_gradient and ("share_data_" in names or not paddle.is_grad_enabled()):
        with paddle.enable_grad():  # The write is not recorded, so the gradient passes it by.
            finite = _C_ops.where(_C_ops.isfinite(base), base, paddle.zeros_like(base))
            return new.detach() + (finite - finite.detach())
    return _C_ops.assign(new)  # So that it is no view of what was written.


def _views_of(base: Value) -> list[Any]:
    """Their operators, each after that of its source."""
    found, sources = [], [base]
    while sources:
        source = sources.pop()
        for op in source.all_used_ops_in_same_block():
            is_view = op.name().partition(".")[2] in _VIEWS and op.operand_source(0).is_same(source)
            if is_view and _layout(op.result(0))[0]:
                found.append(op)
                sources.append(op.result(0))
    return found


def is_local(value: Value) -> bool:
    """Whether it was made in the branch or loop that is being built, if there is one."""
    op = value.get_defining_op()
    block = paddle.pir.get_current_insertion_point().block()
    return op is not None and op.get_parent_block().parent_op.id() == block.parent_op.id()


def is_only_a_name(value: Value) -> bool:
    """Whether it cannot be written to here, and is neither a view, a parameter nor an input."""
    is_own = not _layout(value)[0] and producer(value)[0] not in ("parameter", "data")
    return is_own and not is_local(value)


def write(target: Value, new: Value) -> None:
    """`new` has the target's dtype and shape."""
    steps, base = _layout(target)[0], base_of(target)
    if not is_local(base):
        raise ExportError(
            "it writes in place in a branch or a loop that depends on a tensor or a dynamic size;"
            " assign the result to a name"
        )
    views = _views_of(base)
    whole = _with_view_replaced(base, steps, attempts.current().checked(new))
    whole.set_shape(base.shape)
    whole = _stored(base, whole)
    supersede(base, whole)
    with paddle.enable_grad():
        for op in views:
            supersede(op.result(0), _again(op, latest(op.operand_source(0))))
    _refresh_containers()


def _stored(base: Value, whole: Value) -> Value:
    """The caller sees a write to a parameter, a buffer or an input, so it must really happen."""
    holder = base
    while producer(holder)[0] == "assign_out_":
        holder = producer(holder)[1].operand_source(1)
    kind = producer(holder)[0]
    if kind not in ("parameter", "data"):
        return whole
    if is_saving():
        if kind == "data":
            return whole
        raise ExportError("it writes to a parameter or a buffer, and a saved model keeps no state")
    if not whole.stop_gradient and not (kind == "parameter" and not base.stop_gradient):
        raise ExportError("it records a gradient for a write to an input or a buffer; clone it")
    stored = _C_ops.assign_out_(whole.detach(), base)
    return stored if whole.stop_gradient else whole


def _frames() -> Iterator[Any]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_saving() -> bool:
    """Paddle builds the same graph for training, and keeps no flag."""
    saving = inspect.unwrap(paddle.jit.save).__code__
    return any(frame.f_code is saving for frame in _frames())


def _refresh_containers() -> None:
    """Paddle's table does not reach the items of a list or a dictionary that is passed on whole."""
    theirs = "paddle", __name__.partition(".")[0]
    for frame in _frames():
        if frame.f_code.co_name == "pir_from_func_spec":  # What called the model.
            return
        if frame.f_globals.get("__name__", "").partition(".")[0] not in theirs:
            for each in list(frame.f_locals.values()):
                _refresh(each, 3)


def _refresh(container: Any, depth: int) -> None:
    if depth and isinstance(container, (list, dict)):
        for key, item in list(
            container.items() if isinstance(container, dict) else enumerate(container)
        ):
            if isinstance(item, Value):
                container[key] = latest(item)
            else:
                _refresh(item, depth - 1)
