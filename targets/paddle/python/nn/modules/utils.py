"""Small helpers of the layers. Those with an underscore are PyTorch's, and widely imported."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from .. import init
from ..parameter import is_lazy


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    return lambda x: tuple(x) if isinstance(x, Iterable) else (x,) * n


_single, _pair, _triple, _quadruple = map(_ntuple, (1, 2, 3, 4))


def _reverse_repeat_tuple(t: Any, n: int) -> tuple[Any, ...]:
    return sum(((each,) * n for each in t[::-1]), ())


def consume_prefix_in_state_dict_if_present(state_dict: Any, prefix: str) -> None:
    for key in [key for key in state_dict if key.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
    versions = getattr(state_dict, "_metadata", {})
    for key in [key for key in versions if f"{key}.".startswith(prefix)]:
        versions[key[len(prefix) :]] = versions.pop(key)


def settings(layer: Any, *always: str, **unless: Any) -> list[str]:
    """`name=value` for the attributes named, and for the keywords that the layer differs from."""
    unusual = [name for name, usual in unless.items() if getattr(layer, name) != usual]
    return [f"{name}={getattr(layer, name)}" for name in (*always, *unusual)]


def listed(*parts: Any) -> str:
    return ", ".join(map(str, parts))


def spread_by_fan(fan: int, *parameters: Any) -> None:
    """How PyTorch starts most weights and biases: uniformly, within one over the fan's root."""
    bound = 1 / math.sqrt(fan) if fan else 0
    for each in parameters:
        if each is not None and not is_lazy(each):
            init.uniform_(each, -bound, bound)
