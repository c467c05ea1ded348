"""The scheduler that watches a metric."""

from __future__ import annotations

import math
from typing import Any

from .._options import number
from ..optimizer import Optimizer
from .base import LRScheduler, for_each_group, rates


class ReduceLROnPlateau(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: Any = 0,
        eps: float = 1e-8,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"factor must be less than 1, and is {factor}")
        if mode not in ("min", "max") or threshold_mode not in ("rel", "abs"):
            raise ValueError("mode is 'min' or 'max', and threshold_mode is 'rel' or 'abs'")
        self.optimizer, self.min_lrs = optimizer, for_each_group(optimizer, min_lr=min_lr)
        self.default_min_lr = None if isinstance(min_lr, (list, tuple)) else min_lr
        self.factor, self.patience, self.cooldown, self.eps = factor, patience, cooldown, eps
        self.mode, self.threshold, self.threshold_mode = mode, threshold, threshold_mode
        self.mode_worse = math.inf if mode == "min" else -math.inf
        self.last_epoch, self._last_lr = 0, rates(optimizer)
        self._reset()

    def _reset(self) -> None:
        self.best, self.cooldown_counter, self.num_bad_epochs = self.mode_worse, 0, 0

    @property
    def in_cooldown(self) -> bool:
        return self.cooldown_counter > 0

    def _is_better(self, value: float, best: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        bar = best * (1 + margin) if self.threshold_mode == "rel" else best + margin
        return value < bar if self.mode == "min" else value > bar

    def step(self, metrics: Any, epoch: Any = None) -> None:  # type: ignore[override]
        value = float(number(metrics))
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        has_improved = self._is_better(value, self.best)
        self.best = value if has_improved else self.best
        self.num_bad_epochs = 0 if has_improved or self.in_cooldown else self.num_bad_epochs + 1
        self.cooldown_counter = max(self.cooldown_counter - 1, 0)
        if self.num_bad_epochs > self.patience:
            self._reduce_lr(self.last_epoch)
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._last_lr = rates(self.optimizer)

    def _reduce_lr(self, epoch: int) -> None:
        present = number(rates(self.optimizer))
        if len(present) != len(self.min_lrs):
            if self.default_min_lr is None:
                raise RuntimeError(
                    "the optimizer has gained a group, and min_lrs has no entry for it"
                )
            self.min_lrs = [self.default_min_lr] * len(present)
        lowered = [max(rate * self.factor, least) for rate, least in zip(present, self.min_lrs)]
        self._set_rates(
            [new if old - new > self.eps else old for old, new in zip(present, lowered)]
        )
