"""Runs snippets under PyTorch and, converted, under Paddle, and compares what comes of them."""

import ast
import contextlib
import pickle
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from python.running import arrays
from support import ROOT, comparing, convert, run

WITHOUT_TORCH = ROOT / "tests" / "support" / "without_torch"
_SHARES = {"float64": 1e-12, "float32": 2e-6, "float16": 2e-3, "bfloat16": 2e-2}
_TOLERANCES = comparing.by_dtype(**{k: comparing.Tolerance(v, v) for k, v in _SHARES.items()})


def as_function(name, code):
    """The tensors that the code names are parameters, and a last expression is returned."""
    tree, lines = ast.parse(code), code.splitlines()
    if isinstance(last := tree.body[-1], ast.Expr):
        lines[last.lineno - 1] = f"return {lines[last.lineno - 1]}"
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    body = textwrap.indent("\n".join(lines), "    ")
    return f"\n\ndef {name}({', '.join(sorted(names & arrays().keys()))}):\n{body}\n"


@dataclass
class Trial:
    findings: list[dict]
    converted: str
    original: dict | None = None
    result: dict | None = None

    @property
    def returns(self):
        return "raised" not in self.original

    def assert_same(self):
        report = f"{self.converted}\nPyTorch: {self.original}\nPaddle: {self.result}"
        assert self.original.keys() == self.result.keys(), report
        if self.returns:
            for key, expected in self.original.items():
                where = f"{key} of{self.converted}"
                comparing.assert_same(_seen(expected), _seen(self.result[key]), _TOLERANCES, where)


def _seen(value):
    if isinstance(value, dict) and "dtype" in value:
        return comparing.Tensor.of(value["data"], value["dtype"])
    return type(value)(map(_seen, value)) if type(value) in (tuple, list) else value


def try_snippets(snippets, folder, *, is_run=True):
    source = folder / "source"
    source.mkdir()
    functions = [as_function(f"example_{index}", code) for index, code in enumerate(snippets)]
    (source / "examples.py").write_text("import torch\n" + "".join(functions))
    conversion = convert(source, folder / "converted", status=None)
    text = (conversion.output / "examples.py").read_text()
    trials, line = [], 2
    for function, converted in zip(functions, text.split("def example_")[1:], strict=True):
        lines = range(line, line := line + function.count("\n"))
        found = [each for each in conversion.findings() if each["line"] in lines]
        trials.append(Trial(found, f"\ndef example_{converted}"))
    if is_run:
        originals, results = (
            run_examples("torch", source),
            run_examples("paddle", conversion.output),
        )
        for index, trial in enumerate(trials):
            trial.original, trial.result = (r[f"example_{index}"] for r in (originals, results))
    return trials


def run_examples(framework, folder):
    results = folder.with_suffix(".pickle")
    path = f"{folder}:{WITHOUT_TORCH}" if framework == "paddle" else ""
    runner = Path(__file__).with_name("running.py")
    command = [sys.executable, "-P", runner, framework, folder / "examples.py", results]
    run(command, env={"PYTHONPATH": path, "CUDA_VISIBLE_DEVICES": ""})
    outcomes = {}
    with results.open("rb") as file, contextlib.suppress(EOFError):
        while True:
            outcomes.update([pickle.load(file)])
    return outcomes
