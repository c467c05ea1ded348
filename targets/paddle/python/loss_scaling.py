"""`torch.amp.GradScaler`. The scale is a Python number, as each step waits for the GPU anyway."""

from __future__ import annotations

import collections
import math
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ._operands import HALVES, dense, elementwise, number_of, widened
from ._writing import write


def _single(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(value))


def _unscale(gradients: list[Tensor], scale: float) -> list[Tensor]:
    """Returns flags, which are true where a gradient is not finite."""
    alike = collections.defaultdict(list)
    for gradient in gradients:
        alike[str(gradient.place), gradient.dtype].append(gradient)
    flags = []
    for group in alike.values():
        working = [dense(widened(each)) for each in group]
        dtype = paddle.float32 if working[0].dtype in HALVES else working[0].dtype
        divisor = _C_ops.full([1], scale, dtype, group[0].place)
        flags.append(_C_ops.check_finite_and_unscale_(working, divisor)[1])
        for gradient, unscaled in zip(group, working):
            if unscaled is not gradient:
                write(gradient, unscaled)
    return flags


class GradScaler:
    def __init__(
        self,
        device: Any = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if enabled and device == "cuda" and not paddle.is_compiled_with_cuda():
            warnings.warn("there is no GPU, so this GradScaler is off", stacklevel=2)
            enabled = False
        if enabled and not backoff_factor < 1 < growth_factor:
            raise AssertionError("backoff_factor must be less than 1, and growth_factor greater")
        self._enabled, self._scale, self._growth_tracker = enabled, init_scale, 0
        self._growth_factor, self._backoff_factor = growth_factor, backoff_factor
        self._growth_interval, self._has_scaled = growth_interval, False
        # Since the last update, by the identity of the optimizer.
        self._overflows: dict[int, list[Tensor]] = {}
        self._stepped: set[int] = set()

    def scale(self, outputs: Any) -> Any:
        if not self._enabled:
            return outputs
        if isinstance(outputs, Tensor):
            self._scale, self._has_scaled = _single(self._scale), True
            factor = _C_ops.full([], self._scale, paddle.float32, outputs.place)
            return elementwise(_C_ops.multiply, outputs, factor)
        if not isinstance(outputs, Iterable):
            raise ValueError(f"only tensors can be scaled, not {type(outputs).__name__}")
        scaled = map(self.scale, outputs)
        return type(outputs)(scaled) if isinstance(outputs, (list, tuple)) else scaled

    def _check_has_scaled(self) -> None:
        if not self._has_scaled:
            raise AssertionError(
                "no loss has been scaled; call scaler.scale(loss).backward() first"
            )

    def unscale_(self, optimizer: Any) -> None:
        if not self._enabled:
            return
        self._check_has_scaled()
        if id(optimizer) in self._overflows:
            raise RuntimeError(
                "this optimizer's gradients have been unscaled since the last update"
            )
        found = (each.grad for group in optimizer.param_groups for each in group["params"])
        gradients = [each for each in found if each is not None]
        if any(each.dtype == paddle.float16 for each in gradients):
            raise ValueError("gradients of float16 cannot be unscaled; keep the weights in float32")
        with paddle.no_grad():
            self._overflows[id(optimizer)] = _unscale(gradients, self._scale)

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._enabled:
            return optimizer.step(*args, **kwargs)
        if "closure" in kwargs:
            raise RuntimeError("a GradScaler that is enabled takes no closure")
        if id(optimizer) in self._stepped:
            raise RuntimeError("this optimizer has stepped since the last update")
        if id(optimizer) not in self._overflows:
            self.unscale_(optimizer)
        if not self._overflows[id(optimizer)]:
            raise AssertionError("none of this optimizer's parameters has a gradient")
        self._stepped.add(id(optimizer))
        has_overflowed = any(flag.item() for flag in self._overflows[id(optimizer)])
        return None if has_overflowed else optimizer.step(*args, **kwargs)

    def update(self, new_scale: Any = None) -> None:
        if not self._enabled:
            return
        self._check_has_scaled()
        flags = [flag for each in self._overflows.values() for flag in each]
        if new_scale is not None:
            self._scale = _single(number_of(new_scale))
        elif not flags:
            raise AssertionError("no gradient has been unscaled since the last update")
        elif any(flag.item() for flag in flags):
            self._scale, self._growth_tracker = _single(self._scale * self._backoff_factor), 0
        else:
            self._growth_tracker += 1
            if self._growth_tracker == self._growth_interval:
                grown = _single(self._scale * self._growth_factor)
                self._scale, self._growth_tracker = grown if grown < math.inf else self._scale, 0
        self._overflows, self._stepped = {}, set()

    def is_enabled(self) -> bool:
        return self._enabled

    def get_scale(self) -> float:
        return self._scale if self._enabled else 1.0

    def get_growth_factor(self) -> float:
        return self._growth_factor

    def set_growth_factor(self, new_factor: float) -> None:
        self._growth_factor = new_factor

    def get_backoff_factor(self) -> float:
        return self._backoff_factor

    def set_backoff_factor(self, new_factor: float) -> None:
        self._backoff_factor = new_factor

    def get_growth_interval(self) -> int:
        return self._growth_interval

    def set_growth_interval(self, new_interval: int) -> None:
        self._growth_interval = new_interval

    _SAVED = ("scale", "growth_factor", "backoff_factor", "growth_interval", "_growth_tracker")

    def state_dict(self) -> dict[str, Any]:
        keys = self._SAVED if self._enabled else ()
        return {key: getattr(self, "_" + key.lstrip("_")) for key in keys}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if self._enabled and not state_dict:
            raise RuntimeError("the state is empty, as that of a GradScaler that was off is")
        for key in self._SAVED if self._enabled else ():
            setattr(self, "_" + key.lstrip("_"), state_dict[key])
