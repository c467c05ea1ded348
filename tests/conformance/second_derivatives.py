"""Some of `op_db`'s samples under `create_graph`. Paddle may lack these, but must not be wrong."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from conformance import operators
from conformance.cases import Case, Groups

_RANDOM = ("dropout", "fractional", "rrelu")


def _cases(op: Any) -> Iterator[Case]:
    with contextlib.suppress(Exception):
        for sample in operators.varied(operators.samples_of(op, "float64"), 3):
            case = operators.case_of(op, "float64", operators.call_of(op, sample))
            if (
                len(case.code.splitlines()) == 1
                and (first := case.inputs.get("t0"))
                and first.requires_grad
            ):
                case.code = (
                    f"y = {case.code}\ny = y if torch.is_tensor(y) else y[0]\n"
                    "torch.autograd.grad((y * y).sum(), t0, create_graph=True)[0]"
                )
                case.has_values &= not any(each in op.name for each in _RANDOM)
                yield case


def groups() -> Groups:
    from torch.testing._internal.common_methods_invocations import op_db

    differentiable = (op for op in op_db if op.supports_autograd and op.supports_gradgrad)
    return {op.full_name: functools.partial(_cases, op) for op in differentiable}
