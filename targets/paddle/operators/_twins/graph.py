"""Adding a twin to the graph that is being built."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import paddle
from paddle.utils.cpp_extension import load_op_meta_info_and_register_op

from .._export_error import ExportError
from . import gradient, results, values
from .call import (
    NEEDS_GRADIENT,
    WATCHED,
    WRITTEN,
    Call,
    Description,
    Template,
    is_floating,
    leaves,
    map_leaves,
    refusal,
)
from .isolation import TrialError, in_a_child
from .results import Output, Results
from .samples import Input

_MOST_RESULTS = 16  # As in opferry/twins/custom_op.h.

descriptions: dict[str, Description] = {}
_known: dict[Any, Results] = {}
# Paddle would merge two calls with equal attributes, even of a function that draws at random.
_serials = itertools.count()


def trace(name: str, kernel: Callable[[], Any]) -> Any:
    """Runs a kernel that is written in Python, so that its calls join the graph."""
    try:
        return kernel()
    except ExportError:
        raise
    except Exception as error:
        raise refusal(name, f"its kernel in Python fails in a graph: {error}") from error


def add(call: Call, description: Description | None, declared: Iterable[int] = ()) -> Any:
    """What the call returns, in the graph. A schema says that the `declared` arguments change."""
    template, name = call.template, call.template.name
    inputs = [_input(each) for each in call.tensors]
    found = _results(template, inputs, description)
    if not inputs and not found.outputs:  # A question, such as for a version.
        with paddle.base.dygraph.guard():
            return template.run([])
    if kinds := [each for each in leaves(found.layout) if isinstance(each, str)]:
        raise refusal(name, f"a graph cannot hold the {kinds[0]} that it returns")

    written = {index: inputs[index].needs_gradient for index in template.tensors_of(declared)}
    written = dict(sorted({**written, **found.written}.items()))
    for index in written:
        others = call.tensors[:index] + call.tensors[index + 1 :]
        if obstacle := values.obstacle_to_writing(call.tensors[index], others):
            raise refusal(name, f"it writes to its tensor {index}, {obstacle}")
    outputs = [*found.outputs, *(Output(*inputs[i][:2], flag) for i, flag in written.items())]
    if not 0 < len(outputs) <= _MOST_RESULTS:
        reason = f"it returns or writes {len(outputs)} tensors, and a twin has 1 to {_MOST_RESULTS}"
        raise refusal(name, f"{reason}. {results.ADVICE}")

    # What only trials have shown to be read is checked at each run.
    unwritten = WATCHED if found.sample else 0
    flags = [
        (WRITTEN if index in written else unwritten) + NEEDS_GRADIENT * each.needs_gradient
        for index, each in enumerate(inputs)
    ]
    text = template.text(flags)
    twin = functools.partial(_run_twin, name, text, outputs)
    _register()
    if sample := found.sample:
        _rehearse(name, lambda: twin(sample.tensors(inputs)))
    gradient.recorded[name, text] = template, flags

    made = twin(call.tensors)
    for value, output in zip(made, outputs):
        value.stop_gradient = not output.has_gradient
    for index, value in zip(written, made[len(found.outputs) :]):
        call.tensors[index].value_assign(value)
    returned = iter(made)
    return map_leaves(lambda is_tensor: next(returned) if is_tensor else None, found.layout)


def _input(tensor: Any) -> Input:
    needs_gradient = paddle.is_grad_enabled() and not tensor.stop_gradient
    dtype = tensor.dtype
    return Input(tuple(tensor.shape), dtype.value, needs_gradient and is_floating(dtype))


def _results(template: Template, inputs: list[Input], description: Description | None) -> Results:
    """Layers that repeat share one set of trials."""
    text = template.text([0] * len(inputs))
    if description is not None:
        return results.infer(template, inputs, description)
    key = template.name, text, tuple(inputs)
    if key not in _known:
        _known[key] = results.infer(template, inputs, None)
    return _known[key]


@functools.cache
def _register() -> None:
    """Paddle takes all the custom operators of the process, whichever library is named."""
    load_op_meta_info_and_register_op(paddle.base.core.libpaddle.__file__)


def _run_twin(name: str, text: str, outputs: Sequence[Output], tensors: list[Any]) -> list[Any]:
    numbers = (n for each in outputs for n in (each.dtype, len(each.shape), *each.shape))
    # Paddle Inference folds an operator whose inputs are all constants, but never a random one.
    # With a seed of its own, it leaves the model's random numbers as they are.
    anchor = paddle.uniform([1], "float32", seed=1)
    made: list[Any] = paddle._C_ops._run_custom_op(
        f"opferry_v1_call_{len(outputs)}",
        [*tensors, anchor],
        *(name, text, " ".join(map(str, numbers)), next(_serials)),
    )
    return made


def _rehearse(name: str, run: Callable[[], object]) -> None:
    """A twin that cannot do what its function does fails now, and not when it is served."""
    try:
        in_a_child(lambda: bool(run()), results.SECONDS)
    except TrialError as error:
        raise refusal(name, str(error)) from None
