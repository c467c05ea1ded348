"""Making, moving, splitting and inspecting tensors, where Paddle's meaning is not PyTorch's."""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from . import devices
from ._operands import (
    COMPLEXES,
    FLOATS,
    Operation,
    cast,
    count,
    dense,
    method,
    needs_gradient,
    wrap_dim,
)
from ._writing import same_memory
from .autograd import Function


class MemoryFormat(enum.Enum):
    CONTIGUOUS = enum.auto()
    PRESERVE = enum.auto()


contiguous_format, preserve_format = MemoryFormat


class _Move(Function):
    """Paddle's copy to another device is no part of the graph."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor, place: Any, blocking: bool) -> Tensor:
        ctx.place = tensor.place
        return dense(tensor)._copy_to(place, blocking)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _Move.apply(gradient, ctx.place, True), None, None


def _moved(tensor: Tensor, device: Any, non_blocking: bool) -> Tensor:
    wanted = devices.resolved(device)
    if devices.device(tensor.place) == wanted:
        return tensor
    return _Move.apply(tensor, devices.place_of(wanted), not non_blocking)


def _destination(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments of any of the three forms of `to`, by name."""
    other = args[0] if args and isinstance(args[0], Tensor) else kwargs.pop("other", None)
    if other is not None:
        args = (other.place, other.dtype, *args[1:])
    names = ["device", "dtype", "non_blocking", "copy"]
    if args and isinstance(args[0], paddle.dtype):
        names.remove("device")
    if len(args) > len(names) or not {"device", *names, "memory_format"} >= kwargs.keys():
        raise TypeError("to() received an invalid combination of arguments")
    return {**dict(zip(names, args)), **kwargs}


def to(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(receiver, (Tensor, paddle.nn.Layer)):
        return receiver.to(*args, **kwargs)
    wanted = _destination(args, kwargs)
    device, dtype = wanted.get("device"), wanted.get("dtype")
    if isinstance(receiver, paddle.nn.Layer):
        return _layer_to(receiver, device, dtype)
    result = (
        receiver if device is None else _moved(receiver, device, wanted.get("non_blocking", False))
    )
    result = result if dtype is None else cast(result, dtype)
    if wanted.get("memory_format") is contiguous_format:
        result = dense(result)
    return result.clone() if wanted.get("copy") and result is receiver else result


def _layer_to(layer: Any, device: Any, dtype: Any) -> Any:
    if device is not None:
        layer.to(device=devices.place_of(device))
    if dtype is not None:
        layer._to_impl(dtype=dtype, floating_only=True)
    return layer


def cuda(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(receiver, (Tensor, paddle.nn.Layer)):
        return receiver.cuda(*args, **kwargs)
    return _to_cuda(receiver, *args, **kwargs)


def _to_cuda(
    receiver: Any,
    device: Any = None,
    non_blocking: bool = False,
    memory_format: MemoryFormat = preserve_format,
) -> Any:
    wanted = devices.device("cuda", devices.cuda_index(device))
    return to(receiver, wanted, non_blocking=non_blocking, memory_format=memory_format)


@method
def cpu(input: Tensor, memory_format: MemoryFormat = preserve_format) -> Tensor:
    return to(input, "cpu", memory_format=memory_format)


@method
def contiguous(input: Tensor, memory_format: MemoryFormat = contiguous_format) -> Tensor:
    return dense(input)


@method
def stride(input: Tensor, dim: int | None = None) -> Any:
    return tuple(input.strides) if dim is None else input.stride(dim)


@method
def type_as(input: Tensor, other: Tensor) -> Tensor:
    return to(input, other)


_TYPE_NAMES = {
    "Bool": paddle.bool,
    "Byte": paddle.uint8,
    "Char": paddle.int8,
    "Short": paddle.int16,
    "Int": paddle.int32,
    "Long": paddle.int64,
    "Half": paddle.float16,
    "BFloat16": paddle.bfloat16,
    "Float": paddle.float32,
    "Double": paddle.float64,
    "ComplexFloat": paddle.complex64,
    "ComplexDouble": paddle.complex128,
}


def _type(input: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    if dtype is None:
        name = next(name for name, each in _TYPE_NAMES.items() if each == input.dtype)
        return f"torch.{'cuda.' * input.place.is_gpu_place()}{name}Tensor"
    if isinstance(dtype, paddle.dtype):
        return cast(input, dtype)
    if not isinstance(dtype, str):  # Such as paddle.FloatTensor, which does not name a device.
        return cast(input, dtype([]).dtype)
    name = dtype.rpartition(".")[2].removesuffix("Tensor")
    return to(input, "cuda" if ".cuda." in dtype else "cpu", _TYPE_NAMES[name], non_blocking)


type = method(_type, "type")


@method
def new_tensor(
    input: Tensor, data: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False
) -> Tensor:
    place = input.place if device is None else devices.place_of(device)
    data = data.detach().clone() if isinstance(data, Tensor) else data
    dtype = input.dtype if dtype is None else dtype
    return paddle.tensor(data, dtype=dtype, device=place, requires_grad=requires_grad)


@method
def new(input: Tensor, *args: Any, device: Any = None) -> Tensor:
    """Takes either the sizes or the values."""
    sizes = args[0] if len(args) == 1 and isinstance(args[0], paddle.Size) else args or [0]
    if not all(isinstance(each, int) for each in sizes):
        return new_tensor(input, *args, device=device)
    place = input.place if device is None else devices.place_of(device)
    return paddle.empty(list(sizes), input.dtype, device=place)


class _Memory:
    """Shows NumPy a tensor's memory, and keeps it alive."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = same_memory(tensor)
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data_ptr(), False),
            "shape": tuple(tensor.shape),
            "strides": tuple(step * tensor.element_size() for step in tensor.strides),
            "typestr": np.dtype(str(tensor.dtype).rpartition(".")[2]).str,
        }


@method
def numpy(input: Tensor, *, force: bool = False) -> Any:
    """Paddle's copies, so that writing to the array would not reach the tensor."""
    if input.dtype == paddle.bfloat16:
        raise TypeError("NumPy has no bfloat16")
    is_shared = input.place.is_cpu_place() and count(input) > 0
    return np.asarray(_Memory(input)) if is_shared else input.numpy()


def from_numpy(ndarray: Any) -> Tensor:
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"expected an ndarray, not {ndarray.__class__.__name__}")
    if ndarray.flags.writeable and ndarray.size and min(ndarray.strides, default=0) >= 0:
        return paddle.from_dlpack(ndarray)
    return paddle.to_tensor(ndarray, place="cpu")


@method
def tolist(input: Tensor) -> Any:
    """Paddle's gives the bits of a bfloat16."""
    return (cast(input, paddle.float32) if input.dtype == paddle.bfloat16 else input).tolist()


@method
def retain_grad(input: Tensor) -> None:
    input.retain_grads()


@method
def numel(input: Tensor) -> int:
    return count(input)


def _pieces(input: Tensor, sizes: Sequence[int], dim: int) -> tuple[Tensor, ...]:
    """Slices, unlike what paddle.split gives, are views."""
    axis, ends = wrap_dim(dim, input), list(itertools.accumulate(map(int, sizes)))
    if ends[-1] != input.shape[axis]:
        raise RuntimeError(f"the sizes {list(sizes)} do not add up to {input.shape[axis]}")
    if needs_gradient(input) and count(input) > 0 and all(sizes):
        return tuple(paddle.split(input, list(map(int, sizes)), axis))  # One gradient, not many.
    return tuple(
        paddle.slice(input, [axis], [start], [end]) for start, end in zip([0, *ends], ends)
    )


@method
def split(
    tensor: Tensor, split_size_or_sections: Any = None, dim: int = 0, *, split_size: Any = None
) -> tuple[Tensor, ...]:
    sizes = split_size if split_size_or_sections is None else split_size_or_sections
    if not isinstance(sizes, Sequence):
        length, step = tensor.shape[dim], int(sizes)
        sizes = [min(step, length - start) for start in range(0, length, step)] if length else [0]
    return _pieces(tensor, sizes, dim)


@method
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    length = input.shape[dim]
    pieces: tuple[Tensor, ...] = split(input, -(-length // chunks) if length else [0] * chunks, dim)
    return pieces


@method
def select(input: Tensor, dim: int, index: int) -> Tensor:
    return input[(slice(None),) * wrap_dim(dim, input) + (int(index),)]


@method
def reshape_as(input: Tensor, other: Tensor) -> Tensor:
    return input.reshape(other.shape)


def _attribute(name: str, kind: Any, read: Operation) -> Operation:
    @functools.wraps(read)
    def get(value: Any) -> Any:
        return read(value) if isinstance(value, kind) else getattr(value, name)

    return get


real = _attribute("real", Tensor, lambda x: paddle.real(x) if x.dtype in COMPLEXES else x)
imag = _attribute("imag", Tensor, paddle.imag)
is_cpu = _attribute("is_cpu", Tensor, lambda x: devices.device(x.place).type == "cpu")
is_sparse = _attribute("is_sparse", Tensor, lambda x: x.is_sparse_coo())
nbytes = _attribute("nbytes", Tensor, lambda x: count(x) * x.element_size())
is_floating_point = _attribute("is_floating_point", paddle.dtype, lambda dtype: dtype in FLOATS)
is_complex = _attribute("is_complex", paddle.dtype, lambda dtype: dtype in COMPLEXES)
