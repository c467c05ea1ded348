import functools
from pathlib import Path

import pytest

from support import run
from support.modules import compiler
from sync.ports import Pair


@pytest.fixture
def ported(tmp_path):
    """Writes an upstream's files, and converts them."""
    return functools.partial(Pair.converted, tmp_path)


@pytest.fixture(scope="session")
def fault(tmp_path_factory):
    """Gives the variables that make a run meet a fault. It then prints `fault`; see faults.cpp."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    run([*compiler(), "-shared", "-fPIC", Path(__file__).with_name("faults.cpp"), "-o", library])

    def variables(kind: str, at: int, folder: Path, file: Path | str = "", text: str = ""):
        settings = {"KIND": kind, "AT": at, "FOLDER": folder, "FILE": file, "TEXT": text}
        return {"LD_PRELOAD": str(library)} | {f"FAULT_{k}": str(v) for k, v in settings.items()}

    return variables
