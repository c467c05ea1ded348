"""`python -m corpus.public.runner FRAMEWORK PACKAGE CASES OUTCOMES`: runs the pickled cases."""

import importlib
import operator
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from corpus.public.cases import Case, Input, Seen


def run_case(framework: ModuleType, package: ModuleType, case: Case) -> dict[str, Any]:
    given, leaves = {}, {}

    def argument(name: object, value: Any) -> Any:
        if not isinstance(value, Input):
            return value
        values = value.values.swapaxes(0, 1) if value.transposed else value.values
        tensor = framework.tensor(values.copy()).to(getattr(framework, value.dtype))
        if value.grad:
            leaves[name] = tensor.requires_grad_()
        tensor = tensor.clone() if value.computed else tensor
        given[name] = tensor.transpose(0, 1) if value.transposed else tensor
        return given[name]

    def seen(tensor: Any, needs_gradient: bool = False) -> Seen:
        widest = framework.complex128 if tensor.is_complex() else framework.float64
        values = np.array(tensor.detach().clone().to(widest).numpy())
        return Seen(str(tensor.dtype).partition(".")[2], values, needs_gradient)

    arguments = [argument(index, value) for index, value in enumerate(case.arguments)]
    keywords = {name: argument(name, value) for name, value in case.keywords.items()}
    function = operator.attrgetter(case.function.removesuffix("()"))(package)
    if case.function.endswith("()"):
        function, keywords = function(**keywords), {}
        leaves |= dict(function.named_parameters())
    result = function(*arguments, **keywords)
    results = result if isinstance(result, tuple) else (result,)

    outcome = {f"result {i}": seen(each, each.requires_grad) for i, each in enumerate(results)}
    outcome |= {f"argument {name}": seen(tensor) for name, tensor in given.items()}
    if case.function.endswith("()"):
        outcome |= {f"state {name}": seen(each) for name, each in function.state_dict().items()}
    losses = []
    for each in (each for each in results if each.requires_grad):
        weights = np.random.default_rng(1).uniform(0.5, 2, tuple(each.shape))
        real = framework.real(each) + 2 * framework.imag(each) if each.is_complex() else each
        losses.append((real * framework.tensor(weights).to(real.dtype)).sum())
    if losses:
        sum(losses[1:], losses[0]).backward()
    gradients = {name: leaf.grad for name, leaf in leaves.items()}
    return outcome | {f"gradient {k}": seen(v) for k, v in gradients.items() if v is not None}


def main(name: str, package: str, cases: str, outcomes: str) -> None:
    modules = importlib.import_module(name), importlib.import_module(package)
    made = []
    for case in pickle.loads(Path(cases).read_bytes()):
        try:
            made.append(run_case(*modules, case))
        except Exception as error:
            made.append({"error": (type(error).__name__, str(error)[:300])})
    assert ("libtorch" in Path("/proc/self/maps").read_text()) == (name == "torch")
    Path(outcomes).write_bytes(pickle.dumps(made))


if __name__ == "__main__":
    main(*sys.argv[1:])
