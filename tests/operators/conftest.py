"""extension/, built for PyTorch and, converted, for Paddle, both loaded into this process."""

import importlib
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from support import build_module, convert, import_module, paddle_framework, torch_framework

SOURCE = Path(__file__).with_name("extension")


@dataclass(frozen=True)
class Side:
    """What a scenario sees of one framework."""

    framework: Any
    module: Any
    ops: Any
    classes: Any
    library: Any

    def tensor(self, *shape: int, grad: bool = False, dtype: str = "float32") -> Any:
        values = (np.arange(np.prod(shape)).reshape(shape) / 4 - 0.5).astype(dtype)
        return self.framework.tensor(values, requires_grad=grad)

    def grad(self, leaf: Any) -> Any:
        """Paddle's own gradients ask for gradients in their turn."""
        return None if leaf.grad is None else leaf.grad.detach()

    def plain(self, value: Any) -> Any:
        """`value` in terms that can be compared across frameworks."""
        if isinstance(value, self.framework.Tensor):
            dtype = str(value.dtype).partition(".")[2]
            values = value.detach().to(self.framework.float64).numpy().round(5).tolist()
            return dtype, values, value.requires_grad
        if isinstance(value, list | tuple):
            return type(value)(map(self.plain, value))
        return value


def load(framework, source: Path, folder: Path, ops, classes, library, **options) -> Side:
    ops.load_library(build_module(framework, "stable", [source / "stable.cpp"], folder, **options))
    module = build_module(framework, "functions", [source / "functions.cpp"], folder, **options)
    imported = import_module(framework, module)
    return Side(sys.modules[framework.package], imported, ops, classes, library)


@pytest.fixture(scope="session")
def original(tmp_path_factory) -> Side:
    import torch

    folder = tmp_path_factory.mktemp("original")
    return load(torch_framework(), SOURCE, folder, torch.ops, torch.classes, torch.library)


@pytest.fixture(scope="session")
def converted(tmp_path_factory) -> Side:
    folder = tmp_path_factory.mktemp("converted")
    (folder / "in").mkdir()
    for path in SOURCE.iterdir():
        (folder / "in" / path.name).write_bytes(path.read_bytes())
    uses = "import torch\n\ntorch.library.define, torch.classes, torch.zeros(1)\n"
    (folder / "in/uses.py").write_text(uses)
    conversion = convert(folder / "in", folder / "out")
    with pytest.MonkeyPatch.context() as patch:
        # Another test's copy of the runtime may have been imported, or be imported later.
        for name in [name for name in sys.modules if name.startswith("opferry_runtime")]:
            patch.delitem(sys.modules, name)
        package = types.ModuleType("opferry_runtime")
        package.__path__ = [str(conversion.runtime)]
        patch.setitem(sys.modules, "opferry_runtime", package)
        ops = importlib.import_module("opferry_runtime.ops").ops
        classes = importlib.import_module("opferry_runtime.classes").classes
        library = importlib.import_module("opferry_runtime.library")
        options = {"include_dirs": [conversion.runtime], "flags": ["-Wall", "-Wextra", "-Werror"]}
        yield load(paddle_framework(), conversion.output, folder, ops, classes, library, **options)


@pytest.fixture
def agree(original, converted) -> Callable[..., Any]:
    """Runs a scenario on both sides, and gives what it returned."""

    def check(scenario: Callable[[Side], Any]) -> Any:
        expected = original.plain(scenario(original))
        assert converted.plain(scenario(converted)) == expected
        return expected

    return check
