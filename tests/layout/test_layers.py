"""The layout's promises, beyond those that the build itself keeps."""

import ast
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import BUILD, ROOT, convert, run, run_opferry
from support.targets import TARGETS, description, runtime_roots

SEAM = ROOT / "runtime" / "seam"


def files_of(layer):
    found = (
        path for path in layer.rglob("*") if path.suffix in (".h", ".cuh", ".cu", ".cpp", ".py")
    )
    return {path.relative_to(layer).as_posix(): path for path in found}


def needs_of(path, depth):
    """Of a module `depth` packages deep, only the imports that leave them count."""
    text = path.read_text()
    if path.suffix != ".py":
        return set(re.findall(r'^#include "(opferry/.*)"', text, re.MULTILINE))
    nodes = ast.walk(ast.parse(text))
    imports = [each for each in nodes if isinstance(each, ast.ImportFrom) and each.level > depth]
    names = {node.module or alias.name for node in imports for alias in node.names}
    return {f"{name.partition('.')[0]}.py" for name in names}


def seam_files():
    return {*files_of(SEAM), *(f"{stub.stem}.py" for stub in SEAM.glob("*.pyi"))}


@pytest.mark.parametrize("target", TARGETS)
def test_a_layer_of_the_runtime_uses_only_earlier_ones_and_the_seam(target):
    shipped = set()
    for layer in runtime_roots(target):
        files = files_of(layer)
        assert files
        assert not shipped & files.keys()
        shipped |= files.keys()
        packages = {name.replace("/__init__", "") for name in shipped}
        for name, path in files.items():
            assert needs_of(path, name.count("/")) <= shipped | packages | seam_files(), path
    assert seam_files() <= shipped


@pytest.mark.parametrize(
    ("source", "header", "is_allowed"),
    [
        ("lib/parse/parser.cpp", "lib/base/span.h", True),
        ("lib/parse/parser.cpp", "lib/decide/rewrite.h", False),
        ("matchers/calls.cpp", "lib/source/tokens.h", False),
        ("tools/main.cpp", "opferry/version.h", True),
        ("tools/main.cpp", "lib/base/span.h", False),
    ],
)
def test_an_include_in_the_wrong_direction_does_not_build(source, header, is_allowed, tmp_path):
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    [entry] = [each for each in entries if Path(each["file"]) == ROOT / source]
    words = shlex.split(entry["command"])
    (tmp_path / "probe.cpp").write_text(f'#include "{header}"\n')
    result = run([*words[: words.index("-o")], "-E", tmp_path / "probe.cpp"], status=None)
    assert (ROOT / header).exists() or (ROOT / "include" / header).exists()
    assert (result.returncode == 0) == is_allowed


def test_the_engine_names_no_target():
    names = {name for each in TARGETS for name in (each, description(each)["cpp_name"])}
    pattern = "|".join([*names, "paconvert"])
    folders = ["include", "lib", "matchers", "tools", "python"]
    assert run(["git", "grep", "-ilE", pattern, *folders], cwd=ROOT, status=None).stdout == ""


def test_a_new_target_is_one_folder(tmp_path):
    data = tmp_path / "data"
    for folder in ("kernels", "lib/parse/prelude", "python", "rules", "runtime", "targets"):
        shutil.copytree(ROOT / folder, data / folder)
    new = shutil.copytree(data / "targets/tvm-ffi", data / "targets/mine")
    (new / "backend/opferry/print.h").write_text("// mine\n")
    env = {"OPFERRY_DATA_DIR": str(data)}
    output = tmp_path / "out"
    convert(ROOT / "tests/ffi/sample", output, "--target", "mine", env=env)
    assert (output / "opferry_runtime/opferry/print.h").read_text().endswith("// mine\n")

    (new / "target.yaml").write_text("version: 1\n")
    refusal = run_opferry("rules", "list", "--target", "mine", env=env, status=2).stderr
    assert "targets/mine/target.yaml: the key 'requirement' is missing" in refusal
