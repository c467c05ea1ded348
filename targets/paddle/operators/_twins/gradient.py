"""The gradient of a twin: the eager call is run again, and its own backward gives it."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import paddle
from paddle import Tensor

from .call import NEEDS_GRADIENT, WRITTEN, Template, is_floating, leaves

# By the function's name and the text of its arguments.
recorded: dict[tuple[str, str], tuple[Template, list[int]]] = {}


def copies(tensors: Sequence[Tensor], needed: Sequence[bool]) -> tuple[list[Tensor], list[Tensor]]:
    """Leaves that ask for gradients, and copies of them that a function may write to."""
    sources = [each.detach() for each in tensors]
    for source, is_needed in zip(sources, needed):
        source.stop_gradient = not is_needed
    return sources, [each.clone() for each in sources]


def gradients(name: str, text: str, inputs: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    """One for each input. `saved` has each output, followed by its gradient."""
    if (name, text) not in recorded:
        raise RuntimeError("a model can be trained only in the process that built its graph")
    template, flags = recorded[name, text]
    eager = contextlib.nullcontext() if paddle.in_dynamic_mode() else paddle.base.dygraph.guard()
    with eager, paddle.enable_grad():
        sources, tensors = copies(inputs, [bool(each & NEEDS_GRADIENT) for each in flags])
        outputs = [each for each in leaves(template.run(tensors)) if each is not None]
        outputs += [tensor for tensor, each in zip(tensors, flags) if each & WRITTEN]
        if not all(map(_agree, outputs, saved[::2])):
            raise RuntimeError("it gave another result when it was run again for its gradient")
        pairs = [pair for pair in zip(outputs, saved[1::2]) if not pair[0].stop_gradient]
        wanted = [each for each in sources if not each.stop_gradient]
        found = []
        if pairs and wanted:
            ends, seeds = map(list, zip(*pairs))
            found = paddle.grad(ends, wanted, seeds, allow_unused=True)
        by_source = dict(zip(map(id, wanted), found))
        return [
            paddle.zeros_like(each) if by_source.get(id(each)) is None else by_source[id(each)]
            for each in sources
        ]


def _agree(again: Tensor, first: Tensor) -> bool:
    """Loosely, since threads may add in another order."""
    if again.shape != first.shape or 0 in first.shape:
        return bool(again.shape == first.shape)
    again, first = again.detach(), first.detach()
    if not is_floating(first.dtype):
        return bool(paddle.equal_all(again.astype("int64"), first.astype("int64")))
    if first.is_complex():
        again, first = paddle.as_real(again.contiguous()), paddle.as_real(first)
    tolerance = 1e-4 if first.element_size() >= 4 else 2e-2
    again, first = again.astype("float32"), first.astype("float32")
    scale = float(paddle.nan_to_num(first, posinf=0.0, neginf=0.0).abs().max())
    return bool(paddle.allclose(again, first, tolerance, tolerance * scale, equal_nan=True))
