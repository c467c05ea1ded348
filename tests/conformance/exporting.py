"""Saves a case with `paddle.jit.save`, and compares Paddle Inference with the eager port.

The inputs that share the first one's leading size have it dynamic, if the eager port also takes two
more rows there. The saved model then runs with those, with its own rows, and with one row.
"""

import contextlib
import tempfile
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
import paddle
from paddle import inference
from paddle.static import InputSpec

from conformance.cases import Case
from conformance.expected import without_values
from conformance.observing import Observer
from conformance.results import Export, Result
from opferry.compare.comparator import Tensor, differences

_TENSORS = paddle.Tensor, paddle.pir.Value
# After a failure, Paddle mistakes the next program at the same address for that one.
_programs: list[Any] = []


@paddle.jit.not_to_static
def _leaves(value: Any) -> list[Any]:
    if isinstance(value, tuple | list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for each in items for leaf in _leaves(each)]
    return [value]


class _Model(paddle.nn.Layer):
    """Its inputs are results too, since the case may write to them."""

    def __init__(self, function: Callable[..., Any], layer: Any = None) -> None:
        super().__init__()
        self.function, self.layer = function, layer
        self.found: list[Any] = []
        self.order: list[int] = []

    def forward(self, inputs, spare):
        _programs.append(paddle.static.default_main_program())
        result = self.function(*inputs)
        after = []
        for each in inputs:
            after.append(each)
        return self.values([result, after, spare])

    @paddle.jit.not_to_static
    def values(self, results: Any) -> list[Any]:
        self.found = _leaves(results)
        if paddle.in_dynamic_mode():
            return []
        values = [each for each in self.found if isinstance(each, _TENSORS)]
        distinct = {each.id: each for each in values}  # A predictor gives no result twice.
        self.order = [list(distinct).index(each.id) for each in values]
        return [each.clone() for each in distinct.values()]


def _model_of_layer(function: Any, inputs: list[Any]) -> tuple[_Model, list[Any]]:
    """A case of `module_db` makes its layer and calls it. The model is only that call."""
    from opferry_runtime.nn import Module

    call = Module.__call__
    with mock.patch.object(Module, "__call__", autospec=True, side_effect=call) as spy:
        function(*inputs)
    (layer, *args), kwargs = spy.call_args_list[0]
    flat = paddle.utils.flatten([args, kwargs])

    @paddle.jit.not_to_static
    def run(*tensors: Any) -> Any:
        given = iter(tensors)
        items = [next(given) if isinstance(each, paddle.Tensor) else each for each in flat]
        positional, named = paddle.utils.pack_sequence_as([args, kwargs], items)
        own = layer if paddle.in_dynamic_mode() else paddle.jit.dy2static.Call(layer)
        return own(*positional, **named)

    return _Model(run, layer.eval()), [each for each in flat if isinstance(each, paddle.Tensor)]


def _resized(inputs: list[Any], batched: list[bool], rows: int | None) -> list[Any]:
    def copy(tensor: Any, is_batched: bool) -> Any:
        if not is_batched or rows is None:
            return tensor.detach().clone()
        array = tensor.numpy()[np.arange(rows) % tensor.shape[0]]
        return paddle.to_tensor(array)

    return [*map(copy, inputs, batched)]


def _eager(model: _Model, inputs: list[Any]) -> list[Any]:
    with paddle.no_grad():
        model([each.clone() for each in inputs], paddle.zeros([1]))
    return Observer(paddle)._describe(model.found, [])


def _ranks(outcome: list[Any]) -> list[Any]:
    return [len(each.shape) if isinstance(each, Tensor) else None for each in outcome]


def _runs(model: _Model, inputs: list[Any]) -> tuple[list[bool], list[tuple[Any, Any]]]:
    """Which inputs have a dynamic size, and the inputs and eager results for each size."""
    first = next((each.shape[0] for each in inputs if each.shape), 0)
    sharing = [bool(first) and each.shape[:1] == [first] for each in inputs]
    own = _resized(inputs, sharing, None)
    runs = [(own, _eager(model, own))]
    for rows in (first + 2, 1) if first else ():
        with contextlib.suppress(Exception):
            given = _resized(inputs, sharing, rows)
            if _ranks(outcome := _eager(model, given)) == _ranks(runs[0][1]):
                runs.append((given, outcome))
        if len(runs) == 1:
            return [False] * len(inputs), runs
    return sharing, runs


def _predictor(path: str) -> Any:
    config = inference.Config(f"{path}.json", f"{path}.pdiparams")
    config.disable_gpu()
    config.disable_glog_info()
    config.disable_onednn()
    return inference.create_predictor(config)


def _outcome(model: _Model, outputs: list[Any], expected: list[Any]) -> list[Any]:
    """A number of the eager port's may be a 0-d result, or a constant of the export."""
    given, observer, found = map(outputs.__getitem__, model.order), Observer(paddle), model.found
    items = [observer._describe(next(given) if isinstance(x, _TENSORS) else x, []) for x in found]
    for index, (item, wanted) in enumerate(zip(items, expected, strict=False)):
        if isinstance(item, Tensor) and item.values.size == 1 and not isinstance(wanted, Tensor):
            items[index] = item.values.item()
    return items


def _message(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    start = next((n for n, line in enumerate(lines) if "ExportError: " in line), None)
    return " ".join(lines[-4:] if start is None else lines[start:]).rpartition("ExportError: ")[2]


def judge(function: Any, case: Case, is_layer: bool, tolerances: Any) -> Result:
    observer = Observer(paddle)
    inputs = [observer._input(each) for each in case.inputs.values()]
    model, inputs = _model_of_layer(function, inputs) if is_layer else (_Model(function), inputs)
    batched, runs = _runs(model, inputs)
    specs = [
        InputSpec([None, *x.shape[1:]] if is_batched else x.shape, x.dtype, f"input_{index}", True)
        for index, (x, is_batched) in enumerate(zip(inputs, batched, strict=True))
    ]
    with tempfile.TemporaryDirectory() as folder:
        try:
            paddle.jit.save(model, f"{folder}/model", [specs, InputSpec([1], name="spare")])
        except Exception as error:
            is_named = type(error).__name__ == "ExportError"
            return Result(Export.REFUSED if is_named else Export.FAILS, _message(error))
        try:
            predictor = _predictor(f"{folder}/model")
            outcomes = [
                _outcome(model, predictor.run([*given, paddle.zeros([1])]), expected)
                for given, expected in runs
            ]
        except Exception as error:
            return Result(Export.FAILS, f"in Paddle Inference: {_message(error)}")
    for (_, expected), actual in zip(runs, outcomes, strict=True):
        wanted = expected if case.has_values else without_values(expected)
        if wrong := differences(wanted, actual, tolerances, ""):
            return Result(Export.WRONG, str(wrong[0]))
    return Result(Export.DYNAMIC if any(batched) else Export.FIXED)


def warm_up() -> None:
    """Loads once what each forked child would load."""
    from opferry_runtime._graph import second_copy

    for name in ("nn.functional", "inplace", "creation", "linalg", "random_numbers"):
        second_copy.module(name)
    with tempfile.TemporaryDirectory() as folder:
        paddle.jit.save(_Model(abs), f"{folder}/model", [[InputSpec([1])], InputSpec([1])])
