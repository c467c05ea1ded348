"""The optimizers that adapt the rate of each element, apart from Adam's family."""

from __future__ import annotations

import math

import paddle
from paddle import Tensor, _C_ops

from ._options import check_not_negative, implementation
from ._stepping import (
    Options,
    PerParameter,
    State,
    begin,
    blend,
    descend,
    filled,
    next_step,
    scale,
    with_decay,
)
from .optimizer import ParamsT


class Adagrad(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        numbers = {
            "lr": lr,
            "lr_decay": lr_decay,
            "eps": eps,
            "weight_decay": weight_decay,
            "initial_accumulator_value": initial_accumulator_value,
        }
        check_not_negative(**numbers)
        chosen = implementation(foreach=foreach, differentiable=differentiable, fused=fused)
        super().__init__(params, dict(numbers, maximize=maximize, **chosen))
        for group in self.param_groups:
            for parameter in group["params"]:
                self._begin(parameter, self.state[parameter], Options(group))

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter)
        state["sum"] = filled(parameter, self.defaults["initial_accumulator_value"])

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        rate = options["lr"] / (1 + (next_step(state) - 1) * options["lr_decay"])
        gradient = with_decay(value, gradient, options)
        total = _C_ops.add_(state["sum"], gradient * gradient)
        descend(value, gradient / (total.sqrt() + options["eps"]), rate)


class RMSprop(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        numbers = {
            "lr": lr,
            "momentum": momentum,
            "alpha": alpha,
            "eps": eps,
            "weight_decay": weight_decay,
        }
        check_not_negative(**numbers)
        chosen = implementation(
            capturable=capturable, foreach=foreach, differentiable=differentiable
        )
        super().__init__(params, dict(numbers, centered=centered, maximize=maximize, **chosen))

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        wanted = {"momentum_buffer": options["momentum"], "grad_avg": options["centered"]}
        begin(state, parameter, "square_avg", *(name for name in wanted if wanted[name]))

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        next_step(state)
        gradient, weight = with_decay(value, gradient, options), 1 - options["alpha"]
        variance = blend(state["square_avg"], gradient * gradient, weight)
        if options["centered"]:
            variance = variance - blend(state["grad_avg"], gradient, weight).square()
        direction = gradient / (variance.sqrt() + options["eps"])
        if options["momentum"]:
            direction = _C_ops.add_(scale(state["momentum_buffer"], options["momentum"]), direction)
        descend(value, direction, options["lr"])


class Adadelta(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        numbers = {"lr": lr, "rho": rho, "eps": eps, "weight_decay": weight_decay}
        check_not_negative(**numbers)
        if rho > 1:
            raise ValueError(f"rho must be at most 1, and is {rho}")
        chosen = implementation(
            capturable=capturable, foreach=foreach, differentiable=differentiable
        )
        super().__init__(params, dict(numbers, maximize=maximize, **chosen))

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter, "square_avg", "acc_delta")

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        next_step(state)
        gradient, eps = with_decay(value, gradient, options), options["eps"]
        squares = blend(state["square_avg"], gradient * gradient, 1 - options["rho"])
        change = ((state["acc_delta"] + eps) / (squares + eps)).sqrt() * gradient
        blend(state["acc_delta"], change * change, 1 - options["rho"])
        descend(value, change, options["lr"])


class Rprop(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        check_not_negative(lr=lr)
        if not 0 < etas[0] < 1 < etas[1]:
            raise ValueError(f"etas must be a factor below 1 and one above it, and are {etas}")
        defaults = dict(
            lr=lr,
            etas=etas,
            step_sizes=step_sizes,
            maximize=maximize,
            **implementation(foreach=foreach, differentiable=differentiable, capturable=capturable),
        )
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter, "prev")
        state["step_size"] = filled(parameter, options["lr"])

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        next_step(state)
        (shrink, grow), size = options["etas"], state["step_size"]
        agreement = gradient * state["prev"]
        has_turned = agreement < 0
        resized = paddle.where(agreement > 0, size * grow, size)
        resized = paddle.where(has_turned, size * shrink, resized)
        paddle.assign(resized.clip(*map(float, options["step_sizes"])), size)
        paddle.assign(
            paddle.where(has_turned, paddle.zeros_like(gradient), gradient), state["prev"]
        )
        _C_ops.subtract_(value, state["prev"].sign() * size)


class Adafactor(PerParameter):
    _takes_complex = False

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        beta2_decay: float = -0.8,
        eps: tuple[float | None, float] = (None, 1e-3),
        d: float = 1.0,
        weight_decay: float = 0.0,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
    ) -> None:
        check_not_negative(lr=lr, eps=min(eps[0] or 0, eps[1]), weight_decay=weight_decay)
        if beta2_decay > 0:
            raise ValueError(f"beta2_decay must not be positive, and is {beta2_decay}")
        if d < 1:
            raise ValueError(f"d must be at least 1, and is {d}")
        numbers = {"lr": lr, "beta2_decay": beta2_decay, "eps": eps, "d": d}
        super().__init__(
            params, dict(numbers, weight_decay=weight_decay, foreach=foreach, maximize=maximize)
        )

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        if parameter.ndim < 2:
            begin(state, parameter, "variance")
        else:
            begin(state, parameter)
            state.update(row_var=filled(parameter[..., :1]), col_var=filled(parameter[..., :1, :]))

    def _step_one(self, parameter: Tensor, gradient: Tensor, options: Options) -> None:
        if options["eps"][0] is None:
            options["eps"] = paddle.finfo(parameter.dtype).eps, options["eps"][1]
        super()._step_one(parameter, gradient, options)

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, (tiny, least_size) = next_step(state), options["eps"]
        rate = max(least_size, _root_mean_square(value)) * min(options["lr"], 1 / math.sqrt(step))
        with_decay(value, gradient, options, decoupled=True)
        squares, weight = gradient * gradient, step ** options["beta2_decay"]
        if gradient.ndim < 2:
            variance = blend(state["variance"], squares, weight)
        else:
            rows = blend(state["row_var"], squares.mean(-1, keepdim=True), weight)
            columns = blend(state["col_var"], squares.mean(-2, keepdim=True), weight)
            variance = rows * columns / rows.mean(-2, keepdim=True).clip(tiny)
        direction = gradient * variance.clip(tiny * tiny).rsqrt()
        descend(value, direction, rate / max(1.0, _root_mean_square(direction) / options["d"]))


def _root_mean_square(tensor: Tensor) -> float:
    return math.sqrt(tensor.square().mean().item())
