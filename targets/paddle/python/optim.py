"""Paddle's optimizers under PyTorch's signatures, and schedules for their learning rate.

Paddle passes over a group's `lr` in silence, and its schedules are made before their optimizer.
"""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterable
from typing import Any

import paddle

# These choose among PyTorch's implementations, and change no result.
_IMPLEMENTATION_OPTIONS = {"capturable", "foreach", "fused"}


def _in_paddles_words(options: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    translated = {}
    for name, value in options.items():
        if name == "betas":
            translated["beta1"], translated["beta2"] = value
        elif name in names:
            translated[names[name]] = value if isinstance(value, bool) else float(value)
        elif name in ("dampening", "differentiable", "maximize"):
            if value:
                raise NotImplementedError(f"Paddle's optimizers have no {name}")
        elif name not in _IMPLEMENTATION_OPTIONS:
            translated[name] = value
    return translated


def _arguments(
    params: Iterable[Any], lr: float, names: dict[str, str], **options: Any
) -> dict[str, Any]:
    """Paddle has one learning rate, of which a group's is a multiple."""

    def group(given: dict[str, Any]) -> dict[str, Any]:
        own = _in_paddles_words({**options, **given}, names)
        rate = float(own.pop("lr", lr))
        if rate != lr and lr == 0:
            raise NotImplementedError("a group's lr needs a default lr other than 0 on Paddle")
        return {**own, "learning_rate": 1.0 if rate == lr else rate / lr}

    parameters = [group(each) if isinstance(each, dict) else each for each in params]
    if not parameters:
        raise ValueError("the optimizer was given no parameter")
    common = _in_paddles_words(options, names)
    return {"parameters": parameters, "learning_rate": float(lr), **common}


class SGD(paddle.optimizer.Momentum):  # type: ignore[misc]
    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        **options: Any,
    ) -> None:
        names = {"momentum": "momentum", "weight_decay": "weight_decay", "nesterov": "use_nesterov"}
        options.update(
            momentum=momentum, dampening=dampening, weight_decay=weight_decay, nesterov=nesterov
        )
        super().__init__(**_arguments(params, lr, names, **options))


class _Adam:
    _default_decay: float

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float | None = None,
        amsgrad: bool = False,
        **options: Any,
    ) -> None:
        names = {"eps": "epsilon", "weight_decay": "weight_decay"}
        decay = self._default_decay if weight_decay is None else weight_decay
        options.update(betas=betas, eps=eps, weight_decay=decay, amsgrad=amsgrad)
        super().__init__(**_arguments(params, lr, names, **options))


class Adam(_Adam, paddle.optimizer.Adam):  # type: ignore[misc]
    _default_decay = 0.0


class AdamW(_Adam, paddle.optimizer.AdamW):  # type: ignore[misc]
    _default_decay = 0.01


class _Schedule:
    """Sets the learning rate of any of Paddle's optimizers."""

    def __init__(self, optimizer: Any, last_epoch: int) -> None:
        self.optimizer, self.base_lr = optimizer, optimizer.get_lr()
        self.step(last_epoch + 1)

    def _factor(self, epoch: int) -> float:
        raise NotImplementedError

    def _next_lr(self) -> float:
        return float(self.base_lr * self._factor(self.last_epoch + 1))

    def step(self, epoch: int | None = None) -> None:
        lr = self._next_lr() if epoch is None else self.base_lr * self._factor(epoch)
        self.last_epoch: int = self.last_epoch + 1 if epoch is None else epoch
        self.optimizer.set_lr(float(lr))

    def get_last_lr(self) -> list[float]:
        groups = [each for each in self.optimizer._param_groups if isinstance(each, dict)]
        return [self.optimizer.get_lr() * each.get("learning_rate", 1) for each in groups or [{}]]

    get_lr = get_last_lr

    def state_dict(self) -> dict[str, Any]:
        """It has the rate itself, since the state of Paddle's optimizer does not."""
        lr = self.optimizer.get_lr()
        return {"last_epoch": self.last_epoch, "base_lr": self.base_lr, "lr": lr}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.last_epoch, self.base_lr = state_dict["last_epoch"], state_dict["base_lr"]
        self.optimizer.set_lr(state_dict["lr"])


class LambdaLR(_Schedule):
    def __init__(
        self, optimizer: Any, lr_lambda: Callable[[int], float], last_epoch: int = -1
    ) -> None:
        if not callable(lr_lambda):
            raise NotImplementedError("on Paddle, all the groups share one lr_lambda")
        self._lr_lambda = lr_lambda
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self._lr_lambda(epoch)


class _Decay(_Schedule):
    """A step starts from the present rate, so that two of these on one optimizer both count."""

    def __init__(self, optimizer: Any, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _decays(self, epoch: int) -> int:
        raise NotImplementedError

    def _factor(self, epoch: int) -> float:
        return self.gamma ** self._decays(epoch)

    def _next_lr(self) -> float:
        decays = self._decays(self.last_epoch + 1) - self._decays(self.last_epoch)
        return float(self.optimizer.get_lr() * self.gamma**decays)


class ExponentialLR(_Decay):
    def _decays(self, epoch: int) -> int:
        return epoch


class StepLR(_Decay):
    def __init__(
        self, optimizer: Any, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size = step_size
        super().__init__(optimizer, gamma, last_epoch)

    def _decays(self, epoch: int) -> int:
        return epoch // self.step_size


class MultiStepLR(_Decay):
    def __init__(
        self, optimizer: Any, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones = sorted(milestones)
        super().__init__(optimizer, gamma, last_epoch)

    def _decays(self, epoch: int) -> int:
        return bisect.bisect_right(self.milestones, epoch)
