"""Looking rows up in a table."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._operands import cast, constant, count, needs_gradient, widened
from ..._vector_norm import vector_norm
from ..._writing import write
from ._shared import at_least, checked, choose, floating, gradient_only, raise_bad_index, table


def padding_row(padding_idx: int | None, rows: int) -> int | None:
    if padding_idx is not None and not -rows <= padding_idx < rows:
        raise AssertionError(f"padding_idx {padding_idx} is not one of the {rows} rows")
    return None if padding_idx is None else padding_idx % rows


def _shorten_rows(weight: Tensor, indices: Tensor, max_norm: float, norm_type: float) -> None:
    with paddle.no_grad():
        wide, used = widened(weight), paddle.unique(indices)
        rows = paddle.gather(wide, used)
        norms = vector_norm(rows, norm_type, 1, True)
        rows = rows * choose(norms > max_norm, max_norm / (norms + 1e-7), 1)
        write(weight, paddle.scatter(wide, used, rows))


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The gradient is dense, whatever `sparse` says."""
    if len(weight.shape) != 2:
        raise RuntimeError(f"the weight must be a matrix, not of shape {list(weight.shape)}")
    indices, (rows, width) = checked(input), weight.shape
    padding_idx = padding_row(padding_idx, rows)
    if width == 0 or 0 in indices.shape:
        return constant([*indices.shape, width], 0, weight.dtype, weight)
    try:
        if max_norm is not None:
            _shorten_rows(weight, indices, max_norm, norm_type)
        # Given the padding index, the kernel would read zeros there instead of the row.
        found = _C_ops.embedding(indices, weight, -1, False)
    except ValueError as error:
        raise_bad_index(error, "an index", rows)
    if (padding_idx is None and not scale_grad_by_freq) or not needs_gradient(weight):
        return found
    found = widened(found)
    if scale_grad_by_freq:
        counts = paddle.gather(paddle.bincount(indices.flatten()), indices.flatten())
        shares = cast(counts, found.dtype).reciprocal().reshape([*indices.shape, 1])
        found = found.detach() + gradient_only(found) * shares
    if padding_idx is not None:
        is_padding = _C_ops.equal(indices, table(indices, np.int64, padding_idx))
        found = choose(is_padding.unsqueeze(-1), found.detach(), found)
    return cast(found, weight.dtype)


def _bag_of_each(input: Tensor, offsets: Any, include_last_offset: bool) -> tuple[Tensor, int]:
    """And the number of bags. What follows the last offset is in one more, which is dropped."""
    if input.ndim not in (1, 2) or (input.ndim == 1) != (offsets is not None and offsets.ndim == 1):
        raise ValueError("give a matrix of indices, or a vector of them with a vector of offsets")
    places = _C_ops.cumsum(paddle.ones_like(input, "int64").flatten(), 0, False, False, False) - 1
    if input.ndim == 2:
        return places // input.shape[1], input.shape[0]
    bags = paddle.searchsorted(cast(offsets, paddle.int64), places, right=True) - 1
    return bags, offsets.shape[0] - include_last_offset


@floating
def _pooled_bags(rows: Tensor, bags: Tensor, total: int, mode: str) -> Tensor:
    zeros = constant([total + 1, rows.shape[1]], 0, rows.dtype, rows.detach())
    if mode == "max":
        spread = bags.unsqueeze(1).expand(rows.shape)
        best = _C_ops.put_along_axis(zeros - math.inf, spread, rows.detach(), 0, "amax", True)
        places = table(rows, np.arange, len(rows)).unsqueeze(1).expand(rows.shape)
        places = choose(rows == paddle.gather(best, bags), places, len(rows))
        nowhere = cast(zeros, paddle.int64) + len(rows)
        first = _C_ops.put_along_axis(nowhere, spread, places, 0, "amin", True)
        return _C_ops.take_along_axis(paddle.concat([rows, zeros[:1]]), first, 0)[:total].clone()
    sums = _C_ops.index_add(zeros, bags, rows, 0)
    if mode == "mean":
        sizes = cast(paddle.bincount(bags, minlength=total + 1), rows.dtype)
        sums = sums / at_least(sizes, 1).unsqueeze(1)
    return sums[:total].clone()


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    if input.is_floating_point() and not weight.is_floating_point():  # Their order before 0.4.
        input, weight = weight, input
    if mode not in ("sum", "mean", "max") or (mode == "max" and (scale_grad_by_freq or sparse)):
        raise ValueError(f"the mode {mode!r} is unknown, or does not go with these options")
    if per_sample_weights is not None and per_sample_weights.shape != input.shape:
        raise ValueError("per_sample_weights must have the shape of the input")
    if per_sample_weights is not None and mode != "sum":
        raise NotImplementedError("per_sample_weights go only with mode='sum'")
    bags, total = _bag_of_each(input, offsets, include_last_offset)
    if count(input) == 0:
        return constant([total, weight.shape[1]], 0, weight.dtype, weight)
    indices = input.flatten()
    rows = embedding(indices, weight, None, max_norm, norm_type, scale_grad_by_freq)
    if per_sample_weights is not None:
        rows = cast(widened(rows) * widened(per_sample_weights).reshape([-1, 1]), weight.dtype)
    if padding_idx is not None:
        bags = choose(indices == padding_row(padding_idx, weight.shape[0]), total, bags)
    return _pooled_bags(rows, bags, total, mode)


def one_hot(input: Tensor, num_classes: int = -1) -> Tensor:
    if input.dtype != paddle.int64 or (count(input) == 0 and num_classes <= 0):
        raise RuntimeError("one_hot takes int64 indices, and num_classes if there are none")
    classes = int(input.max()) + 1 if num_classes == -1 else int(num_classes)
    if count(input) == 0:
        return constant([*input.shape, classes], 0, paddle.int64, input)
    try:
        return cast(_C_ops.one_hot(input, classes), paddle.int64)
    except ValueError as error:
        raise RuntimeError(f"a class is not in the range from 0 to {classes - 1}") from error
