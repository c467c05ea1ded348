"""Converts the cases as if all were proved, notes the uses in each, and has them run on Paddle."""

import ast
import bisect
import contextlib
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from conformance.cases import IMPORTS, Case
from conformance.results import Call, Export, Record, Result, Verdict
from opferry import RUNTIME
from opferry.driver.python_file import Circumstances
from opferry.driver.requests import engine_for
from opferry.engine.proofs import Form, Proofs
from opferry.rules.table import Rule
from support.engine import request_for
from support.paths import ROOT
from support.targets import runtime_roots


class _Recorder(Proofs):
    def __init__(self) -> None:
        super().__init__("")
        self.calls: list[tuple[int, Call]] = []

    def judge(self, rule: Rule, where: Any, call: ast.Call | None, is_guess: bool) -> Rule:
        if rule.outcome.status != "unsupported":
            self.calls.append(
                (where.lineno, Call(rule.api, Form.of(call), rule.replacement, False))
            )
        return rule


def _link_runtime(folder: Path) -> None:
    (folder / RUNTIME).mkdir()
    for layer in runtime_roots():
        for module in [*layer.glob("*.py"), *(each.parent for each in layer.glob("*/__init__.py"))]:
            (folder / RUNTIME / module.name).symlink_to(module)


def _shapes(case: Case) -> str:
    return " ".join(f"{each.dtype}{list(each.shape)}" for each in case.inputs.values())


def _to_export(group: str, trials: list[Any], runnable: list[int], most: int) -> set[int]:
    """Of a group's float32 samples, `most` that are spread evenly. Subscripts are all one form."""
    suite = group.partition("/")[0]
    if suite == "subscripts":
        most *= 4
    elif suite in ("operators", "modules"):
        runnable = [index for index in runnable if trials[index][0].form == "float32"]
    else:
        return set()
    runnable = [index for index in runnable if not trials[index][0].must_raise]
    share = min(most, len(runnable))
    return {runnable[(2 * n + 1) * len(runnable) // (2 * share)] for n in range(share)}


def run(
    files: dict[str, Path], folder: Path, jobs: int = 1, exports: int = 0, only_those: bool = False
) -> tuple[list[Record], dict[str, str]]:
    """Also gives the signature of what each use became. `folder` is empty.

    It exports so many cases of each group. With `only_those`, the others are not run at all.
    """
    _link_runtime(folder)
    paths = [f"cases_{number}.py" for number in range(len(files))]
    trials = [pickle.loads(file.read_bytes()) for file in files.values()]
    definitions = [[case.code and case.definition() for case, _ in each] for each in trials]
    for path, own in zip(paths, definitions, strict=True):
        texts = (f"def case_{n}{text}" for n, text in enumerate(dict.fromkeys(filter(None, own))))
        (folder / path).write_text(IMPORTS + "".join(texts))
    engine = engine_for(request_for(folder, paths))
    engine.target = engine.target._replace(proofs=(recorder := _Recorder()))

    records, tasks = [], []
    for group, path, own, texts in zip(files, paths, trials, definitions, strict=True):
        numbers = {text: n for n, text in enumerate(dict.fromkeys(filter(None, texts)))}
        starts = [2]
        for text in numbers:
            starts.append(starts[-1] + text.count("\n"))
        recorder.calls.clear()
        converted = engine.convert(path, Circumstances()).result
        (folder / path).write_bytes(converted.changed.get(path) or (folder / path).read_bytes())
        calls, refusals = defaultdict(list), {}
        for line, call in recorder.calls:
            calls[bisect.bisect_right(starts, line) - 1].append(call)
        for finding in converted.findings:
            number = bisect.bisect_right(starts, finding.line) - 1
            assert finding.status != "unanalysed", finding
            if finding.status == "unsupported":
                refusals[number] = f"{finding.api}: {finding.message}"
            elif finding.code == "unproved":
                calls[number].append(Call(finding.api, Form(), None, True))
        functions, own_records = {}, []
        for index, ((case, expected), text) in enumerate(zip(own, texts, strict=True)):
            number, result = numbers.get(text), Result(Verdict.NOT_RUN)
            if number in refusals:
                result = Result(Verdict.REPORTED, refusals[number])
            elif expected is not None:
                functions[index] = f"case_{number}"
            own_records.append(
                Record(group, case.form, case.code, result, calls[number], _shapes(case))
            )
        records.append(own_records)
        exported = _to_export(group, own, list(functions), exports)
        if only_those:
            functions = {index: functions[index] for index in sorted(exported)}
        tasks.append((str(files[group]), str(folder / path), functions, exported))
    del trials
    signatures = _run_on_paddle(tasks, records, folder, jobs)
    return [record for each in records for record in each], signatures


def _run_on_paddle(
    tasks: list[Any], records: list[list[Record]], folder: Path, jobs: int
) -> dict[str, str]:
    roots = [folder, ROOT / "tests" / "support" / "without_torch", ROOT / "tests", ROOT / "python"]
    environment = os.environ | {"PYTHONPATH": ":".join(map(str, roots)), "OMP_NUM_THREADS": "1"}
    environment |= {"CUDA_VISIBLE_DEVICES": "", "GLOG_minloglevel": "2"}
    workers = []
    for job in range(jobs):
        calls = (call for group in records[job::jobs] for each in group for call in each.calls)
        replacements = {
            call.api: (call.replacement or "", call.api.startswith("torch.Tensor."))
            for call in calls
            if not call.is_delegated
        }
        given, found = folder / f"tasks_{job}", folder / f"results_{job}"
        given.write_bytes(pickle.dumps((tasks[job::jobs], replacements)))
        command = [sys.executable, "-P", "-m", "conformance.worker", given, found]
        log = (folder / f"log_{job}").open("w")
        workers.append(
            (subprocess.Popen(command, env=environment, stdout=log, stderr=log), log, found)
        )
    signatures: dict[str, str] = {}
    for job, (worker, log, found) in enumerate(workers):
        log.close()
        assert worker.wait() == 0, Path(log.name).read_text(errors="replace")[-4000:]
        with found.open("rb") as results, contextlib.suppress(EOFError):
            while isinstance(item := pickle.load(results), tuple):
                task, index, result = item
                field = "export" if isinstance(result.verdict, Export) else "result"
                setattr(records[job::jobs][task][index], field, result)
            signatures |= item
    return signatures
