"""`python -m corpus.proof.runner FRAMEWORK LIBRARY CALLS OUTCOMES`: makes the pickled calls."""

import importlib
import importlib.util
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from corpus.proof.calls import Call, Outcome, Returned, View


class PyTorch:
    def __init__(self) -> None:
        self.package = importlib.import_module("torch")

    def storage(self, values: np.ndarray) -> Any:
        return self.package.tensor(values)

    def view(self, storage: Any, view: View) -> Any:
        return storage.as_strided(view.shape, view.strides, view.offset)

    def strides(self, tensor: Any) -> tuple[int, ...]:
        return tuple(tensor.stride())


class Paddle:
    def __init__(self) -> None:
        self.package = importlib.import_module("paddle")

    def storage(self, values: np.ndarray) -> Any:
        return self.package.to_tensor(values)

    def view(self, storage: Any, view: View) -> Any:
        offset = view.offset * view.storage.itemsize
        tensor = storage.as_strided(view.shape, view.strides, offset)
        assert self.strides(tensor) == view.strides
        assert 0 in view.shape or tensor.data_ptr() == storage.data_ptr() + offset
        return tensor

    def strides(self, tensor: Any) -> tuple[int, ...]:
        return tuple(tensor.strides)


def load(library: Path) -> ModuleType:
    """By its file, since the Python package around it may still import PyTorch."""
    spec = importlib.util.spec_from_file_location(library.name.partition(".")[0], library)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def make_call(framework: PyTorch | Paddle, module: ModuleType, call: Call) -> Outcome:
    storages = []

    def argument(value: Any) -> Any:
        if not isinstance(value, View):
            return value
        storages.append(framework.storage(value.storage))
        return framework.view(storages[-1], value)

    def owner(tensor: Any) -> int | None:
        for index, storage in enumerate(storages):
            if 0 <= tensor.data_ptr() - storage.data_ptr() < storage.numpy().nbytes:
                return index
        return None

    def describe(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(describe, value))
        if not isinstance(value, framework.package.Tensor):
            return value
        values = np.array(value.numpy())
        return Returned(values, framework.strides(value), owner(value) if values.size else None)

    arguments = [argument(value) for value in call.arguments]
    keywords = {name: argument(value) for name, value in call.keywords.items()}
    function = getattr(module, call.function)
    result = error = None
    try:
        result = function(*arguments, **keywords)
    except Exception as raised:
        error = (type(raised).__name__, str(raised))
    return Outcome(describe(result), error, [np.array(storage.numpy()) for storage in storages])


def main(name: str, library: str, calls: str, outcomes: str) -> None:
    framework = {"torch": PyTorch, "paddle": Paddle}[name]()
    module = load(Path(library))
    exported = sorted(name for name in vars(module) if not name.startswith("__"))
    made = [make_call(framework, module, call) for call in pickle.loads(Path(calls).read_bytes())]
    uses_torch = "libtorch" in Path("/proc/self/maps").read_text()
    assert uses_torch == (name == "torch")
    Path(outcomes).write_bytes(pickle.dumps((exported, made)))


if __name__ == "__main__":
    main(*sys.argv[1:])
