"""A linear layer with int8 weights, on a GPU, that keeps outlier columns in floating point."""

from __future__ import annotations

from typing import Any

from . import _bindings


def llm_int8_linear(
    x: Any, weight: Any, bias: Any, weight_scale: Any, threshold: float = 6.0
) -> Any:
    """`x` is [..., k] in float16 or bfloat16, and `weight` is [n, k] in int8.

    `weight_scale` is [n] in float32, and `bias` [n] in the dtype of `x`, or None.
    No gradient is recorded.
    """
    module = _bindings.module("opferry/bindings/llm_int8_linear.cpp")
    return module.llm_int8_linear(x, weight, bias, weight_scale, threshold)
