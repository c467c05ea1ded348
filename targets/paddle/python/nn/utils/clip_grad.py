"""Limiting gradients."""

from __future__ import annotations

import functools
import math
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ..._operands import (
    COMPLEXES,
    HALVES,
    cast,
    elementwise,
    float32,
    promote_types,
    real_type,
    widened,
)
from ..._vector_norm import vector_norm
from ..._writing import write


def _listed(given: Any) -> list[Tensor]:
    return [given] if isinstance(given, Tensor) else list(given)


def _gradients(parameters: Any) -> list[Tensor]:
    found = (each.grad for each in _listed(parameters))
    return [each.detach() for each in found if each is not None]


def get_total_norm(
    tensors: Any, norm_type: float = 2.0, error_if_nonfinite: bool = False, foreach: Any = None
) -> Tensor:
    listed, p = [each.detach() for each in _listed(tensors)], float(norm_type)
    if not listed:
        return paddle.zeros([], device="cpu")
    dtype = functools.reduce(promote_types, (each.dtype for each in listed))
    wide = [cast(each, float32 if dtype in HALVES else dtype) for each in listed]
    if p == 2 and dtype not in COMPLEXES:
        total = paddle.concat([_C_ops.squared_l2_norm(each) for each in wide]).sum().sqrt()
    else:
        total = vector_norm(paddle.stack([vector_norm(each, p, None) for each in wide]), p, None)
    if error_if_nonfinite and not math.isfinite(total):
        raise RuntimeError(f"the total norm is {float(total)}, so the gradients cannot be clipped")
    return cast(total, real_type(dtype))


def _scale(gradients: list[Tensor], max_norm: float, total_norm: Tensor) -> None:
    factor = (float(max_norm) / (widened(total_norm) + 1e-6)).clip(max=1.0)
    for each in gradients:
        if each.dtype is factor.dtype and each.is_contiguous():
            _C_ops.multiply_(each, factor)
        else:
            write(each, elementwise(paddle.multiply, each, factor))


def clip_grads_with_norm_(
    parameters: Any, max_norm: float, total_norm: Tensor, foreach: Any = None
) -> None:
    _scale(_gradients(parameters), max_norm, total_norm.detach())


def clip_grad_norm_(
    parameters: Any,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: Any = None,
) -> Tensor:
    gradients = _gradients(parameters)
    total = get_total_norm(gradients, norm_type, error_if_nonfinite)
    _scale(gradients, max_norm, total)
    return total


clip_grad_norm = clip_grad_norm_


def clip_grad_value_(parameters: Any, clip_value: float, foreach: Any = None) -> None:
    for each in _gradients(parameters):
        write(each, _C_ops.clip(widened(each), -float(clip_value), float(clip_value)))
