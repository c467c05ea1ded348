"""Makes live values of the inputs that recorder/encoder.py wrote."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .. import arrays
from ..calls import FRAMEWORK, Json, Name
from ..errors import IncomparableError, last_words
from ..outcome import Absent, Inputs, Memory, find_slot, unpack_array
from ..side import Side
from ..store import Store
from .finder import Finder, MissingError


class Builder:
    """For one call."""

    def __init__(self, side: Side, finder: Finder, store: Store, encoded: Json) -> None:
        self._side, self._finder, self._store, self._encoded = side, finder, store, encoded
        self._storages: dict[int, Any] = {}
        self._tensors: dict[int, Any] = {}
        self._objects: list[Any] = []
        self._inputs = Inputs([], {}, encoded["labels"], [], [])
        self.leaves: dict[str, Any] = {}  # By label, those that get a gradient.
        self.transposed: set[str] = set()  # The labels of those that the port keeps so.
        self.computed: dict[str, Any] = {}  # By label, what the call may overwrite in the graph.

    def build(self) -> Inputs:
        encoded, inputs = self._encoded, self._inputs
        self._objects = [self._construct(each) for each in encoded["objects"]]
        made = list(zip(self._objects, encoded["objects"]))
        # Modules that were replaced come first, then parameters, which the rest may refer to.
        members = [(root, *member) for root, each in made for member in each["state"].items()]
        for root, path, value in sorted(members, key=lambda member: self._turn(member[2])):
            self._assign(root, path, value)
        inputs.objects = [(each["label"], root) for root, each in made]
        inputs.args = self._value(encoded["args"])
        inputs.kwargs = {name: self._value(value) for name, value in encoded["kwargs"].items()}
        for number, record in enumerate(encoded["tensors"]):
            if "grad" in record and number in self._tensors:
                self._restore_gradient(record, self._tensors[number])
        return inputs

    def _turn(self, value: Json) -> int:
        if not isinstance(value, dict) or "object" in value:
            return 0
        return 1 if "tensor" in value and self._record(value)["is_parameter"] else 2

    def _record(self, value: Json) -> Json:
        return self._encoded["tensors"][value["tensor"]]

    def _restore_gradient(self, record: Json, leaf: Any) -> None:
        label = record["label"]
        if label in self.transposed:
            raise IncomparableError("it uses the grad of a weight that the port keeps transposed")
        self._inputs.graded[label] = leaf
        if record["grad"] is not None:
            self._side.set_gradient(leaf, self._value(record["grad"]))

    def _construct(self, record: Json) -> Any:
        if record["class"] is None:
            return SimpleNamespace()
        kind, name = self._named(record["class"]), Name(**record["class"])
        if record["made_from"] is None:
            return object.__new__(kind)
        given = Builder(self._side, self._finder, self._store, record["made_from"]).build()
        try:
            return kind(*given.args, **given.kwargs)
        except Exception as error:
            whose = "PyTorch's " if name.kind == FRAMEWORK else ""
            reason = f"{whose}{name.path} cannot be constructed again: {last_words(error)}"
            raise IncomparableError(reason) from error

    def _named(self, fields: Json) -> Any:
        try:
            return self._finder.find(Name(**fields))
        except MissingError as error:
            raise IncomparableError(f"an argument cannot be made: {error}") from error

    def _assign(self, root: Any, path: str, value: Json) -> None:
        owner, slot = find_slot(self._side, root, path)
        if slot is None:
            return
        present = getattr(owner, slot.name, None)
        record = self._record(value) if isinstance(value, dict) and "tensor" in value else {}
        is_parameter = record.get("is_parameter") and self._side.is_module(owner)
        if isinstance(owner, Absent) or (is_parameter and not self._side.is_tensor(present)):
            raise IncomparableError(f"the port's {type(root).__name__} has no {path}")
        if record and (is_parameter or self._side.is_parameter(present)):
            self._fill(present, value["tensor"], slot.is_transposed)
        elif self._side.is_module(owner):
            setattr(owner, slot.name, self._value(value))
        else:
            object.__setattr__(owner, slot.name, self._value(value))  # It may be frozen.

    def _fill(self, parameter: Any, number: int, is_transposed: bool) -> None:
        """The parameter keeps its identity, since its layer may hold it in other ways too."""
        record = self._encoded["tensors"][number]
        if is_transposed:
            storage = self._encoded["storages"][record["storage"]]
            bits = bits_of(record, self._store.get(storage["data"])).T
            data = self._side.dense(bits.tobytes(), record["dtype"], bits.shape, storage["device"])
        else:
            data = self._view(record)
        self._side.replace_data(parameter, data, record["role"] != "constant")
        if (
            self._tensors.setdefault(number, parameter) is parameter
            and record["role"] != "constant"
        ):
            self.leaves[record["label"]] = parameter
            self.transposed |= {record["label"]} if is_transposed else set()

    def _view(self, record: Json) -> Any:
        number = record["storage"]
        if number not in self._storages:
            fields = self._encoded["storages"][number]
            data = self._store.get(fields["data"])
            storage, start = self._side.allocate(data, fields["device"])
            self._storages[number] = storage, data
            first = next(each for each in self._encoded["tensors"] if each["storage"] == number)
            memory = Memory(first["label"], start + first["offset"], start, len(data), storage)
            self._inputs.memories.append(memory)
        storage, data = self._storages[number]
        bits_of(record, data)  # A framework would read past the end.
        layout = record["dtype"], record["shape"], record["strides"], record["offset"]
        return self._side.view(storage, *layout)

    def _tensor(self, number: int) -> Any:
        if number not in self._tensors:
            record = self._encoded["tensors"][number]
            tensor, label = self._view(record), record["label"]
            if record["role"] != "constant":
                is_leaf = record["role"] == "leaf"
                tensor, self.leaves[label] = self._side.differentiable(tensor, is_leaf)
                self.computed |= {} if is_leaf else {label: tensor}
            self._tensors[number] = tensor
        return self._tensors[number]

    def _value(self, value: Json) -> Any:
        if not isinstance(value, dict):
            return list(map(self._value, value)) if isinstance(value, list) else value
        [(tag, body)] = value.items()
        side, items = self._side, self._value
        makers: dict[str, Callable[[], Any]] = {
            "tensor": lambda: self._tensor(body),
            "object": lambda: self._objects[body],
            "name": lambda: self._named(body),
            "member": lambda: self._named(body[0]).__members__[body[1]],
            "record": lambda: self._named(body[0])(*items(body[1])),
            "dtype": lambda: side.dtype(_known(body)),
            "device": lambda: side.device(body),
            "size": lambda: side.size(body),
            "array": lambda: unpack_array(body, self._store),
            "scalar": lambda: unpack_array(body, self._store)[()],
            "complex": lambda: complex(*body),
            "slice": lambda: slice(*items(body)),
            "range": lambda: range(*body),
            "ellipsis": lambda: Ellipsis,
            "partial": lambda: _partial(*items(body)),
            "tuple": lambda: tuple(items(body)),
            "set": lambda: set(items(body)),
            "dict": lambda: dict(zip(*items(body))),
        }
        return makers[tag]()


def _known(dtype: str) -> str:
    arrays.carrier(dtype)
    return dtype


def _partial(function: Any, args: Any, kwargs: Any) -> Any:
    return functools.partial(function, *args, **kwargs)


def bits_of(record: Json, storage: bytes) -> arrays.Array:
    if min([0, *record["strides"]]) < 0:
        raise ValueError("a tensor has a negative stride")
    return arrays.strided(
        storage, record["dtype"], record["shape"], record["strides"], record["offset"]
    )
