"""Models around each port's public API, as its user would write them to export it.

Each has layers on both sides of the package's call, and its inputs have a dynamic first size.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from paddle import nn


def _normal(*shape: int) -> Any:
    return np.random.default_rng(shape).normal(size=shape).astype("float32")


class ScatterMax(nn.Layer):
    """With no `dim_size`, the number of groups depends on the data."""

    def __init__(self) -> None:
        from torch_scatter import scatter_max

        super().__init__()
        self.scatter_max = scatter_max
        self.before, self.after = nn.Linear(3, 8), nn.Linear(8, 2)

    def forward(self, x: Any, index: Any) -> Any:
        pooled, winners = self.scatter_max(self.before(x), index, dim=0)
        return self.after(pooled), winners

    @staticmethod
    def inputs(batch: int) -> list[Any]:
        return [_normal(batch, 3), np.arange(batch) * 5 % (batch // 2 + 1)]


class Correlation(nn.Layer):
    def __init__(self) -> None:
        from spatial_correlation_sampler import SpatialCorrelationSampler

        super().__init__()
        self.correlate = SpatialCorrelationSampler(patch_size=3, stride=2)
        self.before, self.after = nn.Conv2D(3, 4, 3), nn.Conv2D(9, 2, 3)

    def forward(self, first: Any, second: Any) -> Any:
        return self.after(self.correlate(self.before(first), self.before(second)).flatten(1, 2))

    @staticmethod
    def inputs(batch: int) -> list[Any]:
        return list(_normal(2, batch, 3, 12, 14))


MODELS: dict[str, list[Callable[[], Any]]] = {
    "torch-scatter": [ScatterMax],
    "spatial-correlation-sampler": [Correlation],
}
