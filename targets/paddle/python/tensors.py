"""Making, moving, splitting and inspecting tensors, where Paddle's meaning is not PyTorch's."""

from __future__ import annotations

import builtins
import functools
import itertools
import numbers
import types
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from . import devices
from ._graph import TENSORS, build, mode, opaque, traced
from ._operands import (
    FLOAT8S,
    HALVES,
    alias,
    as_dtype,
    cast,
    count,
    default_dtype,
    dense,
    dtype_of,
    is_differentiable,
    method,
    needs_gradient,
    number_of,
    promote_types,
    reshaped,
    widened,
    wrap_dim,
)
from ._writing import same_memory
from .attributes import Size, imag, is_complex, is_cpu, is_floating_point, is_sparse, nbytes, real
from .autograd import Function
from .layouts import (
    MemoryFormat,
    contiguous,
    contiguous_format,
    laid_out_like,
    preserve_format,
    stride,
)
from .shapes import sliced

# Ports made by the first release take these from here.
_ATTRIBUTES = imag, is_complex, is_cpu, is_floating_point, is_sparse, nbytes, real
_LAYOUTS = contiguous, contiguous_format, stride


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
    if device == "cpu" and tensor.place.is_cpu_place():
        return tensor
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
    if args and isinstance(args[0], (paddle.dtype, builtins.type)):
        names.remove("device")
    if len(args) > len(names) or not {"device", *names, "memory_format"} >= kwargs.keys():
        raise TypeError("to() received an invalid combination of arguments")
    return {**dict(zip(names, args)), **kwargs}


@opaque
def to(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if mode._dygraph_tracer_ is None and isinstance(receiver, TENSORS):
        return build(to, (receiver, *args), kwargs)
    if isinstance(receiver, Tensor):
        if len(args) == 1 and not kwargs and isinstance(args[0], paddle.dtype):
            return laid_out_like(cast(receiver, args[0]), receiver, None)
        return _tensor_to(receiver, **_destination(args, kwargs))
    if _is_paddles_layer(receiver, "to"):
        wanted = _destination(args, kwargs)
        return _layer_to(receiver, wanted.get("device"), wanted.get("dtype"))
    return receiver.to(*args, **kwargs)


def _is_paddles_layer(value: object, name: str) -> bool:
    """A converted module has PyTorch's own methods."""
    own = getattr(builtins.type(value), name, None)
    return isinstance(value, paddle.nn.Layer) and own is getattr(paddle.nn.Layer, name, None)


def _tensor_to(
    tensor: Tensor,
    device: Any = None,
    dtype: Any = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: MemoryFormat | None = None,
) -> Tensor:
    result = tensor if device is None else _moved(tensor, device, non_blocking)
    result = result if dtype is None else cast(result, dtype)
    if result is tensor and not copy:
        is_kept = memory_format in (None, preserve_format)
        return tensor if is_kept else contiguous(tensor, memory_format)
    return laid_out_like(result.clone() if result is tensor else result, tensor, memory_format)


def _layer_to(layer: Any, device: Any, dtype: Any) -> Any:
    if device is not None:
        layer.to(device=devices.place_of(device))
    if dtype is not None:
        layer._to_impl(dtype=dtype, floating_only=True)
    return layer


@opaque
def cuda(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(receiver, TENSORS) and not _is_paddles_layer(receiver, "cuda"):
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
def pin_memory(input: Tensor) -> Tensor:
    """With no GPU there is nothing to pin it for."""
    return input.pin_memory() if paddle.device.cuda.device_count() else input


@method
def is_pinned(input: Tensor) -> bool:
    return bool(input.place.is_cuda_pinned_place())


@method
def requires_grad_(input: Tensor, requires_grad: bool = True) -> Tensor:
    if requires_grad and not is_differentiable(input.dtype):
        raise RuntimeError("only floating-point and complex tensors can require gradients")
    if not requires_grad and not input.is_leaf:
        raise RuntimeError("only a leaf can stop requiring a gradient; use detach()")
    input.stop_gradient = not requires_grad
    return input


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


class _TensorType(builtins.type):
    """Such as `torch.FloatTensor`: a constructor, and a class to test against."""

    dtype: Any  # None for the default one.
    is_cuda: bool

    @opaque
    def __call__(cls, *args: Any, device: Any = None) -> Tensor:
        dtype = default_dtype() if cls.dtype is None else cls.dtype
        return _constructed(
            args, dtype, devices.place_of(device or ("cuda" if cls.is_cuda else "cpu"))
        )

    def __instancecheck__(cls, value: Any) -> bool:
        if isinstance(value, paddle.pir.Value):
            return (value.dtype, paddle.get_device() != "cpu") == (cls.dtype, cls.is_cuda)
        is_tensor = isinstance(value, Tensor)
        return is_tensor and (value.dtype, value.place.is_gpu_place()) == (cls.dtype, cls.is_cuda)


def tensor_type(name: str, is_cuda: bool = False) -> Any:
    return _TensorType(f"{name}Tensor", (), {"dtype": _TYPE_NAMES.get(name), "is_cuda": is_cuda})


def tensor_type_of(given: Any) -> Any:
    """It may be named in a string."""
    if isinstance(given, str):
        return tensor_type(given.rpartition(".")[2].removesuffix("Tensor"), ".cuda." in given)
    return given


cuda_types = types.SimpleNamespace(
    **{f"{name}Tensor": tensor_type(name, True) for name in _TYPE_NAMES}
)
BoolTensor, ByteTensor, CharTensor = map(tensor_type, ("Bool", "Byte", "Char"))
ShortTensor, IntTensor, LongTensor = map(tensor_type, ("Short", "Int", "Long"))
HalfTensor, BFloat16Tensor = map(tensor_type, ("Half", "BFloat16"))
FloatTensor, DoubleTensor = map(tensor_type, ("Float", "Double"))


@traced
def construct(*args: Any, device: Any = None) -> Tensor:
    """A call of `torch.Tensor`."""
    if len(args) == 1 and isinstance(args[0], Tensor):
        return args[0]
    return _constructed(args, default_dtype(), devices.place_for(device))


@traced
def _constructed(args: tuple[Any, ...], dtype: Any, place: Any) -> Tensor:
    """Of either the sizes or the values."""
    sizes = args[0] if len(args) == 1 and isinstance(args[0], (Size, paddle.Size)) else args or [0]
    if all(isinstance(each, numbers.Integral) for each in sizes):
        return paddle.empty(list(map(int, sizes)), dtype, device=place)
    (data,) = args
    return to(data, place, dtype) if isinstance(data, Tensor) else from_data(data, dtype, place)


def from_data(data: Any, dtype: Any, place: Any) -> Tensor:
    """A copy of a tensor, an array, a number, or nested sequences of these."""
    if isinstance(data, Tensor):
        return _tensor_to(data.detach(), place, dtype, copy=True)
    found: dict[Any, Any] = {}
    array = np.asarray(_plain(data, found))
    if dtype is None:
        dtype = functools.reduce(promote_types, found.values()) if found else default_dtype()
    if array.dtype.kind not in "biufc":
        raise TypeError(f"a tensor cannot be made of this {data.__class__.__name__}")
    if dtype in HALVES or dtype in FLOAT8S:
        return cast(paddle.to_tensor(array.astype(np.float32), place=place), dtype)
    return paddle.to_tensor(array.astype(_name_of(dtype)), place=place)


def _name_of(dtype: Any) -> str:
    return str(dtype).rpartition(".")[2]


def _plain(data: Any, dtypes: dict[Any, Any]) -> Any:
    """What NumPy can read. Notes the dtype that PyTorch sees in each kind of element."""
    if isinstance(data, (np.ndarray, np.generic)):
        if data.dtype.kind in "biufc":
            dtypes[data.dtype.name] = getattr(paddle, data.dtype.name)
        return data
    if isinstance(data, Tensor):
        dtypes[_name_of(data.dtype)] = data.dtype
        return number_of(data)
    if isinstance(data, numbers.Number):
        dtypes[data.__class__] = dtype_of(data)
        return data
    if isinstance(data, (str, bytes)) or not hasattr(data, "__getitem__"):
        raise TypeError(f"a tensor cannot be made of {data.__class__.__name__}")
    kinds = set(map(builtins.type, data))
    if not kinds <= {bool, int, float}:
        return [_plain(each, dtypes) for each in data]
    dtypes.update((kind, dtype_of(kind())) for kind in kinds)
    return list(data)


def _type(input: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    if dtype is None:
        name = next(name for name, each in _TYPE_NAMES.items() if each == input.dtype)
        return f"torch.{'cuda.' * input.place.is_gpu_place()}{name}Tensor"
    if isinstance(dtype, paddle.dtype):
        return to(input, dtype)
    if isinstance(dtype, str):
        dtype = tensor_type_of(dtype)
    if not isinstance(dtype, _TensorType):  # Such as paddle.FloatTensor, which names no device.
        return cast(input, default_dtype() if dtype is Tensor else dtype([]).dtype)
    device = input.place if dtype.is_cuda and input.place.is_gpu_place() else "cpu"
    return to(
        input, "cuda" if dtype.is_cuda and device == "cpu" else device, dtype.dtype, non_blocking
    )


type = method(_type, "type")


@method
def new_tensor(
    input: Tensor, data: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False
) -> Tensor:
    made = from_data(
        data, input.dtype if dtype is None else as_dtype(dtype), devices.place_for(device, input)
    )
    return requires_grad_(made) if requires_grad else made


@method
def new(input: Tensor, *args: Any, device: Any = None) -> Tensor:
    return _constructed(args, input.dtype, devices.place_for(device, input))


class _Memory:
    """Shows NumPy a tensor's memory, and keeps it alive."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = same_memory(tensor)
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data_ptr(), False),
            "shape": tuple(tensor.shape),
            "strides": tuple(step * tensor.element_size() for step in tensor.strides),
            "typestr": np.dtype(_name_of(tensor.dtype)).str,
        }


@method
def numpy(input: Tensor, *, force: bool = False) -> Any:
    """Paddle's copies, so that writing to the array would not reach the tensor."""
    if input.dtype == paddle.bfloat16:
        raise TypeError("NumPy has no bfloat16")
    if needs_gradient(input) and not force:
        raise RuntimeError("this tensor requires a gradient; use tensor.detach().numpy()")
    is_shared = input.place.is_cpu_place() and count(input) > 0
    return np.asarray(_Memory(input)) if is_shared else input.numpy()


@traced
def from_numpy(ndarray: Any) -> Tensor:
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"expected an ndarray, not {ndarray.__class__.__name__}")
    if ndarray.flags.writeable and ndarray.size and min(ndarray.strides, default=0) >= 0:
        return paddle.from_dlpack(ndarray)
    return paddle.to_tensor(ndarray, place="cpu")


@method
def tolist(input: Tensor) -> Any:
    """Paddle's gives the bits of a bfloat16."""
    return (
        cast(input, paddle.float32) if input.dtype in HALVES or input.dtype in FLOAT8S else input
    ).tolist()


@method
def retain_grad(input: Tensor) -> None:
    input.retain_grads()


@method
def numel(input: Tensor) -> int:
    return count(input)


nelement = alias(numel, "nelement")


def _pieces(input: Tensor, sizes: Sequence[int], dim: int) -> tuple[Tensor, ...]:
    """Slices, unlike what paddle.split gives, are views."""
    sizes = [each if isinstance(each, int) else number_of(each) for each in sizes]
    axis, ends = wrap_dim(dim, input), list(itertools.accumulate(sizes))
    if ends[-1] != input.shape[axis]:
        raise RuntimeError(f"the sizes {list(sizes)} do not add up to {input.shape[axis]}")
    if needs_gradient(input) and count(input) > 0 and all(sizes):
        # One gradient, and not one for each.
        return tuple(cast(each, input.dtype) for each in _C_ops.split(widened(input), sizes, axis))
    return tuple(sliced(input, axis, start, end) for start, end in zip([0, *ends], ends))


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
def split_with_sizes(input: Tensor, split_sizes: Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    return _pieces(input, split_sizes, dim)


@method
def select(input: Tensor, dim: int, index: int) -> Tensor:
    return input[(slice(None),) * wrap_dim(dim, input) + (int(index),)]


@method
def reshape_as(input: Tensor, other: Tensor) -> Tensor:
    return reshaped(input, other.shape)
