"""Seeded mutations of CMake files and lists of requirements, under a memory cap.

Whatever the text, a reader finishes, and a conversion loses nothing but PyTorch.
"""

import configparser
import contextlib
import gc
import os
import random
import re
import tomllib

from packaging.requirements import InvalidRequirement, Requirement

from opferry.build_reader.__main__ import _limit_memory
from opferry.build_reader.cmake.reader import read_cmake_project
from opferry.build_reader.tree import Tree
from opferry.builds import cmake_files, requirements
from opferry.project.files import Project
from opferry.project.isolation import run_isolated
from opferry.rules.dependents import Dependents
from opferry.syntax.cmake import CMakeSyntaxError, parse_commands
from opferry.text.document import Document
from support.cmake_sample import CORE, HELPERS, TOP
from support.engine import built_in_rows, write_files

CASES = 10 * int(os.environ.get("OPFERRY_TEST_CASES", "150"))
SEED = int(os.environ.get("OPFERRY_TEST_SEED", "0"))
TOKEN = re.compile(r"\w+|.", re.DOTALL)
ODD_TOKENS = [*"\"'\\#;,=()[]{}<>$@-\r\n\0é", "${", "$<", "[[", "]]", "9" * 30, "-1", "torch"]

FINDS_TORCH = """\
execute_process(COMMAND python -c "import torch; print(torch.utils.cmake_prefix_path)")
set(P Torch) # The name.
find_package(${P} 2.1 REQUIRED)
find_package(Torch QUIET #[[ why ]] CONFIG)
find_library(PY torch_python PATHS "${TORCH_INSTALL_PREFIX}/lib")
if(PY AND (A OR B))
  target_link_libraries(a ${TORCH_LIBRARIES} -lc10 "lib/libtorch.so")
endif()
"""
REQUIREMENTS = """\
# Pinned.
numpy>=1.2 ; python_version > "3"
torch==2.1 \\
  --hash=sha256:0
torchsort[extra]
-r other.txt
Torch >= 2  # why
torch-scatter @ file:///wheels/torch
"""
PYPROJECT = """\
[build-system]
requires = ["setuptools", 'torch>=2']
[project]
keywords = ["torch"]
dependencies = [
  "torch",  # why
  "torchsort",
]
optional-dependencies = { gpu = ["torch[cuda]", "a"], torch = ["b"] }
[tool.poetry.dependencies]
torch = [{ version = "2" }, { version = "1" }]
numpy = "1"
[tool.uv.sources.torch]
index = "cpu"
"""
SETUP_CFG = """\
[metadata]
keywords =
    torch
[options]
setup_requires = torch>=1
install_requires =
    numpy
    torch ; python_version > "3"
    torchsort
[options.extras_require]
gpu = a; torch
all:
    torch[cuda]
"""


def mutated(seed, chance):
    tokens = TOKEN.findall(seed)
    known = list(tokens)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(tokens))
        other = chance.randrange(len(known))
        copied = known[other : other + chance.choice([1, 1, 4, 30])]
        new = chance.choice([[], [chance.choice(ODD_TOKENS)], copied, copied * 20])
        tokens[start : start + chance.choice([0, 1, 1, 3])] = new
    return "".join(tokens)


def check_mutations(seed, holds, cases=CASES):
    """`holds(text)` asserts. It returns whether the text was valid, which a fair share must be."""

    def work(_):
        gc.enable()  # A worker expects one file, and not thousands.
        _limit_memory()
        chance, valid = random.Random(SEED), 0
        for text in (mutated(seed, chance) for _ in range(cases)):
            try:
                valid += holds(text)
            except Exception as error:
                return f"{error!r} on {text!r}"
        return valid

    (valid,) = run_isolated(work, ["all"], seconds=60 + cases).values()
    assert isinstance(valid, int), valid
    assert valid > cases // 20


def converted(convert, path, text):
    """Also checks that no edits collide, and that a second conversion changes nothing."""
    first = Document(path, text.encode())
    convert(first)
    assert first.edits.overlaps() == []
    second = Document(path, first.content())
    convert(second)
    assert second.content() == first.content()
    return first.content().decode(), first.findings()


def is_torch(requirement):
    with contextlib.suppress(InvalidRequirement):
        return Requirement(requirement).name.lower() == "torch"
    return False


def commands_in(text):
    with contextlib.suppress(CMakeSyntaxError):
        return [text[slice(*command.span)] for command in parse_commands(text)]
    return None


def test_a_cmake_project_is_read(tmp_path):
    write_files(tmp_path, {"core/CMakeLists.txt": CORE, "core/c.cpp": "", "src/a.cpp": ""})

    def holds(text):
        write_files(tmp_path, {"CMakeLists.txt": text})
        reading = read_cmake_project(Tree(str(tmp_path)), f"{tmp_path}/CMakeLists.txt", {})
        return bool([target.to_json() for target in reading.targets])

    check_mutations(HELPERS + TOP.replace("include(Helpers)", ""), holds, CASES // 3)


def test_a_cmake_file_keeps_its_other_commands(tmp_path):
    dependents = Dependents(Project(tmp_path, []), built_in_rows())

    def convert(document):
        cmake_files.convert_cmake_file(document, dependents)

    def holds(text):
        if text.count("${P}") > 1:  # Refused, but no longer once the other use is edited out.
            return False
        result, _ = converted(convert, "CMakeLists.txt", text)
        before, after = commands_in(text), commands_in(result)
        if before is None:
            assert result == text
            return False
        for old, new in zip(before, after, strict=True):
            assert new == old or re.search(r"torch|c10|caffe2|\$\{", old, re.IGNORECASE)
        return True

    check_mutations(FINDS_TORCH, holds)


def test_a_requirements_file_loses_pytorch_and_nothing_else():
    def entries(text):
        lines = re.split(r"\r\n?|\n", re.sub(r"\\(\r\n?|\n)", " ", text))
        return [re.sub(r"(^|\s)(#|--).*", "", line).strip() for line in lines]

    def holds(text):
        result, _ = converted(requirements.convert_requirements_file, "requirements.txt", text)
        assert not any(map(is_torch, entries(result)))
        others = [each for each in entries(text) if each and not re.match(r"(?i)torch\b", each)]
        assert set(others) <= set(entries(result))
        return result != text

    check_mutations(REQUIREMENTS, holds)


def values_in(settings, path=()):
    """Each with the keys that lead to it."""
    if isinstance(settings, dict):
        return [v for key, value in settings.items() for v in values_in(value, (*path, key))]
    if isinstance(settings, list):
        return [v for value in settings for v in values_in(value, path)]
    return [(path, settings)]


def test_pyproject_loses_pytorch_and_nothing_else():
    def holds(text):
        result, findings = converted(requirements.convert_pyproject, "pyproject.toml", text)
        try:
            before = values_in(tomllib.loads(text))
        except tomllib.TOMLDecodeError:
            assert (result, [each.status for each in findings]) == (text, ["unanalysed"])
            return False
        after = values_in(tomllib.loads(result))
        assert set(after) <= set(before)
        for path, value in set(before) - set(after):
            assert "torch" in f"{path[2:]}{value}".lower()
            assert path != ("project", "keywords")
        lists = ("build-system", "requires"), ("project", "dependencies")
        if any(path in lists and is_torch(str(value)) for path, value in after):
            assert "unsupported" in [each.status for each in findings]
        return True

    check_mutations(PYPROJECT, holds)


def test_setup_cfg_loses_pytorch_and_nothing_else():
    def read(text):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(re.sub(r"\r\n?", "\n", text))
        tables = {name: dict(parser[name]) for name in parser.sections()}
        return {(path, line) for path, text in values_in(tables) for line in text.split("\n")}

    def holds(text):
        result, findings = converted(requirements.convert_setup_cfg, "setup.cfg", text)
        try:
            before = read(text)
        except configparser.Error:
            return False
        after = {(path, line) for path, line in read(result) if line}
        assert after <= before
        for (section, _), line in before - after:
            assert not line or (section.startswith("options") and "torch" in line.lower())
        if any(path == ("options", "install_requires") and is_torch(line) for path, line in after):
            assert "unsupported" in [each.status for each in findings]
        return True

    check_mutations(SETUP_CFG, holds)
