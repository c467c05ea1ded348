"""What the runtime's second copy gets for `paddle`, `math`, `operator` and some built-ins."""

from __future__ import annotations

import builtins
import functools
import inspect
import math
import operator
import types
from typing import Any

import paddle
from paddle import _C_ops

from . import symbols, views
from .symbols import Symbol
from .tensor import Operation, Traced, graph_place, is_nan, lifted, not_a_number, to_tensor


class Facade:
    """A module in which some names mean something else."""

    def __init__(self, module: Any, **own: Any) -> None:
        vars(self).update(own, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


class _Lifting(Facade):
    def __getattr__(self, name: str) -> Any:
        found = getattr(self._module, name)
        if isinstance(found, types.ModuleType) and name not in ("base", "core", "jit", "pir"):
            found = _Lifting(found)
        elif inspect.isroutine(found):
            found = lifted(self._module, name)
        vars(self)[name] = found
        return found


def _full(shape: Any, value: Any, dtype: Any = None, place: Any = None, **named: Any) -> Traced:
    dtype = paddle.get_default_dtype() if dtype is None else dtype
    dtype = getattr(paddle, dtype) if isinstance(dtype, str) else dtype
    if is_nan(value):
        single = Traced(not_a_number(dtype))
    elif isinstance(value, Symbol):
        # The reshape tells it from a size, which is a number.
        single = Traced(_C_ops.reshape(symbols.value_of(value, dtype), []))
    elif isinstance(value, complex) or any(isinstance(each, Symbol) for each in shape):
        single = Traced(paddle.full([], value, dtype))
    else:
        return Traced(_C_ops.full(list(shape), value, dtype, graph_place()))
    if not shape:
        return single
    if dtype in (paddle.float32, paddle.float64, paddle.int64, paddle.bool) or single.is_complex():
        return kernels.expand(single, list(shape))  # type: ignore[no-any-return]
    return kernels.expand(single.astype("float64"), list(shape)).astype(dtype)  # type: ignore[no-any-return]


def _full_like(x: Traced, fill_value: Any, dtype: Any = None, place: Any = None) -> Any:
    if is_nan(fill_value) or isinstance(fill_value, Symbol):
        return _full(x.shape, fill_value, x.dtype if dtype is None else dtype)
    return lifted(paddle, "full_like")(x, fill_value, dtype)


def _unfold(x: Traced, axis: int, size: Any, step: Any) -> Any:
    shape = x.shape
    windows = (shape[axis] - size) // step + 1
    starts, within = (lifted(paddle, "arange")(each, dtype="int64") for each in (windows, size))
    picks = starts.unsqueeze(1) * step + within
    picked = kernels.index_select(x, picks.reshape([-1]), axis)
    picked = picked.reshape([*shape[:axis], windows, size, *shape[axis + 1 :]])
    return picked.moveaxis(axis + 1, -1)


def _scale(x: Traced, factor: Any, bias: Any, is_bias_last: bool) -> Any:
    if isinstance(factor, Symbol) or isinstance(bias, Symbol) or x.dtype is paddle.float64:
        return x * factor + bias if is_bias_last else (x + bias) * factor
    return lifted(_C_ops, "scale")(x, factor, bias, is_bias_last)


def _dropout(x: Traced, seeds: Any, p: float, *settings: Any) -> Any:
    """Saving turns Paddle's own off, even where the model asks for it in evaluation."""
    if not views.is_saving():
        return lifted(_C_ops, "dropout")(x, seeds, p, *settings)
    draws = kernels.uniform(x.shape, paddle.float32, 0.0, 1.0, 0, graph_place())
    return x * (draws >= p).astype(x.dtype) * (1 / (1 - p) if p < 1 else 0.0)


def _batch_norm(x: Traced, mean: Any, variance: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    """Saving also makes Paddle's own use the running statistics, whatever was asked for."""
    _, _, eps, _, uses_running, _ = settings
    if uses_running or not views.is_saving():
        return lifted(_C_ops, "batch_norm")(x, mean, variance, weight, bias, *settings)
    axes = [0, *range(2, x.ndim)]
    centre = x.mean(axes, keepdim=True)
    scale = ((x - centre).square().mean(axes, keepdim=True) + eps).rsqrt()
    result = (x - centre) * scale
    if weight is not None:
        result = result * weight.reshape(centre.shape) + bias.reshape(centre.shape)
    return result, None, None, centre.flatten(), scale.flatten(), None


def _assign(value: Traced, output: Traced | None = None) -> Traced:
    if output is None:
        return value.clone()
    views.write(output.value, value.value)
    return output


kernels = _Lifting(
    _C_ops,
    full=_full,
    empty=lambda shape, dtype, place: _full(shape, 0, dtype),
    full_like=_full_like,
    scale=_scale,
    dropout=_dropout,
    batch_norm=_batch_norm,
)
_paddle = _Lifting(
    paddle,
    **{name: each for name, each in vars(paddle).items() if isinstance(each, paddle.dtype)},
    dtype=paddle.dtype,
    Tensor=Traced,
    _C_ops=kernels,
    to_tensor=to_tensor,
    assign=_assign,
    full_like=_full_like,
    unfold=_unfold,
    # A saved model is for inference, so it takes the shorter ways.
    is_grad_enabled=lambda: paddle.is_grad_enabled() and not views.is_saving(),
    full=_full,
    empty=lambda shape, dtype=None, **named: _full(shape, 0, dtype),
    zeros=lambda shape, dtype=None, **named: _full(shape, 0, dtype),
    ones=lambda shape, dtype=None, **named: _full(shape, 1, dtype),
)


def _or_symbolic(plain: Operation, symbolic: Operation) -> Operation:
    def call(*args: Any, **kwargs: Any) -> Any:
        first = args[0].item() if args and isinstance(args[0], Traced) else args and args[0]
        return symbolic(first) if isinstance(first, Symbol) else plain(*args, **kwargs)

    return call


def _extreme(plain: Operation, of_two: Operation) -> Operation:
    def extreme(*args: Any, **kwargs: Any) -> Any:
        items = list(args[0] if len(args) == 1 else args)
        if "key" not in kwargs and any(isinstance(each, Symbol) for each in items):
            return functools.reduce(of_two, items)
        return plain(items, **kwargs)

    return extreme


def _isinstance(value: Any, kinds: Any) -> bool:
    if isinstance(value, Symbol) and isinstance(symbols.kind_of(value)(), kinds):
        return True
    return isinstance(value, kinds)


def _uncached(function: Any = None, **options: Any) -> Any:
    """A symbol or a value belongs to one graph."""
    return function if callable(function) else _uncached


MODULES = {
    "paddle": _paddle,
    "functools": Facade(functools, cache=_uncached, lru_cache=_uncached),
    "operator": Facade(operator, index=_or_symbolic(operator.index, lambda each: each)),
    "math": Facade(
        math,
        sqrt=_or_symbolic(math.sqrt, lambda each: each**0.5),
        log=_or_symbolic(math.log, lambda each: symbols.applied(math.log, each)),
        isfinite=_or_symbolic(math.isfinite, lambda each: not each.is_data or each - 1 != each),
    ),
}
BUILTINS = {
    **vars(builtins),
    "isinstance": _isinstance,
    "len": lambda value: value.shape[0] if isinstance(value, Traced) else len(value),
    "min": _extreme(min, symbols.smallest),
    "max": _extreme(max, symbols.greatest),
}
MODULES["builtins"] = Facade(builtins, **BUILTINS)
# These must stay classes, so only their calls are replaced.
CONVERSIONS = {
    "bool": lambda value: value.astype("bool") if isinstance(value, Traced) else bool(value),
    "int": _or_symbolic(int, math.trunc),
    "float": _or_symbolic(float, lambda each: each * 1.0),
}
