"""`safetensors.torch`, over the same package's back end for Paddle."""

from __future__ import annotations

import collections
import os
from typing import Any

import paddle
import safetensors
import safetensors.paddle
from paddle import Tensor

from . import devices
from ._operands import count, dense
from .tensors import to


def _sharing_memory(tensors: dict[str, Tensor]) -> list[list[str]]:
    """The names of the tensors that overlap, in sorted groups."""
    spans = collections.defaultdict(list)
    for name, each in tensors.items():
        if isinstance(each, Tensor) and count(each):
            last = sum((size - 1) * step for size, step in zip(each.shape, each.strides))
            end = each.data_ptr() + (last + 1) * each.element_size()
            spans[str(each.place)].append((each.data_ptr(), end, name))
    groups: list[list[str]] = []
    for on_one_device in spans.values():
        reached = 0
        for start, end, name in sorted(on_one_device):
            if start >= reached:
                groups.append([])
            groups[-1].append(name)
            reached = max(reached, end)
    return [sorted(names) for names in groups if len(names) > 1]


def _unshared(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    if isinstance(tensors, dict) and (shared := _sharing_memory(tensors)):
        raise RuntimeError(f"{shared} share memory, which the file cannot record; use save_model")
    return tensors


def save(tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    return bytes(safetensors.paddle.save(_unshared(tensors), metadata))


def save_file(
    tensors: dict[str, Tensor], filename: Any, metadata: dict[str, str] | None = None
) -> None:
    safetensors.paddle.save_file(_unshared(tensors), filename, metadata)


def load(data: bytes) -> dict[str, Tensor]:
    return {name: to(each, "cpu") for name, each in safetensors.paddle.load(data).items()}


def safe_open(filename: Any, framework: str, device: Any = "cpu") -> Any:
    if framework in ("pt", "torch", "pytorch"):
        framework, device = "paddle", str(devices.resolved(device))
    return safetensors.safe_open(os.fspath(filename), framework, device)


def _tensor_of(file: Any, name: str, device: Any) -> Tensor:
    """The back end fails on a tensor without elements."""
    described = file.get_slice(name)
    if 0 not in described.get_shape():
        return file.get_tensor(name)
    dtype = safetensors.paddle._TYPES[described.get_dtype()]
    return paddle.empty(described.get_shape(), dtype, device=devices.place_of(device))


def load_file(filename: Any, device: Any = "cpu") -> dict[str, Tensor]:
    with safe_open(filename, "pt", device) as file:
        return {name: _tensor_of(file, name, device) for name in file.offset_keys()}


def save_model(
    model: Any,
    filename: Any,
    metadata: dict[str, str] | None = None,
    force_contiguous: bool = True,
) -> None:
    """Of tied weights one is saved, and the metadata says which stands for the others."""
    state, notes = dict(model.state_dict()), dict(metadata or {})
    for names in _sharing_memory(state):
        kept = max(names, key=lambda name: count(state[name]))
        for name in set(names) - {kept}:
            notes.setdefault(name, kept)
            del state[name]
    tensors = {name: dense(each) for name, each in state.items()} if force_contiguous else state
    save_file(tensors, filename, notes or None)


def load_model(
    model: Any, filename: Any, strict: bool = True, device: Any = "cpu"
) -> tuple[set[str], list[str]]:
    saved = load_file(filename, device)
    absent, unexpected = model.load_state_dict(saved, strict=False)
    tied = (names for names in _sharing_memory(model.state_dict()) if saved.keys() & names)
    missing = set(absent).difference(*tied)
    if strict and (missing or unexpected):
        raise RuntimeError(f"{filename} lacks {sorted(missing)}, and has no use for {unexpected}")
    return missing, unexpected
