"""The distinct values of a tensor and where each first appears, as paddle.unique gives them."""

from __future__ import annotations

from typing import Any

from . import _bindings


def unique(
    x: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: str = "int64",
    *,
    padded: bool = False,
) -> Any:
    """The values in ascending order, then those asked for of their first positions, the inverse
    and the counts. Without an `axis`, `x` is flattened.

    With `padded`, a CUDA graph can capture it. Each result is then as long as the input, and one
    more is the number of values.
    """
    if dtype not in ("int32", "int64"):
        raise ValueError(f'dtype must be "int32" or "int64", not {dtype!r}')
    wanted = return_index, return_inverse, return_counts
    module = _bindings.module("opferry/bindings/unique.cpp")
    results = module.unique(x, axis, *wanted, dtype == "int64", padded)
    return results[0] if len(results) == 1 else tuple(results)
