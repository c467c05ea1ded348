"""Building a package's CPU code on both frameworks, and comparing what its functions compute."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corpus.proof.calls import Call, Outcome
from corpus.proof.comparison import differences
from scoreboard.compiler import Compiler
from scoreboard.conversion import Converted
from support import ROOT, link_module, run
from support.installing import without_torch

_BINDING_HEADER = {"torch": "torch/extension.h", "paddle": "opferry/extension.h"}


@dataclass(frozen=True)
class CpuCode:
    """Sources in one unit are compiled as one file, which saves parsing the framework again."""

    units: Sequence[Sequence[str]]
    calls: Callable[[], Iterator[Call]]
    # Bind each called function at the end of the first unit, for sources with no pybind11 module.
    bind: bool = False
    flags: Sequence[str] = ()
    not_compared: dict[str, str] = field(default_factory=dict)  # The reason, by function.


@dataclass(frozen=True)
class Results:
    calls: int = 0
    matching: Sequence[str] = ()
    differing: dict[str, str] = field(default_factory=dict)  # The first difference, by function.
    not_compared: dict[str, str] = field(default_factory=dict)


class NoResultError(Exception):
    """A module did not build, or its process died."""


def compare(converted: Converted, code: CpuCode, torch: Compiler, paddle: Compiler) -> Results:
    calls = list(code.calls())
    functions = sorted({call.function for call in calls})
    differing = {}
    try:
        original = _build(converted, converted.original, code, functions, torch)
        ported = _build(converted, converted.output, code, functions, paddle)
        outcomes = _make_calls("torch", original, calls), _make_calls("paddle", ported, calls)
    except NoResultError as error:
        differing = dict.fromkeys(functions, str(error))
    else:
        for call, *pair in zip(calls, *outcomes, strict=True):
            for difference in differences(call, *pair):
                differing.setdefault(call.function, f"{call.label}: {difference}")
    matching = [function for function in functions if function not in differing]
    return Results(len(calls), matching, differing, code.not_compared)


def _build(
    converted: Converted, root: Path, code: CpuCode, functions: Sequence[str], compiler: Compiler
) -> Path:
    framework = compiler.framework
    folder = root.with_name(f"{framework.package}-module")
    folder.mkdir(exist_ok=True)
    texts = ["".join(f'#include "{root / path}"\n' for path in unit) for unit in code.units]
    if code.bind:
        texts[0] += f"#include <{_BINDING_HEADER[framework.package]}>\n"
        texts[0] += "PYBIND11_MODULE(scored, m) {\n"
        texts[0] += "".join(f'  m.def("{name}", &{name});\n' for name in functions) + "}\n"
    flags = [*converted.flags(root), f"-D{framework.name_macro}=scored", *code.flags]
    objects = []
    for index, text in enumerate(texts):
        source = folder / f"unit{index}.cpp"
        source.write_text(text)
        verdict = compiler.cxx(source, flags)
        if not verdict.ok:
            source.with_suffix(".log").write_text(verdict.messages)
            raise NoResultError(f"does not build on {framework.package}: {verdict.first_error}")
        objects.append(Path(verdict.output))
    return link_module(framework, objects, folder / "scored.so", ["-fopenmp"])


def _make_calls(framework: str, library: Path, calls: list[Call]) -> list[Outcome]:
    request, response = library.with_name("calls.pickle"), library.with_name("outcomes.pickle")
    request.write_bytes(pickle.dumps(calls))
    tests = ROOT / "tests"
    env = without_torch(tests) if framework == "paddle" else {"PYTHONPATH": str(tests)}
    command = [sys.executable, "-m", "corpus.proof.runner", framework, library, request, response]
    # One thread fixes the order of sums, and keeps small inputs from waiting on busy cores.
    result = run(command, cwd=library.parent, env={**env, "OMP_NUM_THREADS": "1"}, status=None)
    if result.returncode != 0:
        raise NoResultError(f"status {result.returncode} on {framework}: {result.stderr[-300:]}")
    return pickle.loads(response.read_bytes())[1]
