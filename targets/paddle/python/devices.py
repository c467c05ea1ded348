"""`torch.device`, over the class that Paddle's tensors give as their `device`."""

from __future__ import annotations

import operator
import re
from typing import Any

import paddle

from . import _installed  # noqa: F401 - it checks Paddle's version.

_Device = paddle.device.Device
_CPU = paddle.CPUPlace()
_SPELLING = re.compile(r"([a-z]+)(?::(0|[1-9]\d*))?")


class _AnyDevice(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _Device)


class device(_Device, metaclass=_AnyDevice):  # type: ignore[misc, valid-type]
    """Unlike Paddle's, it takes "cuda" for the current GPU and not for the first."""

    def __new__(cls, type: Any = None, index: Any = None, *, device: Any = None) -> Any:
        kind, number = _parse(device if type is None else type)
        if index is not None:
            if number is not None:
                raise RuntimeError(f"{type!r} must not have an index if one is passed beside it")
            number = operator.index(index)
        if number is not None and number < 0:
            raise RuntimeError("a device index must not be negative")
        self = str.__new__(cls, kind if number is None or kind == "cpu" else f"{kind}:{number}")
        self._dev_type, self._index = kind, number
        return self

    def __str__(self) -> str:
        return str(self.type) if self.index is None else f"{self.type}:{self.index}"

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (self.type, self.index)

    def _to_place(self) -> Any:
        return place_of(self)

    def __enter__(self) -> device:
        _defaults.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _defaults.pop()


def _parse(value: Any) -> tuple[str, int | None]:
    if isinstance(value, paddle.base.core.Place):
        value = "cpu" if value.is_cuda_pinned_place() else _Device(value)
    if isinstance(value, _Device):
        kind, index = value.type, value.index
    elif not isinstance(value, str):
        kind, index = "cuda", operator.index(value)
    elif found := _SPELLING.fullmatch(value):
        kind, index = found[1], found[2] and int(found[2])
    else:
        raise RuntimeError(f"invalid device string: {value!r}")
    if kind not in ("cpu", "cuda", "gpu"):
        raise RuntimeError(f"converted code runs on 'cpu' and 'cuda' devices, not on {kind!r}")
    return kind.replace("gpu", "cuda"), index


_defaults = [device("cpu")]


def get_default_device() -> Any:
    return _defaults[-1]


def set_default_device(value: Any) -> None:
    _defaults[0] = device("cpu" if value is None else value)


def current_index() -> int:
    """Of the current GPU. While Paddle's current place is the CPU, that is the first."""
    return int(paddle.device.get_device().partition(":")[2] or 0)


def cuda_index(value: Any) -> int:
    """The GPU that a number, a string or a device names; the current one for None and "cuda"."""
    named = device("cuda" if value is None else value)
    if named.type != "cuda":
        raise ValueError(f"expected a CUDA device, but got {named}")
    return current_index() if named.index is None else int(named.index)


def resolved(value: Any) -> Any:
    named = device(value)
    return device("cpu") if named.type == "cpu" else device("cuda", cuda_index(named))


def gpu_name(value: Any) -> str:
    """What Paddle's device functions call that GPU."""
    return f"gpu:{cuda_index(value)}"


def place_of(value: Any) -> Any:
    kind = (value if isinstance(value, _Device) else device(value)).type
    return _CPU if kind == "cpu" else paddle.device.device_to_place(gpu_name(value))


def place_for(value: Any, model: object = None) -> Any:
    """Where a new tensor goes: on the given device, else on the model's if that is a tensor."""
    if value is None and isinstance(model, paddle.Tensor):
        return _CPU if model.place.is_cuda_pinned_place() else model.place
    return place_of(_defaults[-1] if value is None else value)
