"""The last pass and the Python stage's limits, through the program."""

import json

import pytest

from support import convert, run_opferry

STRAY = {
    "setup.py": "",
    "Makefile": "LIBS = -ltorch\n",
    "tests/test_a.py": "import timm\neval('torch.e')\n",
    "call.cpp": 'auto f() { return PyImport_ImportModule("torch.nn"); }\n',
}


@pytest.fixture
def write(tmp_path):
    def write_files(files):
        for path, text in files.items():
            (file := tmp_path / "project" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return tmp_path / "project"

    return write_files


def check(*arguments, status):
    report = json.loads(run_opferry("check", "--format", "json", *arguments, status=status).stdout)
    return [(f["file"], f["status"], f["code"]) for f in report["findings"]]


def test_caveats_of_the_last_pass_do_not_fail_a_check(write, tmp_path):
    unseen = ["third_party/a/Makefile", "left_out/Makefile", "../elsewhere/Makefile"]
    root = write(STRAY | dict.fromkeys(unseen, STRAY["Makefile"]))
    write({"third_party/a/b.py": "import timm\n"})
    (root / "shared").symlink_to(tmp_path / "elsewhere")
    (root / "vendor").symlink_to(tmp_path / "elsewhere")
    (root / "loop.py").symlink_to("loop.py")
    (root / "same").symlink_to("tests")
    (root / "up").symlink_to("..")
    assert check(root, "-e", "left_out", status=0) == [
        ("Makefile", "caveat", "leftover"),
        ("call.cpp", "caveat", "name-in-string"),
        ("shared", "caveat", "linked-folder"),
        ("tests/test_a.py", "caveat", "dependency"),
        ("tests/test_a.py", "caveat", "name-in-string"),
    ]


def test_a_fix_drops_what_a_check_does_not_insist_on(write):
    root = write({"a.py": "", "pyproject.toml": "[dependency-groups]\ndev = ['torch']\n"})
    assert check(root, "--fix", status=0) == [("pyproject.toml", "caveat", "dependency")]
    assert (root / "pyproject.toml").read_text() == "[dependency-groups]\ndev = []\n"


def test_an_import_as_a_module_loads_is_unsupported(write):
    source = """void f() { py::exec("import torch"); py::module::import("timm"); }
PYBIND11_MODULE(a, m) {
  py::module_::import("torchvision.ops");
  if (m) py::module::import("torch");
  py::module::import("torch");  // opferry: ignore
#if 0
  py::module::import("torch");
#endif
}
"""
    file = write({"a.cpp": source, "timm/__init__.py": "", "setup.py": ""}) / "a.cpp"
    assert [each[1:] for each in check(file, status=1)] == [
        ("caveat", "name-in-string"),
        ("unsupported", "dependency"),
        ("caveat", "name-in-string"),
    ]
    on_tvm_ffi = {each[2] for each in check(file, "--target", "tvm-ffi", status=1)}
    assert on_tvm_ffi.isdisjoint({"name-in-string", "dependency"})


def test_users_extend_and_override_the_table_for_a_file_checked_alone(write):
    rules = """
- {id: ours, python_import: ours.nn, python_requirement: our-nn, unsupported: why, hint: how}
- {id: tokenizers, python_import: transformers, keep: true}
"""
    files = {"pkg/__init__.py": "from . import a\n", "timm/__init__.py": "", "setup.py": ""}
    root = write(files | {"pkg/a.py": "import transformers, timm, ours.nn\n", "../r.yaml": rules})
    arguments = root / "pkg/a.py", "--rules", root / "../r.yaml"
    assert check(*arguments, status=1) == [("pkg/a.py", "unsupported", "dependency")]
    write({"pkg/__init__.py": "from . import b\n", "pkg/b.py": ""})
    assert check(*arguments, status=0) == [("pkg/a.py", "caveat", "dependency")]


def test_a_file_that_hangs_or_overwhelms_python_is_reported_and_the_rest_convert(write, tmp_path):
    files = {
        "deep.py": f"import torch\nx = {'-' * 100_000}1\n",
        "hang.cmake": "find_package(Torch)\n" + "[=[ " * 200_000,
        "sound.py": "import torch\ntorch.cuda.synchronize()\n",
    }
    result = convert(write(files), tmp_path / "out", "--timeout", "2", status=1)
    found = [(each["file"], each["code"]) for each in result.findings("unanalysed")]
    assert found == [("deep.py", "limit"), ("hang.cmake", "timeout")]
    unchanged = [path for path, text in files.items() if (result.output / path).read_text() == text]
    assert unchanged == ["deep.py", "hang.cmake"]

    again = convert(result.source, tmp_path / "again", "--timeout", "1", status=1)
    assert again.findings("unanalysed")[1]["message"].endswith("in 1 s")  # Not from the cache.
