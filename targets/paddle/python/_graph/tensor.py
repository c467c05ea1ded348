"""A graph's value with the face of an eager tensor, and Paddle's functions over it."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
import paddle
from paddle import _C_ops
from paddle.pir import Value

from . import ExportError, origins, successors, symbols, views
from .symbols import Symbol

Operation = Callable[..., Any]

_DTYPES = {each: each for each in vars(paddle).values() if isinstance(each, paddle.dtype)}
_SIZED_BY = {"reshape": 1, "expand": 1, "broadcast_to": 1, "full": 0, "empty": 0, "zeros": 0}
_STORAGE = frozenset(["strides", "offset", "data_ptr", "get_tensor", "_holder_size", "as_strided"])


def graph_place() -> Any:
    """A graph runs on one device, and moves its tensors there itself."""
    place = paddle.base.core.Place()
    place.set_place(paddle.framework._current_expected_place_())
    return place


class Traced:
    __array_ufunc__ = None

    def __init__(self, value: Value, shape: list[Any] | None = None) -> None:
        self._value, self._shape = value, shape

    @property
    def value(self) -> Value:
        return successors.latest(self._value)

    @property
    def shape(self) -> list[Any]:
        if self._shape is None:
            self._shape = origins.shape_of(self._value)
        return list(self._shape)

    @property
    def dtype(self) -> Any:
        """The named object, since the runtime compares by identity."""
        return _DTYPES[self._value.dtype]

    @property
    def stop_gradient(self) -> bool:
        return bool(self.value.stop_gradient)

    @stop_gradient.setter
    def stop_gradient(self, stops: bool) -> None:
        self.value.stop_gradient = stops

    @property
    def is_leaf(self) -> bool:
        return self.stop_gradient or origins.producer(self.value)[0] == "parameter"

    @property
    def place(self) -> Any:
        return graph_place()

    _place_str = "Place(graph)"  # The shortcuts for the CPU's tensors look at their data.

    def is_contiguous(self) -> bool:
        return views.is_dense(self.value)

    def clone(self) -> Traced:
        return Traced(_C_ops.assign(self.value), self._shape)

    def detach(self) -> Traced:
        return Traced(self.value if self.stop_gradient else self.value.detach(), self._shape)

    def element_size(self) -> int:
        return int(paddle.core.size_of_dtype(self.dtype))

    def item(self) -> Symbol:
        if self.dtype is paddle.bool or self.is_complex():
            self.numpy()
        return symbols.element(self.value)

    def numpy(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ExportError("it reads a tensor's values in Python")

    tolist = __bool__ = __array__ = __index__ = __int__ = __float__ = numpy

    def _is_shared_buffer_with(self, other: Traced) -> bool:
        return bool(views.base_of(self.value).is_same(views.base_of(other.value)))

    def _share_underline_tensor_to(self, other: Traced) -> None:
        if not views.is_local(other.value) or origins.producer(other.value)[0] == "parameter":
            raise ExportError("it changes the shape of a tensor that was made elsewhere")
        views.supersede(other.value, _C_ops.assign(self.value))
        other._value, other._shape = other.value, self._shape

    def __len__(self) -> int:
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Traced]:
        return (self[index] for index in range(len(self)))

    def __hash__(self) -> int:
        return id(self)

    def __getitem__(self, index: Any) -> Any:
        return wrapped(self.value[unwrapped(index)])

    def __setitem__(self, index: Any, new: Any) -> None:
        changed = paddle.static.setitem(self.value, unwrapped(index), _operand(new, self))
        views.write(self.value, changed)

    def __getattr__(self, name: str) -> Any:
        if name in _STORAGE:
            raise ExportError("it depends on how a tensor lies in memory")
        found = getattr(Value, name)
        if callable(found):
            return functools.partial(lifted(Value, name), self)
        return wrapped(getattr(self.value, name))


def is_nan(number: object) -> bool:
    return isinstance(number, float) and math.isnan(number)


def not_a_number(dtype: Any) -> Value:
    """Paddle cannot read a saved graph that has a NaN among its constants."""
    endless = symbols.value_of(math.inf)
    return _C_ops.subtract(endless, endless).astype(dtype)


def _operand(other: Any, like: Traced) -> Any:
    """Paddle's operators take a number as a float32 in a graph."""
    if is_nan(other):
        return not_a_number(like.dtype)
    is_real = isinstance(other, Symbol) and symbols.kind_of(other) is float
    is_float = like.is_floating_point()
    if isinstance(other, Symbol) and (is_float or not is_real):
        return symbols.value_of(other, like.dtype)
    if type(other) in (int, float) and like.dtype is paddle.float64:
        return symbols.value_of(other, like.dtype)
    return unwrapped(other)


def _operator(name: str) -> Operation:
    def apply(self: Traced, *others: Any) -> Any:
        return wrapped(getattr(self.value, name)(*(_operand(each, self) for each in others)))

    return apply


for _name in [
    "add",
    "radd",
    "sub",
    "rsub",
    "mul",
    "rmul",
    "truediv",
    "rtruediv",
    "floordiv",
    "rfloordiv",
    "mod",
    "rmod",
    "pow",
    "rpow",
    "matmul",
    "and",
    "rand",
    "or",
    "ror",
    "xor",
    "rxor",
    "lshift",
    "rshift",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "neg",
    "abs",
    "invert",
]:
    setattr(Traced, f"__{_name}__", _operator(f"__{_name}__"))


def mapped(change: Operation, given: Any) -> Any:
    """`change` of each item in nested containers."""
    if isinstance(given, slice):
        return slice(*map(change, (given.start, given.stop, given.step)))
    if type(given) is dict:
        return {key: mapped(change, each) for key, each in given.items()}
    if isinstance(given, (list, tuple)):
        items = [mapped(change, each) for each in given]
        return items if isinstance(given, list) else tuple.__new__(type(given), items)
    return change(given)


def wrapped(given: Any) -> Any:
    return mapped(lambda each: Traced(each) if isinstance(each, Value) else each, given)


def unwrapped(given: Any) -> Any:
    def plain(each: Any) -> Any:
        if isinstance(each, Symbol):
            return symbols.value_of(each)
        return each.value if isinstance(each, Traced) else each

    return mapped(plain, given)


def _argument(given: Any) -> Any:
    """A kernel takes a list of sizes as numbers or as tensors, but not mixed."""
    if isinstance(given, (list, tuple)) and any(isinstance(each, Symbol) for each in given):
        return [symbols.value_of(each) for each in given]
    if is_nan(given):
        raise ExportError("it gives a kernel NaN, which a saved graph cannot hold")
    return unwrapped(given)


def sized(result: Value, shape: Any, source: Any = None) -> Traced:
    """Paddle forgets which dynamic size it was given, and some of the fixed ones."""
    if not isinstance(shape, (list, tuple)) or any(isinstance(each, Traced) for each in shape):
        return Traced(result)
    sizes = [each if isinstance(each, Symbol) else int(each) for each in shape]
    open_axes = [axis for axis, each in enumerate(sizes) if type(each) is int and each < 0]
    if open_axes and source is None:
        return Traced(result)
    for axis in open_axes:
        sizes[axis] = math.prod(source.shape) // (-math.prod(sizes) or 1)
    result.set_shape([-1 if isinstance(each, Symbol) else each for each in sizes])
    return Traced(result, sizes)


def lifted(owner: Any, name: str) -> Operation:
    """One of Paddle's functions, for traced tensors and symbols."""
    if name.endswith("_") and not name.endswith("__"):
        return functools.partial(_in_place, owner, name)

    @functools.wraps(getattr(owner, name))
    def call(*args: Any, **kwargs: Any) -> Any:
        named = {key: _argument(each) for key, each in kwargs.items()}
        result = getattr(owner, name)(*map(_argument, args), **named)
        if len(args) > _SIZED_BY.get(name, len(args)):
            return sized(result, args[_SIZED_BY[name]], args[0] if name == "reshape" else None)
        return wrapped(result)

    return call


def _in_place(owner: Any, name: str, target: Traced, *args: Any, **kwargs: Any) -> Traced:
    if name == "assign_out_":
        result, target = target, args[0]
    elif hasattr(owner, name[:-1]):
        result = lifted(owner, name[:-1])(target, *args, **kwargs)
    else:
        raise ExportError(f"Paddle has no {name} for graphs")
    views.write(target.value, result.value)
    return target


def to_tensor(data: Any, dtype: Any = None, place: Any = None) -> Traced:
    """Paddle's own rounds float64 to float32 in a graph."""
    array = np.asarray(data)
    if not isinstance(data, (np.ndarray, np.generic)) and array.dtype == np.float64:
        array = array.astype(paddle.get_default_dtype())
    own = getattr(paddle, array.dtype.name)
    if array.dtype.kind == "f" and np.isnan(array).any():
        gaps: Any = to_tensor(np.where(np.isnan(array), math.inf, 0).astype(array.dtype))
        made = to_tensor(np.where(np.isnan(array), math.inf, array).astype(array.dtype)) - gaps
        return made.astype(own if dtype is None else dtype)  # type: ignore[no-any-return]
    wide = {"f": paddle.float64, "c": own}.get(array.dtype.kind, paddle.int64)
    if array.size < 2 and array.dtype.kind != "c":
        made = _C_ops.full(array.shape, array.item() if array.size else 0, wide, graph_place())
    else:
        items = array.astype(str(wide).rpartition(".")[2].lower()).reshape(-1).tolist()
        made = _C_ops.assign_value(array.shape, wide, items, graph_place())
    return Traced(made.astype(own if dtype is None else dtype))
