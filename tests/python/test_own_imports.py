"""Names that reach a file through the project's own modules, or that are given other values."""

import sys

import pytest

from python.examples import WITHOUT_TORCH
from support import convert, run
from support.engine import ask, write_files

COMMON = "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F\nSIZE = 2\n"
# Each defines `value`, which is 2.0 under PyTorch.
USERS = {
    "by_name": "from .common import torch\nvalue = torch.ones(2).sum()\n",
    "renamed": "from .common import torch as t, SIZE\nvalue = t.ones(SIZE).sum()\n",
    "absolute": "from pkg.common import F, torch\nvalue = F.relu(torch.ones(2)).sum()\n",
    "star": "from .common import *\nvalue = nn.Identity()(torch.ones(SIZE)).sum()\n",
    "two_stars": "from .star import *\nvalue = torch.ones(1, 2).max(0).values.sum()\n",
    "module": "from . import common\nvalue = common.torch.ones(common.SIZE).sum()\n",
    "dotted": "import pkg.common\nvalue = pkg.common.torch.ones(2).sum()\n",
    "local": "def f():\n  from .common import torch\n  return torch.ones(2)\nvalue = f().sum()\n",
    "listed": "from .public import *\nvalue = ones(2).sum()\n",
    "circle": "from .circle import *\nfrom .common import torch\nvalue = torch.ones(2).sum()\n",
    "rebound": (
        "import torch\nimport torch.utils.data as data\nclass Items(data.Dataset): pass\n"
        "for data in [(1, 2)]:\n    left, right = data\nvalue = torch.ones(right).sum()\n"
    ),
    "shadowed": (
        "from .common import *\nclass torch:\n    ones = float\n"
        "value = torch.ones(2) + len(nn.Identity.__name__[:0])\n"
    ),
}
PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/common.py": COMMON,
    "pkg/public.py": "from torch import ones, zeros\n__all__ = ['ones']\n",
    **{f"pkg/{name}.py": text for name, text in USERS.items()},
}


def test_the_port_runs_without_pytorch_as_the_original_does(convert_project, tmp_path):
    write_files(tmp_path / "original", PACKAGE)
    assert convert_project(PACKAGE).apis("unsupported") == []
    port = convert(tmp_path / "original", tmp_path / "port").output
    names = ", ".join(USERS)
    script = f"from pkg import {names}\nprint([float(each.value) for each in ({names})])"
    original = run([sys.executable, "-Bc", script], cwd=tmp_path / "original")
    ported = run([sys.executable, "-Bc", script], cwd=port, env={"PYTHONPATH": str(WITHOUT_TORCH)})
    assert ported.stdout == original.stdout == f"{[2.0] * len(USERS)}\n"


def test_a_name_that_a_star_does_not_bring_is_left_alone(convert_project):
    files = PACKAGE | {"pkg/other.py": "from .public import *\nzeros(2)\n"}
    assert "pkg/other.py" not in convert_project(files).changed


def test_a_rebound_name_is_no_module(convert_text):
    rest = "for data in batches:\n    data.Dataset\n"
    result = convert_text(f"import torch.utils.data as data\ndata.DataLoader\n{rest}")
    assert result.text.endswith(rest)
    assert {each.line for each in result.result.findings} == {1, 2}


def test_a_name_that_may_be_either_is_reported(convert_text):
    source = "from torch import cuda\nif c:\n    cuda = other\ncuda.Stream()\n"
    result = convert_text(source)
    assert result.apis("unsupported") == ["torch.cuda.Stream"]
    assert result.text.endswith("\ncuda.Stream()\n")


def test_an_import_stays_for_a_file_that_is_not_converted(tmp_path):
    root = tmp_path / "project"
    write_files(root, PACKAGE)
    answer = ask(root, ["pkg/common.py"], unconverted=["pkg/by_name.py"])
    assert answer.text("pkg/common.py").startswith("import torch\n")
    (caveat,) = (each for each in answer.findings if each.status == "caveat")
    assert "pkg/by_name.py takes it from here" in caveat.message


@pytest.mark.parametrize(
    "edits",
    [
        {"pkg/common.py": COMMON.replace("import torch\n", "import numpy as torch\n")},
        {"pkg/common.py": COMMON + "__all__ = ['SIZE']\n"},
        {"pkg/public.py": "from torch import zeros as ones\n"},
        {"pkg/common/__init__.py": "torch = nn = F = None\n"},
        {"pkg/by_name.py": "import torch\ntorch.cuda.synchronize()\n"},
    ],
    ids=["another module", "a list of names", "another function", "a new package", "the user"],
)
def test_what_is_remembered_gives_the_result_of_a_first_run(tmp_path, edits):
    files = PACKAGE | edits
    write_files(tmp_path / "kept", PACKAGE)
    before = ask(tmp_path / "kept", PACKAGE)
    write_files(tmp_path / "kept", edits)
    write_files(tmp_path / "fresh", files)
    after, fresh = ask(tmp_path / "kept", files), ask(tmp_path / "fresh", files)
    assert (after.changed, after.findings) == (fresh.changed, fresh.findings)
    assert after.changed != before.changed
