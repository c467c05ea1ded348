"""Chooses the calls to record: all of the first few of each kind, and then fewer and fewer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import torch

from ..settings import DEFAULT_SAMPLE

_THINNING = 8
_SIMILAR_SHARE = 8  # Calls with the same shapes and options get this part of a function's budget.
_FUNCTIONS_OF_A_RUN = 8  # The whole run has the budget of so many.
_INNER = 1 / 4  # What an inner call costs of its caller's budget.
_BYTES, _SECONDS = 64 << 20, 2.0  # For a function, at the default sample.
_GOLDEN = 0.6180339887  # Its multiples spread evenly, and follow no cycle of the command's.
_BUSY = 20_000  # After so many calls of a function, even a look at each would slow the run.
_LONGEST_SEQUENCE = 16


class Budget:
    """Each time that it is used up, it starts again on an eighth as many of the calls."""

    def __init__(self, calls: float) -> None:
        self._calls, self._seen, self._spent = max(calls, 1), 0, 0.0

    def admits(self) -> bool:
        self._seen += 1
        return bool(self._seen * _GOLDEN % 1 < _THINNING ** -int(self._spent))

    def charge(self, calls: float, size: int, seconds: float) -> None:
        in_calls = calls + DEFAULT_SAMPLE * (size / _BYTES + seconds / _SECONDS)
        self._spent += min(1.0, in_calls / self._calls)


@dataclass
class Admission:
    signature: Hashable
    similar: Budget
    function: Budget
    run: Budget

    def charge(self, calls: float, inner: int, size: int, seconds: float) -> None:
        """A call brings its inner calls with it, which the run is charged for one by one."""
        self.similar.charge(calls + inner, size, seconds)
        self.function.charge(calls + inner * _INNER, size, seconds)
        self.run.charge(calls, 0, 0)


class Sampler:
    """For one function."""

    def __init__(self, sample: int, run: Budget) -> None:
        self._count = self._admitted = 0
        self._few, self._whole, self._run = sample / _SIMILAR_SHARE, Budget(sample), run
        self._similar: dict[Hashable, Budget] = defaultdict(lambda: Budget(self._few))

    def admit(self, args: Any, kwargs: dict[str, Any], is_forced: bool) -> Admission | None:
        self._count += 1
        if not is_forced and self._count % (1 + self._count // _BUSY):
            return None
        signature = _signature([*args, *kwargs, *kwargs.values(), torch.is_grad_enabled()], 2)
        similar = self._similar[signature]
        if not is_forced and not (similar.admits() and self._whole.admits()):
            return None
        # However late a function is first called, it gets a few calls.
        if not is_forced and self._admitted >= self._few and not self._run.admits():
            return None
        self._admitted += 1
        return Admission(signature, similar, self._whole, self._run)


def samplers(sample: int) -> dict[Any, Sampler]:
    """Gives one for each function, when asked."""
    run = Budget(sample * _FUNCTIONS_OF_A_RUN)
    return defaultdict(lambda: Sampler(sample, run))


def _signature(values: Any, depth: int) -> Hashable:
    """All but the elements of tensors."""
    parts: list[object] = []
    for value in values:
        kind = type(value)
        if kind in (torch.Tensor, torch.nn.Parameter) and not value.is_nested:
            is_dense = value.layout == torch.strided and value.is_contiguous()
            parts.append((value.dtype, value.shape, is_dense, value.requires_grad, value.is_cuda))
        elif value is None or kind in (bool, int, float, str, torch.dtype):
            parts.append(value)
        elif kind in (list, tuple, torch.Size) and depth:
            parts.append((len(value), _signature(value[:_LONGEST_SEQUENCE], depth - 1)))
        elif isinstance(value, torch.nn.Module):
            parts.append((id(value), vars(value).get("training")))
        else:
            parts.append(kind)
    return tuple(parts)
