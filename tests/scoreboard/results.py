"""Comparing what a port's C++ functions compute on the CPU with the original's, bit for bit."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corpus.proof.calls import Call, Outcome
from corpus.proof.comparison import differences
from scoreboard.compiler import BuildError, build_units, including
from scoreboard.port import Port
from support import ROOT, Framework, paddle_framework, run, torch_framework
from support.installing import without_torch

_BINDING_HEADER = {"torch": "torch/extension.h", "paddle": "opferry/extension.h"}


@dataclass(frozen=True)
class CpuCode:
    units: Sequence[Sequence[str]]  # The sources of each translation unit.
    calls: Callable[[], Iterator[Call]]
    # The port's module that exports the functions. If none does, its units are built too.
    module: str | None = None
    # Bind each called function at the end of the first unit, for sources with no pybind11 module.
    bind: bool = False
    flags: Sequence[str] = ()
    not_compared: dict[str, str] = field(default_factory=dict)  # The reason, by function.


def compare_functions(port: Port, code: CpuCode) -> dict[str, str]:
    """Each function with its first difference, or with ""."""
    calls = list(code.calls())
    functions = sorted({call.function for call in calls})
    source, output = port.conversion.source, port.conversion.output
    try:
        original = _build(torch_framework(), source, code, functions)
        if code.module is None:
            ported = _build(paddle_framework(), output, code, functions)
        elif (ported := port.module(code.module)) is None:
            raise BuildError(f"{code.module} was not built")
        sides = {"torch": original, "paddle": ported}
        outcomes = [_make_calls(*side, calls, port.folder) for side in sides.items()]
    except BuildError as error:
        return dict.fromkeys(functions, str(error))
    found = dict.fromkeys(functions, "")
    for call, *pair in zip(calls, *outcomes, strict=True):
        for difference in differences(call, *pair):
            found[call.function] = found[call.function] or f"{call.label}: {difference}"
    return found


def _build(framework: Framework, root: Path, code: CpuCode, functions: Sequence[str]) -> Path:
    units = [including(paths) for paths in code.units]
    if code.bind:
        units[0] += f"#include <{_BINDING_HEADER[framework.package]}>\n"
        units[0] += "PYBIND11_MODULE(scored, m) {\n"
        units[0] += "".join(f'  m.def("{name}", &{name});\n' for name in functions) + "}\n"
    library = root.with_name(f"{framework.package}-functions") / "scored.so"
    return build_units(framework, root, units, [*code.flags, "-Iopferry_runtime"], library)


def _make_calls(framework: str, library: Path, calls: list[Call], scratch: Path) -> list[Outcome]:
    request, response = scratch / "calls.pickle", scratch / "outcomes.pickle"
    request.write_bytes(pickle.dumps(calls))
    tests = ROOT / "tests"
    env = without_torch(tests) if framework == "paddle" else {"PYTHONPATH": str(tests)}
    command = [sys.executable, "-m", "corpus.proof.runner", framework, library, request, response]
    # One thread fixes the order of sums, and keeps small inputs from waiting on busy cores.
    result = run(command, cwd=scratch, env={**env, "OMP_NUM_THREADS": "1"}, status=None)
    if result.returncode != 0:
        raise BuildError(f"status {result.returncode} on {framework}: {result.stderr[-300:]}")
    return pickle.loads(response.read_bytes())[1]
