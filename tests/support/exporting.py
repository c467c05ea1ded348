"""Exports a model that calls converted C++, and compares each form of it with the eager one.

The model is a layer whose `inputs(batch)` gives arrays with a dynamic first size.
"""

import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from support.serving import serve

BATCHES = (2, 9)


def check_export(model: Any, site: Path, scratch: Path) -> None:
    """Raises unless Paddle Inference, and training under to_static, agree with eager calls."""
    feeds = [model.inputs(batch) for batch in BATCHES]
    expected = [_step(model, arrays) for arrays in feeds]
    specs = [paddle.static.InputSpec([None, *each.shape[1:]], each.dtype) for each in feeds[0]]
    graph = paddle.jit.to_static(model, input_spec=specs, full_graph=True)
    for arrays, (outputs, gradients) in zip(feeds, expected, strict=True):
        found = _step(graph, arrays)
        _assert_close([*found[0], *found[1]], [*outputs, *gradients])

    path = scratch / type(model).__name__
    paddle.jit.save(graph, str(path))
    operators = sys.modules.get("opferry_runtime.ops")
    libraries = sorted(map(Path, operators.ops.loaded_libraries)) if operators else []
    served = serve({path: feeds}, [*libraries, *_extension_modules(site)])[path]
    for found, (outputs, _) in zip(served, expected, strict=True):
        assert not isinstance(found, str), found
        _assert_close(found, outputs)


def _step(model: Any, arrays: list[Any]) -> tuple[list[Any], list[Any]]:
    """The outputs, and the gradient of each parameter."""
    for parameter in model.parameters():
        parameter.clear_gradient()
    outputs = paddle.utils.flatten(model(*map(paddle.to_tensor, arrays)))
    sum((each**2).sum() for each in outputs if each.is_floating_point()).backward()
    return [each.numpy() for each in outputs], [each.grad.numpy() for each in model.parameters()]


def _assert_close(found: list[Any], expected: list[Any]) -> None:
    for actual, wanted in zip(found, expected, strict=True):
        tolerance = 1e-5 * np.abs(wanted).max(initial=0)
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance, strict=True)


def _extension_modules(site: Path) -> Iterator[Path]:
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") or ""
        if file.endswith(sysconfig.get_config_var("SHLIB_SUFFIX")) and site in Path(file).parents:
            yield Path(file)
