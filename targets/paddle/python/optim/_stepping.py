"""What the optimizers share that update each parameter on its own."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from .._operands import COMPLEXES, HALVES, cast, dense, float32, float64
from .._writing import write
from ._options import number
from .optimizer import Group, Optimizer

State = dict[str, Any]


class Options(dict[str, Any]):
    """A group's options as plain numbers, during one step."""

    def __init__(self, group: Group) -> None:
        super().__init__((k, number(v)) for k, v in group.items() if not k.startswith("param"))
        self._constants: dict[Any, Tensor] = {}

    def constant(self, value: float, like: Tensor) -> Tensor:
        """For the fused kernels, which take their rate as a tensor."""
        place = like.place  # Neither it nor a dtype is quick to hash.
        key = value, id(like.dtype), -1 if place.is_cpu_place() else place.gpu_device_id()
        made = self._constants.get(key)
        if made is None:
            made = self._constants[key] = _C_ops.full([1], value, like.dtype, place)
        return made


class PerParameter(Optimizer):
    """A subclass says how state begins and how a value changes.

    `_update` sees only dense tensors of float32 or float64, and changes them in place.
    """

    _takes_complex = True
    # The entries of the state that are one number whatever the parameter is.
    _scalars: tuple[str, ...] = ("step",)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        raise NotImplementedError

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        raise NotImplementedError

    def _keeps_state(self, options: Options) -> bool:
        return True

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Older releases of PyTorch saved fewer options, and plain numbers for the scalars."""
        super().__setstate__(state)
        for group in self.param_groups:
            for name, default in self.defaults.items():
                group.setdefault(name, default)
            for saved in (self.state.get(each, {}) for each in group["params"]):
                for name in saved.keys() & self._scalars:
                    if not isinstance(saved[name], Tensor) or not saved[name].place.is_cpu_place():
                        saved[name] = scalar(number(saved[name]))

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with paddle.enable_grad():
            loss = None if closure is None else closure()
        with paddle.no_grad():
            for group in self.param_groups:
                options = Options(group)
                for parameter in group["params"]:
                    if (gradient := parameter.grad) is not None:
                        self._step_one(parameter, gradient, options)
        return loss

    def _step_one(self, parameter: Tensor, gradient: Tensor, options: Options) -> None:
        if not gradient.is_dense():
            raise RuntimeError(f"{type(self).__name__} does not take sparse gradients on Paddle")
        if not self._takes_complex and parameter.dtype in COMPLEXES:
            raise RuntimeError(f"{type(self).__name__} does not take complex parameters")
        state = self.state[parameter] if self._keeps_state(options) else {}
        if not state:
            self._begin(parameter, state, options)
        if options.get("maximize"):
            gradient = -_workable(gradient)
        dtype = parameter.dtype
        if (dtype is float32 or dtype is float64) and parameter.is_contiguous():
            self._update(parameter, gradient, state, options)
            return
        working = {
            name: _workable(each)
            if isinstance(each, Tensor) and name not in self._scalars
            else each
            for name, each in state.items()
        }
        value = _workable(parameter)
        self._update(value, _workable(gradient), working, options)
        write(parameter, _restored(value, parameter))
        for name, each in working.items():
            if state.get(name) is None:
                state[name] = _restored(each, parameter)
            elif each is not state[name]:
                write(state[name], _restored(each, parameter))


def _workable(tensor: Tensor) -> Tensor:
    if tensor.dtype in COMPLEXES:
        return paddle.as_real(dense(tensor)).clone()
    return dense(cast(tensor, paddle.float32) if tensor.dtype in HALVES else tensor)


def _restored(tensor: Tensor, like: Tensor) -> Tensor:
    return paddle.as_complex(tensor) if like.dtype in COMPLEXES else cast(tensor, like.dtype)


def scalar(value: float) -> Tensor:
    """It stays on the CPU, so that reading it does not wait for a GPU."""
    dtype = "float64" if paddle.get_default_dtype() == "float64" else "float32"
    return paddle.full([], value, dtype, device="cpu")


def filled(parameter: Tensor, value: float = 0.0) -> Tensor:
    each = complex(value, value) if parameter.dtype in COMPLEXES else value
    return paddle.full(parameter.shape, each, parameter.dtype, device=parameter.place)


def begin(state: State, parameter: Tensor, *zeros: str) -> None:
    state["step"] = scalar(0)
    state.update((name, filled(parameter)) for name in zeros)


def next_step(state: State) -> float:
    step = state["step"]
    if step.dtype is not float32 or not step.place.is_cpu_place():
        return float(_C_ops.increment_(step, 1.0).item())
    counter = ctypes.c_float.from_address(step.data_ptr())  # Kernels cost more than the update.
    counter.value += 1
    return counter.value


def scale(tensor: Tensor, factor: float) -> Tensor:
    return _C_ops.scale_(tensor, factor, 0.0, True)


def blend(average: Tensor, new: Tensor, weight: float) -> Tensor:
    """Moves a running average toward `new`."""
    return _C_ops.add_(average, (new - average) * weight)


def descend(value: Tensor, direction: Tensor, rate: float) -> None:
    _C_ops.subtract_(value, direction * rate)


def with_decay(
    value: Tensor, gradient: Tensor, options: Options, decoupled: bool = False
) -> Tensor:
    """Applies weight decay, to the value itself if it is decoupled, and returns the gradient."""
    decay = options["weight_decay"]
    if decay and decoupled:
        scale(value, 1 - options["lr"] * decay)
    return _C_ops.add_(value * decay, gradient) if decay and not decoupled else gradient
