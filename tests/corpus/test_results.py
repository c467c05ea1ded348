"""Each converted project installs without PyTorch, and computes what the original does."""

import functools
import pickle
import shutil
import sys
import sysconfig
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path

import pytest

from corpus.proof.calls import Call, Outcome, Project
from corpus.proof.comparison import differences
from corpus.proof.projects import PROJECTS
from corpus.public.trial import compare, lay_out_original, run_own_tests
from corpus.public.usages import USAGES
from support import ROOT, build_module, run, torch_framework
from support.corpus import PROJECT_NAMES
from support.installing import pip_install, without_torch

TESTS = ROOT / "tests"


@pytest.fixture(scope="module")
def installed(converted_corpus, tmp_path_factory) -> Callable[[str], Path]:
    """Gives the folder that pip installed a converted project into."""

    @functools.cache
    def site(name: str) -> Path:
        scratch = tmp_path_factory.mktemp("installed")
        project = shutil.copytree(converted_corpus(name).output, scratch / "project")
        pip_install(project, scratch / "site")
        return scratch / "site"

    return site


@pytest.fixture(scope="module")
def original(converted_corpus, tmp_path_factory) -> Callable[[str], Path]:
    """Gives the CPU module of a project, built against PyTorch."""

    @functools.cache
    def module(name: str) -> Path:
        scratch = tmp_path_factory.mktemp("original")
        return build_original(converted_corpus(name).source, PROJECTS[name], scratch)

    return module


def build_original(source: Path, project: Project, scratch: Path) -> Path:
    """The CPU code as upstream wrote it, in one file so that PyTorch's headers are parsed once."""
    shutil.copytree(source, scratch / "project")
    whole = scratch / "whole.cpp"
    whole.write_text("".join(f'#include "project/{path}"\n' for path in project.cpu_sources))
    module = project.module.rpartition(".")[2]
    openmp = [flag for flag in project.flags if flag == "-fopenmp"]
    return build_module(
        torch_framework(), module, [whole], scratch, flags=project.flags, link_flags=openmp
    )


def library(site: Path, module: str) -> Path:
    return site / (module.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX"))


def make_calls(
    framework: str, library: Path, calls: list[Call], scratch: Path
) -> tuple[list[str], list[Outcome]]:
    """The names that the library exports, and the outcome of each call, from a new process."""
    request, response = scratch / "calls.pickle", scratch / "outcomes.pickle"
    request.write_bytes(pickle.dumps(calls))
    env = without_torch(TESTS) if framework == "paddle" else {"PYTHONPATH": str(TESTS)}
    command = [sys.executable, "-m", "corpus.proof.runner", framework, library, request, response]
    run(command, cwd=scratch, env=env)
    return pickle.loads(response.read_bytes())


@pytest.mark.parametrize("name", PROJECT_NAMES)
def test_it_installs_under_the_same_names_and_needs_no_pytorch(installed, name):
    site, project = installed(name), PROJECTS[name]
    modules = [project.module, *project.gpu_modules]
    assert set(site.rglob("*.so")) == {library(site, module) for module in modules}
    assert (site / "opferry_runtime.py").exists()  # Even a bare module has static twins.
    (distribution,) = distributions(path=[str(site)])
    assert [each for each in distribution.requires or [] if each.startswith("torch")] == []


@pytest.mark.parametrize("name", [name for name in PROJECTS if PROJECTS[name].gpu_modules])
def test_gpu_modules_load_and_refuse_cpu_tensors(installed, name, tmp_path):
    for module, call in PROJECTS[name].gpu_modules.items():
        _, (outcome,) = make_calls("paddle", library(installed(name), module), [call], tmp_path)
        assert outcome.error is not None
        assert call.raises in outcome.error[1]


@pytest.mark.parametrize("name", PROJECT_NAMES)
def test_every_cpu_function_matches_the_original(original, installed, name, tmp_path):
    project = PROJECTS[name]
    calls = list(project.calls())
    exported, expected = make_calls("torch", original(name), calls, tmp_path)
    converted = library(installed(name), project.module)
    still_exported, actual = make_calls("paddle", converted, calls, tmp_path)

    assert still_exported == exported
    assert sorted({call.function for call in calls if call.raises is None}) == exported
    assert sorted({call.function for call in calls if call.raises is not None}) == exported
    failures = [
        f"{call}: {difference}"
        for call, *outcomes in zip(calls, expected, actual, strict=True)
        for difference in differences(call, *outcomes)
    ]
    assert not failures, "\n".join([f"{len(failures)} of {len(calls)} calls:", *failures[:40]])


@pytest.mark.parametrize("name", [name for name in PROJECT_NAMES if name in USAGES])
def test_the_python_api_gives_the_same_values_and_gradients(
    converted_corpus, original, installed, name, tmp_path
):
    usage = USAGES[name]
    libraries = dict.fromkeys(usage.libraries, original(name))
    site = lay_out_original(usage, converted_corpus(name).source, libraries, tmp_path / "site")
    results = compare(usage, site, installed(name), tmp_path)
    assert [f"{case}: {difference}" for case, difference in results if difference] == []


WITH_QUICK_TESTS = {name for name, each in USAGES.items() if each.tests and not each.tests_are_slow}


@pytest.mark.parametrize("name", [name for name in PROJECT_NAMES if name in WITH_QUICK_TESTS])
def test_its_own_tests_pass_once_converted(converted_corpus, installed, name, tmp_path):
    counts, log = run_own_tests(
        USAGES[name], converted_corpus(name).output, installed(name), tmp_path
    )
    assert set(counts) == {"passed"}, log
