"""PyTorch's `module_db` as a suite: each sample builds a layer, loads its state, and calls it."""

import functools
import inspect
import itertools
from collections.abc import Iterator
from typing import Any

from conformance.cases import Case, Groups, UnspellableError

_OTHER_DTYPES, _MOST = ("float64", "bfloat16"), 2  # Samples of one layer in each further form.
# In float32, PyTorch's own gradients of these are further from the truth than the usual tolerance.
_DELICATE = ("nn.CTCLoss", "nn.Transformer")
_PLAIN = bool | int | float | str | tuple | None

_CODE = """layer = {layer}
layer.load_state_dict({state})
result = layer.train({is_training})({arguments})
state = layer.state_dict()
"""
_GRADIENTS = """first = result
while isinstance(first, tuple):
    first = first[0]
parameters = list(layer.parameters())
gradients = torch.autograd.grad((first * first).sum(), parameters, retain_graph=True)
"""


class _Source(str):
    """Text that is spelled as it stands."""

    __repr__ = str.__str__


def _spellable(case: Case, value: Any) -> Any:
    import torch

    if isinstance(value, torch.nn.utils.rnn.PackedSequence):
        return _Source(f"torch.nn.utils.rnn.PackedSequence({case.arguments(value, {})})")
    if isinstance(value, torch.nn.TransformerEncoderLayer):
        heads, (inner, width) = value.self_attn, value.linear1.weight.shape
        sizes = width, heads.num_heads, inner, heads.dropout, _spellable(case, value.activation)
        options = (
            value.norm1.eps,
            heads.batch_first,
            value.norm_first,
            heads.in_proj_bias is not None,
        )
        made = case.arguments(sizes + options, {"dtype": value.linear1.weight.dtype})
        return _Source(f"torch.nn.TransformerEncoderLayer({made})")
    if inspect.isroutine(value):
        return _Source(f"torch.nn.functional.{value.__name__}")
    return value


def _arguments(case: Case, args: Any, kwargs: dict[str, Any]) -> str:
    named = {name: _spellable(case, each) for name, each in kwargs.items()}
    return case.arguments([_spellable(case, each) for each in args], named)


def _case(info: Any, sample: Any, form: str, dtype: Any, is_training: bool) -> Case:
    kind, made, given = info.module_cls, sample.constructor_input, sample.forward_input
    layer = kind(*made.args, **made.kwargs).to(dtype)
    if info.is_lazy:
        layer(*given.args, **given.kwargs)
    args, kwargs, home = made.args, made.kwargs, "torch.nn"
    if form != "float32":
        bound = inspect.signature(kind).bind(*args, **kwargs)
        if "dtype" in bound.signature.parameters:
            bound.arguments.update(device="cpu", dtype=dtype)
        if form in ("keywords", *_OTHER_DTYPES) and "args" not in bound.signature.parameters:
            args, kwargs = (), bound.arguments
        else:
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
    home = {"package": "torch.nn.modules", "file": kind.__module__}.get(form, home)

    case = Case(form if form in ("float32", *_OTHER_DTYPES) else "spellings", "")
    state = {name: _varied(each) for name, each in layer.state_dict().items()}
    case.code = _CODE.format(
        layer=f"{home}.{kind.__name__}({_arguments(case, args, kwargs)}).to({dtype})",
        state=case.spell(state),
        is_training=is_training,
        arguments=_arguments(case, given.args, given.kwargs),
    )
    has_gradients = any(each.requires_grad for each in layer.parameters()) and form != "bfloat16"
    case.code += _GRADIENTS if has_gradients else "gradients = None\n"
    attributes = [
        f"layer.{name}"
        for name, value in vars(layer).items()
        if isinstance(value, _PLAIN) and not name.startswith("_") and not info.is_lazy
    ]
    shown = "type(layer).__name__" if info.is_lazy else "repr(layer)"
    case.code += f"result, gradients, list(state.items()), {shown}, [{', '.join(attributes)}]"
    case.tolerance = 10 if info.name.startswith(_DELICATE) else 1
    return case


def _varied(tensor: Any) -> Any:
    """Ones and zeros, which many parameters start as, would hide a mistake."""
    import torch

    return tensor + torch.rand_like(tensor) / 8 if tensor.is_floating_point() else tensor


def _samples(info: Any, dtype: Any, is_training: bool) -> list[Any]:
    # In bfloat16, PyTorch's gradients are much rougher than its results.
    made = info.module_inputs_func(info, "cpu", dtype, dtype.itemsize > 2, is_training)
    return [each for each in made if each.forward_input is not None]


def _cases(info: Any) -> Iterator[Case]:
    import torch

    plans = []
    for is_training in (True, False) if info.train_and_eval_differ else (True,):
        samples = _samples(info, torch.float32, is_training)
        plans += [(each, "float32", torch.float32, is_training) for each in samples]
    fullest = sorted(samples, key=lambda each: -len(each.constructor_input.kwargs))[:_MOST]
    spellings = [*itertools.product(fullest, ("keywords", "positions"))]
    spellings += itertools.product(fullest[:1], ("package", "file"))
    plans += [(*each, torch.float32, is_training) for each in spellings]
    # PyTorch places fractional windows in the input's own precision, and we in float32 at least.
    for name in _OTHER_DTYPES[: 1 if "Fractional" in info.name else None]:
        samples = _samples(info, dtype := getattr(torch, name), is_training)
        plans += [(each, name, dtype, is_training) for each in samples[:_MOST]]
    for plan in plans:
        try:
            yield _case(info, *plan)
        except UnspellableError:
            yield Case(plan[1], "")


def groups() -> Groups:
    from torch.testing._internal.common_modules import module_db

    return {info.name: functools.partial(_cases, info) for info in module_db}
