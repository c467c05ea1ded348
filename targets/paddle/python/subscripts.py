"""`x[index]` and `x[index] = value`, where the index may hold tensors, lists or masks.

Paddle's own read the wrong axis of a strided tensor or after a None, and check no bounds. Here the
integers, slices and Nones are applied first, and the rest selects along one merged dimension.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ._graph import TENSORS, build, mode, opaque
from ._operands import (
    broadcast,
    broadcast_shapes,
    cast,
    constant,
    count,
    dense,
    expanded,
    filled,
    float32,
    in_kind,
    int64,
    is_differentiable,
    is_readable,
    is_usual,
    method,
    needs_gradient,
    number_of,
    reshaped,
    widened,
    working_type,
    wrap_dim,
)
from ._writing import in_place, overlaps, write
from .maths import masked_fill

_ALL = slice(None)
_NESTED = Tensor, Sequence, np.ndarray, slice, type(None), type(...)


def _parts(index: Any, place: Any) -> list[Any]:
    """Each is an integer, a slice, None, an ellipsis or a tensor."""
    is_tuple = isinstance(index, (tuple, paddle.Size))
    if not is_tuple and isinstance(index, list) and len(index) < 32:  # As NumPy once did.
        is_tuple = any(isinstance(each, _NESTED) for each in index)
    return [_part(each, place) for each in (index if is_tuple else (index,))]


def _part(given: Any, place: Any) -> Any:
    if type(given) is int or given is None or given is ...:
        return given
    if isinstance(given, slice):
        bounds = [
            None if each is None else operator.index(number_of(each))
            for each in (given.start, given.stop, given.step)
        ]
        if bounds[2] is not None and bounds[2] <= 0:
            raise ValueError("the step of a slice must be positive")
        return slice(*bounds)
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        return int(given)
    if not isinstance(given, Tensor):
        array = np.asarray(
            [number_of(each) for each in given] if isinstance(given, list) else given
        )
        if array.dtype.kind not in "biu" and array.size:
            raise IndexError(f"a tensor cannot be indexed by this {type(given).__name__}")
        given = paddle.to_tensor(
            array if array.dtype in (bool, np.uint8) else array.astype(np.int64), place=place
        )
    if given.dtype is paddle.bool or given.dtype is paddle.uint8:
        given = cast(given, paddle.bool)
    elif is_differentiable(given.dtype):
        raise IndexError(f"an index holds integers or booleans, not {given.dtype}")
    elif not given.shape:
        return given.item()
    else:
        given = cast(given, int64)
    return given if given.place._equals(place) else given._copy_to(place, True)


def _width(part: Any) -> int:
    """How many of the tensor's dimensions it takes."""
    if part is None or part is ...:
        return 0
    return part.ndim if isinstance(part, Tensor) and part.dtype is paddle.bool else 1


class _Selection(NamedTuple):
    basic: tuple[Any, ...]  # Integers and slices, one for each dimension.
    shape: list[int]  # Of that view, with the new dimensions.
    picks: list[tuple[list[int], Tensor]]  # The dimensions of that shape which each tensor takes.


def _clipped(part: slice, size: int) -> tuple[slice, int]:
    """With its bounds filled in, and its length."""
    bounds = part.indices(size)
    return slice(*bounds), len(range(*bounds))


def _select(tensor: Tensor, index: Any) -> _Selection:
    parts, sizes = _parts(index, tensor.place), list(tensor.shape)
    spare = len(sizes) - sum(map(_width, parts))
    if spare < 0:
        raise IndexError(f"there are too many indices for a tensor of {len(sizes)} dimensions")
    basic: list[Any] = []
    shape: list[int] = []
    picks = []
    for part in [*parts, ...]:
        axis = len(basic)
        if isinstance(part, int):
            if not -sizes[axis] <= part < sizes[axis]:
                raise IndexError(
                    f"index {part} is out of bounds for a dimension of size {sizes[axis]}"
                )
            basic.append(part % sizes[axis])
        elif isinstance(part, slice):
            bounded, length = _clipped(part, sizes[axis])
            basic.append(bounded)
            shape.append(length)
        else:
            width, spare = (spare, 0) if part is ... else (_width(part), spare)
            taken = sizes[axis : axis + width] if width or part is ... else [1]
            if isinstance(part, Tensor):
                if part.dtype is paddle.bool and part.ndim and part.shape != taken:
                    raise IndexError(f"a mask of shape {list(part.shape)} does not fit {taken}")
                picks.append((list(range(len(shape), len(shape) + len(taken))), part))
            basic += [slice(0, size, 1) for size in sizes[axis : axis + width]]
            shape += taken
    return _Selection(tuple(basic), shape, picks)


def _is_whole(tensor: Tensor, selection: _Selection) -> bool:
    return all(part == slice(0, size, 1) for part, size in zip(selection.basic, tensor.shape))


def _view(tensor: Tensor, selection: _Selection) -> Tensor:
    if 0 in selection.shape:
        return constant(selection.shape, 0, tensor.dtype, tensor)
    view = tensor if _is_whole(tensor, selection) else tensor[selection.basic]
    return view if view.shape == selection.shape else reshaped(view, selection.shape)


class _Merged(NamedTuple):
    """A view whose picked dimensions have been brought together, at `axis`."""

    order: list[int]
    axis: int
    shape: list[int]  # With one dimension for the picked ones.
    places: Tensor  # In that dimension.
    result: list[int]  # The shape of what is selected.


def _merge(selection: _Selection) -> _Merged:
    shape = selection.shape
    picked = [axis for axes, _ in selection.picks for axis in axes]
    rest = [axis for axis in range(len(shape)) if axis not in picked]
    first = picked[0] if picked[-1] - picked[0] + 1 == len(picked) else 0
    total = math.prod(shape[axis] for axis in picked)
    sized = [
        (math.prod(shape[axis] for axis in axes), _positions(index))
        for axes, index in selection.picks
    ]
    try:
        common = broadcast_shapes(*(index.shape for _, index in sized))
    except RuntimeError as error:
        raise IndexError(str(error)) from None
    places = sized[0][1]
    if 0 in common:
        places = filled([0], 0, int64, places.place)
    elif total == 0:
        raise IndexError("an index is out of bounds for a dimension of size 0")
    elif len(sized) > 1:
        places = _combined(sized, total)
    before, after = [shape[axis] for axis in rest[:first]], [shape[axis] for axis in rest[first:]]
    order = [*rest[:first], *picked, *rest[first:]]
    return _Merged(
        order,
        first,
        [*before, total, *after],
        reshaped(places, [count(places)]),
        [*before, *common, *after],
    )


def _positions(index: Tensor) -> Tensor:
    if index.dtype is not paddle.bool:
        return index
    found = _C_ops.nonzero(reshaped(index, [count(index)])) if count(index) else index
    return reshaped(cast(found, int64), [count(found)])


def _combined(sized: list[tuple[int, Tensor]], total: int) -> Tensor:
    """One that is out of bounds makes the result so, which the kernel then finds."""
    places: Any = 0
    for size, index in sized:
        wrapped = index % size
        is_outside = cast(paddle.logical_or(index >= size, index < -size), int64)
        places = places * size + wrapped + is_outside * total
    return places


def _picked(rows: Tensor, places: Tensor, axis: int) -> Tensor:
    # Paddle's gradient writes outside the tensor for a negative index.
    may_be_harmed = not rows.stop_gradient and paddle.is_grad_enabled()
    if may_be_harmed and not (is_readable(places) and places.numpy().min() >= 0):
        places = _combined([(rows.shape[axis], places)], rows.shape[axis])
    try:
        return in_kind(_C_ops.index_select, rows, places, axis)
    except ValueError:
        raise IndexError(
            f"an index is out of bounds for a dimension of size {rows.shape[axis]}"
        ) from None


def _rows(view: Tensor, merged: _Merged) -> Tensor:
    moved = view if merged.order == sorted(merged.order) else _C_ops.transpose(view, merged.order)
    return moved if moved.shape == merged.shape else reshaped(moved, merged.shape)


def get(tensor: Tensor, index: Any) -> Tensor:
    selection = _select(tensor, index)
    view = _view(tensor, selection)
    if not selection.picks:
        return view
    merged = _merge(selection)
    if 0 in merged.result:
        return constant(merged.result, 0, tensor.dtype, tensor)
    picked = _picked(_rows(view, merged), merged.places, merged.axis)
    return picked if picked.shape == merged.result else reshaped(picked, merged.result)


def _fitted(value: Any, shape: list[int], like: Tensor) -> Tensor:
    if not isinstance(value, Tensor):
        if not isinstance(value, (numbers.Number, np.generic)):
            raise TypeError(f"a {type(value).__name__} cannot be assigned to a tensor's elements")
        return filled(
            shape, value.item() if isinstance(value, np.generic) else value, like.dtype, like.place
        )
    sizes = list(value.shape)
    while len(sizes) > len(shape) and sizes[0] == 1:
        sizes.pop(0)
    if len(sizes) > len(shape) or broadcast_shapes(sizes, shape) != shape:
        raise RuntimeError(f"a value of shape {list(value.shape)} does not fit in {shape}")
    value = value if value.place._equals(like.place) else value._copy_to(like.place, True)
    return expanded(
        cast(value if sizes == value.shape else reshaped(value, sizes), like.dtype), shape
    )


def _checked(merged: _Merged) -> Tensor:
    """The places, counted from the start. Selecting by them is what checks their bounds."""
    size, places = merged.shape[merged.axis], merged.places
    bounds = (filled([1], each, int64, places.place) for each in (0, size, 1))
    return _picked(_C_ops.arange(*bounds, int64, places.place), places, 0)


def _view_with(view: Tensor, selection: _Selection, value: Any, accumulate: bool) -> Tensor:
    """A new tensor: the view, with the value at the picked places."""
    axes, mask = selection.picks[0]
    is_single = not isinstance(value, Tensor) or count(value) == 1
    if len(selection.picks) == 1 and mask.dtype is paddle.bool and is_single and not accumulate:
        shape = [size if axis in axes else 1 for axis, size in enumerate(view.shape)]
        return masked_fill(view, reshaped(mask, shape), _fitted(value, [], view))
    merged = _merge(selection)
    values = _fitted(value, merged.result, view)
    if 0 in merged.result:
        return view.clone()
    others = [axis for axis in range(len(merged.shape)) if axis != merged.axis]
    flat = [
        count(merged.places) if axis == merged.axis else size
        for axis, size in enumerate(merged.shape)
    ]
    pair = _rows(widened(view), merged), reshaped(widened(values), flat)
    rows, new = (_C_ops.transpose(each, [merged.axis, *others]) for each in pair)
    changed = paddle.index_put(rows.clone(), (_checked(merged),), new.clone(), accumulate)
    changed = _C_ops.transpose(changed, np.argsort([merged.axis, *others]).tolist())
    changed = reshaped(changed, [selection.shape[axis] for axis in merged.order])
    return cast(_C_ops.transpose(changed, np.argsort(merged.order).tolist()), view.dtype)


def _new_view(tensor: Tensor, selection: _Selection, value: Any, accumulate: bool) -> Tensor:
    if selection.picks:
        return _view_with(_view(tensor, selection), selection, value, accumulate)
    return _fitted(value, selection.shape, tensor)


def with_items(tensor: Tensor, index: Any, value: Any, accumulate: bool = False) -> Tensor:
    """A copy in which `[index] = value` has been done."""
    selection = _select(tensor, index)
    new = _new_view(tensor, selection, value, accumulate)
    if 0 in selection.shape:
        return tensor.clone()
    if _is_whole(tensor, selection) and (selection.picks or not tensor.ndim):
        return reshaped(new, tensor.shape).clone()
    sizes = [
        (part.stop - part.start + part.step - 1) // part.step
        for part in selection.basic
        if isinstance(part, slice)
    ]
    changed = widened(tensor).clone()
    changed[selection.basic] = dense(reshaped(widened(new), sizes))
    return cast(changed, tensor.dtype)


def put(tensor: Tensor, index: Any, value: Any) -> None:
    if needs_gradient(tensor, value):
        _setitem(tensor, index, value)
        return
    target, selection = tensor.detach(), _select(tensor, index)
    view = _view(target, selection)
    if selection.picks and _put_rows(view, selection, value):
        return
    write(view, _new_view(target, selection, value, False))


def _put_rows(view: Tensor, selection: _Selection, value: Any) -> bool:
    """Writes to the picked rows alone, if they come first in a dense tensor."""
    if not view.is_contiguous() or view.dtype is not working_type(view.dtype, view):
        return False
    if selection.picks[0][1].dtype is paddle.bool or overlaps(value, view):
        return False
    merged = _merge(selection)
    if merged.axis or merged.order != sorted(merged.order) or 0 in merged.result:
        return False
    values = reshaped(
        _fitted(value, merged.result, view), [count(merged.places), *merged.shape[1:]]
    )
    _C_ops.scatter_(reshaped(view, merged.shape), merged.places, dense(values.detach()), True)
    return True


class Items:
    __slots__ = ("_tensor",)

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __getitem__(self, index: Any) -> Tensor:
        tensor = self._tensor
        if type(index) is int:
            return tensor[index]
        if isinstance(index, Tensor) and index.dtype is paddle.bool:
            if (
                index.shape == tensor.shape != []
                and is_usual(tensor)
                and tensor.stop_gradient
                and tensor.place._equals(index.place)
            ):
                return _C_ops.masked_select(tensor, index)
            return get(tensor, index)
        axis, last = (len(index) - 1, index[-1]) if type(index) is tuple and index else (0, index)
        if _is_vector_for(last, tensor, axis) and (
            not axis or all(type(each) is slice and each == _ALL for each in index[:-1])
        ):
            return _picked(tensor, last, axis)
        return get(tensor, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        tensor = self._tensor
        is_alike = isinstance(value, Tensor) and value.dtype is float32 and value.stop_gradient
        if tensor.stop_gradient and tensor.is_contiguous() and is_usual(tensor, 0):
            if type(index) is int and type(value) in (int, float):
                tensor[index] = value
                return
            if (
                is_alike
                and _is_vector_for(index, tensor, 0)
                and value.shape == index.shape + tensor.shape[1:]
                and not overlaps(value, tensor)
            ):
                _C_ops.scatter_(tensor, index, dense(value), True)
                return
        put(tensor, index, value)


def _is_vector_for(index: Any, tensor: Tensor, axis: int) -> bool:
    """The commonest index, which is taken with no more ado."""
    if not isinstance(index, Tensor) or index.dtype is not int64:
        return False
    sizes, shape = index.shape, tensor.shape
    return (
        len(sizes) == 1
        and sizes[0]
        and len(shape) > axis
        and 0 not in shape
        and tensor.place._equals(index.place)
    )


def _getitem(tensor: Tensor, index: Any) -> Tensor:
    return get(tensor, index)


def _setitem(tensor: Tensor, index: Any, value: Any) -> None:
    write(tensor, with_items(tensor, index, value))


class _GraphItems:
    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __getitem__(self, index: Any) -> Any:
        return build(_getitem, (self._tensor, index), {})

    def __setitem__(self, index: Any, value: Any) -> None:
        build(_setitem, (self._tensor, index, value), {})


@opaque
def items(value: Any) -> Any:
    """Converted code writes `items(x)[index]` whatever x is, so others are passed on."""
    if mode._dygraph_tracer_ is None and isinstance(value, TENSORS):
        return _GraphItems(value)
    return Items(value) if isinstance(value, Tensor) else value


@method
def index_put(
    input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    # A 0-d index is no integer here: the values must still be added.
    listed = tuple(
        _ALL if each is None else each if each.ndim or not accumulate else reshaped(each, [1])
        for each in indices
    )
    return with_items(input, listed, values, accumulate)


@method
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    if mask.dtype is not paddle.bool:
        raise RuntimeError(f"a mask holds booleans, not {mask.dtype}")
    x, chosen = (reshaped(each, [count(each)]) for each in broadcast(input, mask))
    return get(x, chosen)


@method
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    x, chosen = broadcast(input, mask)
    places = _positions(chosen)
    if count(places) > count(source):
        raise RuntimeError(f"the mask takes {count(places)} values, and there are {count(source)}")
    values = get(reshaped(source, [count(source)]), slice(count(places)))
    return reshaped(with_items(reshaped(x, [count(x)]), places, values), x.shape)


@method
def take(input: Tensor, index: Tensor) -> Tensor:
    return reshaped(
        get(reshaped(input, [count(input)]), reshaped(index, [count(index)])), index.shape
    )


def _put(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    flat, places, values = (reshaped(each, [count(each)]) for each in (input, index, source))
    if places.shape != values.shape:
        raise IndexError(f"there are {count(places)} indices for {count(values)} values")
    return reshaped(with_items(flat, places, values, accumulate), input.shape)


@method
def select_scatter(input: Tensor, src: Tensor, dim: int, index: int) -> Tensor:
    return with_items(input, (_ALL,) * wrap_dim(dim, input) + (index,), src)


@method
def slice_scatter(
    input: Tensor,
    src: Tensor,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Tensor:
    return with_items(input, (_ALL,) * wrap_dim(dim, input) + (slice(start, end, step),), src)


put_flat = method(_put, "put")
index_put_, masked_scatter_, put_ = map(in_place, (index_put, masked_scatter, put_flat))
