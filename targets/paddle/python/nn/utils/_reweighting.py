"""Weight and spectral normalisation, as hooks that work a weight out before each call."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from ..._graph import traced
from ..._vector_norm import vector_norm
from ..._writing import write
from .. import functional as F
from .. import init
from ..functional._shared import precise
from ..parameter import Parameter, allocate


@precise
def lengths_along(weight: Tensor, dim: int | None) -> Tensor:
    """A norm for each index of `dim`. With None or -1, one for all."""
    if dim is None or dim == -1:
        return vector_norm(weight, 2, None)
    others = [axis for axis in range(weight.ndim) if axis != dim % weight.ndim]
    return vector_norm(weight, 2, others, True) if others else weight.abs()


@precise
def with_lengths(direction: Tensor, lengths: Tensor, dim: int | None) -> Tensor:
    return direction * (lengths / lengths_along(direction, dim))


def output_dim(module: Any, dim: int | None) -> int:
    return int(getattr(module, "transposed", False)) if dim is None else dim


def as_matrix(weight: Tensor, dim: int) -> Tensor:
    return paddle.moveaxis(weight, dim, 0).reshape([weight.shape[dim], -1])


def random_directions(matrix: Tensor, eps: float) -> list[Tensor]:
    drawn = (init.normal_(allocate([size], matrix.place, matrix.dtype)) for size in matrix.shape)
    return [F.normalize(each, dim=0, eps=eps) for each in drawn]


@traced
def align(matrix: Tensor, source: Tensor, result: Tensor, eps: float) -> None:
    """Half a step of the power iteration."""
    with paddle.no_grad():
        write(result, F.normalize(F.linear(source, matrix), dim=0, eps=eps))


def largest_gain(matrix: Tensor, u: Tensor, v: Tensor) -> Tensor:
    return F.linear(u.clone(), F.linear(v.clone(), matrix))


class _Reweighting:
    name: str
    parts: tuple[str, ...]

    def compute_weight(self, module: Any) -> Tensor:
        raise NotImplementedError

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module))

    def replace(self, module: Any) -> Tensor:
        """Takes the weight out of the module, and returns it."""
        if self.name not in module._parameters:
            raise RuntimeError(f"the module has no parameter {self.name!r}, or it is normalised")
        module.register_forward_pre_hook(self)
        return module._parameters.pop(self.name)

    @classmethod
    def remove(cls, module: Any, name: str) -> Any:
        hooks = module._forward_pre_hooks
        found = [key for key, hook in hooks.items() if isinstance(hook, cls) and hook.name == name]
        if not found:
            raise ValueError(f"the module has no {cls.__name__} of {name!r}")
        hook = hooks.pop(found[0])
        weight = hook.compute_weight(module)
        for part in hook.parts:
            delattr(module, f"{name}_{part}")
        setattr(module, name, Parameter(weight))
        return module


class WeightNorm(_Reweighting):
    parts = ("g", "v")

    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, dim

    def compute_weight(self, module: Any) -> Tensor:
        lengths, direction = (getattr(module, f"{self.name}_{part}") for part in self.parts)
        return with_lengths(direction, lengths, self.dim)


class SpectralNorm(_Reweighting):
    parts = ("orig", "u", "v")

    def __init__(self, name: str, n_power_iterations: int, dim: int, eps: float) -> None:
        if n_power_iterations <= 0:
            raise ValueError(f"n_power_iterations must be positive, not {n_power_iterations}")
        self.name, self.n_power_iterations, self.dim, self.eps = name, n_power_iterations, dim, eps

    def compute_weight(self, module: Any, do_power_iteration: bool = False) -> Tensor:
        weight, u, v = (getattr(module, f"{self.name}_{part}") for part in self.parts)
        matrix = as_matrix(weight, self.dim)
        for _ in range(self.n_power_iterations * do_power_iteration):
            align(matrix.T, u, v, self.eps)
            align(matrix, v, u, self.eps)
        return weight / largest_gain(matrix, u, v)

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module, module.training))


def weight_norm(module: Any, name: str = "weight", dim: int | None = 0) -> Any:
    hook = WeightNorm(name, dim)
    weight = hook.replace(module).detach()
    module.register_parameter(f"{name}_g", Parameter(lengths_along(weight, dim)))
    module.register_parameter(f"{name}_v", Parameter(weight))
    hook(module, None)
    return module


def spectral_norm(
    module: Any,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    hook = SpectralNorm(name, n_power_iterations, output_dim(module, dim), eps)
    weight = hook.replace(module)
    module.register_parameter(f"{name}_orig", weight)
    for part, vector in zip("uv", random_directions(as_matrix(weight, hook.dim), eps)):
        module.register_buffer(f"{name}_{part}", vector)
    setattr(module, name, weight.detach())  # Initialisers write to it.
    return module


def remove_weight_norm(module: Any, name: str = "weight") -> Any:
    return WeightNorm.remove(module, name)


def remove_spectral_norm(module: Any, name: str = "weight") -> Any:
    return SpectralNorm.remove(module, name)
