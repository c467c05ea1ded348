"""Paddle's side, where PyTorch cannot be imported: `worker.py TASKS RESULTS`.

Each task is a file of trials, the converted module, and the function for each trial. A forked child
runs each, so that a crash or a hang costs one case.
"""

import importlib
import inspect
import mmap
import os
import pickle
import runpy
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any, NoReturn

import paddle

from conformance import current_place, exporting
from conformance.cases import Case
from conformance.expected import without_values
from conformance.observing import Observer
from conformance.results import Export, Result, Verdict
from opferry.compare.comparator import Raised, differences
from opferry.compare.tolerance import NUMBER, SHORT_NUMBER, Tolerance, by_dtype

_SHARES = {"bfloat16": 2e-2, "float16": 3e-3, "float32": 3e-5, "float64": 1e-7}
_LONGEST_CASE = 120  # Seconds.


def _tolerances(factor: float) -> dict[str, Tolerance]:
    table = {
        dtype: Tolerance(share * factor, share * factor / 10, share * factor)
        for dtype, share in _SHARES.items()
    }
    return {**by_dtype(**table), NUMBER: table["float64"], SHORT_NUMBER: table["float32"]}


def judge(function: Any, case: Case, expected: Any) -> Result:
    observer = Observer(paddle)
    current_place.askers.clear()
    actual = observer.run(function, case)
    if case.must_raise:
        if not isinstance(actual, Raised):
            return Result(Verdict.ACCEPTS, expected.message)
        is_same = expected.type in actual.bases
        return Result(
            Verdict.RIGHT if is_same else Verdict.OTHER_ERROR, f"{expected.type}, {actual}"
        )
    if isinstance(actual, dict) and isinstance(expected["gradients"], Raised):
        actual["gradients"] = expected["gradients"] = None
    failure = actual if isinstance(actual, Raised) else actual["gradients"]
    if isinstance(failure, Raised):
        error: Any = observer.error
        refused = (error.argument, _literal(error.value)) if hasattr(error, "argument") else None
        return Result(Verdict.RAISES, f"{failure.type}: {failure.message}", refused)
    expected = expected if case.has_values else without_values(expected)
    found = differences(expected, actual, _tolerances(case.tolerance), "")
    found = found or [f"on a GPU, the place would differ: {each}" for each in current_place.askers]
    return Result(Verdict.WRONG, str(found[0])) if found else Result(Verdict.RIGHT)


def _literal(value: object) -> str | None:
    return repr(value) if isinstance(value, str | int | float) else None


def _run_task(task: int, given: Any, start: int, progress: mmap.mmap, results: Any) -> NoReturn:
    trials_file, module, functions, exported = given
    try:
        trials, names = pickle.loads(Path(trials_file).read_bytes()), runpy.run_path(module)
        for index in (each for each in functions if each >= start):
            progress[:] = index.to_bytes(4) + b"\0"
            signal.alarm(_LONGEST_CASE)
            function, (case, expected) = names[functions[index]], trials[index]
            result = judge(function, case, expected)
            pickle.dump((task, index, result), results)
            if index in exported and result.verdict is Verdict.RIGHT:
                progress[4] = True
                is_layer = Path(trials_file).parent.name.startswith("modules")
                result = exporting.judge(function, case, is_layer, _tolerances(case.tolerance))
                pickle.dump((task, index, result), results)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def signature_of(dotted: str, is_method: bool) -> str:
    """In the words of the table of proofs. Paddle's own names take whatever they are shown to."""
    parts = dotted.split(".")
    if parts[0] != "opferry_runtime":
        return "*arguments **"
    found: Any = importlib.import_module(".".join(parts[:2]))
    for depth, name in enumerate(parts[2:], 3):
        if not hasattr(found, name):
            importlib.import_module(".".join(parts[:depth]))
        found = getattr(found, name)
    try:
        parameters = list(inspect.signature(found).parameters.values())
    except (TypeError, ValueError):
        return "*arguments **"
    if is_method and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        parameters.pop(0)
    words = []
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        stars = "*" if each.kind is each.VAR_POSITIONAL else ""
        words.append("**" if each.kind is each.VAR_KEYWORD else stars + each.name)
    if hasattr(found, "on_tensors") and not is_method:
        words += ["out"] if any(word[0] == "*" for word in words) else ["*", "out"]
    return " ".join(sorted(words, key=lambda word: word == "**"))


def main(tasks_file: str, results_file: str) -> None:
    tasks, replacements = pickle.loads(Path(tasks_file).read_bytes())
    warnings.simplefilter("ignore")
    paddle.disable_signal_handler()  # It can hang after a crash.
    for module in {each.split(".")[1] for each, _ in replacements.values() if "runtime." in each}:
        importlib.import_module(f"opferry_runtime.{module}")
    if any(given[3] for given in tasks):
        exporting.warm_up()
    current_place.watch()
    progress = mmap.mmap(-1, 5)  # The case that is running, and whether it is being exported.
    with open(results_file, "wb", buffering=0) as results:
        for task, given in enumerate(tasks):
            start = 0
            while given[2]:
                if (child := os.fork()) == 0:
                    _run_task(task, given, start, progress, results)
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                if status > 0:
                    sys.exit(status)
                if status == 0:
                    break
                start = int.from_bytes(progress[:4]) + 1
                crash = Result(
                    Export.WRONG if progress[4] else Verdict.WRONG, signal.strsignal(-status)
                )
                pickle.dump((task, start - 1, crash), results)
        pickle.dump({api: signature_of(*each) for api, each in replacements.items()}, results)


if __name__ == "__main__":
    main(*sys.argv[1:])
