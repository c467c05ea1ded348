"""Other shapes of the same elements. Most results are views, as in PyTorch."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from . import attributes
from ._graph import traced
from ._operands import (
    Operation,
    alias,
    broadcast_shapes,
    cast,
    constant,
    count,
    dense,
    expanded,
    filled,
    function,
    in_kind,
    is_one,
    method,
    needs_gradient,
    number_of,
    requires_grad,
    reshaped,
    sizes_of,
    widened,
    wrap_dim,
    wrap_dims,
)


def _resolved(tensor: Tensor, shape: list[int]) -> list[int]:
    known, total = math.prod(size for size in shape if size != -1), count(tensor)
    if shape.count(-1) == 1 and known > 0 and total % known == 0:
        return [total // known if size == -1 else size for size in shape]
    if known != total or min(shape, default=0) < 0:
        raise RuntimeError(f"{total} elements do not have the shape {shape}")
    return shape


@function
def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    return reshaped(input, _resolved(input, sizes_of((shape,))))


@method
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Paddle's has no second derivative."""
    first, last, shape = wrap_dim(start_dim, input), wrap_dim(end_dim, input), list(input.shape)
    if first > last:
        raise RuntimeError("flatten's first dimension cannot come after its last")
    if first == last and shape:
        return input
    return reshaped(input, [*shape[:first], math.prod(shape[first : last + 1]), *shape[last + 1 :]])


@method
def ravel(input: Tensor) -> Tensor:
    return dense(reshaped(input, [count(input)]))


@method
def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    axis, shape, parts = wrap_dim(dim, input), list(input.shape), sizes_of((sizes,))
    known = math.prod(size for size in parts if size != -1)
    parts = [shape[axis] // (known or 1) if size == -1 else size for size in parts]
    if not parts or math.prod(parts) != shape[axis]:
        raise RuntimeError(f"a size of {shape[axis]} cannot be split into {list(sizes)}")
    return reshaped(input, [*shape[:axis], *parts, *shape[axis + 1 :]])


@method
def view(input: Tensor, *sizes: Any, size: Any = None, dtype: Any = None) -> Tensor:
    """It copies where it must, since a result of Paddle's may lie otherwise than PyTorch's."""
    if dtype is not None or (sizes and isinstance(sizes[0], paddle.dtype)):
        # Reshaping evens out the strides of dimensions of one element, for which Paddle would copy.
        line = dense(reshaped(input.detach(), list(input.shape) or [1]))
        dtype = sizes[0] if dtype is None else dtype
        # Paddle misplaces the start of a view whose elements have another width.
        is_shifted = line.offset and paddle.core.size_of_dtype(dtype) != line.element_size()
        viewed = (line.clone() if is_shifted else line).view(dtype)
        return viewed if input.ndim else reshaped(viewed, [])
    shape = sizes_of(sizes, size)
    return _C_ops.reshape(
        input, _resolved(input, shape) if 0 in shape or 0 in input.shape else shape
    )


@method
def view_as(input: Tensor, other: Tensor) -> Tensor:
    return reshape(input, other.shape)


@method
def squeeze(input: Tensor, *dims: Any, dim: Any = None) -> Tensor:
    given = range(input.ndim) if dim is None and not dims else sizes_of(dims, dim)
    axes = [axis for axis in wrap_dims(given, input) if is_one(input.shape[axis])] if given else []
    return _C_ops.squeeze(input, axes) if axes else input


@function
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    return _C_ops.unsqueeze(input, [wrap_dim(dim, input, 1)])


@function
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    axes = [wrap_dim(each, input) for each in dims]
    if sorted(axes) != list(range(input.ndim)):
        raise RuntimeError(f"{list(dims)} is no order of {input.ndim} dimensions")
    return _C_ops.transpose(input, axes) if axes else input


@function
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    first, second = wrap_dim(dim0, input), wrap_dim(dim1, input)
    if first == second:
        return input
    axes = list(range(input.ndim))
    axes[first], axes[second] = second, first
    return _C_ops.transpose(input, axes)


@function
def t(input: Tensor) -> Tensor:
    if input.ndim > 2:
        raise RuntimeError(f"t() takes at most two dimensions, not {input.ndim}")
    return transpose(input, 0, -1)


@method
def movedim(input: Tensor, source: Any, destination: Any) -> Tensor:
    old, new = (
        wrap_dims(each, input) if each not in ((), []) else [] for each in (source, destination)
    )
    if len(old) != len(new):
        raise RuntimeError("there must be as many destinations as dimensions to move")
    axes = [axis for axis in range(input.ndim) if axis not in old]
    for place, axis in sorted(zip(new, old)):
        axes.insert(place, axis)
    return permute(input, axes)


moveaxis = alias(movedim, "moveaxis")
swapdims = method(transpose.__dict__["on_tensors"], "swapdims")
swapaxes = method(lambda input, axis0, axis1: transpose(input, axis0, axis1), "swapaxes")
adjoint = method(lambda input: attributes.mH(input), "adjoint")


@method
def expand(input: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    """Paddle's copies, so this does too."""
    wanted = sizes_of(sizes, size)
    own = [-1] * (len(wanted) - input.ndim) + list(input.shape)
    shape = [have if want == -1 else want for have, want in zip(own, wanted)]
    if len(own) > len(wanted) or broadcast_shapes(input.shape, shape) != shape:
        raise RuntimeError(f"{list(input.shape)} cannot be expanded to {wanted}")
    return expanded(input, shape)


expand_as = method(lambda input, other: expand(input, other.shape), "expand_as")
broadcast_to = alias(expand, "broadcast_to")


@traced
def broadcast_shape(*shapes: Any) -> attributes.Size:
    return attributes.Size(broadcast_shapes(*shapes))


def sliced(tensor: Tensor, axis: int, start: int, end: int) -> Tensor:
    if start < end and 0 not in tensor.shape:
        return _C_ops.slice(tensor, [axis], [start], [end], [1], [])
    shape = [
        max(end - start, 0) if each == axis else size for each, size in enumerate(tensor.shape)
    ]
    return constant(shape, 0, tensor.dtype, tensor)


@method
def narrow(input: Tensor, dim: int, start: Any, length: int) -> Tensor:
    axis, first = wrap_dim(dim, input), number_of(start)
    if not input.ndim or length < 0:
        raise RuntimeError("narrow takes a tensor with dimensions, and no negative length")
    size = input.shape[axis]
    if not -size <= first <= size:
        raise IndexError(f"{first} is out of range for a dimension of size {size}")
    first += size if first < 0 else 0
    if first + length > size:
        raise RuntimeError(f"{length} elements from {first} do not fit in a size of {size}")
    return sliced(input, axis, first, first + int(length))


narrow_copy = method(
    lambda input, dim, start, length: narrow(input, dim, start, length).clone(), "narrow_copy"
)


@method
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    if not input.ndim:
        raise IndexError("a 0-d tensor has no dimension to unbind")
    axis = wrap_dim(dim, input)
    if needs_gradient(input) and count(input):  # One gradient, and not one for each.
        pieces = _C_ops.split(widened(input), [1] * input.shape[axis], axis)
        return tuple(cast(_C_ops.squeeze(each, [axis]), input.dtype) for each in pieces)
    rest = [size for each, size in enumerate(input.shape) if each != axis]
    return tuple(
        input[(slice(None),) * axis + (index,)]
        if count(input)
        else constant(rest, 0, input.dtype, input)
        for index in range(input.shape[axis])
    )


@method
def tensor_split(
    input: Tensor,
    indices_or_sections: Any = None,
    dim: int = 0,
    *,
    indices: Any = None,
    sections: int | None = None,
) -> tuple[Tensor, ...]:
    given = next(each for each in (indices_or_sections, indices, sections) if each is not None)
    given = given.tolist() if isinstance(given, Tensor) else given
    if not input.ndim or (isinstance(given, int) and given <= 0):
        raise RuntimeError("a tensor with dimensions is split, into at least one section")
    axis = wrap_dim(dim, input)
    size = input.shape[axis]
    if isinstance(given, int):
        given = [part * (size // given) + min(part, size % given) for part in range(1, given)]
    ranges = (slice(*ends).indices(size) for ends in zip([0, *given], [*given, size]))
    return tuple(sliced(input, axis, start, end) for start, end, _ in ranges)


def _split_along(name: str, axis: int, least: int) -> Operation:
    def split(
        input: Tensor,
        indices_or_sections: Any = None,
        *,
        indices: Any = None,
        sections: int | None = None,
    ) -> Any:
        given = next(each for each in (indices_or_sections, indices, sections) if each is not None)
        along = min(axis, input.ndim - 1)
        if input.ndim < least or (
            isinstance(given, int) and (not given or input.shape[along] % given)
        ):
            raise RuntimeError(f"{name} cannot split {list(input.shape)} evenly by {given}")
        return tensor_split(input, given, along)

    return method(split, name)


vsplit, hsplit, dsplit = (
    _split_along("vsplit", 0, 2),
    _split_along("hsplit", 1, 1),
    _split_along("dsplit", 2, 3),
)


def _at_least(widen: Operation) -> Operation:
    def at_least(*tensors: Any) -> Any:
        if len(tensors) == 1 and isinstance(tensors[0], Tensor):
            return reshaped(tensors[0], widen(list(tensors[0].shape)))
        return tuple(map(at_least, tensors[0] if len(tensors) == 1 else tensors))

    return traced(at_least)


atleast_1d = _at_least(lambda shape: shape or [1])
atleast_2d = _at_least(lambda shape: [1] * (2 - len(shape)) + shape)
atleast_3d = _at_least(
    lambda shape: [*[1] * (2 - len(shape)), *shape, 1] if len(shape) < 3 else shape
)


@method
def as_strided(
    input: Tensor, size: Sequence[int], stride: Sequence[int], storage_offset: int | None = None
) -> Tensor:
    width = input.element_size()
    offset = input.offset if storage_offset is None else storage_offset * width
    if 0 in size:
        return constant(size, 0, input.dtype, input)
    if (
        offset + sum((n - 1) * step for n, step in zip(size, stride)) * width
        >= input._holder_size()
    ):
        raise RuntimeError(
            f"a view of size {list(size)} and stride {list(stride)} leaves the storage"
        )
    view = paddle.as_strided(input.detach(), list(size), list(stride), offset)
    if not needs_gradient(input):
        return view
    from ._writing import positions

    # Paddle's gradient counts an element once, however often the view has it.
    held, wanted = positions(input), positions(view)
    source = np.full(max(held.max(), wanted.max()) + 1, -1)
    source[wanted], source[held] = len(held) + np.arange(len(wanted)), np.arange(len(held))
    both = paddle.concat([reshaped(widened(each), [-1]) for each in (input, view.clone())])
    picked = paddle.index_select(both, paddle.to_tensor(source[wanted], place=input.place))
    return reshaped(cast(picked, input.dtype), size)


def _reshaping(name: str, view: Operation) -> Operation:
    """An in-place method that changes only the shape."""

    @functools.wraps(view)
    def reshape_in_place(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        viewed = view(input, *args, **kwargs)
        if viewed is input:
            return input
        if needs_gradient(input):
            viewed.detach().clone()._share_underline_tensor_to(input)
            _C_ops.assign_out_(viewed, input)  # This gives it the view's place in the graph.
        else:
            viewed._share_underline_tensor_to(input)
        return input

    return method(reshape_in_place, name)


transpose_, t_ = _reshaping("transpose_", transpose), _reshaping("t_", t)
squeeze_, unsqueeze_ = _reshaping("squeeze_", squeeze), _reshaping("unsqueeze_", unsqueeze)


@method
def resize_(input: Tensor, *sizes: Any, size: Any = None) -> Tensor:
    shape, flat = sizes_of(sizes, size), ravel(input.detach())
    missing = max(math.prod(shape) - count(input), 0)
    if requires_grad(input) and shape != input.shape:
        raise RuntimeError("a tensor that requires a gradient cannot be resized")
    if missing:
        flat = in_kind(lambda x: paddle.concat([x, filled([missing], 0, x.dtype, x.place)]), flat)
    reshaped(sliced(flat, 0, 0, math.prod(shape)), shape)._share_underline_tensor_to(input)
    return input


resize_as_ = method(lambda input, the_template: resize_(input, the_template.shape), "resize_as_")
