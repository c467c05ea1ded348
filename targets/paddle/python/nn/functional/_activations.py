"""Activation functions, with PyTorch's gradients where they have a kink."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ... import normalising
from ..._operands import (
    HALVES,
    Operation,
    cast,
    count,
    filled,
    float32,
    float64,
    floating_type,
    needs_gradient,
    wrap_dim,
)
from ..._writing import update
from ._shared import choose, floating, gradient_only, numeric, per_channel, real

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805
# The nodes that neither keep their result for the backward pass nor give a view.
_FORGETFUL = frozenset(
    f"{name}GradNode"
    for name in (
        *("Add", "Subtract", "Multiply", "Scale", "Where", "Concat", "Gather", "BatchNorm"),
        *("Conv2d", "Conv3d", "Conv2dTranspose", "DepthwiseConv2d", "LinearV2", "Matmul"),
    )
)


def _is_overwritable(input: Tensor) -> bool:
    """Whether Paddle's own in-place kernels do with it as PyTorch's would."""
    if input.stop_gradient:
        return bool(input.is_contiguous())
    return not input.is_leaf and input.grad_fn.name() in _FORGETFUL and input.is_contiguous()


def applied(kernel: Operation, input: Tensor, inplace: bool, *settings: Any) -> Tensor:
    if not inplace:
        return kernel(input, *settings)
    if input.is_leaf and needs_gradient(input):
        raise RuntimeError("a leaf tensor that requires grad is used in an in-place operation")
    if needs_gradient(input) and input.dtype is float32 and _is_overwritable(input):
        # Of Paddle's ways to overwrite a tensor, this one has a second derivative.
        never = filled(input.shape, False, paddle.bool, input.place)
        return _C_ops.where_(never, input, kernel(input.clone(), *settings))
    return update(input, kernel, *settings)


@numeric
def _relu(input: Tensor) -> Tensor:
    """The kernel turns NaN into 0. Clipping does not, but has another gradient at zero."""
    return _C_ops.clip(input, 0.0, math.inf) if input.stop_gradient else _C_ops.relu(input)


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    if not inplace:
        return _relu(input)
    has_kernel = input.dtype is float32 or (input.dtype in HALVES and input.is_cuda)
    if not has_kernel or not _is_overwritable(input):
        return applied(_relu, input, inplace)
    return _C_ops.clip_(input, 0.0, math.inf) if input.stop_gradient else _C_ops.relu_(input)


@floating
def _leaky_relu(input: Tensor, slope: float) -> Tensor:
    if needs_gradient(input):  # At zero, the kernel's gradient is 1 and not the slope.
        return _C_ops.where(_C_ops.greater_than(input, real(input, 0)), input, input * slope)
    return _C_ops.leaky_relu(input, slope)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    return applied(_leaky_relu, input, inplace, float(negative_slope))


@floating
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.ndim > 1 or count(weight) not in (1, channels):
        raise RuntimeError(f"a weight of shape {list(weight.shape)} has no slope for each channel")
    slopes = weight.reshape([]) if count(weight) == 1 else per_channel(weight, input.ndim)
    return choose(input > real(input, 0), input, input * cast(slopes, input.dtype))


@floating
def _rrelu(input: Tensor, lower: float, upper: float) -> Tensor:
    slopes = _C_ops.uniform(input.shape, input.dtype, lower, upper, 0, input.place)
    return choose(input > real(input, 0), input, input * slopes)


def rrelu(
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    inplace: bool = False,
) -> Tensor:
    if lower > upper:
        raise RuntimeError(f"the range from {lower} to {upper} is empty")
    if not training or lower == upper:
        return leaky_relu(input, (lower + upper) / 2, inplace)
    return applied(_rrelu, input, inplace, float(lower), float(upper))


@numeric
def _hardtanh(input: Tensor, low: float, high: float) -> Tensor:
    if input.dtype is not float64:  # The kernel's bounds have single precision.
        return _C_ops.hardtanh(input, low, high)
    x = input.detach()
    return choose((x > low) & (x < high), input, _C_ops.clip(x, low, high))


def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    if min_val > max_val:
        raise ValueError(f"min_val, {min_val}, is greater than max_val, {max_val}")
    return applied(_hardtanh, input, inplace, float(min_val), float(max_val))


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_hardtanh, input, inplace, 0.0, 6.0)


@floating
def _elu(input: Tensor, alpha: float) -> Tensor:
    if input.dtype is not float64 and alpha > 0:
        return _C_ops.elu(input, alpha)
    return choose(input > real(input, 0), input, _C_ops.elu(input, 1.0) * alpha)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    return applied(_elu, input, inplace, float(alpha))


@floating
def _selu(input: Tensor) -> Tensor:
    return _elu(input, _SELU_ALPHA) * _SELU_SCALE


def selu(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_selu, input, inplace)


@floating
def _celu(input: Tensor, alpha: float) -> Tensor:
    if input.dtype is not float64:
        return _C_ops.celu(input, alpha)
    is_positive = input > real(input, 0)
    return choose(is_positive, input, ((choose(is_positive, 0, input) / alpha).exp() - 1) * alpha)


def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    if alpha == 0:
        raise RuntimeError("celu's alpha must not be zero")
    return applied(_celu, input, inplace, float(alpha))


@numeric
def _threshold(input: Tensor, threshold: float, value: float) -> Tensor:
    return choose(input <= real(input, threshold), float(value), input)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    return applied(_threshold, input, inplace, threshold, value)


@floating
def _silu(input: Tensor) -> Tensor:
    return _C_ops.silu(input)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_silu, input, inplace)


@floating
def _mish(input: Tensor) -> Tensor:
    if needs_gradient(input):  # The kernel has no second derivative.
        return input * _C_ops.tanh(_C_ops.softplus(input, 1.0, 40.0))
    return _C_ops.mish(input, 40.0)


def mish(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_mish, input, inplace)


@floating
def _hardsigmoid(input: Tensor) -> Tensor:
    if input.dtype is float64:
        return _hardtanh(input + 3, 0.0, 6.0) / 6
    return _C_ops.hardsigmoid(input, 1 / 6, 0.5)


def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_hardsigmoid, input, inplace)


@floating
def _hardswish(input: Tensor) -> Tensor:
    return _C_ops.hardswish(input)


def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    return applied(_hardswish, input, inplace)


def relu_(input: Tensor) -> Tensor:
    return relu(input, True)


def leaky_relu_(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    return leaky_relu(input, negative_slope, True)


def rrelu_(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False
) -> Any:
    return rrelu(input, lower, upper, training, True)


def hardtanh_(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    return hardtanh(input, min_val, max_val, True)


def elu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    return elu(input, alpha, True)


def selu_(input: Tensor) -> Tensor:
    return selu(input, True)


def celu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    return celu(input, alpha, True)


def threshold_(input: Tensor, threshold: float, value: float) -> Tensor:
    return applied(_threshold, input, True, threshold, value)


@floating
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f"approximate is 'none' or 'tanh', not {approximate!r}")
    return _C_ops.gelu(input, approximate == "tanh")


@floating
def glu(input: Tensor, dim: int = -1) -> Tensor:
    axis = wrap_dim(dim, input)
    if not input.shape or input.shape[axis] % 2:
        raise RuntimeError(f"dimension {dim} of the shape {list(input.shape)} has no two halves")
    values, gates = paddle.split(input, 2, axis)
    return values * _C_ops.sigmoid(gates)


@floating
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    return _C_ops.softplus(input, float(beta), float(threshold))


@floating
def logsigmoid(input: Tensor) -> Tensor:
    return _C_ops.softplus(input, -1.0, 40.0)


@floating
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    return choose(input.detach().abs() <= real(input, lambd), 0, input)


@floating
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    if lambd < 0:
        raise RuntimeError(f"lambd must not be negative, as {lambd} is")
    return hardshrink(input - _C_ops.clip(input.detach(), -float(lambd), float(lambd)), 0)


def _as_float(input: Tensor) -> Tensor:
    return input if input.is_floating_point() else cast(input, floating_type(input))


@floating
def _unary(input: Tensor, kernel: Operation) -> Tensor:
    return kernel(input)


def sigmoid(input: Tensor) -> Tensor:
    return _unary(_as_float(input), _C_ops.sigmoid)


def tanh(input: Tensor) -> Tensor:
    return _unary(_as_float(input), _C_ops.tanh)


def tanhshrink(input: Tensor) -> Tensor:
    return _unary(_as_float(input), lambda x: x - _C_ops.tanh(x))


def softsign(input: Tensor) -> Tensor:
    return _unary(_as_float(input), lambda x: x / (cast(x.abs(), x.dtype) + 1))


def _class_dim(input: Tensor, dim: int | None) -> int:
    return int(input.ndim not in (0, 1, 3)) if dim is None else dim


def softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    return normalising.softmax(input, _class_dim(input, dim), dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    return normalising.log_softmax(input, _class_dim(input, dim), dtype)


def softmin(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    return softmax(_negated(input), dim, dtype=dtype)


@numeric
def _negated(input: Tensor) -> Tensor:
    return -input


@floating
def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    draws = _C_ops.uniform(logits.shape, float64, 0.0, 1.0, 0, logits.place)
    noise = cast(-(-draws.clip(1e-300, 1 - 2**-53).log()).log(), logits.dtype)
    soft = normalising.softmax((logits + noise) / tau, dim)
    if not hard:
        return soft
    best = soft.argmax(dim, keepdim=True)
    ones = filled(best.shape, 1, soft.dtype, soft.place)
    return paddle.put_along_axis(paddle.zeros_like(soft), best, ones, dim) + gradient_only(soft)
