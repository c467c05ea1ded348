"""Models around each port's public API, as its user would write them to export it.

Each has layers on both sides of the package's call, and its inputs have a dynamic first size.
"""

import importlib
import importlib.util
import sys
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


def _mmcv_module(name: str) -> Any:
    """One file of mmcv.ops. The `__init__.py` files above it would import OpenCV and PyTorch."""
    for package in ("mmengine", "mmengine.utils", "mmcv", "mmcv.utils", "mmcv.ops"):
        if package not in sys.modules:
            spec = importlib.util.find_spec(package)
            sys.modules[package] = importlib.util.module_from_spec(spec)
    decorator = importlib.import_module("mmengine.utils.misc").deprecated_api_warning
    sys.modules["mmengine.utils"].deprecated_api_warning = decorator
    return importlib.import_module(f"mmcv.ops.{name}")


def _boxes(count: int) -> Any:
    corners = np.abs(_normal(count, 2))
    return np.concatenate([corners, corners + 4], axis=1)


class Nms(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.nms = _mmcv_module("nms").nms
        self.before, self.after = nn.Linear(3, 1), nn.Linear(5, 2)

    def forward(self, boxes: Any, features: Any) -> Any:
        detections, kept = self.nms(boxes, self.before(features).flatten(), 0.6)
        return self.after(detections), kept

    @staticmethod
    def inputs(batch: int) -> list[Any]:
        return [_boxes(batch), _normal(batch, 3)]


class RoiAlign(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.align = _mmcv_module("roi_align").RoIAlign(3)
        self.before, self.after = nn.Conv2D(3, 4, 3), nn.Conv2D(4, 2, 3)

    def forward(self, images: Any, regions: Any) -> Any:
        return self.after(self.align(self.before(images), regions))

    @staticmethod
    def inputs(batch: int) -> list[Any]:
        owners = np.arange(2 * batch, dtype="float32").reshape(-1, 1) % batch
        return [_normal(batch, 3, 12, 14), np.concatenate([owners, _boxes(2 * batch)], axis=1)]


MODELS: dict[str, list[Callable[[], Any]]] = {
    "torch-scatter": [ScatterMax],
    "spatial-correlation-sampler": [Correlation],
    "mmcv": [Nms, RoiAlign],
}
