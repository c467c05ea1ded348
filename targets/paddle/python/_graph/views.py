"""In-place writes in a graph, whose values cannot change.

A write makes a new value for the whole tensor, and takes each of its views again. The new values
then become the `successors` of the old.
"""

from __future__ import annotations

import inspect
import itertools
import math
from typing import Any, NamedTuple

import paddle
from paddle import _C_ops
from paddle.pir import Value

from . import ExportError, attempts, successors
from .origins import producer
from .successors import latest

# Each operator's arguments after the tensor: an operand by its position, or an attribute.
_VIEWS: dict[str, tuple[int | str, ...]] = {
    "slice": ("axes", 1, 2, "infer_flags", "decrease_axis"),
    "strided_slice": ("axes", 1, 2, 3),
    "transpose": ("perm",),
    "diagonal": ("offset", "axis1", "axis2"),
    "reshape": (1,),
    "squeeze": (1,),
    "unsqueeze": (1,),
    "flatten": ("start_axis", "stop_axis"),
    "share_data_": (),
}
_REORDERING = ("slice", "strided_slice", "transpose", "diagonal")
_REINTERPRETING = ("as_real", "as_complex", "view_dtype")
_SOME_SIZE = 7


def supersede(old: Value, new: Value) -> None:
    attempts.current().has_written = True
    successors.add(old, new)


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


class _Layout(NamedTuple):
    """How the eager tensor would lie in memory, with some number for each dynamic size."""

    steps: list[Any]  # The operators by which it is a view, the first first.
    sizes: list[int]
    strides: list[int]


def _layout(value: Value) -> _Layout:
    (name, op), sizes = producer(value), _sizes(value)
    if name not in _VIEWS:
        return _Layout([], sizes, _packed(sizes))
    source, attributes = _layout(op.operand_source(0)), op.attrs()
    axes = list(range(len(source.sizes)))
    if name == "diagonal":
        pair = [axes[attributes[key]] for key in ("axis1", "axis2")]
        strides = [source.strides[axis] for axis in axes if axis not in pair]
        strides.append(sum(source.strides[axis] for axis in pair))
        return _Layout([*source.steps, op], sizes, strides)
    if name in _REORDERING:
        axes = attributes.get("perm") or axes
        axes = [axis for axis in axes if axis not in attributes.get("decrease_axis", ())]
        gaps = _gaps(op) if name == "strided_slice" else {}
        sizes = [source.sizes[axis] if size < 0 else size for axis, size in zip(axes, value.shape)]
        strides = [source.strides[axis] * gaps.get(axis, 1) for axis in axes]
        return _Layout([*source.steps, op], sizes, strides)
    if -1 in value.shape and 0 not in sizes:
        rest = math.prod(sizes) // _SOME_SIZE
        sizes[value.shape.index(-1)] = max(math.prod(source.sizes) // rest, 1)
    found = _reshaped_strides(source.sizes, source.strides, sizes)
    if found is None:
        return _Layout([], sizes, _packed(sizes))
    return _Layout([*source.steps, op], sizes, found)


def _gaps(op: Any) -> dict[int, int]:
    kind, given = producer(op.operand_source(3))
    steps = given.attrs()["value"] if kind == "full_int_array" else itertools.repeat(2)
    return dict(zip(op.attrs()["axes"], steps))


def is_dense(value: Value) -> bool:
    _, sizes, strides = _layout(value)
    return all(n < 2 or own == packed for n, own, packed in zip(sizes, strides, _packed(sizes)))


def base_of(value: Value) -> Value:
    steps = _layout(value).steps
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
        places = _C_ops.reshape(paddle.arange(_C_ops.numel(base.detach())), attempts.sizes_of(base))
        places.set_shape(base.shape)
        for op in steps:
            places = _again(op, places)
        is_narrow = base.dtype not in (paddle.float32, paddle.float64, paddle.int64)
        wide = paddle.float64 if is_narrow and not base.is_complex() else base.dtype
        whole, part = (_C_ops.reshape(each.astype(wide), [-1]) for each in (base, new))
        new = _C_ops.scatter(whole, _C_ops.reshape(places, [-1]), part, True).astype(base.dtype)
    if steps:
        new = _C_ops.reshape(new, attempts.sizes_of(base))
    if "share_data_" in names or not paddle.is_grad_enabled():
        if base.stop_gradient:
            return _C_ops.assign(new.detach())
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
            if is_view and _layout(op.result(0)).steps:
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
    if is_local(value) or _layout(value).steps:
        return False
    return producer(successors.earliest(value))[0] not in ("parameter", "data")


def write(target: Value, new: Value) -> None:
    """`new` has the target's dtype and shape."""
    steps, base = _layout(target).steps, base_of(target)
    if not is_local(base):
        raise ExportError(
            "it writes in place in a branch or a loop that depends on a tensor or a dynamic size;"
            " assign the result to a name"
        )
    views = _views_of(base)
    neighbours = [producer(base)[1], *base.all_used_ops_in_same_block()]
    if any(op.name().partition(".")[2] in _REINTERPRETING for op in neighbours):
        raise ExportError("it writes to memory that is also viewed as another dtype")
    whole = _with_view_replaced(base, steps, attempts.current().checked(new))
    whole.set_shape(base.shape)
    _store(successors.earliest(base), whole)
    supersede(base, whole)
    with paddle.enable_grad():
        for op in views:
            supersede(op.result(0), _again(op, latest(op.operand_source(0))))
    successors.refresh_containers()


def _store(holder: Value, whole: Value) -> None:
    """The caller sees a write to a parameter, a buffer or an input, so it must really happen."""
    kind = producer(holder)[0]
    if kind == "parameter":
        refuse_saved_state()
    elif kind != "data" or is_saving():
        return
    if not whole.stop_gradient and (kind == "data" or holder.stop_gradient):
        raise ExportError("it records a gradient for a write to an input or a buffer; clone it")
    _C_ops.assign_out_(whole.detach(), holder)


def refuse_saved_state(subject: str = "") -> None:
    if is_saving():
        raise ExportError(
            f"{subject}it writes to a parameter or a buffer, and a saved model keeps no state;"
            " has eval() been called?"
        )


def is_saving() -> bool:
    """Paddle builds the same graph for training, and keeps no flag."""
    saving = inspect.unwrap(paddle.jit.save).__code__
    return any(frame.f_code is saving for frame in successors.frames())
