"""Normalising over batches, layers, groups, instances and neighbouring channels."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ..._operands import FLOATS, HALVES, cast, constant, count, float32, float64, needs_gradient
from ..._writing import write
from ._average_pooling import avg_pool2d
from ._shared import floating, per_channel, precise, shaped


def scaled(x: Tensor, weight: Tensor | None, bias: Tensor | None, rank: int = 0) -> Tensor:
    """With a rank, the two have a value for each channel."""
    if weight is not None:
        x = x * per_channel(cast(weight, x.dtype), rank)
    return x if bias is None else x + per_channel(cast(bias, x.dtype), rank)


def _check_channels(input: Tensor, *vectors: Tensor | None) -> None:
    shape = input.shape
    if len(shape) < 2:
        raise RuntimeError(f"a tensor of shape {list(shape)} has no channels")
    channels = shape[1:2]
    for each in vectors:
        if each is not None and each.shape != channels:
            raise RuntimeError(f"expected {shape[1]} values, not the shape {list(each.shape)}")


def track(running: Tensor | None, latest: Tensor, momentum: float) -> None:
    if running is None:
        return
    running = running.detach()
    if running.dtype is latest.dtype and running.is_contiguous():
        _C_ops.add_(_C_ops.scale_(running, 1 - momentum, 0.0, True), latest * momentum)
    else:
        write(running, cast(running, latest.dtype) * (1 - momentum) + latest * momentum)


def batch_statistics(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """The normalised batch, with its mean and the reciprocal of its deviation.

    Paddle's kernels keep the biased variance or the unbiased one, by device and size. So they are
    given spares, and the running statistics are worked out here.
    """
    shape, dtype = input.shape, float64 if input.dtype is float64 else float32
    samples = math.prod(shape) // shape[1]
    if samples == 1:  # The kernel would give the input back.
        result = scaled(input - input, weight, bias, input.ndim)
        mean = cast(input, dtype).flatten().clone()
        scale = _C_ops.pow(_C_ops.full([shape[1]], eps, dtype, input.place), -0.5)
    else:
        spares = (_C_ops.full([shape[1]], 0.0, dtype, input.place) for _ in range(2))
        settings = False, 0.0, eps, "NCHW", False, False
        result, _, _, mean, scale, _ = _C_ops.batch_norm(input, *spares, weight, bias, *settings)
    mean, scale = mean.detach(), scale.detach()
    track(running_mean, mean, momentum)
    if running_var is not None:
        unbiased = samples / (samples - 1) if samples > 1 else math.nan
        track(running_var, _C_ops.scale(_C_ops.pow(scale, -2.0), unbiased, -eps, False), momentum)
    return result, mean, scale


def _with_running_statistics(
    input: Tensor, mean: Tensor, variance: Tensor, weight: Any, bias: Any, eps: float
) -> Tensor:
    is_recorded = paddle.is_grad_enabled() and needs_gradient(input, weight)
    if variance.dtype in HALVES:
        mean, variance = cast(mean, float32), cast(variance, float32)
    elif is_recorded:  # A training pass may come before the backward pass.
        mean, variance = mean.clone(), variance.clone()
    settings = not is_recorded, 1.0, eps, "NCHW", True, False
    return _C_ops.batch_norm(input, mean, variance, weight, bias, *settings)[0]


def normalised_batch(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Any, Any]:
    x, shape, dtype = input, input.shape, input.dtype
    if 0 in shape:
        sources = [each for each in (input, weight, bias) if each is not None]
        return constant(shape, 0, dtype, *sources), None, None
    _check_channels(input, running_mean, running_var, weight, bias)
    if dtype not in FLOATS:
        raise NotImplementedError(f"batch_norm does not take tensors of {dtype}")
    if dtype in HALVES:
        x = cast(x, float32) if x.place.is_cpu_place() else x
        weight, bias = (None if each is None else cast(each, float32) for each in (weight, bias))
    x = x if len(shape) <= 5 else x.reshape([*shape[:2], -1])
    # The kernel gives a gradient to both or to neither.
    is_fused = (
        weight is not None and bias is not None and weight.stop_gradient == bias.stop_gradient
    )
    affine = (weight, bias) if is_fused else (None, None)
    mean = scale = None
    if training:
        x, mean, scale = batch_statistics(x, running_mean, running_var, *affine, momentum, eps)
    elif running_mean is None or running_var is None:
        raise RuntimeError("running_mean and running_var are needed unless training is True")
    else:
        x = _with_running_statistics(x, running_mean, running_var, *affine, eps)
    x = x if is_fused else scaled(x, weight, bias, x.ndim)
    return cast(shaped(x, shape), dtype), mean, scale


def _is_usual(input: Tensor, mean: Any, variance: Any, weight: Any, bias: Any) -> bool:
    """Whether the CPU's kernel can take them as they are."""
    if mean is None or variance is None or weight is None or bias is None:
        return False
    return (
        input.dtype is mean.dtype is variance.dtype is float32
        and weight.stop_gradient == bias.stop_gradient
        and input._place_str == "Place(cpu)"
        and mean.is_contiguous()
        and variance.is_contiguous()
    )


def batch_norm(
    input: Tensor,
    running_mean: Any,
    running_var: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    shape = input.shape
    samples = shape[0] * math.prod(shape[2:])
    if training and samples == 1:
        raise ValueError(f"training needs more than one value per channel, not {list(shape)}")
    if eps <= 0:
        raise ValueError(f"eps must be positive, not {eps}")
    given = input, running_mean, running_var, weight, bias
    try:
        if not (samples and 1 < len(shape) <= 5 and _is_usual(*given)):
            return normalised_batch(*given, training, float(momentum), float(eps))[0]
        if not shape[1:2] == running_mean.shape == running_var.shape:
            _check_channels(*given)
        if not training:
            return _with_running_statistics(*given, float(eps))
        # That kernel keeps the biased variance.
        biased = _C_ops.scale(running_var, 1 - 1 / samples, 0.0, True)
        settings = False, 1.0 - momentum, float(eps), "NCHW", False, False
        result = _C_ops.batch_norm(input, running_mean, biased, weight, bias, *settings)[0]
        _C_ops.assign_out_(_C_ops.scale(biased, samples / (samples - 1), 0.0, True), running_var)
        return result
    except ValueError as error:  # A kernel's complaint.
        raise RuntimeError(str(error)) from None


@precise
def _normalised_runs(
    input: Tensor, length: int, weight: Any, bias: Any, eps: float, rank: int = 0
) -> Tensor:
    """Normalises each run of so many elements.

    Unlike Paddle's layer_norm and group_norm, its instance_norm has a second derivative. And the
    backward pass of group_norm divides by the weight, which may be zero.
    """
    shape = input.shape
    if 0 in shape or length == 1:
        return scaled(input * 0.0, weight, bias, rank)
    runs = _C_ops.instance_norm(_C_ops.reshape(input, [1, -1, length, 1]), None, None, float(eps))
    return scaled(_C_ops.reshape(runs, shape), weight, bias, rank)


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    _check_channels(input, weight, bias)
    if num_groups <= 0 or input.shape[1] % num_groups:
        raise RuntimeError(f"{input.shape[1]} channels cannot form {num_groups} equal groups")
    if count(input) == num_groups:
        raise ValueError(f"a group needs more than one value, not the shape {list(input.shape)}")
    length = math.prod(input.shape[1:]) // num_groups
    return _normalised_runs(input, length, weight, bias, eps, input.ndim)


def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, weight, bias, eps=eps)
    if math.prod(input.shape[2:]) == 1:
        raise ValueError(f"an instance needs more than one value, not {list(input.shape)}")
    _check_channels(input, running_mean, running_var, weight, bias)
    if running_mean is not None or running_var is not None:
        x = cast(input.detach(), float64 if input.dtype is float64 else float32).flatten(2)
        track(running_mean, x.mean([0, 2]), momentum)
        track(running_var, paddle.var(x, 2).mean(0), momentum)
    return _normalised_runs(input, math.prod(input.shape[2:]), weight, bias, eps, input.ndim)


def trailing_rank(input: Tensor, normalized_shape: Any, *parameters: Tensor | None) -> int:
    wanted = list(normalized_shape)
    if not wanted or input.shape[-len(wanted) :] != wanted:
        raise RuntimeError(f"the shape {list(input.shape)} does not end in {wanted}")
    for each in parameters:
        if each is not None and each.shape != wanted:
            raise RuntimeError(f"a parameter's shape is {list(each.shape)} and not {wanted}")
    return len(wanted)


@floating
def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    rank, shape = trailing_rank(input, normalized_shape, weight, bias), input.shape
    suits_kernel = rank == 1 < len(shape) and 0 not in shape and 0 <= eps <= 1e-3
    if suits_kernel and not needs_gradient(input, weight, bias):
        return _C_ops.layer_norm(input, weight, bias, float(eps), len(shape) - 1)
    return _normalised_runs(input, math.prod(shape[-rank:]), weight, bias, eps)


@precise
def rms_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    rank = trailing_rank(input, normalized_shape, weight)
    eps = paddle.finfo(input.dtype).eps if eps is None else float(eps)
    power = _C_ops.mean(input * input, list(range(-rank, 0)), True)
    return scaled(input * _C_ops.rsqrt(power + eps), weight, None)


@floating
def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    if input.ndim < 3:
        raise ValueError(f"expected at least 3 dimensions, not {input.ndim}")
    if 0 in input.shape:
        return input
    squares = _C_ops.pad((input * input).flatten(2), [0, 0, size // 2, (size - 1) // 2, 0, 0], 0.0)
    nearby = avg_pool2d(squares, (size, 1), 1).reshape(input.shape)
    return input * (nearby * float(alpha) + float(k)) ** -float(beta)
