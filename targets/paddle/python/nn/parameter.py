"""`torch.nn.parameter`: tensors that a module registers when they are assigned to it."""

from __future__ import annotations

import copy
from typing import Any

import paddle
from paddle import Tensor

from .. import devices, tensors
from .._writing import same_memory

NativeParameter = paddle.nn.Parameter


def _alias(tensor: Tensor) -> Tensor:
    return same_memory(tensor) if 0 not in tensor.shape else tensor.detach().clone()


def replace_data(tensor: Tensor, data: Tensor) -> None:
    """Gives a tensor other memory. Its aliases keep the old, and its holders see the new."""
    _alias(data)._share_underline_tensor_to(tensor)


class _AnyParameter(type(NativeParameter)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return type.__instancecheck__(NativeParameter if cls is Parameter else cls, instance)


class Parameter(NativeParameter, metaclass=_AnyParameter):  # type: ignore[misc, valid-type]
    """Unlike Paddle's, it is still a parameter, of its own class, once copied or pickled."""

    # Subclasses that were written for PyTorch pass their data to __new__, not to __init__.
    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        data = paddle.empty([0], device="cpu") if data is None else data
        if not isinstance(data, Tensor):
            raise TypeError(f"a parameter is made of a tensor, not of {type(data).__name__}")
        if requires_grad and not (data.is_floating_point() or data.is_complex()):
            raise RuntimeError(f"a parameter of type {data.dtype} cannot require a gradient")
        self = NativeParameter.__new__(cls)
        NativeParameter.__init__(self, _alias(data), bool(requires_grad))
        return self

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __deepcopy__(self, memo: dict[int, Any]) -> Parameter:
        twin = memo[id(self)] = _rebuild(type(self), self.detach().clone(), self.trainable)
        twin.__dict__.update(copy.deepcopy(vars(self), memo))
        return twin

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.detach(), self.trainable), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


def _rebuild(kind: type, data: Tensor, requires_grad: bool) -> Parameter:
    return Parameter.__new__(kind, data, requires_grad)  # type: ignore[no-any-return]


class _AnyBuffer(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and hasattr(instance, "_is_buffer")


class Buffer(metaclass=_AnyBuffer):
    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        data = paddle.empty([0], device="cpu") if data is None else data
        buffer = data.detach()
        buffer.stop_gradient = data.stop_gradient
        buffer._is_buffer, buffer.persistent = True, persistent
        return buffer


def allocate(shape: Any, device: Any = None, dtype: Any = None) -> Tensor:
    place = devices.place_for(device)
    if any(size < 0 for size in shape):
        raise RuntimeError(f"the shape {tuple(shape)} has a negative size")
    return paddle.empty([int(size) for size in shape], dtype, device=place)


def new_parameter(shape: Any, device: Any = None, dtype: Any = None) -> Parameter:
    return Parameter(allocate(shape, device, dtype))


class UninitializedParameter(Parameter):
    """A parameter that has no shape until a lazy layer sees its first input."""

    def __new__(cls, requires_grad: bool = True, device: Any = None, dtype: Any = None) -> Any:
        return super().__new__(cls, allocate([0], device, dtype), requires_grad)

    def materialize(self, shape: Any, device: Any = None, dtype: Any = None) -> None:
        empty = allocate(shape, self.place, self.dtype)
        replace_data(self, tensors.to(empty, device=device, dtype=dtype))
        self.__class__ = Parameter


def is_lazy(param: object) -> bool:
    return isinstance(param, UninitializedParameter)
