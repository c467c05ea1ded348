"""`opferry rules check FILE --run`: converts the file's examples, and compares the two sides."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from ..calls import Json
from ..driver.building import BuildError
from ..driver.recording import Recording
from ..driver.session import Plan, Session
from ..driver.text import counted, printable
from ..errors import CannotRunError
from ..settings import Criteria
from . import markers, project
from .project import MODULE, SOURCE, Example

_Result = TypeVar("_Result")

# An example is one operation, so it is held to a few last places.
_PLACES = {
    "float64": 8 * 2.0**-52,
    "float32": 8 * 2.0**-23,
    "float16": 2.0**-10,
    "bfloat16": 2.0**-7,
}
# PyTorch comes first, since the recorder attaches itself as that import ends.
_CALL = "import torch; from opferry.compare.examples.calling import main; main()"
_FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter", "-include")


def run(arguments: list[str], cache: Path) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("program")
    parser.add_argument("file", type=Path)
    parser.add_argument("--target")
    for repeated in ("--rules", "--flag"):
        parser.add_argument(repeated, action="append", default=[])
    options = parser.parse_args(arguments)
    rules = json.loads((Path(__file__).parents[1] / "rules.json").read_text(encoding="utf-8"))
    listed = [(rule, example) for rule in rules for example in rule["examples"]]
    examples = [
        Example(number, rule["id"], each["kind"], each["code"], rule["is_python"], rule["converts"])
        for number, (rule, each) in enumerate(listed)
    ]
    tried = [each for each in examples if each.kind != "gpu"]
    returning: set[str] = set()
    if tried:
        with tempfile.TemporaryDirectory(prefix="opferry-compare.") as scratch:
            returning = _Proof(options, Path(scratch), tried).make()

    failed = 0
    for rule in rules:
        problems = list(_problems(rule, [e for e in examples if e.rule == rule["id"]], returning))
        failed += bool(problems)
        for line in (
            [f"{rule['origin']}: {rule['id']} is not proved", *problems] if problems else ()
        ):
            print(printable(line))
    skipped = len(examples) - len(tried)
    print(
        f"{options.file}: {len(rules) - failed} of {counted(len(rules), 'rule')} proved"
        + (f"; {counted(skipped, 'example')} for a GPU not run" if skipped else "")
    )
    return int(bool(failed))


def _problems(rule: Json, examples: Sequence[Example], returning: set[str]) -> Iterator[str]:
    if problems := [each for each in examples if each.problem]:
        for each in problems:
            yield from (f"  {' '.join(each.code.split())}", f"    {each.problem}")
    elif rule["converts"] and all(each.kind == "gpu" for each in examples):
        yield "  it has no example that runs on the CPU"
    elif any(each.runs for each in examples) and rule["id"] not in returning:
        yield "  every example throws under PyTorch, so no result is compared"


class _Proof:
    """An example that falls at one step gets its `problem`, and is left out of the later ones."""

    def __init__(self, options: argparse.Namespace, scratch: Path, examples: list[Example]) -> None:
        self._options, self._scratch = options, scratch
        self._examples = {each.number: each for each in examples}
        self._original, self._port = scratch / "original", scratch / "port"
        criteria = Criteria(rtol=_PLACES, atol={k: _PLACES[k] for k in ("float32", "float64")})
        plan = Plan(scratch / "cache", criteria, target=options.target, allow_failure=True)
        self._session = Session(plan, scratch)

    def make(self) -> set[str]:
        """Gives the rules that have an example whose result was compared."""
        # The headers and modules that the rules name may lie beside their file, or here.
        homes = [str(self._options.file.resolve().parent), os.getcwd()]
        os.environ["PYTHONPATH"] = os.pathsep.join([*homes, os.environ.get("PYTHONPATH", homes[0])])
        flags = [*_absolute(self._options.flag), *(f"-I{home}" for home in homes)]
        self._port.mkdir()
        port = self._session.examine_port(self._port)
        project.write(self._original, list(self._examples.values()), flags)
        self._convert(flags)
        if not any(each.converts and not each.problem for each in self._examples.values()):
            return set()

        recording = self._built(self._original, "PyTorch", self._record)
        report = self._built(
            self._port, port.target.name, lambda: self._session.replay(recording, port)
        )
        calls = {call.function.path: call for call in recording.calls.values()}
        verdicts = {each["id"]: each for each in report.to_json()["calls"]}
        messages = {each.call: each.message for each in report.differences}
        returning = set()
        for each in self._running():
            if (call := calls.get(each.name)) is None:
                each.problem = "was not reached, since an example crashed under PyTorch"
            elif reason := verdicts[call.id]["reason"]:
                each.problem = f"cannot be compared: {reason}"
            else:
                each.problem = messages.get(call.id, "")
                returning |= set() if call.has_raised else {each.rule}
        return returning

    def _running(self) -> list[Example]:
        return [each for each in self._examples.values() if each.runs and not each.problem]

    def _record(self) -> Recording:
        calls = [(e.name if e.is_python else MODULE, e.name, e.tensors) for e in self._running()]
        if not calls:
            return Recording([], {})
        (self._original / "calls.json").write_text(json.dumps(calls))
        return self._session.record(self._original, ["-c", _CALL])

    def _convert(self, flags: list[str]) -> None:
        options, report = self._options, self._scratch / "conversion.json"
        command = [options.program, "convert", self._original, "-o", self._port, "--report", report]
        command += ["--target", options.target, *(f"--rules={each}" for each in options.rules)]
        command += [f"--rules={options.file}", "--", *flags]
        environment = {**os.environ, "OPFERRY_TRACE_RULES": "1"}
        result = subprocess.run(command, capture_output=True, errors="replace", env=environment)
        if not report.exists():
            raise CannotRunError(f"the examples cannot be converted: {result.stderr.strip()}")
        source = self._original / SOURCE
        owners = markers.owners(source.read_text(encoding="utf-8")) if source.exists() else {}
        findings = json.loads(report.read_text(encoding="utf-8"))["findings"]
        for each in self._examples.values():
            own = [
                found
                for found in findings
                if found["file"] == f"{each.name}.py"
                or (found["file"] == SOURCE and owners.get(found["line"]) == each.number)
            ]
            each.problem = each.problem or _problem_in_conversion(each, own)

    def _built(self, tree: Path, framework: str, step: Callable[[], _Result]) -> _Result:
        """Takes a step that builds the tree, again and again without what does not compile."""
        source = tree / SOURCE
        while True:
            is_original = tree == self._original
            apart = {
                number
                for number, each in self._examples.items()
                if each.problem or not (each.runs if is_original else each.converts)
            }
            text = source.read_text(encoding="utf-8") if source.exists() else ""
            if text:
                source.write_text(markers.without(text, apart), encoding="utf-8")
            try:
                return step()
            except BuildError as error:
                blamed = markers.blame(error.log, text)
                if blamed.keys() <= apart:
                    raise
                for number, message in blamed.items():
                    problem = (
                        f"does not compile against {framework}: {message.partition('error: ')[2]}"
                    )
                    self._examples[number].problem = self._examples[number].problem or problem


def _problem_in_conversion(example: Example, findings: list[Json]) -> str:
    left = [each for each in findings if each["status"] not in ("converted", "caveat")]
    if example.converts and left:
        return f"is not converted: {left[0]['api'] or left[0]['code']}: {left[0]['message']}"
    if not any(each.get("rule") == example.rule for each in findings):
        return "the rule does not apply to it"
    return ""


def _absolute(flags: list[str]) -> Iterator[str]:
    """The builds run in another folder."""
    words = iter(flags)
    for word in words:
        if option := next((each for each in _FOLDER_FLAGS if word.startswith(each)), ""):
            yield option + os.path.abspath(word[len(option) :] or next(words, ""))
        else:
            yield word
