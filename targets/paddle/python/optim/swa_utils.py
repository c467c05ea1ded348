"""`torch.optim.swa_utils`: running averages of a model's weights."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any

import paddle
from paddle import Tensor

from .. import nn, tensors
from .._operands import Operation, cast, elementwise, floating_type
from .._writing import write
from ._options import number
from .lr_scheduler.base import LRScheduler, for_each_group
from .optimizer import Optimizer


def _between(average: Tensor, current: Tensor, weight: float) -> Tensor:
    dtype = floating_type(average)
    return elementwise(lambda old, new: old + (new - old) * weight, average, current, dtype=dtype)


def get_swa_avg_fn() -> Operation:
    return _equal_average


def _equal_average(average: Tensor, current: Tensor, num_averaged: Any) -> Tensor:
    return _between(average, current, 1 / (number(num_averaged) + 1))


def get_ema_avg_fn(decay: float = 0.999) -> Operation:
    if not 0 <= decay <= 1:
        raise ValueError(f"decay must be between 0 and 1, and is {decay}")
    return lambda average, current, num_averaged: _between(average, current, 1 - decay)


def _for_lists(function: Operation) -> Operation:
    def update(averages: Sequence[Tensor], current: Sequence[Tensor], num_averaged: Any) -> None:
        with paddle.no_grad():
            for average, new in zip(averages, current):
                write(average, cast(function(average, new, num_averaged), average.dtype))

    return update


def get_swa_multi_avg_fn() -> Operation:
    return _for_lists(get_swa_avg_fn())


def get_ema_multi_avg_fn(decay: float = 0.999) -> Operation:
    return _for_lists(get_ema_avg_fn(decay))


_copy_all = _for_lists(lambda average, current, num_averaged: current)


class AveragedModel(nn.Module):
    def __init__(
        self,
        model: Any,
        device: Any = None,
        avg_fn: Operation | None = None,
        multi_avg_fn: Operation | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn is not None and multi_avg_fn is not None:
            raise AssertionError("avg_fn and multi_avg_fn rule each other out")
        self.module = copy.deepcopy(model)
        self.avg_fn, self.multi_avg_fn, self.use_buffers = avg_fn, multi_avg_fn, use_buffers
        self.register_buffer("n_averaged", paddle.zeros([], "int64", device="cpu"))
        if device is not None:
            self.to(device)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def update_parameters(self, model: Any) -> None:
        average = self.multi_avg_fn or _for_lists(self.avg_fn or _equal_average)
        average = average if self.n_averaged.item() else _copy_all
        for kind in ("parameters", "buffers"):
            own = [each.detach() for each in getattr(self.module, kind)()]
            new = [tensors.to(b.detach(), a.place) for a, b in zip(own, getattr(model, kind)())]
            if own:
                update = average if kind == "parameters" or self.use_buffers else _copy_all
                update(own, new, self.n_averaged)
        write(self.n_averaged, self.n_averaged + 1)


def update_bn(loader: Iterable[Any], model: Any, device: Any = None) -> None:
    kind = nn.modules.batchnorm._BatchNorm
    momenta = [(each, each.momentum) for each in model.modules() if isinstance(each, kind)]
    if not momenta:
        return
    for layer, _ in momenta:
        layer.reset_running_stats()
        layer.momentum = None
    was_training = model.training
    model.train()
    with paddle.no_grad():
        for batch in loader:
            first = batch[0] if isinstance(batch, (list, tuple)) else batch
            model(first if device is None else tensors.to(first, device))
    for layer, momentum in momenta:
        layer.momentum = momentum
    model.train(was_training)


class SWALR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        swa_lr: Any,
        anneal_epochs: int = 10,
        anneal_strategy: str = "cos",
        last_epoch: int = -1,
    ) -> None:
        for group, rate in zip(optimizer.param_groups, for_each_group(optimizer, swa_lr=swa_lr)):
            group["swa_lr"] = rate
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(f"anneal_strategy is 'cos' or 'linear', not {anneal_strategy!r}")
        if not isinstance(anneal_epochs, int) or anneal_epochs < 0:
            raise ValueError(f"anneal_epochs must be a count, and is {anneal_epochs}")
        self._anneal_strategy, self.anneal_epochs = anneal_strategy, anneal_epochs
        super().__init__(optimizer, last_epoch)

    def _gap_left(self, step: int) -> float:
        done = min(max(step / self.anneal_epochs, 0), 1) if self.anneal_epochs else 1
        return (1 + math.cos(math.pi * done)) / 2 if self._anneal_strategy == "cos" else 1 - done

    def get_lr(self) -> list[Any]:
        before, now = self._gap_left(self._step_count - 2), self._gap_left(self._step_count - 1)
        kept = now / before if before else 0
        return [
            group["swa_lr"] + (group["lr"] - group["swa_lr"]) * kept
            for group in self.optimizer.param_groups
        ]
