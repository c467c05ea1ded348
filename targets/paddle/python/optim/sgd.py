"""Stochastic gradient descent, plain and averaged."""

from __future__ import annotations

import paddle
from paddle import Tensor, _C_ops

from ._options import check_not_negative, implementation
from ._stepping import (
    Options,
    PerParameter,
    State,
    blend,
    descend,
    filled,
    next_step,
    scalar,
    scale,
    with_decay,
)
from .optimizer import ParamsT


class SGD(PerParameter):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        check_not_negative(lr=lr, momentum=momentum, weight_decay=weight_decay)
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("nesterov needs some momentum and no dampening")
        defaults = dict(
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
            **implementation(foreach=foreach, differentiable=differentiable, fused=fused),
        )
        super().__init__(params, defaults)

    def _keeps_state(self, options: Options) -> bool:
        return bool(options["momentum"])

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        """The first gradient begins the momentum."""

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        momentum, velocity = options["momentum"], state.get("momentum_buffer")
        rate, nesterov = options.constant(options["lr"], value), bool(options["nesterov"])
        # The fused kernel holds its factors as floats, which is too coarse for doubles.
        if velocity is not None and not options["dampening"] and value.dtype is paddle.float32:
            decay = ("l2_decay" if options["weight_decay"] else "", options["weight_decay"])
            _C_ops.momentum_(
                value, gradient, velocity, rate, None, momentum, nesterov, *decay, False, 1.0
            )
            return
        direction = with_decay(value, gradient, options)
        if momentum:
            if velocity is None:
                velocity = state["momentum_buffer"] = direction.clone()
            else:
                _C_ops.add_(scale(velocity, momentum), direction * (1 - options["dampening"]))
            direction = direction + velocity * momentum if nesterov else velocity
        _C_ops.sgd_(value, rate, direction, None, False)


class ASGD(PerParameter):
    _scalars = ("step", "eta", "mu")

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        check_not_negative(lr=lr, weight_decay=weight_decay)
        defaults = dict(
            lr=lr,
            lambd=lambd,
            alpha=alpha,
            t0=t0,
            weight_decay=weight_decay,
            maximize=maximize,
            **implementation(foreach=foreach, differentiable=differentiable, capturable=capturable),
        )
        super().__init__(params, defaults)

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        state.update(step=scalar(0), eta=scalar(options["lr"]), mu=scalar(1), ax=filled(parameter))

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        step, rate, weight = next_step(state), state["eta"].item(), state["mu"].item()
        lr, shrinking = options["lr"], options["lambd"]
        gradient = with_decay(value, gradient, options)
        descend(scale(value, 1 - shrinking * rate), gradient, rate)
        if weight == 1:
            paddle.assign(value, state["ax"])
        else:
            blend(state["ax"], value, weight)
        state["eta"].fill_(scalar(lr / (1 + shrinking * lr * step) ** options["alpha"]).item())
        state["mu"].fill_(scalar(1 / max(1, step - options["t0"])).item())
