"""Adam and its relatives."""

from __future__ import annotations

import functools
import math
import struct
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ._options import check_betas, check_not_negative, implementation
from ._stepping import (
    Options,
    PerParameter,
    State,
    begin,
    blend,
    descend,
    next_step,
    scalar,
    scale,
    with_decay,
)
from .optimizer import ParamsT

Betas = tuple[float, float]


def _common(lr: float, betas: Betas, eps: float, weight_decay: float) -> dict[str, Any]:
    check_not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
    check_betas(betas)
    return {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}


@functools.lru_cache(maxsize=16)
def _as_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


class Adam(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        defaults = dict(
            _common(lr, tuple(betas), eps, weight_decay),  # type: ignore[arg-type]
            amsgrad=amsgrad,
            maximize=maximize,
            **implementation(
                foreach=foreach, capturable=capturable, differentiable=differentiable, fused=fused
            ),
            decoupled_weight_decay=decoupled_weight_decay,
        )
        if not any(all(isinstance(each, kind) for each in betas) for kind in (float, Tensor)):
            raise ValueError(f"betas must be two floats or two tensors, and are {betas}")
        if foreach and any(isinstance(each, Tensor) for each in (lr, *betas)):
            raise ValueError("with foreach, lr and betas must be numbers")
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        largest = ["max_exp_avg_sq"] if options["amsgrad"] else []
        begin(state, parameter, "exp_avg", "exp_avg_sq", *largest)

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, (beta1, beta2) = next_step(state), map(float, options["betas"])
        is_single, amsgrad = value.dtype is paddle.float32, bool(options["amsgrad"])
        # The kernels' own corrections of the bias lose digits. Powers of 0 turn them off, and ours
        # go into the rate and eps. They must cancel the rounding of the kernels' 1 - beta.
        root = math.sqrt(1 - (_as_float32(beta2) if is_single else beta2) ** step)
        correction, power = root / (1 - beta1**step), options.constant(0.0, value)
        rate = options.constant(options["lr"] * correction, value)
        moments = (
            state["exp_avg"],
            state["exp_avg_sq"],
            state["max_exp_avg_sq"] if amsgrad else None,
        )
        # No master weights, and no flag that skips the update.
        operands = rate, *moments, power, power, None, None, beta1, beta2, options["eps"] * root
        # Not lazy, Paddle's usual rows for a thread, one precision, and the powers are left alone.
        modes = False, 1000, False, True, amsgrad
        decay, is_decoupled = options["weight_decay"], options["decoupled_weight_decay"]
        if decay and is_decoupled and is_single:  # The kernel's decay is a float.
            _C_ops.adamw_(value, gradient, *operands, 1.0, decay / correction, True, *modes)
        else:
            _C_ops.adam_(
                value, with_decay(value, gradient, options, is_decoupled), *operands, *modes
            )


class AdamW(Adam):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:
            group["decoupled_weight_decay"] = True


class Adamax(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 2e-3,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        defaults = dict(
            _common(lr, betas, eps, weight_decay),
            maximize=maximize,
            **implementation(foreach=foreach, differentiable=differentiable, capturable=capturable),
        )
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter, "exp_avg", "exp_inf")

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, (beta1, beta2), peak = next_step(state), options["betas"], state["exp_inf"]
        gradient = with_decay(value, gradient, options)
        paddle.assign(paddle.maximum(scale(peak, beta2), gradient.abs() + options["eps"]), peak)
        mean = blend(state["exp_avg"], gradient, 1 - beta1)
        descend(value, mean / peak, options["lr"] / (1 - beta1**step))


def _moments(value: Tensor, gradient: Tensor, state: State, options: Options) -> Tensor:
    """Updates both running moments, and returns the gradient that they took in."""
    beta1, beta2 = options["betas"]
    gradient = with_decay(value, gradient, options, options["decoupled_weight_decay"])
    blend(state["exp_avg"], gradient, 1 - beta1)
    blend(state["exp_avg_sq"], gradient * gradient, 1 - beta2)
    return gradient


class NAdam(PerParameter):
    _scalars = ("step", "mu_product")

    def __init__(
        self,
        params: ParamsT,
        lr: float = 2e-3,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        check_not_negative(momentum_decay=momentum_decay)
        defaults = dict(
            _common(lr, betas, eps, weight_decay),
            momentum_decay=momentum_decay,
            decoupled_weight_decay=decoupled_weight_decay,
            maximize=maximize,
            **implementation(foreach=foreach, capturable=capturable, differentiable=differentiable),
        )
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter, "exp_avg", "exp_avg_sq")
        state["mu_product"] = scalar(1)

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, (beta1, beta2) = next_step(state), options["betas"]
        gradient = _moments(value, gradient, state, options)
        now, ahead = (
            beta1 * (1 - 0.96 ** (each * options["momentum_decay"]) / 2)
            for each in (step, step + 1)
        )
        so_far = scale(state["mu_product"], now).item()
        mean = gradient * ((1 - now) / (1 - so_far))
        mean += state["exp_avg"] * (ahead / (1 - so_far * ahead))
        spread = (state["exp_avg_sq"] / (1 - beta2**step)).sqrt() + options["eps"]
        descend(value, mean / spread, options["lr"])


class RAdam(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        defaults = dict(
            _common(lr, betas, eps, weight_decay),
            maximize=maximize,
            decoupled_weight_decay=decoupled_weight_decay,
            **implementation(foreach=foreach, capturable=capturable, differentiable=differentiable),
        )
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        begin(state, parameter, "exp_avg", "exp_avg_sq")

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, (beta1, beta2) = next_step(state), options["betas"]
        _moments(value, gradient, state, options)
        direction, rate = state["exp_avg"], options["lr"] / (1 - beta1**step)
        # The length of the plain average that the second moment amounts to, in the end and now.
        longest, seen = 2 / (1 - beta2) - 1, 1 - beta2**step
        length = longest - 2 * step * beta2**step / seen
        if length > 5:
            present, final = ((each - 4) * (each - 2) / each for each in (length, longest))
            direction = direction / (state["exp_avg_sq"].sqrt() + options["eps"])
            rate *= math.sqrt(seen * present / final)
        descend(value, direction, rate)
