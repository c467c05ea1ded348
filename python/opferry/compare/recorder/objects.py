"""Modules and other objects, each as the arguments that made it and what has changed since.

A port's object is thus made by the port's own constructor, and then given the original's state.
"""

from __future__ import annotations

import argparse
import weakref
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from ..calls import FRAMEWORK, Json
from .wrappers import Wrappers

NAMESPACES = (SimpleNamespace, argparse.Namespace)
SIMPLE = (type(None), bool, int, float, str)

_BOOKKEEPING = set(vars(torch.nn.Module())) - {"training"}
_HOLDS_ARRAYS = object()  # The fingerprint of what is recorded whether it has changed or not.
_DEEPEST = 6
_REMEMBERED = 32  # Constructions of each class.


@dataclass
class Construction:
    inputs: Json = None
    reason: str = "an object that it is given is still being constructed"  # Why it has no inputs.
    fingerprints: dict[str, object] = field(default_factory=dict)


class Objects:
    def __init__(self, wrappers: Wrappers) -> None:
        self._wrappers = wrappers
        self._living: dict[int, tuple[object, Construction]] = {}
        self._latest: dict[type, deque[Construction]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED)
        )

    def begin(self, instance: object) -> Construction:
        key, construction = id(instance), Construction()
        if type(instance).__weakrefoffset__:
            watcher = weakref.ref(instance, lambda _: self._living.pop(key, None))
            self._living[key] = watcher, construction
        return construction

    def finish(self, instance: object, construction: Construction) -> None:
        construction.fingerprints = self._fingerprints(instance)
        if not construction.reason:
            self._latest[type(instance)].appendleft(construction)

    def construction_of(self, instance: object) -> Construction | None:
        """A copy of a module was never constructed, so it is taken for the one most like it."""
        if id(instance) in self._living:
            return self._living[id(instance)][1]
        if not isinstance(instance, torch.nn.Module) or not self._latest[type(instance)]:
            return None
        own = self._fingerprints(instance).items()
        return min(
            self._latest[type(instance)],
            key=lambda each: sum(each.fingerprints.get(path) != mark for path, mark in own),
        )

    def state(self, instance: object, since: Construction | None) -> Iterator[tuple[str, Any]]:
        """Each member that holds tensors or has changed, by its path."""
        replaced: tuple[str, ...] = ()
        for path, value in self.members(instance):
            if path.startswith(replaced):
                continue
            mark = self._fingerprint(value)
            if since is None or mark is _HOLDS_ARRAYS or since.fingerprints.get(path, self) != mark:
                replaced += (f"{path}.",) if isinstance(value, torch.nn.Module) else ()
                yield path, value

    def members(self, instance: object, above: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
        """Of a module, those of the modules in it too."""
        fields = getattr(instance, "__dict__", {})
        if not isinstance(instance, torch.nn.Module):
            slots = [name for kind in type(instance).__mro__ for name in _slots_of(kind)]
            yield from ((k, getattr(instance, k)) for k in slots if hasattr(instance, k))
            yield from (each for each in list(fields.items()) if not each[0].startswith("__"))
            return
        name = self._wrappers.name_of(type(instance))
        hidden = "_" if name and name.kind == FRAMEWORK else "__"
        for key, value in list(fields.items()):
            if key not in _BOOKKEEPING and not key.startswith(hidden):
                yield key, value
        yield from fields.get("_parameters", {}).items()
        yield from fields.get("_buffers", {}).items()
        above = (*above, id(instance))
        for key, child in fields.get("_modules", {}).items():
            yield key, child
            if child is not None and id(child) not in above:
                yield from ((f"{key}.{path}", v) for path, v in self.members(child, above))

    def _fingerprints(self, instance: object) -> dict[str, object]:
        return {path: self._fingerprint(value) for path, value in self.members(instance)}

    def _fingerprint(self, value: Any, depth: int = 0) -> object:
        if isinstance(value, SIMPLE):
            return value
        if isinstance(value, torch.nn.Module):
            return _HOLDS_ARRAYS if depth else type(value)
        if isinstance(value, (torch.Tensor, np.ndarray)):
            return _HOLDS_ARRAYS
        if depth > _DEEPEST:
            return id(value)
        if isinstance(value, (list, tuple, set, deque)):
            parts = list(value)
        elif isinstance(value, dict):
            parts = [*value, *value.values()]
        elif isinstance(value, NAMESPACES) or self._wrappers.name_of(type(value)):
            parts = [item for _, item in self.members(value) if not isinstance(item, type)]
        else:
            return id(value)
        marks = [self._fingerprint(part, depth + 1) for part in parts]
        return _HOLDS_ARRAYS if any(m is _HOLDS_ARRAYS for m in marks) else (type(value), marks)


def _slots_of(kind: type) -> list[str]:
    slots = vars(kind).get("__slots__", ())
    return [name for name in ([slots] if isinstance(slots, str) else slots) if name[:2] != "__"]
