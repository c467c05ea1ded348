"""What came of a call, as values that the comparator takes, and as JSON."""

from __future__ import annotations

import dis
import enum
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from types import SimpleNamespace, TracebackType
from typing import Any

import numpy as np

from . import arrays
from .calls import CONSTRUCTOR, Call, Json
from .comparator import Raised, Tensor
from .errors import IncomparableError
from .side import Side, Slot
from .store import Store
from .tree import Tree

_DEEPEST = 32
# The frames from which the recorder and PyTorch call compiled code.
_CALLERS_OF_NATIVE_CODE = ("recorder/recorder.py", "recorder/wrappers.py", "torch/_ops.py")
_RAISE = dis.opmap["RAISE_VARARGS"]


@dataclass(frozen=True)
class Unseen:
    """Stands for a value that is not compared, such as a file or a module."""


@dataclass(frozen=True)
class Absent:
    """Stands for a member that an object does not have."""

    def __repr__(self) -> str:
        return "no such attribute"


@dataclass(frozen=True)
class Memory:
    """The storage of some inputs."""

    label: str  # Of the first of them,
    address: int  # and its address.
    start: int
    size: int
    owner: object  # Keeps the addresses from being used again.


@dataclass
class Inputs:
    """The live values that a call is given."""

    args: list[Any]
    kwargs: dict[str, Any]
    labels: list[str]  # Of `args`.
    objects: list[tuple[str, Any]]  # Each with its label.
    memories: list[Memory]
    # By label, the leaves whose `grad` the call may itself change.
    graded: dict[str, Any] = field(default_factory=dict)


@dataclass
class Outcome:
    result: Any  # Or a Raised.
    arguments: dict[str, Any]  # Afterwards, by label.
    state: dict[str, Any]
    # By label. None if the original has no gradient to compare with.
    gradients: dict[str, Any] | Raised | None = None

    def pack(self, store: Store) -> Json:
        return {name: _pack(value, store) for name, value in vars(self).items()}

    @classmethod
    def unpack(cls, packed: Json, store: Store) -> Outcome:
        return cls(**{name: _unpack(value, store) for name, value in packed.items()})


def find_slot(side: Side, root: object, path: str) -> tuple[Any, Slot | None]:
    """The object that has the member, or Absent."""
    owner: Any = root
    *steps, last = path.split(".")
    if any(name.startswith("__") for name in (*steps, last)):
        raise ValueError(f"{path} is not a member that can be recorded")
    for step in steps:
        owner = getattr(owner, step, Absent())
    return owner, side.slot(owner, last)


def transposed(tensor: Any) -> Any:
    if not isinstance(tensor, Tensor) or tensor.values is None:
        return tensor
    return replace(tensor, shape=tensor.shape[::-1], values=tensor.values.T, strides=None)


class Observer:
    """Looks at one call's inputs and result once it has ended."""

    def __init__(self, side: Side, tree: Tree, inputs: Inputs, store: Store | None = None) -> None:
        """With a store, what is too large for it is refused."""
        self._side, self._tree, self._inputs, self._store = side, tree, inputs, store
        self._objects = {id(each) for _, each in inputs.objects}
        self.returned: dict[str, Any] = {}  # The result's tensors, by where they are in it.
        self._first_at: dict[int, str] = {}

    def outcome(self, call: Call, result: object, error: Exception | None) -> Outcome:
        inputs = self._inputs
        if call.function.kind == CONSTRUCTOR:  # What it made is seen through `watched`.
            self._objects.add(id(result))
        seen = self._raised(error) if error else self._value(result, "result", True)
        given = {**dict(zip(inputs.labels, inputs.args)), **inputs.kwargs}
        arguments = {label: self._value(value) for label, value in given.items()}
        state = {}
        for number, path in call.watched:
            label, root = inputs.objects[number] if number >= 0 else ("self", result)
            state[f"{label}.{path}"] = self._member(root, path, is_new=number < 0)
        for label, leaf in inputs.graded.items():
            state[f"{label}.grad"] = self._value(self._side.gradient(leaf))
        return Outcome(seen, arguments, state)

    def tensor(self, tensor: Any) -> Tensor:
        layout = self._side.layout(tensor)
        if self._store:
            self._store.expect(int(np.prod(layout.shape)) * arrays.carrier(layout.dtype).itemsize)
        values = arrays.decode(self._side.read(tensor), layout.dtype).reshape(layout.shape)
        kind = layout.device.partition(":")[0]
        return Tensor(layout.dtype, layout.shape, values, layout.strides, device=kind)

    def _member(self, root: object, path: str, is_new: bool) -> Any:
        owner, slot = find_slot(self._side, root, path)
        if slot is None:
            return Unseen()
        value = getattr(owner, slot.name, Absent())
        seen = self._value(value)
        # Later calls are given the original's parameters, which would hide one that is frozen.
        if is_new and isinstance(seen, Tensor) and arrays.is_differentiable(seen.dtype):
            seen = replace(seen, requires_grad=self._side.requires_grad(value))
        return transposed(seen) if slot.is_transposed else seen

    def _value(self, value: Any, where: str = "", is_result: bool = False, depth: int = 0) -> Any:
        def part(item: Any, key: object) -> Any:
            return self._value(item, f"{where}[{key!r}]", is_result, depth + 1)

        if self._side.is_tensor(value):
            seen = self.tensor(value)
            return replace(seen, storage=self._storage(value, where)) if is_result else seen
        if (name := self._side.name_of(value)) is not None:
            return name
        if isinstance(value, enum.Enum) or hasattr(type(value), "__members__"):
            return str(value.name)
        if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "biufc":
            return np.array(value) if isinstance(value, np.ndarray) else value.item()
        if value is None or isinstance(value, (bool, int, float, complex, str, Absent)):
            return value
        if depth > _DEEPEST or id(value) in self._objects or self._side.is_module(value):
            return Unseen()
        if isinstance(value, (list, tuple)):
            return [part(item, position) for position, item in enumerate(value)]
        if isinstance(value, (set, frozenset)) and all(isinstance(k, (str, int)) for k in value):
            return sorted(value, key=repr)
        if isinstance(value, Mapping):
            keys = (key if isinstance(key, (str, int)) else self._key(key) for key in value)
            return {key: part(item, key) for key, item in zip(keys, value.values())}
        if isinstance(value, SimpleNamespace) or self._is_own(type(value)):
            self._objects.add(id(value))  # It may hold itself.
            return {key: part(item, key) for key, item in getattr(value, "__dict__", {}).items()}
        return Unseen()

    def _key(self, key: object) -> str:
        return repr(self._value(key))

    def _storage(self, tensor: Any, where: str) -> str | None:
        self.returned[where] = tensor
        layout = self._side.layout(tensor)
        # Nothing can be written to such a tensor, so a copy serves as well.
        if 0 in layout.shape or any(n > 1 and not s for n, s in zip(layout.shape, layout.strides)):
            return None
        for memory in self._inputs.memories:
            if 0 <= layout.address - memory.start < memory.size:
                distance = layout.address - memory.address
                return f"of {memory.label}" + (f", {distance} bytes on" if distance else "")
        first = self._first_at.setdefault(layout.address, where)
        return "of its own" if first == where else f"of {first}"

    def _is_own(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return file is not None and self._tree.relative(file) is not None

    def _raised(self, error: Exception) -> Raised:
        """Frameworks choose their own types for their own errors, so those are not held to it."""
        kinds = type(error).__mro__
        shared = next(k for k in kinds if k.__module__ == "builtins" or self._is_own(k))
        frames = list(tracebacks(error))
        code, position = frames[-1].tb_frame.f_code, frames[-1].tb_lasti
        is_deliberate = code.co_filename.endswith(_CALLERS_OF_NATIVE_CODE) or (
            self._tree.relative(code.co_filename) is not None and code.co_code[position] == _RAISE
        )
        names = [kind.__name__ for kind in kinds]
        return Raised(shared.__name__ if is_deliberate else None, str(error)[:1000], names)


def tracebacks(error: BaseException) -> Collection[TracebackType]:
    found, each = [], error.__traceback__
    while each is not None:
        found.append(each)
        each = each.tb_next
    return found


def _pack(value: Any, store: Store) -> Json:
    if isinstance(value, Tensor):
        data = None if value.values is None else arrays.encode(value.values, value.dtype)
        return {"tensor": {**vars(value), "values": data if data is None else store.put(data)}}
    if isinstance(value, np.ndarray):
        return {"array": pack_array(value, store)}
    if isinstance(value, Raised):
        return {"raised": vars(value)}
    if isinstance(value, (Unseen, Absent)):
        return {"unseen": None}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, dict):
        return {"dict": [[key, _pack(item, store)] for key, item in value.items()]}
    return [_pack(item, store) for item in value] if isinstance(value, list) else value


def _unpack(packed: Json, store: Store) -> Any:
    if not isinstance(packed, dict):
        return [_unpack(item, store) for item in packed] if isinstance(packed, list) else packed
    [(tag, body)] = packed.items()
    if tag == "tensor":
        shape, name = tuple(body["shape"]), body["values"]
        values = name and arrays.decode(store.get(name), body["dtype"]).reshape(shape)
        return Tensor(**{**body, "shape": shape, "values": values})
    if tag == "array":
        return unpack_array(body, store)
    if tag == "dict":
        return {key: _unpack(item, store) for key, item in body}
    if tag == "raised":
        return Raised(**body)
    return complex(*body) if tag == "complex" else Unseen()


def pack_array(array: arrays.Array, store: Store) -> Json:
    if array.dtype.kind not in "biufc":
        raise IncomparableError(f"it has a NumPy array of {array.dtype}")
    store.expect(array.nbytes)
    data = store.put(arrays.encode(array, array.dtype.name))
    return {"dtype": array.dtype.name, "shape": array.shape, "values": data}


def unpack_array(body: Json, store: Store) -> arrays.Array:
    return arrays.decode(store.get(body["values"]), body["dtype"]).reshape(body["shape"]).copy()
