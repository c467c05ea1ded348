"""What the ports of PyTorch's tensor functions share: receivers, type promotion and dimensions."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor

Operation = Callable[..., Any]

HALVES = (paddle.float16, paddle.bfloat16)
FLOATS = (*HALVES, paddle.float32, paddle.float64)
COMPLEXES = (paddle.complex64, paddle.complex128)
_INTEGERS = (paddle.uint8, paddle.int8, paddle.int16, paddle.int32, paddle.int64)


def method(function: Operation, name: str | None = None) -> Operation:
    """Converted code calls `f(x, ...)` for `x.f(...)` whatever x is, so others keep their own."""
    own_name = name or function.__name__

    @functools.wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        if args and not isinstance(args[0], Tensor):
            is_operand = isinstance(args[0], numbers.Number) and not hasattr(args[0], own_name)
            if not is_operand:
                return getattr(args[0], own_name)(*args[1:], **kwargs)
        if not kwargs:
            return function(*args)
        for alias, keyword in (("axis", "dim"), ("keepdims", "keepdim")):
            if alias in kwargs:
                kwargs[keyword] = kwargs.pop(alias)
        out = kwargs.pop("out", None)
        result = function(*args, **kwargs)
        return result if out is None else _store(result, out)

    dispatch.__name__ = own_name
    dispatch.__dict__["on_tensors"] = function
    return dispatch


def alias(function: Operation, name: str) -> Operation:
    return method(function.__dict__["on_tensors"], name)


def _store(result: Any, out: Any) -> Any:
    from ._writing import write

    if isinstance(result, tuple):
        return type(result)(*map(_store, result, out))
    if needs_gradient(result):
        raise RuntimeError("functions with out=... do not support automatic differentiation")
    if out.shape != result.shape:
        return paddle.assign(cast(result, out.dtype), out)
    return write(out, result)


def is_differentiable(dtype: Any) -> bool:
    return dtype in FLOATS or dtype in COMPLEXES


def requires_grad(value: object) -> bool:
    """Paddle also sets the flag on integers that were computed from such a tensor."""
    return isinstance(value, Tensor) and not value.stop_gradient and is_differentiable(value.dtype)


def needs_gradient(*values: object) -> bool:
    return paddle.is_grad_enabled() and any(map(requires_grad, values))


def default_dtype() -> Any:
    return getattr(paddle, paddle.get_default_dtype())


def dtype_of(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.dtype
    if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):
        return paddle.bool
    if isinstance(value, numbers.Integral):
        return paddle.int64
    if isinstance(value, numbers.Real):
        return default_dtype()
    if isinstance(value, numbers.Complex):
        return paddle.complex128 if default_dtype() == paddle.float64 else paddle.complex64
    raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")


def category(dtype: Any) -> int:
    """Booleans, integers, reals and complex numbers, in that order."""
    return 3 if dtype in COMPLEXES else 2 if dtype in FLOATS else int(dtype != paddle.bool)


def promote_types(first: Any, second: Any) -> Any:
    if first == second:
        return first
    low, high = sorted((first, second), key=category)
    if high in COMPLEXES:
        return paddle.complex128 if low in (paddle.float64, paddle.complex128) else high
    if category(low) < category(high):
        return high
    if low in FLOATS:
        return paddle.float64 if paddle.float64 in (low, high) else paddle.float32
    widest = max(low, high, key=_INTEGERS.index)
    return paddle.int16 if widest == paddle.int8 else widest


def result_type(*values: Any) -> Any:
    """A number or a 0-d tensor only counts if it is of a higher category than the rest."""
    by_rank: dict[int, Any] = {}
    for value in values:
        rank = 2 if not isinstance(value, Tensor) else int(value.ndim == 0)
        dtype = dtype_of(value)
        by_rank[rank] = promote_types(by_rank.get(rank, dtype), dtype)
    result, *lesser = (by_rank[rank] for rank in sorted(by_rank))
    for dtype in lesser:
        if dtype in COMPLEXES and result in FLOATS:
            result = paddle.complex128 if result == paddle.float64 else paddle.complex64
        elif category(dtype) > category(result):
            result = dtype
    return result


def cast(tensor: Tensor, dtype: Any) -> Tensor:
    if tensor.dtype == dtype:
        return tensor
    if tensor.dtype in COMPLEXES and dtype in FLOATS:
        return cast(paddle.real(tensor), dtype)
    return paddle.cast(tensor if is_differentiable(dtype) else tensor.detach(), dtype)


def dense(tensor: Tensor) -> Tensor:
    """Paddle's contiguous() changes the tensor itself, which cuts a view off from its base."""
    return tensor if tensor.is_contiguous() else tensor.clone()


def working_type(dtype: Any, like: Tensor) -> Any:
    """Paddle lacks most kernels for small integers, and on the CPU for half precision."""
    if dtype in HALVES:
        return paddle.float32 if like.place.is_cpu_place() else dtype
    return paddle.int32 if category(dtype) < 2 and dtype != paddle.int64 else dtype


def widened(tensor: Tensor) -> Tensor:
    return cast(tensor, working_type(tensor.dtype, tensor))


def as_operand(value: Any, dtype: Any, like: Tensor) -> Tensor:
    if isinstance(value, Tensor):
        return cast(value, dtype)
    return paddle.full(
        [], value.item() if hasattr(value, "item") else value, dtype, device=like.place
    )


def elementwise(kernel: Operation, *values: Any, dtype: Any = None, like: Any = None) -> Tensor:
    """Runs `kernel` on operands of one dtype: `dtype`, or the one that PyTorch would choose."""
    dtype = result_type(*values) if dtype is None else dtype
    like = next((each for each in values if isinstance(each, Tensor)), like)
    like = paddle.empty([0], device="cpu") if like is None else like
    working = working_type(dtype, like)
    try:
        result = kernel(*(as_operand(each, working, like) for each in values))
    except ValueError as error:  # Paddle's class for shapes that do not broadcast.
        raise RuntimeError(str(error)) from None
    return cast(result, dtype) if result.dtype == working else result


def floating_type(*values: Any) -> Any:
    dtype = result_type(*values)
    return dtype if is_differentiable(dtype) else default_dtype()


def wrap_dim(dim: int, tensor: Tensor) -> int:
    rank = max(tensor.ndim, 1)
    if not -rank <= dim < rank:
        raise IndexError(f"dimension {dim} is out of range for a tensor of {tensor.ndim}")
    return int(dim % rank)


def count(tensor: Tensor) -> int:
    return int(tensor.size)
