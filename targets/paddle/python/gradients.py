"""A tensor's `grad` and `data`, and whether gradients are recorded."""

from __future__ import annotations

import copy
import functools
import inspect
import threading
from typing import Any

import paddle
from paddle import Tensor

from ._graph import TENSORS, ExportError, mode, opaque, rewritten, traced
from ._operands import Operation, dense
from ._writing import same_memory
from .tensors import requires_grad_


@opaque
def grad(value: Any) -> Any:
    """Paddle's is the very object that it frees or overwrites when the gradient is replaced."""
    if mode._dygraph_tracer_ is None and isinstance(value, TENSORS):
        raise ExportError("grad cannot be exported: a graph's tensors have none")
    found = value.grad
    if not isinstance(value, Tensor) or found is None:
        return found
    return same_memory(found) if found.is_dense() else found


@opaque
def data(value: Any) -> Any:
    if mode._dygraph_tracer_ is None and isinstance(value, TENSORS):
        return paddle.jit.dy2static.Ld(value).detach()
    return same_memory(value) if isinstance(value, Tensor) else value.data


def set_gradient(tensor: Tensor, gradient: Tensor | None) -> None:
    if gradient is not None and (gradient.dtype, gradient.shape) != (tensor.dtype, tensor.shape):
        raise RuntimeError("a gradient must have the dtype and the shape of its tensor")
    kept = None if gradient is None else same_memory(dense(gradient.detach()))
    if tensor.grad is not None:
        tensor.clear_gradient(False)
    if kept is not None:
        tensor.grad = kept  # That copies it.
        tensor.grad.get_tensor()._share_data_with(kept.get_tensor())


class _Assigned:
    def __init__(self, tensor: Tensor) -> None:
        vars(self)["tensor"] = tensor

    def __setattr__(self, name: str, value: Any) -> None:
        tensor = vars(self)["tensor"]
        if name == "grad":
            set_gradient(tensor, value)
        else:
            same_memory(value)._share_underline_tensor_to(tensor)


@opaque
def assigned(value: Any) -> Any:
    """For `assigned(x).grad = y` and `assigned(x).data = y`."""
    if mode._dygraph_tracer_ is None and isinstance(value, TENSORS):
        raise ExportError("an assignment to data or grad cannot be exported; use copy_")
    return _Assigned(value) if isinstance(value, Tensor) else value


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    """Paddle's tensors leave their gradients behind. PyTorch's parameters do too."""
    copies: dict[int, Any] = {} if memo is None else memo
    known = len(copies.get(id(copies), ()))
    result = copy.deepcopy(x, copies)
    for original in copies.get(id(copies), ())[known:]:
        if type(original) is Tensor and original.grad is not None:
            set_gradient(copies[id(original)], original.grad.clone())
    return result


class _AnyTensor(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, (Tensor, paddle.pir.Value))


@traced
def _as_variable(data: Tensor, requires_grad: bool) -> Tensor:
    return requires_grad_(data.detach(), requires_grad)


class Variable(metaclass=_AnyTensor):
    def __new__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Any:
        return _as_variable(data, requires_grad)


class _State(threading.local):
    is_inference = False


_state = _State()


class _Mode:
    """A context manager and a decorator. A generator has the mode only while it runs."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls()(args[0]) if args and callable(args[0]) else super().__new__(cls)  # type: ignore[call-arg]

    def __init__(self, is_enabled: bool, is_inference: bool | None = None) -> None:
        self._mode = is_enabled, is_inference
        self._before: list[tuple[bool, bool]] = []

    def __enter__(self) -> None:
        self._before.append((paddle.is_grad_enabled(), _state.is_inference))
        _switch(*self._mode)

    def __exit__(self, *exception: object) -> None:
        _switch(*self._before.pop())

    def __call__(self, function: Operation) -> Operation:
        def run(step: Operation, /, *args: Any, **kwargs: Any) -> Any:
            with _Mode(*self._mode):
                return step(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Any:
            generator = function(*args, **kwargs)
            resume, given = generator.send, None
            while True:
                try:
                    item = run(resume, given)
                except StopIteration as end:
                    return end.value
                try:
                    resume, given = generator.send, (yield item)
                except BaseException as error:
                    resume, given = generator.throw, error

        def call(*args: Any, **kwargs: Any) -> Any:
            step = rewritten(function) if mode._dygraph_tracer_ is None else function
            return run(step, *args, **kwargs)

        is_generator = inspect.isgeneratorfunction(function)
        wrapper: Operation = functools.wraps(function)(generate if is_generator else call)
        paddle.jit.not_to_static(wrapper)
        return wrapper


def _switch(is_enabled: bool, is_inference: bool | None) -> None:
    paddle.base.core._set_has_grad(is_enabled)
    if is_inference is not None:
        _state.is_inference = is_inference


class no_grad(_Mode):
    def __init__(self, orig_func: Any = None) -> None:
        super().__init__(False)


class enable_grad(_Mode):
    def __init__(self, orig_func: Any = None) -> None:
        super().__init__(True)


class inference_mode(_Mode):
    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode, bool(mode))


class set_grad_enabled(_Mode):
    """It takes effect at once, unless it turns out to be a decorator."""

    def __init__(self, mode: bool) -> None:
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        if not self._before:
            super().__enter__()

    def __call__(self, function: Operation) -> Operation:
        self.__exit__()
        return super().__call__(function)


def is_inference_mode_enabled() -> bool:
    return _state.is_inference
