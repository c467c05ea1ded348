"""The command that is recorded: it calls each example once, on fresh tensors."""

from __future__ import annotations

import contextlib
import importlib
import json
from pathlib import Path
from typing import Any

from ..arrays import carrier
from ..pytorch_side import PyTorch
from .fixtures import FIXTURES, LEAVES


def _tensor(name: str) -> Any:
    side, fixture = PyTorch(), LEAVES.get(name) or FIXTURES[name]
    assert fixture is not None
    storage, _ = side.allocate(fixture["storage"], "cpu")
    offset = fixture["offset"] * carrier(fixture["dtype"]).itemsize
    tensor = side.view(storage, fixture["dtype"], fixture["shape"], fixture["strides"], offset)
    return tensor.requires_grad_(name in LEAVES)


def main() -> None:
    for module, name, tensors in json.loads(Path("calls.json").read_text()):
        function = getattr(importlib.import_module(module), name)
        with contextlib.suppress(Exception):  # The recorder has seen it.
            function(*map(_tensor, tensors))
