"""The examples of the rules about Python, as a suite."""

import ast
import functools

import numpy as np

from conformance.cases import Case, Groups, Input
from python.running import NEEDING_GRADIENTS, arrays
from rules.harness.tables import Rule, load_rules

_RULES = [
    each for each in load_rules(python=True) if each.converts and "python_build" not in each.fields
]
BASIS = repr([rule.examples for rule in _RULES])


def _input(name: str, array: np.ndarray, dtype: str) -> Input:
    values = np.array(
        array, dtype.replace("bfloat16", "float32"), order="F" if name == "xt" else "C"
    )
    strides = tuple(step // values.itemsize for step in values.strides)
    return Input(dtype, values.ravel("K"), values.shape, strides, 0, name in NEEDING_GRADIENTS)


def _cases(rule: Rule) -> list[Case]:
    cases, tensors = [], arrays()
    for example in (each for each in rule.examples if each.kind == "cpu"):
        words = {
            node.id for node in ast.walk(ast.parse(example.code)) if isinstance(node, ast.Name)
        }
        inputs = {name: _input(name, *tensors[name]) for name in sorted(words & tensors.keys())}
        cases.append(Case("example", example.code, inputs))
    return cases


def groups() -> Groups:
    return {rule.id: functools.partial(_cases, rule) for rule in _RULES}
