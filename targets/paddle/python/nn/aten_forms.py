"""The functions of `torch.nn.functional` as `torch` and `torch.ops.aten` spell them."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import Tensor

from .. import maths, normalising
from .._graph import traced
from .._operands import cast, constant, float32, float64, widened
from . import functional as F
from .functional._grids import MODES, PADDING_MODES
from .functional._max_pooling import scattered
from .functional._normalisation import normalised_batch
from .functional._resizing import blended
from .functional._shared import choose, floating


@traced
def native_batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    given = running_mean, running_var, weight, bias, training, float(momentum), float(eps)
    result, *statistics = normalised_batch(input, *given)
    dtype = input.dtype if weight is None else weight.dtype
    nothing = constant([0], 0, dtype, input.detach())
    mean, scale = (nothing if each is None else cast(each, dtype) for each in statistics)
    return result, mean, scale


@traced
def _native_batch_norm_legit(input: Tensor, weight: Any, bias: Any, *rest: Any) -> Any:
    """With the running statistics, or without."""
    absent: Any = [None] * (5 - len(rest))
    return native_batch_norm(input, weight, bias, *absent, *rest)


@traced
def _batch_norm_with_update(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor,
    running_var: Tensor,
    momentum: float,
    eps: float,
) -> tuple[Tensor, ...]:
    results = native_batch_norm(input, weight, bias, running_mean, running_var, True, momentum, eps)
    return *results, constant([0], 0, paddle.uint8, input)


def batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    given = running_mean, running_var, training, momentum, eps
    return native_batch_norm(input, weight, bias, *given)[0]


def instance_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    given = weight, bias, use_input_stats, momentum, eps
    return F.instance_norm(input, running_mean, running_var, *given)


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> Tensor:
    return F.group_norm(input, num_groups, weight, bias, eps)


def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enable: bool = True,
) -> Tensor:
    return F.layer_norm(input, normalized_shape, weight, bias, eps)


@traced
def native_layer_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    result = F.layer_norm(input, normalized_shape, weight, bias, eps)
    x = cast(input.detach(), float64 if input.dtype is float64 else float32)
    axes, size = list(range(-len(normalized_shape), 0)), math.prod(normalized_shape)
    mean = x.sum(axes, keepdim=True) / float(size or 1)
    variance = (x - mean).square().sum(axes, keepdim=True) * (1 / size if size else math.nan)
    dtype = input.dtype if input.place.is_cpu_place() else x.dtype
    return result, cast(mean, dtype), cast((variance + eps).rsqrt(), dtype)


def constant_pad_nd(input: Tensor, pad: Any, value: Any = 0) -> Tensor:
    return F.pad(input, pad, value=value)


@traced
def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: int,
) -> Tensor:
    given, rank = (input, weight, bias, stride, padding), weight.ndim - 2
    if transposed:
        return getattr(F, f"conv_transpose{rank}d")(*given, output_padding, groups, dilation)
    return getattr(F, f"conv{rank}d")(*given, dilation, groups)


def grid_sampler(
    input: Tensor, grid: Tensor, interpolation_mode: int, padding_mode: int, align_corners: bool
) -> Tensor:
    modes = MODES[interpolation_mode], PADDING_MODES[padding_mode]
    return F.grid_sample(input, grid, *modes, align_corners)


grid_sampler_2d = grid_sampler_3d = grid_sampler


def dropout(input: Tensor, p: float, train: bool) -> Tensor:
    return F.dropout(input, p, train)


@traced
def native_dropout_backward(grad_output: Tensor, mask: Tensor, scale: float) -> Tensor:
    return maths.mul(maths.mul(grad_output, mask), float(scale))


def embedding(
    weight: Tensor,
    indices: Tensor,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    padding = None if padding_idx < 0 else padding_idx
    return F.embedding(indices, weight, padding, scale_grad_by_freq=scale_grad_by_freq)


adaptive_max_pool1d = F.adaptive_max_pool1d_with_indices


@floating
def max_pool2d_with_indices_backward(
    grad_output: Tensor,
    self: Tensor,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    ceil_mode: bool,
    indices: Tensor,
) -> Tensor:
    zeros = constant(self.shape, 0, self.dtype, self, grad_output)
    return scattered(zeros, grad_output, indices, 2, "add")


@traced
def _upsample_bilinear2d_aa(
    input: Tensor,
    output_size: Any,
    align_corners: bool,
    scales_h: Any = None,
    scales_w: float | None = None,
    *,
    scale_factors: Any = None,
) -> Tensor:
    if output_size is None:  # In that overload, the fourth argument is both factors.
        factors = scale_factors or scales_h
        return F.interpolate(input, None, factors, "bilinear", align_corners, antialias=True)
    scales = scales_h, scales_w
    steps = [
        1 / scale if scale else size / new
        for size, new, scale in zip(input.shape[2:], output_size, scales)
    ]
    return blended(input, list(output_size), steps, "bilinear", align_corners, True)


@traced
def _safe_softmax(self: Tensor, dim: int, dtype: Any = None) -> Tensor:
    """Zeros where every score is minus infinity."""
    x = self if dtype is None else cast(self, dtype)
    wide = widened(x)
    is_blind = wide == -math.inf
    is_blind = is_blind.all(dim, keepdim=True) if x.ndim else is_blind
    return cast(choose(is_blind, 0, normalising.softmax(choose(is_blind, 0, wide), dim)), x.dtype)
