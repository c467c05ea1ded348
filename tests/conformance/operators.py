"""PyTorch's `op_db` as a suite: all its float32 samples, and some of them in every other form."""

import contextlib
import functools
import inspect
import itertools
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from conformance.cases import Case, Groups, UnspellableError

_DTYPES = ("float64", "float16", "bfloat16", "complex64", "int64", "int32", "uint8", "bool")
_MOST_FORMS, _MOST_DTYPES = 8, 4  # Of the samples of one operator.
_MOST_BYTES = 1 << 20
_OPERATORS = {
    **{"__radd__": "+", "__rsub__": "-", "__rmul__": "*", "__rdiv__": "/", "__rmod__": "%"},
    **{"__rpow__": "**", "__rmatmul__": "@", "__rand__": "&", "__ror__": "|", "__rxor__": "^"},
}
# What is compared of results that are not unique: vectors up to their signs, and no place of a tie.
_SIZES = "[each.abs() for each in {}]"
_SVD = "u, s, v = {}\nk = s.shape[-1]\nu.shape, v.shape, u[..., :k].abs(), s, v[..., :k, :k].abs()"
_COMPARED = {"svd": _SVD, "linalg.svd": _SVD, "linalg.eigh": _SIZES, "linalg.eig": _SIZES}
_WITH_TIES = {"kthvalue": "{}[0].detach()", "mode": "{}[0].detach()", "msort": "{}.detach()"}
# Rounding grows with a matrix's condition, and with the size of what is exponentiated or cancelled.
_DELICATE = ("linalg.", "lu", "cholesky", "svd", "qr", "pinverse", "triangular_solve", "matrix_exp")
_DELICATE += ("logdet", "logcumsumexp", "logsumexp", "cov", "float_power")
_DELICATE += ("nn.functional.ctc_loss", "nn.functional.layer_norm", "native_layer_norm")
# Forms that are left out. In half precision, PyTorch rounds steps of these that Paddle's CPU build
# takes in float32. The others it gives NaN for, or does not write to `out`.
_IN_HALF_PRECISION = (
    "corrcoef", "logcumsumexp", "matrix_exp", "grid_sampler_2d", "grid_sampler_3d",
    "nn.functional.grid_sample", "native_batch_norm", "_native_batch_norm_legit",
    "_batch_norm_with_update", "nn.functional.group_norm", "nn.functional.instance_norm",
    "nn.functional.normalize", "nn.functional.soft_margin_loss", "div.trunc_rounding", "fmod",
    "histc", "index_reduce.amin", "nn.functional.fractional_max_pool2d",
)  # fmt: skip
_LEFT_OUT = {
    **dict.fromkeys(("float16", "bfloat16"), _IN_HALF_PRECISION),
    "complex64": ("renorm", "logsumexp"),
    "out": ("fft.ihfft2", "fft.ihfftn", *_COMPARED),
}


class Call(NamedTuple):
    name: str  # "torch.add", or ".view" for a method.
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def spelled(self, case: Case) -> str:
        member = self.name.removeprefix(".")
        if member == self.name:
            return f"{self.name}({case.arguments(self.args, self.kwargs)})"
        receiver = case.spell(self.args[0])
        if receiver not in case.inputs:
            raise UnspellableError("a method of what is no tensor")
        if member in _OPERATORS:
            return f"({case.spell(self.args[1])}) {_OPERATORS[member]} {receiver}"
        if member == "__getitem__":
            return f"{receiver}[{case.spell(self.args[1])}]"
        if member in ("T", "H", "mT", "mH"):
            return f"{receiver}.{member}"
        return f"{receiver}.{member}({case.arguments(self.args[1:], self.kwargs)})"


def _resolve(name: str) -> Any:
    import torch

    return functools.reduce(
        lambda owner, part: getattr(owner, part, None), name.split(".")[1:], torch
    )


def call_of(op: Any, sample: Any) -> Call:
    """Some entries wrap their operator, so this looks at what they call."""
    import torch

    args, name = (sample.input, *sample.args), f"torch.{op.name.removeprefix('torch.')}"
    last = name.rpartition(".")[2]
    if op.op is _resolve(name):
        return Call(name, args, sample.kwargs)
    if last.startswith("__") or last in ("T", "H", "mT", "mH"):
        return Call(f".{last}", args, sample.kwargs)
    seen = []

    class Watching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append((torch.overrides.resolve_name(function) or "", args, kwargs or {}))
            return function(*args, **kwargs or {})

    with contextlib.suppress(Exception), Watching():
        op.op(*args, **sample.kwargs)
    for found, own_args, kwargs in seen:
        found = found.replace("aten.", "torch.ops.aten.")
        if found.startswith("torch.Tensor.") and found.rstrip("_").endswith(f".{last.rstrip('_')}"):
            return Call(found.removeprefix("torch.Tensor"), own_args, kwargs)
        if found.removesuffix(".default").endswith(f".{last}"):
            if inspect.isfunction(_resolve(name)) and own_args[:1] and own_args[0] is args[0]:
                # It has filled in its defaults.
                break
            return Call(name if callable(_resolve(name)) else found, own_args, kwargs)
    return Call(name if callable(_resolve(name)) else f".{last}", args, sample.kwargs)


def case_of(op: Any, form: str, call: Call, *, must_raise: bool = False) -> Case:
    case = Case(
        form,
        "",
        must_raise=must_raise,
        has_values="empty" not in op.name and "resize" not in op.name,
    )
    case.tolerance = 100 if op.name.startswith(_DELICATE) else 1
    with contextlib.suppress(UnspellableError, TypeError):
        case.code = call.spelled(case)
        is_tied = form in _DTYPES and op.name in _WITH_TIES
        case.code = (_WITH_TIES if is_tied else _COMPARED).get(op.name, "{}").format(case.code)
    return case


def _signatures(name: str) -> list[inspect.Signature]:
    from torch.fx.operator_schemas import get_signature_for_torch_op

    function = _resolve(name)
    with contextlib.suppress(Exception):
        if inspect.isfunction(function):
            return [inspect.signature(getattr(function, "__wrapped__", function))]
        return get_signature_for_torch_op(function) or []
    return []


def _respelled(call: Call) -> Iterator[tuple[str, Call]]:
    """PyTorch refuses those that fit another overload, and then they are left out."""
    for signature in _signatures(call.name):
        try:
            given = signature.bind(*call.args, **call.kwargs).arguments
        except TypeError:
            continue
        parameters = signature.parameters.values()
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            continue
        yield "keywords", Call(call.name, (), dict(given))
        leading = [each for each in parameters if each.kind is not each.KEYWORD_ONLY]
        names = [each.name for each in leading]
        placed = list(itertools.takewhile(given.__contains__, names))
        rest = {name: value for name, value in given.items() if name not in placed}
        yield "positions", Call(call.name, tuple(given[name] for name in placed), rest)
        needed = [given[each.name] for each in leading if each.default is each.empty]
        yield "defaults", Call(call.name, tuple(needed), {})


def _mapped(call: Call, change: Any) -> Call:
    import torch
    from torch.utils._pytree import tree_map_only

    return Call(call.name, *tree_map_only(torch.Tensor, change, (call.args, call.kwargs)))


def _transposed(tensor: Any) -> Any:
    axes = tuple(reversed(range(tensor.ndim)))
    moved = tensor.detach().permute(axes).contiguous().permute(axes)
    return moved.requires_grad_(tensor.requires_grad)


def _other_forms(op: Any, sample: Any, call: Call) -> Iterator[tuple[str, Call]]:
    import torch

    yield from _respelled(call)
    yield "strided", call_of(op, sample.noncontiguous())
    yield "strided", _mapped(call, _transposed)
    last, detached = call.name.rpartition(".")[2], _mapped(call, torch.Tensor.detach)
    if call.name == f"torch.{last}" and call.args and isinstance(call.args[0], torch.Tensor):
        if hasattr(torch.Tensor, last):
            yield "method", call._replace(name=f".{last}")
            for form, each in _respelled(call):
                if form == "keywords":
                    first, *others = each.kwargs
                    named = {name: each.kwargs[name] for name in others}
                    yield "method", Call(f".{last}", (each.kwargs[first],), named)
        if hasattr(torch.Tensor, f"{last}_"):
            yield "in place", detached._replace(name=f".{last}_")
        if hasattr(torch, f"{last}_"):
            yield "in place", detached._replace(name=f"torch.{last}_")
    for alias in op.aliases:
        yield "aliases", call._replace(name=f"torch.{alias.name}")
        if alias.method_variant is not None:
            yield "aliases", call._replace(name=f".{alias.name}")
        if alias.inplace_variant is not None:
            yield "aliases", detached._replace(name=f".{alias.name}_")
    if op.supports_out and call.name.startswith("torch."):
        result = _resolve(call.name)(*detached.args, **detached.kwargs)
        is_one = isinstance(result, torch.Tensor)
        out = torch.zeros_like(result) if is_one else tuple(map(torch.zeros_like, result))
        yield "out", detached._replace(kwargs={**detached.kwargs, "out": out})


def varied(samples: list[Any], most: int) -> list[Any]:
    """Each list of arguments comes once before any comes twice."""
    samples = [each for each in samples if getattr(each.input, "nbytes", 0) <= _MOST_BYTES]
    samples = random.Random(0).sample(samples, len(samples))
    turns: dict[Any, itertools.count] = {}
    keys = [(len(each.args), *each.kwargs) for each in samples]
    order = [next(turns.setdefault(key, itertools.count())) for key in keys]
    return [each for _, each in sorted(zip(order, samples, strict=True), key=lambda x: x[0])][:most]


def samples_of(op: Any, name: str) -> list[Any]:
    import torch

    dtype = getattr(torch, name)
    if dtype not in op.supported_dtypes("cpu"):
        return []
    has_gradient = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    has_gradient &= dtype.is_floating_point or dtype.is_complex
    return list(op.sample_inputs("cpu", dtype, requires_grad=has_gradient))


def _cases(op: Any) -> Iterator[Case]:
    samples = samples_of(op, "float32")
    yield from (case_of(op, "float32", call_of(op, each)) for each in samples)
    others = []
    for sample in varied(samples or samples_of(op, "int64"), _MOST_FORMS):
        with contextlib.suppress(Exception):
            for form, call in _other_forms(op, sample, call_of(op, sample)):
                others.append(case_of(op, form, call))
    for dtype in _DTYPES:
        with contextlib.suppress(Exception):
            for sample in varied(samples_of(op, dtype), _MOST_DTYPES):
                others.append(case_of(op, dtype, call := call_of(op, sample)))
                is_method = hasattr(sample.input, op.name) and call.name == f"torch.{op.name}"
                if is_method and call.args[0] is sample.input and len(others) % 2:
                    others.append(
                        case_of(op, dtype, call._replace(name=f".{call.name.split('.')[1]}"))
                    )
    with contextlib.suppress(Exception):
        for each in op.error_inputs("cpu") if op.error_inputs_func else ():
            others.append(case_of(op, "errors", call_of(op, each.sample_input), must_raise=True))
    distinct = {
        (c.code, repr([(t.dtype, t.shape, t.strides) for t in c.inputs.values()])): c
        for c in others
    }
    yield from (
        case
        for case in distinct.values()
        if case.code and op.full_name not in _LEFT_OUT.get(case.form, ())
    )


def groups() -> Groups:
    from torch.testing._internal.common_methods_invocations import op_db

    return {op.full_name: functools.partial(_cases, op) for op in op_db}
