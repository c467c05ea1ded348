"""PyTorch's side: each group's cases with their outcomes, which are kept between runs."""

import dataclasses
import hashlib
import importlib
import importlib.metadata
import itertools
import linecache
import pickle
import random
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conformance.cases import IMPORTS, Case
from conformance.observing import Observer
from opferry.compare.comparator import Raised, Tensor, differences
from support.paths import BUILD

Trial = tuple[Case, Any]  # With None for a case that counts, though it cannot be run.
Selection = Callable[[list[str]], list[str]]


def prepare(suite: str, select: Selection, most: int | None = None) -> dict[str, Path]:
    """The file of trials of each selected group. `most` limits the cases of one form."""
    module = importlib.import_module(f"conformance.{suite}")
    sources = [Path(__file__).with_name(f"{name}.py") for name in ("cases", "observing", suite)]
    basis = b"".join(path.read_bytes() for path in [Path(__file__), *sources])
    basis += f"{importlib.metadata.version('torch')} {most} {getattr(module, 'BASIS', '')}".encode()
    folder = BUILD / "conformance" / f"{suite}-{hashlib.sha256(basis).hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    index = folder / "groups.txt"
    groups = None if index.exists() else module.groups()
    if groups is not None:
        index.write_text("\n".join(groups))
    files = {name: folder / f"{name}.pickle" for name in select(index.read_text().splitlines())}
    for name, file in files.items():
        if not file.exists():
            groups = groups or module.groups()
            file.write_bytes(pickle.dumps(_trials(groups[name], most)))
    return files


def _trials(make_cases: Callable[[], Any], most: int | None) -> list[Trial]:
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    with warnings.catch_warnings(action="ignore"):
        cases = list(make_cases())
        if most is not None:
            by_form = itertools.groupby(sorted(cases, key=lambda c: c.form), lambda c: c.form)
            listed = [list(each) for _, each in by_form]
            cases = [c for each in listed for c in random.sample(each, min(most, len(each)))]
        return [trial for case in cases if (trial := _trial(case, torch))]


def _trial(case: Case, torch: Any) -> Trial | None:
    if not case.code:
        return case, None
    names: dict[str, Any] = {"__name__": __name__}
    source = f"{IMPORTS}def run{case.definition()}"
    # TorchScript reads the source of what it compiles.
    linecache.cache["case"] = (len(source), None, source.splitlines(keepends=True), "case")
    exec(compile(source, "case", "exec"), names)
    before = torch.default_generator.get_state()
    outcome = Observer(torch).run(names["run"], case)
    if isinstance(outcome, Raised) != case.must_raise:
        return (case, None) if case.form == "float32" else None
    if case.has_values and not torch.equal(before, torch.default_generator.get_state()):
        again = Observer(torch).run(names["run"], case)
        # Two draws of few numbers may well agree.
        is_sample = case.code.count("\n") == 0 and case.form != "example"
        case.has_values = not is_sample and not differences(outcome, again)
    return case, outcome


def without_values(outcome: Any) -> Any:
    if isinstance(outcome, Tensor):
        return dataclasses.replace(outcome, values=None)
    if isinstance(outcome, dict):
        return {key: without_values(each) for key, each in outcome.items()}
    return (
        type(outcome)(map(without_values, outcome)) if type(outcome) in (list, tuple) else outcome
    )
