"""The connectionist temporal classification loss, on Paddle's warp-ctc."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ... import normalising
from ..._operands import cast, dense, needs_gradient, number_of
from ._losses import reduced
from ._shared import at_least, choose, gradient_only, precise


def _lengths(given: Any, batch: int, limit: int) -> Any:
    """PyTorch also reads them on the host."""
    listed = given.tolist() if isinstance(given, Tensor) else [number_of(each) for each in given]
    lengths = np.array(listed, np.int64).reshape(-1)
    if len(lengths) != batch or lengths.min() < 0 or lengths.max() > limit:
        raise RuntimeError(f"expected {batch} lengths up to {limit}, not {lengths.tolist()}")
    return lengths


def _padded_labels(targets: Tensor, lengths: Any) -> Any:
    given, is_used = targets.numpy(), np.arange(max(lengths.max(), 1)) < lengths[:, None]
    if given.ndim == 1 and len(given) != lengths.sum():
        raise RuntimeError(f"{len(given)} targets do not add up to the lengths {lengths.tolist()}")
    labels = np.zeros(is_used.shape, np.int32)
    rows = [given] if given.ndim == 1 else [row[:size] for row, size in zip(given, lengths)]
    labels[is_used] = np.concatenate(rows)
    return labels, ((labels[:, 1:] == labels[:, :-1]) & is_used[:, 1:]).sum(1)


@precise
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    x = log_probs if log_probs.ndim == 3 else log_probs.unsqueeze(1)
    targets = targets if log_probs.ndim == 3 else targets.reshape([1, -1])
    steps, batch, classes = x.shape
    if not 0 <= blank < classes:
        raise RuntimeError(f"the blank, {blank}, is not one of {classes} classes")
    frames = _lengths(input_lengths, batch, steps)
    sizes = _lengths(target_lengths, batch, targets.shape[-1])
    labels, repeats = _padded_labels(targets, sizes)
    if labels.min() < 0 or labels.max() >= classes:
        raise RuntimeError(f"a target is not one of {classes} classes")

    def placed(array: Any) -> Tensor:
        return paddle.to_tensor(array, place=x.place)

    is_possible = sizes + repeats <= frames
    is_counted = placed((np.arange(steps)[:, None] < frames) & is_possible)
    # The kernel needs labels that it can align, and it normalises each frame once more.
    is_aligned = is_possible & (sizes > 0)
    given = placed(labels), placed(np.maximum(frames, 1)), placed(np.where(is_aligned, sizes, 1))
    wide = dense(cast(x, paddle.float64))  # It works with probabilities, which would underflow.
    losses = cast(_C_ops.warpctc(wide, *given, blank, False).reshape([batch]), x.dtype)
    if not is_aligned.all():
        blanks = choose(is_counted, normalising.log_softmax(x, 2)[:, :, blank], 0)
        losses = choose(placed(is_aligned), losses, -blanks.sum(0))
    excess = paddle.logsumexp(x.detach(), 2)
    if needs_gradient(x):
        powers = x.detach().exp()
        slopes = powers / excess.exp().unsqueeze(2) - powers
        excess = excess + (gradient_only(at_least(x, -1e30)) * slopes).sum(2)
    losses = losses - choose(is_counted, excess, 0).sum(0)
    losses = choose(placed(is_possible), losses, 0 if zero_infinity else math.inf)
    if reduction == "mean":
        losses = losses / cast(placed(np.maximum(sizes, 1)), x.dtype)
    return reduced(losses if log_probs.ndim == 3 else losses.reshape([]), reduction)
