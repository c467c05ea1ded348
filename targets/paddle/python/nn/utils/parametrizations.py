"""Weight and spectral normalisation in their newer form, where the weight is a property."""

from __future__ import annotations

import functools
from typing import Any

from paddle import Tensor

from .. import functional as F
from ..module import Module
from . import _reweighting
from .parametrize import register_parametrization


class _WeightNorm(Module):
    def __init__(self, dim: int | None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, weight_g: Tensor, weight_v: Tensor) -> Tensor:
        return _reweighting.with_lengths(weight_v, weight_g, self.dim)

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return _reweighting.lengths_along(weight, self.dim), weight


def _read_older_keys(name: str, state_dict: Any, prefix: str, *rest: Any) -> None:
    for index, part in enumerate(_reweighting.WeightNorm.parts):
        if (older := f"{prefix}{name}_{part}") in state_dict:
            state_dict[f"{prefix}parametrizations.{name}.original{index}"] = state_dict.pop(older)


def weight_norm(module: Any, name: str = "weight", dim: int | None = 0) -> Any:
    module._register_load_state_dict_pre_hook(functools.partial(_read_older_keys, name))
    return register_parametrization(module, name, _WeightNorm(dim))


class _SpectralNorm(Module):
    def __init__(self, weight: Tensor, n_power_iterations: int, dim: int, eps: float) -> None:
        super().__init__()
        self.n_power_iterations, self.dim, self.eps = n_power_iterations, dim, eps
        if weight.ndim > 1:
            matrix = _reweighting.as_matrix(weight.detach(), dim)
            for name, vector in zip(("_u", "_v"), _reweighting.random_directions(matrix, eps)):
                self.register_buffer(name, vector)
            self._iterate(matrix, 15)

    def _iterate(self, matrix: Tensor, steps: int) -> None:
        for _ in range(steps):
            _reweighting.align(matrix, self._v, self._u, self.eps)
            _reweighting.align(matrix.T, self._u, self._v, self.eps)

    def forward(self, weight: Tensor) -> Tensor:
        if weight.ndim == 1:
            return F.normalize(weight, dim=0, eps=self.eps)
        matrix = _reweighting.as_matrix(weight, self.dim)
        self._iterate(matrix, self.n_power_iterations * self.training)
        return weight / _reweighting.largest_gain(matrix, self._u, self._v)

    def right_inverse(self, value: Tensor) -> Tensor:
        return value


def spectral_norm(
    module: Any,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    dim = _reweighting.output_dim(module, dim)
    normalise = _SpectralNorm(getattr(module, name), n_power_iterations, dim, eps)
    return register_parametrization(module, name, normalise)
