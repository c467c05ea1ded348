"""Writes a call's inputs as JSON, from which replay/builder.py makes them again in any framework.

    {"args": [VALUE], "labels": [name], "kwargs": {name: VALUE},
     "storages": [{"data", "device"}],
     "tensors": [{"storage", "offset", "dtype", "shape", "strides", "label", "role", ...}],
     "objects": [{"class", "label", "made_from": INPUTS, "state": {path: VALUE}, "settings"}],
     "records_gradients", "default_dtype"}

A VALUE is itself if JSON has it, and else an object whose one key says what it is.
"""

from __future__ import annotations

import enum
import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from .. import arrays
from ..calls import FRAMEWORK, Json
from ..errors import IncomparableError
from ..outcome import Inputs, Memory, pack_array
from ..pytorch_side import PyTorch
from ..store import Store
from .objects import NAMESPACES, SIMPLE, Construction, Objects
from .wrappers import Function, Wrappers

_SIDE = PyTorch()
_ALIGNMENT = 256  # Kernels choose their path by the address.
_SMALL_GAP = 4096  # A storage is kept from its start if no more than this goes unused there.
_LONGEST = 100_000  # Items of one container.


class Encoder:
    """For one call."""

    def __init__(
        self, wrappers: Wrappers, objects: Objects, store: Store, function: Function | None
    ) -> None:
        """With no function, it is for making an object again, whose tensors will be replaced."""
        self._wrappers, self._objects, self._store = wrappers, objects, store
        self._function = function
        self._numbers: dict[int, int] = {}
        self._tensors: list[tuple[torch.Tensor, Json]] = []
        self._encoded_objects: list[Json] = []
        self._constructions: list[Construction | None] = []
        self.inputs = Inputs([], {}, [], [], [])

    def encode(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Json:
        names = self._function.parameters if self._function else ()
        labels = [names[n] if n < len(names) else f"argument {n}" for n in range(len(args))]
        self.inputs = replace(self.inputs, args=list(args), kwargs=dict(kwargs), labels=labels)
        return {
            "args": list(map(self._value, args, labels)),
            "labels": labels,
            "kwargs": {name: self._value(value, name) for name, value in kwargs.items()},
            "storages": self._storages(),
            "tensors": [record for _, record in self._tensors],
            "objects": self._encoded_objects,
            "records_gradients": torch.is_grad_enabled(),
            "default_dtype": _SIDE.name_of(torch.get_default_dtype()),
        }

    def watched(self) -> list[tuple[int, str]]:
        """After the call: the members that it was given, and those that it has changed."""
        found = []
        for number, (_, instance) in enumerate(self.inputs.objects):
            now = dict(self._objects.state(instance, self._constructions[number]))
            found += [(number, path) for path in {**self._encoded_objects[number]["state"], **now}]
        return found

    def _value(self, value: Any, label: str) -> Json:
        kind = type(value)
        if kind in SIMPLE:
            return value
        if isinstance(value, torch.Tensor):
            return {"tensor": self._tensor(value, label)}
        if name := self._wrappers.name_of(value):
            return {"name": vars(name)}
        if kind in (torch.dtype, torch.device):
            return {kind.__name__: str(value).removeprefix("torch.")}
        if isinstance(value, (np.ndarray, np.generic)):
            tag = "array" if isinstance(value, np.ndarray) else "scalar"
            return {tag: pack_array(np.asarray(value), self._store)}
        if kind is complex:
            return {"complex": [value.real, value.imag]}
        if kind in (slice, range):
            return {kind.__name__: self._items((value.start, value.stop, value.step), label)}
        if value is Ellipsis:
            return {"ellipsis": None}
        if kind is functools.partial:
            return {"partial": self._items((value.func, value.args, value.keywords), label)}
        return self._collection(value, label)

    def _collection(self, value: Any, label: str) -> Json:
        kind = type(value)
        name = None if kind is tuple else self._wrappers.name_of_class(kind)
        if name and (isinstance(value, enum.Enum) or hasattr(kind, "__members__")):
            return {"member": [vars(name), value.name]}
        if name and isinstance(value, tuple):
            return {"record": [vars(name), self._items(value, label)]}
        if name or isinstance(value, NAMESPACES):
            return {"object": self._object(value, label)}
        if isinstance(value, list):
            return self._items(value, label)
        if isinstance(value, (tuple, set, frozenset)):
            tag = "size" if kind is torch.Size else "tuple" if isinstance(value, tuple) else "set"
            return {tag: self._items(list(value), label)}
        if isinstance(value, dict) and len(value) <= _LONGEST:
            items = [self._value(item, f"{label}[{key!r}]") for key, item in value.items()]
            return {"dict": [self._items(list(value), label), items]}
        if isinstance(value, torch.Generator):
            raise IncomparableError("it draws random numbers")
        raise IncomparableError(f"an argument cannot be recorded: its type is {kind.__name__}")

    def _items(self, values: Sequence[Any], label: str) -> list[Json]:
        if len(values) > _LONGEST:
            raise IncomparableError(f"an argument has more than {_LONGEST} items")
        return [self._value(item, f"{label}[{n}]") for n, item in enumerate(values)]

    def _tensor(self, tensor: torch.Tensor, label: str) -> int:
        if id(tensor) in self._numbers:
            return self._numbers[id(tensor)]
        layout = _SIDE.layout(tensor)
        if tensor.is_conj() or tensor.is_neg():
            raise IncomparableError("it is given a conjugate or negative view")
        role = "constant" if not tensor.requires_grad else "leaf" if tensor.is_leaf else "computed"
        record = {"label": label, "role": role, "is_parameter": _SIDE.is_parameter(tensor)}
        record |= {"dtype": layout.dtype, "shape": layout.shape, "strides": layout.strides}
        number = self._numbers[id(tensor)] = len(self._tensors)
        self._tensors.append((tensor, record))
        if role == "leaf" and self._function and self._function.touches_grad:
            record["grad"] = self._value(tensor.grad, f"{label}.grad")
            self.inputs.graded[label] = tensor
        return number

    def _object(self, instance: Any, label: str) -> int:
        if id(instance) in self._numbers:
            return self._numbers[id(instance)]
        name, is_module = self._wrappers.name_of(type(instance)), _SIDE.is_module(instance)
        construction = self._objects.construction_of(instance)
        if construction is not None and construction.reason:
            if is_module:
                raise IncomparableError(construction.reason)
            construction = None  # Its attributes may do.
        if construction is None and is_module:
            raise IncomparableError(f"it is given a {type(instance).__name__} of unknown origin")

        record: Json = {"class": name and vars(name), "label": label, "state": {}, "settings": {}}
        record["made_from"] = construction and construction.inputs
        number = self._numbers[id(instance)] = len(self._encoded_objects)
        self._encoded_objects.append(record)
        self._constructions.append(construction)
        self.inputs.objects.append((label, instance))
        for path, value in self._objects.state(instance, construction):
            if self._function or not (is_module and _SIDE.is_parameter(value)):
                record["state"][path] = self._value(value, f"{label}.{path}")
        if self._function and name and name.kind != FRAMEWORK:
            record["settings"] = {
                path: value
                for path, value in self._objects.members(instance)
                if type(value) in SIMPLE and path.count(".") < 2 and path not in record["state"]
            }
        return number

    def _storages(self) -> list[Json]:
        """Of each storage, the part that the tensors lie in."""
        groups: dict[object, list[tuple[torch.Tensor, Json]]] = {}
        for number, (tensor, record) in enumerate(self._tensors):
            key = (tensor.untyped_storage().data_ptr(), tensor.device) if tensor.numel() else number
            groups.setdefault(key, []).append((tensor, record))
        spans = [_span([tensor for tensor, _ in group]) for group in groups.values()]
        self._store.expect(sum(end - start for start, end in spans))
        storages: list[Json] = []
        for group, (start, end) in zip(groups.values(), spans):
            first, label = group[0][0], group[0][1]["label"]
            # Arrays of NumPy's that start at one address are storages of several lengths.
            storage = max((tensor.untyped_storage() for tensor, _ in group), key=len)
            if end > len(storage):
                raise IncomparableError("it is given a tensor whose storage has been freed")
            for tensor, record in group:
                offset = _offset(tensor) - start if end else 0
                record |= {"storage": len(storages), "offset": offset}
            data = _SIDE.read(_SIDE.view(storage, "uint8", [end - start], [1], start))
            storages.append({"data": self._store.put(data), "device": str(first.device)})
            base = storage.data_ptr() + start
            self.inputs.memories.append(Memory(label, first.data_ptr(), base, len(data), storage))
        return storages


def _offset(tensor: torch.Tensor) -> int:
    return int(tensor.storage_offset()) * tensor.element_size()


def _span(tensors: Sequence[torch.Tensor]) -> tuple[int, int]:
    if not tensors[0].numel():
        return 0, 0
    start = min(map(_offset, tensors))
    end = max(_offset(t) + arrays.reach(t.shape, t.stride()) * t.element_size() for t in tensors)
    return (0 if start <= _SMALL_GAP else start - start % _ALIGNMENT), end
