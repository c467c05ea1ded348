"""Other inputs for a recorded call: the same values in other layouts, and other sizes."""

from __future__ import annotations

import copy
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import arrays
from ..calls import CONSTRUCTOR, Call, Json
from ..store import Store
from .builder import bits_of

_MOST_SIZES = 4  # Of the different sizes among a call's dimensions, those that are varied.

# Gives a tensor's shape and strides, given its present shape.
Arrangement = Callable[[list[int]], tuple[list[int], list[int]]]


def variants_of(call: Call, store: Store) -> Iterator[Call]:
    arguments = [] if call.function.kind == CONSTRUCTOR else _arguments(call.inputs)
    tensors = [call.inputs["tensors"][number] for number in arguments]
    changes: dict[str, Arrangement] = {"transposed": _transposed, "with gaps": _with_gaps}
    sizes = dict.fromkeys(size for tensor in tensors for size in tensor["shape"] if size > 1)
    # C++ often trusts its caller for sizes, and would read past its tensors. So it gets other
    # sizes only through the callers that it has.
    for size in list(sizes)[: _MOST_SIZES if call.is_direct or not call.function.is_native else 0]:
        odd = size - 1 if size % 2 == 0 else size - 2
        for new in dict.fromkeys((0, 1, odd)):
            changes[f"with size {size} cut to {new}"] = _cut(size, new)
    for label, arrange in changes.items():
        inputs = copy.deepcopy(call.inputs)
        if sum(_rearrange(inputs, inputs["tensors"][n], arrange, store) for n in arguments):
            yield _variant(call, inputs, label)

    constants = [
        number
        for number, tensor in zip(arguments, tensors)
        if tensor["role"] == "constant" and arrays.is_differentiable(tensor["dtype"])
    ]
    if constants and call.inputs["records_gradients"]:
        inputs = copy.deepcopy(call.inputs)
        for number in constants:
            inputs["tensors"][number]["role"] = "computed"
        yield _variant(call, inputs, "with gradients for all arguments")


def _variant(call: Call, inputs: Json, label: str) -> Call:
    identity = hashlib.sha256(json.dumps([call.id, label]).encode()).hexdigest()[:20]
    fresh: Json = {"outcome": None, "inner": [], "more_inner": [], "is_direct": False}
    return replace(call, id=identity, inputs=inputs, variant=label, **fresh)


def _arguments(inputs: Json) -> list[int]:
    """The tensors that are no object's state."""
    owners = tuple(f"{each['label']}." for each in inputs["objects"])
    return [n for n, each in enumerate(inputs["tensors"]) if not each["label"].startswith(owners)]


def _transposed(shape: list[int]) -> tuple[list[int], list[int]]:
    return shape, list(arrays.dense_strides(shape[::-1])[::-1])


def _with_gaps(shape: list[int]) -> tuple[list[int], list[int]]:
    return shape, [2 * stride for stride in arrays.dense_strides(shape)]


def _cut(old: int, new: int) -> Arrangement:
    def arrange(shape: list[int]) -> tuple[list[int], list[int]]:
        sizes = [new if size == old else size for size in shape]
        return sizes, list(arrays.dense_strides(sizes))

    return arrange


def _rearrange(inputs: Json, tensor: Json, arrange: Arrangement, store: Store) -> bool:
    """Says whether that changed anything."""
    shape, strides = arrange(list(tensor["shape"]))
    if (shape, strides) == (list(tensor["shape"]), list(tensor["strides"])):
        return False
    storage = inputs["storages"][tensor["storage"]]
    old = store.get(storage["data"])
    bits = bits_of(tensor, old)[tuple(slice(size) for size in shape)]
    # It is no shorter than before, so that an index that is now too large reads the same in both.
    data = bytearray(max(len(old), arrays.reach(shape, strides) * bits.itemsize))
    arrays.strided(data, tensor["dtype"], shape, strides, 0)[...] = bits
    tensor.update(shape=shape, strides=strides, offset=0, storage=len(inputs["storages"]))
    inputs["storages"].append({**storage, "data": store.put(bytes(data))})
    return True
