"""The sample extension: converted and installed, and under PyTorch."""

from pathlib import Path
from types import ModuleType

import pytest

from rules.harness.building import WORK, build_original, locked
from support import convert, import_module, torch_framework, tvm_ffi_framework
from support.installing import pip_install

SAMPLE = Path(__file__).with_name("sample")


@pytest.fixture(scope="session")
def sample_library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    scratch = tmp_path_factory.mktemp("sample")
    output = convert(SAMPLE, scratch / "converted", "--target", "tvm-ffi").output
    pip_install(output, scratch / "site", env={"CFLAGS": "-O0 -g0"})
    return next((scratch / "site").glob("sample.*.so"))


@pytest.fixture(scope="session")
def sample(sample_library: Path) -> ModuleType:
    return import_module(tvm_ffi_framework(), sample_library)


@pytest.fixture(scope="session")
def original() -> ModuleType:
    with locked(WORK / "tvm-ffi-sample") as folder:
        assert build_original((SAMPLE / "module.cpp").read_text(), folder / "torch") == {}
        return import_module(torch_framework(), folder / "torch/examples.so")
