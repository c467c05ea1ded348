from pathlib import Path
from types import ModuleType

import pytest

from support import build_module, import_module, paddle_framework, runtime_roots


@pytest.fixture(scope="session")
def runtime(tmp_path_factory: pytest.TempPathFactory) -> ModuleType:
    """module.cpp, loaded into a process that has imported PyTorch as well."""
    import torch  # noqa: F401

    library = build_module(
        paddle_framework(),
        "tensor_runtime",
        [Path(__file__).with_name("module.cpp")],
        tmp_path_factory.mktemp("runtime"),
        include_dirs=runtime_roots(),
        flags=["-fopenmp", "-Wall", "-Wextra", "-Werror"],
        link_flags=["-fopenmp"],
    )
    return import_module(paddle_framework(), library)
