"""The base class of schedulers, and their access to an optimizer's groups."""

from __future__ import annotations

import types
import warnings
from collections.abc import Sequence
from typing import Any

from paddle import Tensor

from .._options import number
from ..optimizer import Group, Optimizer


def _snapshot(value: Any) -> Any:
    """A rate that is a tensor changes in place."""
    return value.clone() if isinstance(value, Tensor) else value


def rates(optimizer: Optimizer, key: str = "lr") -> list[Any]:
    return [_snapshot(group[key]) for group in optimizer.param_groups]


def set_rate(group: Group, rate: Any) -> None:
    if isinstance(group["lr"], Tensor):
        group["lr"].fill_(number(rate))
    else:
        group["lr"] = rate


def checked(optimizer: Any) -> Optimizer:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"a scheduler needs an optimizer, not {type(optimizer).__name__}")
    return optimizer


def for_each_group(optimizer: Optimizer, **option: Any) -> list[Any]:
    """An option that is given once, or once for each group."""
    ((name, given),) = option.items()
    groups = len(checked(optimizer).param_groups)
    values = given if isinstance(given, (list, tuple)) else [given] * groups
    if len(values) != groups:
        raise ValueError(f"{name} has {len(values)} values for {groups} groups")
    return list(map(_snapshot, values))


def state_of_callable(function: Any) -> dict[str, Any] | None:
    """Code is not saved, but the attributes of an object that can be called are."""
    is_code = function is None or isinstance(function, types.FunctionType)
    return None if is_code else dict(vars(function))


class LRScheduler:
    _get_lr_called_within_step = False
    _is_initial = False

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer = checked(optimizer)
        for index, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", _snapshot(group["lr"]))
            elif "initial_lr" not in group:
                raise KeyError(
                    f"to resume at epoch {last_epoch}, group {index} needs an initial_lr"
                )
        self.base_lrs = rates(optimizer, "initial_lr")
        self.last_epoch = last_epoch
        self._initial_step()

    def _initial_step(self) -> None:
        self._step_count, self._is_initial = 0, True
        self.step()
        self._is_initial = False

    def get_lr(self) -> list[Any]:
        raise NotImplementedError(f"{type(self).__name__} does not define get_lr")

    def get_last_lr(self) -> list[Any]:
        return self._last_lr

    def step(self, epoch: Any = None) -> None:
        if self._step_count == 1 and not self.optimizer._opt_called:
            warnings.warn(
                "the scheduler steps before its optimizer, so the first rate is never used",
                stacklevel=2,
            )
        self._step_count += 1
        self._update_lr(epoch)

    def _update_lr(self, epoch: Any = None) -> None:
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        closed_form = None if epoch is None else getattr(self, "_get_closed_form_lr", None)
        self._get_lr_called_within_step = True
        try:
            self._set_rates(list((closed_form or self.get_lr)()))
        finally:
            self._get_lr_called_within_step = False

    def _set_rates(self, values: Sequence[Any]) -> None:
        groups = self.optimizer.param_groups
        if len(values) != len(groups):
            raise ValueError(f"the scheduler has {len(values)} rates for {len(groups)} groups")
        for group, rate in zip(groups, values):
            set_rate(group, rate)
        self._last_lr = rates(self.optimizer)

    def state_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


class _LRScheduler(LRScheduler):
    """The name that older code derives from."""
