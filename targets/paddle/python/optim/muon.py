"""Muon: momentum whose matrix is made nearly orthogonal."""

from __future__ import annotations

import math

import paddle
from paddle import Tensor

from .._operands import cast, widened
from ._options import check_not_negative
from ._stepping import Options, PerParameter, State, blend, descend, filled, with_decay
from .optimizer import ParamsT


class Muon(PerParameter):
    _takes_complex = False

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        weight_decay: float = 0.1,
        momentum: float = 0.95,
        nesterov: bool = True,
        ns_coefficients: tuple[float, float, float] = (3.4445, -4.775, 2.0315),
        eps: float = 1e-7,
        ns_steps: int = 5,
        adjust_lr_fn: str | None = None,
    ) -> None:
        numbers = {"lr": lr, "weight_decay": weight_decay, "momentum": momentum}
        check_not_negative(**numbers)
        if adjust_lr_fn not in (None, "original", "match_rms_adamw"):
            raise ValueError(f"adjust_lr_fn is 'original' or 'match_rms_adamw', not {adjust_lr_fn}")
        defaults = dict(
            numbers,
            nesterov=nesterov,
            ns_coefficients=ns_coefficients,
            eps=eps,
            ns_steps=ns_steps,
            adjust_lr_fn=adjust_lr_fn,
        )
        super().__init__(params, defaults)
        for parameter in (each for group in self.param_groups for each in group["params"]):
            if parameter.ndim != 2:
                raise ValueError(f"Muon takes matrices, not a tensor of {list(parameter.shape)}")

    def _begin(self, parameter: Tensor, state: State, options: Options) -> None:
        state["momentum_buffer"] = filled(parameter)

    def _update(self, value: Tensor, gradient: Tensor, state: State, options: Options) -> None:
        momentum, (rows, columns) = options["momentum"], value.shape
        direction = blend(state["momentum_buffer"], gradient, 1 - momentum)
        if options["nesterov"]:
            direction = blend(gradient.clone(), direction, momentum)
        if rows > columns:
            direction = _orthogonalized(direction.T, options).T
        else:
            direction = _orthogonalized(direction, options)
        if options["adjust_lr_fn"] == "match_rms_adamw":
            adjustment = 0.2 * math.sqrt(max(rows, columns))
        else:
            adjustment = math.sqrt(max(1, rows / columns))
        with_decay(value, gradient, options, decoupled=True)
        descend(value, cast(direction, value.dtype), options["lr"] * adjustment)


def _rounded(tensor: Tensor) -> Tensor:
    return widened(cast(tensor, paddle.bfloat16))


def _orthogonalized(wide: Tensor, options: Options) -> Tensor:
    """The Newton-Schulz iteration, with every result rounded to bfloat16 as PyTorch's is."""
    if options["ns_steps"] >= 100:
        raise ValueError(f"ns_steps must be less than 100, and is {options['ns_steps']}")
    linear, cubic, quintic = options["ns_coefficients"]
    matrix = _rounded(wide)
    norm = cast(matrix, paddle.float32).square().sum().sqrt().clip(options["eps"])
    matrix = _rounded(matrix / _rounded(norm))
    for _ in range(options["ns_steps"]):
        gram = _rounded(paddle.matmul(matrix, matrix, transpose_y=True))
        factor = _rounded(paddle.addmm(gram, gram, gram, beta=cubic, alpha=quintic))
        matrix = _rounded(paddle.addmm(matrix, factor, matrix, beta=linear))
    return matrix
