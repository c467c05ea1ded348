"""What a setup.py's uses of PyTorch become."""

import codecs
import os

import pytest

from support import convert

SEARCH_PATH = (
    "sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))  # Finds opferry_runtime.\n"
)
HEAD = "import os\nimport sys\n"
BUILD = "opferry_runtime.cpp_extension"
FRAMEWORK = "opferry_runtime.framework"


@pytest.fixture
def convert_script(convert_files):
    return lambda text: convert_files({"setup.py": text})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from torch.utils.cpp_extension import (  # why\n    CppExtension as E,\n)\nE('a', [])",
            f"from {BUILD} import (  # why\n    CppExtension as E,\n)\nE('a', [])",
        ),
        (
            "from torch.utils.cpp_extension import *\nCppExtension",
            f"from {BUILD} import *\nCppExtension",
        ),
        (
            "from torch.utils import cpp_extension\ncpp_extension.CUDA_HOME",
            "from opferry_runtime import cpp_extension\ncpp_extension.CUDA_HOME",
        ),
        (
            "import torch.utils.cpp_extension as ce\nce.BuildExtension.with_options()",
            f"import {BUILD} as ce\nce.BuildExtension.with_options()",
        ),
        (
            "import torch.utils.cpp_extension\ntorch.utils.cpp_extension.include_paths()",
            f"import {BUILD}\n{BUILD}.include_paths()",
        ),
        (
            "from torch import utils\nutils.cpp_extension.CUDA_HOME",
            f"import {BUILD}\n{BUILD}.CUDA_HOME",
        ),
        (
            "import torch\nimport torch.utils.cpp_extension\n"
            "torch.version.hip or torch.utils.cpp_extension.ROCM_HOME",
            f"import {FRAMEWORK}\nimport {BUILD}\n{FRAMEWORK}.HIP_VERSION or {BUILD}.ROCM_HOME",
        ),
        (
            "import re, torch as th\nth.cuda.is_available()",
            f"import re\nimport {FRAMEWORK}\n{FRAMEWORK}.cuda_is_available()",
        ),
        (
            "from torch.cuda import is_available\nis_available()",
            f"from {FRAMEWORK} import cuda_is_available as is_available\nis_available()",
        ),
        (
            "from torch import (\n    cuda,  # gpus\n    version,\n)\ncuda.device_count()",
            f"# gpus\nimport {FRAMEWORK}\n{FRAMEWORK}.cuda_device_count()",
        ),
        (
            "def f():\n\timport re, torch\n\treturn f'{torch.version.cuda.split()}'",
            f"def f():\n\timport re\n\timport {FRAMEWORK}\n"
            f"\treturn f'{{{FRAMEWORK}.CUDA_VERSION.split()}}'",
        ),
        (
            "if True: import re, torch; x = (torch.version.cuda)",
            f"if True: import re; import {FRAMEWORK}; x = ({FRAMEWORK}.CUDA_VERSION)",
        ),
        (
            "try:\n    import torch\nexcept ImportError:\n    sys.exit()",
            f"try:\n    import {FRAMEWORK}\nexcept ImportError:\n    sys.exit()",
        ),
        (
            "import torch\ndef f(torch): return torch.version.cuda\nf(torch=x.torch)  # torch.cuda",
            f"import {FRAMEWORK}\ndef f(torch): return torch.version.cuda\n"
            "f(torch=x.torch)  # torch.cuda",
        ),
    ],
)
def test_each_spelling_is_converted(convert_script, before, after):
    response = convert_script(HEAD + before)
    assert response.text() == HEAD + SEARCH_PATH + after
    assert {finding.status for finding in response.findings} == {"converted"}


def test_the_runtime_that_is_asked_for_is_what_the_script_imports(convert_script):
    assert convert_script("import torch").runtime == ["framework.py"]


def test_the_version_is_a_caveat(convert_script):
    response = convert_script("import torch\nnew = torch.__version__ >= '2.6'\n")
    assert f"new = {FRAMEWORK}.PYTORCH_VERSION >= '2.6'" in response.text()
    assert response.apis("caveat") == ["torch.__version__"]


def test_a_probe_with_no_answer_says_what_to_do(convert_script):
    response = convert_script("import torch\ntorch.__path__[0]\ntorch._C._PYBIND11_STDLIB\n")
    hints = {finding.api: finding.hint for finding in response.findings}
    assert "include_paths()" in hints["torch.__path__"]
    assert "the runtime passes the flags" in hints["torch._C._PYBIND11_STDLIB"]


def test_a_script_without_pytorch_is_left_alone(convert_script):
    response = convert_script(
        "import torchvision\nfrom . import torch\ntorch.cuda.is_available()\n"
    )
    assert (response.changed, response.findings, response.runtime) == ({}, [], [])


@pytest.mark.parametrize(
    ("script", "apis"),
    [
        ("import torch\ntorch.ones(1)\n", ["torch", "torch.ones"]),
        ("import torch\nhasattr(torch, 'compile')\n", ["torch", "torch"]),
        ("import torch.nn\n", ["torch.nn"]),
        ("from torch import *\n", ["torch.*"]),
        ("import torch\ntorch.version.cuda = '1'\n", ["torch", "torch.version.cuda"]),
        (
            "from torch.utils.cpp_extension import CppExtension, SyclExtension\n",
            ["torch.utils.cpp_extension.SyclExtension"],
        ),
        (
            "from torch.utils.cpp_extension import *\nSyclExtension()\n",
            ["torch.utils.cpp_extension.SyclExtension"],
        ),
        (
            "from torch.utils import cpp_extension as c\nc.CppExtension\nc.PLAT_TO_VCVARS\n",
            ["torch.utils.cpp_extension", "torch.utils.cpp_extension.PLAT_TO_VCVARS"],
        ),
        (
            "if x:\n import torch\nelse:\n import other as torch\ntorch.version.cuda\n",
            ["torch", "torch.version.cuda"],
        ),
        ("import importlib\nimportlib.import_module('torch.cuda')\n", ["torch.cuda"]),
        (
            "import torch\nurl = f'{base}.whl'\nrequest.urlretrieve(url)\n",
            ["prebuilt wheel"],
        ),
        ("import torch\nos.system(f'wget {base}.whl')\n", ["prebuilt wheel"]),
    ],
)
def test_other_uses_are_reported_and_marked(convert_script, script, apis):
    response = convert_script(script)
    assert response.apis("unsupported") == apis
    assert response.text().count("# opferry: unsupported") == len(apis)
    assert all(f.hint for f in response.findings if f.status == "unsupported")


def test_an_unsupported_use_keeps_its_text_and_its_import(convert_script):
    script = "import torch\nif torch.version.hip:\n    s = 'é', torch.ones(1)\n"
    response = convert_script(HEAD + script)
    assert response.text().removeprefix(HEAD + SEARCH_PATH).splitlines() == [
        "# opferry: unsupported torch; remove this import once its marked uses are gone",
        "import torch",
        f"import {FRAMEWORK}",
        f"if {FRAMEWORK}.HIP_VERSION:",
        "    # opferry: unsupported torch.ones; rewrite it without PyTorch",
        "    s = 'é', torch.ones(1)",
    ]
    last = response.findings[-1]
    assert (last.line, last.column, last.code) == (5, 15, "no-rule")


def test_a_project_file_that_the_script_runs_may_need_the_runtime(convert_files):
    files = {
        "setup.py": "import versions\nfrom package import __version__\nsetup()\nimport torch\n",
        "versions.py": "import versions, os\n",
        "package/__init__.py": "from . import ops\n",
        "package/ops.py": "import torch.nn\n",
        "broken.py": "print 'import torch'\n",
    }
    text = convert_files(files).text()
    assert text.index("import versions") < text.index(SEARCH_PATH) < text.index("from package")

    response = convert_files(files, target="tvm-ffi")
    assert response.apis("unsupported") == ["package.__version__"]
    assert response.notes == ["1 Python file still imports torch: only setup.py is converted."]


def test_questions_about_other_devices_are_answered(convert_script):
    response = convert_script(
        "import torch\n"
        "a = hasattr(torch, 'is_mlu_available') and torch.is_mlu_available()\n"
        "b = hasattr(torch.backends, 'mps')\n"
        "torch._C._GLIBCXX_USE_CXX11_ABI = True\n"
    )
    assert response.text().splitlines()[-3:] == [
        f"a = False and {FRAMEWORK}.other_device_is_available()",
        "b = True",
        f"{FRAMEWORK}.USES_CXX11_ABI = True",
    ]
    assert response.apis("unsupported") == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("setup()", "setup(distclass=R())"),
        ("setuptools.setup(**settings)", "setuptools.setup(distclass=R(), **settings)"),
        ("setup(\n\tname='a',\n)", "setup(\n\tdistclass=R(),\n\tname='a',\n)"),
        ("setup(distclass=Own)", "setup(distclass=R(Own))"),
    ],
)
def test_setup_is_told_to_install_the_runtime(convert_script, before, after):
    text = convert_script(f"{HEAD}import torch\n{before}").text()
    imports = f"import opferry_runtime.packaging\nimport {FRAMEWORK}\n"
    expected = after.replace("R(", "opferry_runtime.packaging.with_runtime(")
    assert text == HEAD + SEARCH_PATH + imports + expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#!/bin/python\n", "#!/bin/python\nimport os\nimport sys\n"),
        (
            '"Doc"\nfrom __future__ import annotations\nimport os.path, sys as s\n',
            '"Doc"\nfrom __future__ import annotations\nimport os.path, sys as s\nimport sys\n',
        ),
    ],
)
def test_the_search_path_follows_what_must_come_first(convert_script, before, after):
    response = convert_script(f"{before}import torch\n")
    assert response.text() == f"{after}{SEARCH_PATH}import {FRAMEWORK}\n"


def test_the_search_path_goes_ahead_of_a_decorator(convert_script):
    response = convert_script("@staticmethod\ndef f():\n    import torch\n")
    assert response.text().startswith(f"{HEAD}{SEARCH_PATH}@staticmethod\n")


def test_a_nested_script_looks_for_the_runtime_at_the_root(convert_files):
    response = convert_files({"a/b/setup.py": "import torch\n"})
    assert response.text("a/b/setup.py").count("os.path.dirname(") == 3
    assert response.apis("caveat") == ["setup.py"]


@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [
        ("\ufeff# 中文", "utf-8", "\r\n"),
        ("# coding: gbk 中文", "gbk", "\n"),
        ("# -*- coding: latin-1 -*- é", "latin-1", "\r\n"),
        ("# old\n\f\n# Mac", "utf-8", "\r"),
    ],
)
def test_bytes_outside_the_edits_survive(convert_script, start, encoding, newline):
    def encode(middle: str, name: str) -> bytes:
        text = f"{start}\n{HEAD}{middle}\nx = ('{start[-1]}' ,\t{name} )  \n\n\n# end"
        return text.replace("\n", newline).encode(encoding)

    before = encode("import torch", "torch.version.cuda")
    after = encode(f"{SEARCH_PATH}import {FRAMEWORK}", f"{FRAMEWORK}.CUDA_VERSION")
    assert convert_script(before).changed["setup.py"] == after
    assert after.startswith(codecs.BOM_UTF8) == start.startswith("\ufeff")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"import torch\nprint 'old'\n", "not valid Python"),
        (b"import torch\n\n# caf\xe9\n", "encoding"),
        (b"# coding: nonsense\nimport torch\n", "encoding"),
        (b"import torch\n\0", "not valid Python"),
    ],
    ids=["syntax", "undeclared encoding", "unknown encoding", "binary"],
)
def test_a_script_that_cannot_be_read_is_copied_and_reported(convert_script, content, reason):
    response = convert_script(content)
    assert response.changed == {}
    (finding,) = response.findings
    assert (finding.status, finding.code) == ("unanalysed", "build-script")
    assert reason in finding.message


def test_an_unreadable_script_that_never_names_pytorch_is_no_finding(convert_script):
    assert convert_script("print 'old'\n").findings == []


def test_no_file_of_the_project_is_executed(convert_files, tmp_path):
    trace = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    response = convert_files({"setup.py": f"import helper, torch\n{trace}", "helper.py": trace})
    assert list(response.changed) == ["setup.py"]
    assert not (tmp_path / "ran").exists()


def test_the_program_passes_over_a_python_that_cannot_run_the_engine(tmp_path):
    (tmp_path / "bin").mkdir()
    python = tmp_path / "bin" / "python3"
    python.write_text("#!/bin/sh\nexit 1\n")
    python.chmod(0o755)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "setup.py").write_text("import torch\n")
    path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    conversion = convert(tmp_path / "in", tmp_path / "out", env={"PATH": path})
    assert [finding["status"] for finding in conversion.findings()] == ["converted"]
    assert (conversion.runtime / "framework.py").exists()
