"""Batch normalisation, on one device and across processes."""

from __future__ import annotations

import sys
from typing import Any

import paddle
from paddle import Tensor, _C_ops

from ... import _adjoint
from ..._graph import traced
from ..._operands import cast, count, float32, float64
from .. import functional as F
from .. import init
from ..functional._normalisation import scaled, track
from ..functional._shared import per_channel
from ..module import Module
from ..parameter import allocate, new_parameter
from .utils import listed, settings


class _NormBase(Module):
    _version = 2
    _ranks: tuple[int, ...]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        vector = [num_features], device, dtype
        for name in ("weight", "bias"):
            self.register_parameter(name, new_parameter(*vector) if affine else None)
        counter = (), device, paddle.int64
        buffers = {"running_mean": vector, "running_var": vector, "num_batches_tracked": counter}
        for name, layout in buffers.items():
            self.register_buffer(name, allocate(*layout) if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        if self.track_running_stats:
            init.zeros_(self.running_mean)
            init.ones_(self.running_var)
            init.zeros_(self.num_batches_tracked)

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        if self.affine:
            init.ones_(self.weight)
            init.zeros_(self.bias)

    def _check_input_dim(self, input: Tensor) -> None:
        if len(input.shape) not in self._ranks:
            expected = " or ".join(map(str, self._ranks))
            raise ValueError(f"expected {expected} dimensions, not the shape {list(input.shape)}")

    def extra_repr(self) -> str:
        options = settings(self, "eps", "momentum", "affine", "track_running_stats")
        return listed(self.num_features, *options)

    def _load_from_state_dict(
        self, state_dict: Any, prefix: str, local_metadata: Any, *more: Any, **named: Any
    ) -> None:
        # The counter came with version 2, and a plain dict does not say which version it is.
        if self.track_running_stats and (local_metadata.get("version") or 1) < 2:
            state_dict.setdefault(f"{prefix}num_batches_tracked", self.num_batches_tracked)
        super()._load_from_state_dict(state_dict, prefix, local_metadata, *more, **named)


@traced
def _count(counter: Tensor) -> None:
    _C_ops.increment_(counter, 1.0)


@traced
def _share(counter: Tensor) -> float:
    return 1 / int(counter)


class _BatchNorm(_NormBase):
    def _count_batch(self) -> float:
        """Returns the weight that this batch has in the running statistics."""
        counter = self.num_batches_tracked if self.training and self.track_running_stats else None
        if counter is not None:
            _count(counter)
        if self.momentum is not None:
            return self.momentum
        return 0.0 if counter is None else _share(counter)

    def _running(self) -> tuple[Any, Any]:
        is_frozen = self.training and not self.track_running_stats
        return (None, None) if is_frozen else (self.running_mean, self.running_var)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        mean, variance = self._running()
        options = self.training or mean is None, self._count_batch(), self.eps
        return F.batch_norm(input, mean, variance, self.weight, self.bias, *options)


class BatchNorm1d(_BatchNorm):
    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    _ranks = (5,)


def _distributed() -> Any:
    """That package, if it has joined a group. Only code that has imported it can have done so."""
    found = sys.modules.get(f"{__name__.partition('.')[0]}.distributed")
    return found if found and found.is_initialized() else None


def _summed(values: Tensor, group: Any) -> Tensor:
    total = values.detach().clone()
    _distributed().all_reduce(total, group=group)
    return total


class SyncBatchNorm(_BatchNorm):
    _ranks = tuple(range(2, 10))

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype)
        self.process_group = process_group

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and _distributed()):
            return super().forward(input)
        self._check_input_dim(input)
        x = cast(input, float64 if input.dtype is float64 else float32)
        axes, group = [0, *range(2, x.ndim)], self.process_group
        samples = _summed(paddle.full([1], count(x) // x.shape[1], x.dtype, device=x.place), group)

        def shared_mean(values: Tensor) -> Tensor:
            return _adjoint.apply(_summed, _summed, values.sum(axes), group) / samples

        mean = shared_mean(x)
        centred = x - per_channel(mean, x.ndim)
        variance = shared_mean(centred * centred)
        momentum, latest = self._count_batch(), (mean, variance * samples / (samples - 1))
        for running, each in zip(self._running(), latest):
            track(running, each.detach(), momentum)
        normalised = centred * per_channel((variance + self.eps).rsqrt(), x.ndim)
        return cast(scaled(normalised, self.weight, self.bias, x.ndim), input.dtype)

    @classmethod
    def convert_sync_batchnorm(cls, module: Any, process_group: Any = None) -> Any:
        if isinstance(module, _BatchNorm):
            options = module.eps, module.momentum, module.affine, module.track_running_stats
            shared = SyncBatchNorm(module.num_features, *options, process_group)
            shared._parameters.update(module._parameters)
            shared._buffers.update(module._buffers)
            shared._modules = module._modules
            shared.training, module = module.training, shared
        for name, child in module.named_children():
            module.add_module(name, cls.convert_sync_batchnorm(child, process_group))
        return module
