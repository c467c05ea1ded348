"""The last pass: what still needs PyTorch is reported, how gravely, and what is left in peace."""

import json
import signal

import pytest

from opferry.project.isolation import run_isolated
from support.engine import ask, built_in_rows, write_files

LEFT, BUILT = ("caveat", "leftover"), ("unsupported", "leftover")
OPTIONAL, NEEDED = ("caveat", "dependency"), ("unsupported", "dependency")
QUOTED, RUN = ("caveat", "name-in-string"), ("unsupported", "name-in-string")
CODES = {"leftover", "dependency", "name-in-string", "linked-folder"}


@pytest.fixture
def convert(tmp_path_factory):
    def run(files, target="paddle"):
        root = tmp_path_factory.mktemp("leftovers") / "project"
        write_files(root, files)
        result = ask(root, files, target, delegate=False)
        assert [each for each in result.findings if each.status == "unanalysed"] == []
        return result

    return run


def leftovers(result):
    return [(f.file, f.line, (f.status, f.code)) for f in result.findings if f.code in CODES]


def notebook(kind, *source):
    return json.dumps({"cells": [{"cell_type": kind, "source": source}]}, indent=1)


# Each has its first mention on line 2.
NEEDED_BY_A_BUILD = {
    "kernel.cu.jinja": "{# at::Tensor #}\nat::Tensor f{{ n }}();\ntorch::Tensor g();",
    "ops.mm": "// torch::Tensor\n#include <torch/extension.h>",
    "Makefile": "# libtorch\nLIBS = -lc10",
    "meson.build": "project('torch-sort')\ndependency('Torch')",
    "BUILD.bazel": 'cc_library(\n  deps = ["@pytorch//:torch"])',
    "build.sh": 'echo "needs libtorch"\ng++ -I$SITE/torch/include a.cpp',
}
NEEDED_BY_PYTHON = {
    "ops.pyi": '"""As torch.sort."""\nfrom torch import Tensor',
    "fast.pyx": "cimport numpy\nimport os, torch",
    "version.py.in": 'text = """\n"""; dtype = torch.@TYPE@ or torch.float32',
    "bin/train": "#!/usr/bin/env python3\nx = torch.ones(1)",
    "test.sh": "set -e\npython -c 'import torch'",
    "Dockerfile": "# pip install torch\nFROM nvcr.io/nvidia/pytorch:24.01-py3",
    "config.yaml": "style: pytorch\n_target_: torch.optim.Adam",
}
REQUIRING = {
    "gpu.Dockerfile": 'RUN pip install -U numpy \\\n  "torch==${VERSION}"',
    "environment.yml": "dependencies:\n- pytorch::pytorch=2.1\nchannels:\n- pytorch",
    "conda/meta.yaml": "requirements:\n  - pytorch {{ version }}",
    ".github/workflows/ci.yml": "- name: pip install torch\n  run: uv pip install timm",
    "docs/requirements.txt": "sphinx\ntorch>=2  # for autodoc",
    "requirements/dev.in": "torchsort\nPyTorch_Lightning",
    "extra-requirements.txt": "numpy\r\nray[tune,torch]\r\n".encode("utf-16"),
    "tox.ini": "deps =\n  torch\ncommands = pytest",
    "Pipfile": '[packages]\ntorch = "*"',
    "sub/pyproject.toml": 'project.keywords = ["timm"]\nproject.dependencies = ["timm"]',
    "wheel.sh": "set -e\nwheel=torch==2.1",
    "cpu-requirements.txt": "a\nhttps://example.org/torch-2.1.0-cp311-none-any.whl",
    "uv.lock": '[[package]]\nname = "torch"',
    "uses.pyi": "import safetensors\nfrom einops.layers import torch",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_each_kind_of_file_gets_one_caveat(convert, newline):
    files = {
        path: text if isinstance(text, bytes) else text.replace("\n", newline)
        for path, text in (NEEDED_BY_A_BUILD | NEEDED_BY_PYTHON | REQUIRING).items()
    }
    result = convert(files)
    if newline == "\r":  # Not TOML.
        del files["Pipfile"], files["sub/pyproject.toml"]
    expected = [(path, 2, OPTIONAL if path in REQUIRING else LEFT) for path in sorted(files)]
    assert (leftovers(result), result.changed) == (expected, {})


def test_tvm_ffi_hears_only_of_the_build(convert):
    python = {"a.py": "import timm\neval('torch.e')", "gen.py": "\nHEAD = '#include <ATen/ATen.h>'"}
    result = convert(NEEDED_BY_A_BUILD | NEEDED_BY_PYTHON | REQUIRING | python, "tvm-ffi")
    assert [each[0] for each in leftovers(result)] == sorted([*NEEDED_BY_A_BUILD, "gen.py"])


def test_a_notebook_is_read_by_its_code_cells(convert):
    files = {
        "code.ipynb": notebook("code", "import os\n", "import torch\n", "torch.ones(1)"),
        "prose.ipynb": notebook("markdown", "import torch"),
        "silenced.ipynb": notebook("code", "import torch  # opferry: ignore"),
        "broken.ipynb": "[",
    }
    result = convert(files)
    assert (leftovers(result), result.suppressed) == ([("code.ipynb", 7, LEFT)], 1)


def test_prose_data_and_look_alikes_are_left_in_peace(convert):
    code = "import torch\nat::Tensor f();\npip install torch\n"
    names = ["README", "a.md.in", "docs/a.rst", "LICENSE", "CHANGELOG", "a.json", "a.egg-info/b"]
    files = dict.fromkeys(names, code) | {
        "weights.bin": b"\0" + code.encode(),
        "format.c": "/* at::Tensor */ fmt::format::at(1); mat::eye(2);",
        "run.sh": "export TORCH_CUDA_ARCH_LIST=8.0\npip install torchsort\n"
        "conda install -c pytorch a",
        "pyproject.toml": "[project]\nkeywords = ['torch']\noptional-dependencies.torch = []\n"
        "[[tool.mypy.overrides]]\nmodule = ['torch']",
        "timm/__init__.py": "from timm import layers",
        "requirements.txt": "timm\n# torch",
        "a.py": '"""Like torch.sort, with at::Tensor x;"""\nimport timm, safetensors.numpy\n'
        'from . import transformers\nprint("torch.sort is slow", "torch", "import torch first")\n',
    }
    assert convert(files).findings == []


def test_a_template_that_the_build_uses_is_unsupported(convert):
    files = dict.fromkeys(["src/a.cpp.in", "src/b.cpp.in"], "at::Tensor f();")
    build = {"CMakeLists.txt": "configure_file(src/a.cpp.in a.cpp)\n# b.cpp.in"}
    found = leftovers(convert(files | build))
    assert found == [("src/a.cpp.in", 1, BUILT), ("src/b.cpp.in", 1, LEFT)]


def test_an_import_is_unsupported_only_where_the_port_cannot_do_without(convert):
    top = "import torchvision.ops\n"
    needed = {
        "setup.py": top + "setup(py_modules=['alone'])",
        "alone.py": top,
        "pkg/tools/boxes.py": top,
        "flat/ops.py": "from einops.layers.torch import Rearrange, Reduce\n",
        "flat/model.py": "from transformers.modeling_utils import PreTrainedModel\n",
    }
    optional = {
        "train.py": top,
        "pkg/unused.py": top,
        "tests/test_a.py": top,
        "flat/test_ops.py": top,
        "flat/lazy.py": "def f(): import timm\n",
        "flat/guarded.py": "try: import timm\nexcept ImportError: pass\n",
        "flat/sibling.py": "import torch_scatter\n",
        "flat/tokens.py": "from transformers import AutoTokenizer\n",
        "flat/by_name.py": "pytest.importorskip('transformers')\n",
    }
    others = {
        "pkg/__init__.py": "from .api import *\n",
        "pkg/api.py": "from pkg.tools import boxes\n",
        "flat/__init__.py": "",
        "flat/silenced.py": "import timm  # opferry: ignore\n",
        "tests/__init__.py": "",
    }
    result = convert(needed | optional | others)
    expected = [(path, 1, NEEDED if path in needed else OPTIONAL) for path in needed | optional]
    assert (leftovers(result), result.suppressed, result.notes) == (sorted(expected), 1, [])
    assert result.changed["alone.py"].startswith(b"# opferry: unsupported torchvision;")
    assert convert(needed | optional | others | result.changed).changed == {}


def test_every_row_of_the_table_fires(convert):
    def names(kind):
        return [row["name"] for row in built_in_rows() if row["kind"] == kind]

    modules, distributions = names("python_import"), names("python_requirement")
    imports = "".join(f"import {name}\n" for name in modules)
    result = convert({"a.py": imports, "requirements.txt": "\n".join(distributions)})
    assert [finding.api for finding in result.findings] == modules + distributions


def test_names_in_strings(convert):
    lines = [
        "eval(f'torch.{name}')",
        "exec('import torch')",
        "mock.patch('torch.cuda.is_available')",
        "monkeypatch.setattr('torch.cuda.' + name, 1)",
        "importlib.import_module('torch.' + name)",
        "importlib.metadata.version('torch')",
        "sys.modules['torch']",
        "'torch' in sys.modules",
        "type(x).__module__.startswith('torch')",
        "str(x.dtype) == 'torch.float32'",
        "str(x.dtype).removeprefix('torch.')",
        "run([python, '-c', 'import os; import torch'])",
        "code = 'torch.ones(1)'; eval(code)",
        "write('at::Tensor f(at::Tensor x) { return x; }')",
        "'''>>> f(1)\n    >>> f(torch.ones(1))\n    >>> torch.e'''",
    ]
    source = "def f():\n" + "".join(f"    {line}\n" for line in lines)
    found = leftovers(convert({"a.py": source, "b.py": "half = eval('torch.half')"}))
    expected = [("a.py", line, QUOTED) for line in [*range(2, len(lines) + 1), len(lines) + 2]]
    assert found == [*expected, ("b.py", 1, RUN)]


def test_a_lookup_by_the_files_own_function_may_do_without(convert):
    files = {
        "library.py": "from importlib.metadata import version\nversion('torch')",
        "own.py": "def version(name): ...\nversion('torch')",
    }
    assert leftovers(convert(files)) == [("library.py", 2, RUN), ("own.py", 2, QUOTED)]


def test_a_link_that_leads_nowhere_stops_nothing(tmp_path):
    links = ["setup.py", "pyproject.toml", "CMakeLists.txt"]
    for name in links:
        (tmp_path / name).symlink_to("gone")
    (tmp_path / "a.cpp.in").write_text("at::Tensor f();")
    files = [*links, "a.cpp.in"]
    assert leftovers(ask(tmp_path, files)) == [("a.cpp.in", 1, LEFT)]


def test_work_that_waits_for_ever_is_given_up():
    (failure,) = run_isolated(lambda _: signal.pause(), ["a"], seconds=0.05).values()
    assert failure.code == "timeout"


def test_requirements_are_dropped_from_the_tables_of_tools(convert):
    kept = [
        "[tool.poetry.dependencies]\n",
        "numpy = '*'\ntimm = '*'\n[tool.poetry.group.a.dependencies]\n",
        "[tool.poetry.group.b.dependencies]\na = '1'\n",
        "[dependency-groups]\ndev = [",
        "{include-group = 'a'}]\nold = ['torch<2']  # opferry: ignore\n[tool.uv.sources]\n",
        "",
    ]
    dropped = [
        "torch = '^2.1'\n",
        "torch = [\n  {version = '2', extras = ['a']},\n  {version = '1'},\n]\n",
        "[tool.poetry.group.b.dependencies.torch]\nversion = '2'\n",
        "'torch', ",
        "torch = {index = 'cpu'}\n",
        "",
    ]
    before = "".join(map("".join, zip(kept, dropped, strict=True)))
    result = convert({"a.py": "", "pyproject.toml": before})
    assert result.changed == {"pyproject.toml": "".join(kept).encode()}
    assert leftovers(result) == [("pyproject.toml", n, OPTIONAL) for n in (2, 4, 6, 12, 15, 18)]
    assert result.suppressed == 1


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_requirements_in_utf_16_stay_so(convert, encoding):
    script = "setup(install_requires=read('requirements.txt') + ['timm'])"
    before, after = (f"\ufeff{text}numpy\r\n".encode(encoding) for text in ("torch==2\r\n", ""))
    result = convert({"setup.py": script, "requirements.txt": before})
    assert result.changed == {"requirements.txt": after}
    assert leftovers(result) == [("requirements.txt", 1, OPTIONAL), ("setup.py", 1, OPTIONAL)]


def test_cmake_is_converted_where_that_is_sure(convert):
    sure = {"a.cmake": "find_package(torch)", "b.cmake": "set(P Torch)\nfind_package(${P})"}
    unsure = {
        "c.cmake": ("find_package(torch)\nif(torch_FOUND)\nendif()", BUILT),
        "d.cmake": ("find_package(${P})\nforeach(P IN ITEMS Torch Z)\nendforeach()", BUILT),
        "e.cmake": ("find_package(Caffe2 REQUIRED)", BUILT),
        "f.cmake": ("target_link_libraries(a -ltorch)", BUILT),
        "g.cmake": ("set(Torch_DIR /opt/share)", LEFT),
        "h.cmake": ("find_package(TorchVision REQUIRED)", NEEDED),
    }
    silenced = {"i.cmake": "find_package(Caffe2)  # opferry: ignore"}
    result = convert(sure | {path: text for path, (text, _) in unsure.items()} | silenced)
    assert [path for path, text in result.changed.items() if b"(Opferry" in text] == [*sure]
    assert leftovers(result) == [(path, 1, outcome) for path, (_, outcome) in unsure.items()]
    assert (result.suppressed, "i.cmake" in result.changed) == (1, False)
