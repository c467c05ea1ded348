"""What a call gives and writes: from its fake kernel, else from trials of the function itself."""

from __future__ import annotations

import functools
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import paddle

from . import gradient, samples
from .call import Description, Template, is_floating, leaves, map_leaves, refusal
from .isolation import TrialError, in_a_child
from .samples import Input, Sample

SECONDS = 120.0
ADVICE = "State its results with twins.describe, from opferry_runtime"


class Output(NamedTuple):
    shape: tuple[int, ...]
    dtype: int
    has_gradient: bool


class Results(NamedTuple):
    layout: Any  # What was returned, with True for each tensor and the type's name for the rest.
    outputs: list[Output]
    written: dict[int, bool]  # For each tensor that is written, whether it then has a gradient.
    sample: Sample | None  # One that the function itself ran on.


def infer(template: Template, inputs: Sequence[Input], description: Description | None) -> Results:
    if description is not None:
        try:
            return _from_trials(template, inputs, functools.partial(_try_fake, description))
        except TrialError as error:
            warnings.warn(f"The fake kernel of {template.name} is not used: {error}", stacklevel=2)
    try:
        return _from_trials(template, inputs, _try_function)
    except TrialError as error:
        reason = f"its results are unknown, since it fails on sample data ({error}). {ADVICE}"
        raise refusal(template.name, reason) from None


def _from_trials(
    template: Template, inputs: Sequence[Input], attempt: Callable[..., Results]
) -> Results:
    found: dict[Sample, Results] = {}
    errors: list[TrialError] = []

    def try_each(chosen: Sequence[Sample], seconds: float) -> None:
        for sample in chosen:
            trial = functools.partial(attempt, template, inputs, sample)
            try:
                found[sample] = in_a_child(trial, seconds)
            except TrialError as error:
                errors.append(error)

    start = time.monotonic()
    try_each(samples.PLAIN, SECONDS)
    if not found:
        raise errors[0]
    written = {i: flag for each in found.values() for i, flag in each.written.items()}
    try_each(samples.harsh(inputs), 3 + 5 * (time.monotonic() - start))

    first = next(iter(found.values()))
    if any(_kinds(each) != _kinds(first) for each in found.values()):
        reason = f"the number, ranks or dtypes of its results depend on its input. {ADVICE}"
        raise refusal(template.name, reason)
    has_varied = len({each.data for each in found}) > 1 and len({each.size for each in found}) > 2
    trials = zip(*(each.outputs for each in found.values()))
    outputs = [_common(each, has_varied) for each in trials]
    return Results(first.layout, outputs, written, first.sample)


def _kinds(results: Results) -> Any:
    return results.layout, [(len(each.shape), each.dtype) for each in results.outputs]


def _common(trials: Sequence[Output], has_varied: bool) -> Output:
    """A size of 0 may only show that no sample met some condition."""
    shape = tuple(
        sizes[0] if has_varied and sizes[0] > 0 and len(set(sizes)) == 1 else -1
        for sizes in zip(*(each.shape for each in trials))
    )
    return Output(shape, trials[0].dtype, any(each.has_gradient for each in trials))


def _observe(returned: Any, has_gradient: Callable[[Any], bool]) -> tuple[Any, list[Output]]:
    def kind(leaf: Any) -> Any:
        return None if leaf is None else isinstance(leaf, paddle.Tensor) or type(leaf).__name__

    tensors = [leaf for leaf in leaves(returned) if isinstance(leaf, paddle.Tensor)]
    outputs = [Output(tuple(each.shape), each.dtype.value, has_gradient(each)) for each in tensors]
    return map_leaves(kind, returned), outputs


def _try_fake(
    description: Description, template: Template, inputs: Sequence[Input], sample: Sample
) -> Results:
    def has_gradient(tensor: paddle.Tensor) -> bool:
        return is_floating(tensor.dtype) and any(each.needs_gradient for each in inputs)

    tensors = sample.tensors(inputs)
    layout, outputs = _observe(template.run(tensors, description.fake), has_gradient)
    written = {i: has_gradient(tensors[i]) for i in template.tensors_of(description.writes)}
    return Results(layout, outputs, written, None)


def _try_function(template: Template, inputs: Sequence[Input], sample: Sample) -> Results:
    before = sample.tensors(inputs)
    tensors = gradient.copies(before, [each.needs_gradient for each in inputs])[1]
    layout, outputs = _observe(template.run(tensors), lambda each: not each.stop_gradient)
    written = {
        index: not now.stop_gradient
        for index, (old, now) in enumerate(zip(before, tensors))
        if old.shape != now.shape or old.numpy().tobytes() != now.numpy().tobytes()
    }
    return Results(layout, outputs, written, sample)
