"""What the ports of PyTorch's tensor functions share: receivers, type promotion and dimensions."""

from __future__ import annotations

import functools
import math
import numbers
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

import paddle
from paddle import Tensor, _C_ops

from . import _installed  # noqa: F401 - it checks Paddle's version.
from ._graph import TENSORS, build, mode, opaque, rewritten

Operation = Callable[..., Any]


class _Dtypes(tuple[Any, ...]):
    """Paddle's dtypes are slow to compare, and a tensor's is always one of the named objects."""

    def __init__(self, dtypes: Iterable[Any]) -> None:
        self._identities = frozenset(map(id, self))

    def __contains__(self, dtype: object) -> bool:
        if id(dtype) in _NAMED:
            return id(dtype) in self._identities
        return super().__contains__(dtype)


_NAMED = {id(each) for each in vars(paddle).values() if isinstance(each, paddle.dtype)}
HALVES = _Dtypes((paddle.float16, paddle.bfloat16))
FLOAT8S = _Dtypes((paddle.float8_e4m3fn, paddle.float8_e5m2))
FLOATS = _Dtypes((*FLOAT8S, *HALVES, paddle.float32, paddle.float64))
COMPLEXES = _Dtypes((paddle.complex64, paddle.complex128))
_INTEGERS = (paddle.uint8, paddle.int8, paddle.int16, paddle.int32, paddle.int64)
_CATEGORIES = {
    id(dtype): rank
    for rank, dtypes in enumerate(((paddle.bool,), _INTEGERS, FLOATS, COMPLEXES))
    for dtype in dtypes
}
float32, float64, int64 = paddle.float32, paddle.float64, paddle.int64


class RefusedArgumentError(NotImplementedError):
    """The converter reports the same argument beforehand, where it is written out."""

    def __init__(self, argument: str, value: object) -> None:
        super().__init__(argument, value)
        self.argument, self.value = argument, value

    def __str__(self) -> str:
        shown = f"={self.value!r}" if isinstance(self.value, (str, int, float)) else ""
        return f"the argument {self.argument}{shown} is not converted from PyTorch"


def refuse(argument: str, value: object) -> NoReturn:
    raise RefusedArgumentError(argument, value)


def method(function: Operation, name: str | None = None) -> Operation:
    """Converted code calls `f(x, ...)` for `x.f(...)` whatever x is, so others keep their own.

    The result also takes `out`, and NumPy's names for `dim` and `keepdim`.
    """
    own_name = name or function.__name__

    @functools.wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        if args and not isinstance(args[0], TENSORS):
            is_operand = isinstance(args[0], numbers.Number) and not hasattr(args[0], own_name)
            if not is_operand:
                return own_method(args[0], own_name)(*args[1:], **kwargs)
        if mode._dygraph_tracer_ is None:
            return build(dispatch, args, kwargs)
        try:
            return _with_keywords(function, args, kwargs) if kwargs else function(*args)
        except ValueError as error:
            raise _as_pytorchs(error) from None

    dispatch.__name__ = own_name
    dispatch.__dict__["on_tensors"] = function
    return opaque(dispatch)


def own_method(receiver: Any, name: str) -> Any:
    """Of what is no tensor, such as a module with a child named `norm`."""
    found = getattr(receiver, name)
    return rewritten(found) if mode._dygraph_tracer_ is None else found


def function(implementation: Operation) -> Operation:
    """The same for what is no method of a tensor's."""

    @functools.wraps(implementation)
    def call(*args: Any, **kwargs: Any) -> Any:
        if mode._dygraph_tracer_ is None:
            return build(call, args, kwargs)
        try:
            return _with_keywords(implementation, args, kwargs) if kwargs else implementation(*args)
        except ValueError as error:
            raise _as_pytorchs(error) from None

    call.__dict__["on_tensors"] = implementation
    return opaque(call)


def _with_keywords(function: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if "axis" in kwargs:
        kwargs["dim"] = kwargs.pop("axis")
    if "keepdims" in kwargs:
        kwargs["keepdim"] = kwargs.pop("keepdims")
    out = kwargs.pop("out", None)
    result = function(*args, **kwargs)
    return result if out is None else store(result, out)


def _as_pytorchs(error: ValueError) -> Exception:
    """Paddle's kernels raise ValueError where PyTorch's raise RuntimeError."""
    return RuntimeError(str(error)) if "(InvalidArgument)" in str(error) else error


def alias(function: Operation, name: str) -> Operation:
    return method(function.__dict__["on_tensors"], name)


def store(result: Any, out: Any) -> Any:
    """Does what `out=` asks for."""
    from ._writing import write

    if isinstance(result, tuple):
        stored = map(store, result, out)
        return type(result)(*stored) if hasattr(result, "_fields") else tuple(stored)
    if needs_gradient(result):
        raise RuntimeError("functions with out=... do not support automatic differentiation")
    if category(result.dtype) > category(out.dtype):
        raise RuntimeError(f"a result of type {result.dtype} cannot be cast to {out.dtype}")
    if out.shape != result.shape:
        cast(result, out.dtype).clone()._share_underline_tensor_to(out)
        return out
    return write(out, result)


def is_differentiable(dtype: Any) -> bool:
    return category(dtype) >= 2


def requires_grad(value: object) -> bool:
    """Paddle also sets the flag on integers that were computed from such a tensor."""
    return isinstance(value, Tensor) and not value.stop_gradient and is_differentiable(value.dtype)


def needs_gradient(*values: object) -> bool:
    return any(map(requires_grad, values)) and paddle.is_grad_enabled()


def default_dtype() -> Any:
    return getattr(paddle, paddle.get_default_dtype())


def as_dtype(dtype: Any) -> Any:
    """PyTorch also takes Python's own types."""
    if isinstance(dtype, type):
        return {bool: paddle.bool, int: int64, float: float64, complex: paddle.complex128}[dtype]
    return dtype


def dtype_of(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.dtype
    if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):
        return paddle.bool
    if isinstance(value, (int, numbers.Integral)):
        return int64
    if isinstance(value, (float, numbers.Real)):
        return default_dtype()
    if isinstance(value, numbers.Complex):
        return complex_type(default_dtype())
    raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")


def category(dtype: Any) -> int:
    """Booleans, integers, reals and complex numbers, in that order."""
    found = _CATEGORIES.get(id(dtype))
    if found is None:
        return 3 if dtype in COMPLEXES else 2 if dtype in FLOATS else int(dtype != paddle.bool)
    return found


def complex_type(dtype: Any) -> Any:
    return paddle.complex128 if dtype in (float64, paddle.complex128) else paddle.complex64


def real_type(dtype: Any) -> Any:
    if dtype in COMPLEXES:
        return float64 if dtype == paddle.complex128 else float32
    return dtype


def promote_types(first: Any, second: Any) -> Any:
    if first is second or first == second:
        return first
    low, high = sorted((first, second), key=category)
    if high in COMPLEXES:
        return paddle.complex128 if low in (float64, paddle.complex128) else high
    if category(low) < category(high):
        return high
    if low in FLOATS:
        return float64 if float64 in (low, high) else float32
    widest = max(low, high, key=_INTEGERS.index)
    return paddle.int16 if widest == paddle.int8 else widest


def result_type(*values: Any) -> Any:
    """A number or a 0-d tensor only counts if it is of a higher category than the rest."""
    by_rank: dict[int, Any] = {}
    for value in values:
        rank = 2 if not isinstance(value, Tensor) else 0 if value.shape else 1
        dtype = dtype_of(value)
        by_rank[rank] = promote_types(by_rank.get(rank, dtype), dtype)
    result, *lesser = (by_rank[rank] for rank in sorted(by_rank))
    for dtype in lesser:
        if category(dtype) > category(result):
            result = complex_type(result) if result in FLOATS else dtype
    return result


def cast(tensor: Tensor, dtype: Any) -> Tensor:
    own = tensor.dtype
    if own is dtype:
        return tensor
    dtype = as_dtype(dtype)
    source, wanted = category(own), category(dtype)
    if source == wanted and own == dtype:
        return tensor
    if source == 3 and wanted < 3:
        return (
            _C_ops.not_equal(tensor.detach(), tensor.detach() * 0)
            if wanted == 0
            else cast(paddle.real(tensor), dtype)
        )
    if wanted < 2 or source < 2:
        tensor = tensor.detach()
        if dtype is paddle.uint8 and source == 2:  # Negative numbers wrap round.
            tensor = _C_ops.cast(tensor, int64)
    return _C_ops.cast(tensor, dtype)


def is_readable(tensor: Tensor) -> bool:
    """Whether a look at its values is cheap. On a GPU it means waiting, and a graph has none."""
    return tensor.place.is_cpu_place()  # type: ignore[no-any-return]


def dense(tensor: Tensor) -> Tensor:
    """Paddle's contiguous() changes the tensor itself, which cuts a view off from its base."""
    return tensor if tensor.is_contiguous() else tensor.clone()


def working_type(dtype: Any, like: Tensor) -> Any:
    """Paddle lacks most kernels for small integers, and on the CPU for half precision."""
    if dtype is float32 or dtype is int64 or dtype is float64:
        return dtype
    if dtype in HALVES:
        return float32 if like.place.is_cpu_place() else dtype
    if dtype in FLOAT8S:
        return float32
    return paddle.int32 if category(dtype) < 2 and dtype != int64 else dtype


def widened(tensor: Tensor) -> Tensor:
    return cast(tensor, working_type(tensor.dtype, tensor))


def in_kind(kernel: Operation, input: Tensor, *args: Any) -> Tensor:
    """`kernel(input, *args)` in any dtype, for a kernel whose result has that of its input."""
    dtype = input.dtype
    if dtype is float32 or dtype is int64:
        return kernel(input, *args)
    return cast(kernel(widened(input), *args), dtype)


def filled(shape: Sequence[int], value: Any, dtype: Any, place: Any) -> Tensor:
    """Paddle's `full` takes many times as long, and reads an integer through a float."""
    if isinstance(value, complex) or dtype in FLOAT8S:
        wide = dtype if dtype in COMPLEXES else float32
        return cast(paddle.full(list(shape), value, wide, device=place), dtype)
    return _C_ops.full(list(shape), value, dtype, place)


def as_operand(value: Any, dtype: Any, like: Tensor) -> Tensor:
    if not isinstance(value, Tensor):
        return filled((), value.item() if hasattr(value, "item") else value, dtype, like.place)
    return cast(value, dtype)


def elementwise(kernel: Operation, *values: Any, dtype: Any = None, like: Any = None) -> Tensor:
    """Runs `kernel` on operands of one dtype: `dtype`, or the one that PyTorch would choose."""
    dtype = result_type(*values) if dtype is None else dtype
    like = next((each for each in values if isinstance(each, Tensor)), like)
    like = filled([0], 0, float32, paddle.CPUPlace()) if like is None else like
    working = working_type(dtype, like)
    try:
        result = kernel(*(as_operand(each, working, like) for each in values))
    except ValueError as error:  # Paddle's class for shapes that do not broadcast.
        raise RuntimeError(str(error)) from None
    return cast(result, dtype) if result.dtype is working else result


def floating_type(*values: Any) -> Any:
    dtype = result_type(*values)
    return dtype if is_differentiable(dtype) else default_dtype()


def wrap_dim(dim: int, tensor: Tensor, extra: int = 0) -> int:
    """`extra` is the number of dimensions that the result has beyond the tensor's."""
    rank = len(tensor.shape) + extra or 1
    if not -rank <= dim < rank:
        raise IndexError(f"dimension {dim} is out of range for a tensor of {tensor.ndim}")
    return operator.index(dim) % rank


def is_usual(tensor: Tensor, dim: object = None) -> bool:
    """Whether this is the common case, which Paddle's kernels take as it is."""
    shape = tensor.shape
    is_dim = dim is None or (type(dim) is int and -len(shape) <= dim < len(shape))
    return is_dim and tensor.dtype is float32 and 0 not in shape


def wrap_dims(dims: Any, tensor: Tensor) -> list[int]:
    """Those that a reduction is over: all, for None or no dimension. None of a 0-d tensor."""
    if isinstance(dims, int):
        return [wrap_dim(dims, tensor)][: len(tensor.shape)]
    listed = () if dims is None else dims if isinstance(dims, Iterable) else (dims,)
    axes = [wrap_dim(each, tensor) for each in listed]
    if len(set(axes)) < len(axes):
        raise RuntimeError(f"a dimension appears twice in {list(listed)}")
    return axes[: len(tensor.shape)] or list(range(len(tensor.shape)))


def sizes_of(given: Sequence[Any], named: Any = None) -> list[int]:
    """Of `f(2, 3)`, `f((2, 3))` or `f(size=(2, 3))`."""
    if named is not None:
        given = (named,)
    if len(given) == 1 and hasattr(given[0], "__iter__") and getattr(given[0], "ndim", True):
        given = given[0]
    return [each if type(each) is int else operator.index(number_of(each)) for each in given]


def number_of(value: Any) -> Any:
    """Paddle's `float(x)` and `int(x)` raise unless the one element is 0-d."""
    if not isinstance(value, Tensor):
        return value
    return (cast(value, float32) if value.dtype in FLOAT8S else value).item()


def count(tensor: Tensor) -> int:
    return math.prod(tensor.shape)


def is_one(size: int) -> bool:
    """For code that is only right for other sizes if they are not 1. A graph checks that."""
    return size == 1


def _joint_size(first: int, second: int) -> int:
    """Negative if they do not broadcast."""
    return first if second == 1 else second if first in (1, second) else -1


def broadcast_shapes(*shapes: Any) -> list[int]:
    listed = [[shape] if isinstance(shape, int) else list(shape) for shape in shapes]
    result = [1] * max(map(len, listed), default=0)
    for shape in listed:
        for axis, size in enumerate(shape, len(result) - len(shape)):
            result[axis] = _joint_size(result[axis], size)
            if result[axis] < 0:
                raise RuntimeError(f"the shapes {listed} cannot be broadcast together")
    return result


def expanded(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    if tensor.shape == list(shape):
        return tensor
    if 0 in shape:
        return constant(shape, 0, tensor.dtype, tensor)
    return in_kind(_C_ops.expand, tensor, list(shape))


def broadcast(*tensors: Tensor) -> list[Tensor]:
    shape = broadcast_shapes(*(each.shape for each in tensors))
    return [expanded(each, shape) for each in tensors]


def reshaped(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """Paddle reads a size of 0 as the size that was there, unless the tensor is empty."""
    return _C_ops.reshape(tensor, list(shape))


def constant(shape: Sequence[int], value: Any, dtype: Any, *sources: Tensor) -> Tensor:
    """A result that depends on no element, and yet stays in the graph of `sources`."""
    place = sources[0].place
    linked = list(filter(needs_gradient, sources)) if is_differentiable(dtype) else []
    if not linked:
        return filled(shape, value, dtype, place)
    working, total = working_type(dtype, sources[0]), math.prod(shape)
    flat = [cast(reshaped(each, [count(each)]), working) for each in linked]
    # The spare element keeps the joined tensor from being empty.
    joined = _C_ops.concat([filled([total + 1], value, working, place), *flat], 0)
    return cast(reshaped(joined[:total], shape), dtype)
