"""Stands in for torch.library: operators and kernels that are registered from Python."""

from __future__ import annotations

import collections.abc
import functools
import inspect
import typing
from collections.abc import Callable, Iterable
from typing import Any, Optional, Union

import paddle

from . import _dispatcher, twins
from ._graph import rewritten
from .autograd import Function
from .ops import Overload

_Callable = Callable[..., Any]
_Devices = Optional[Union[str, Iterable[str]]]

_KEYS = {"cpu": "CPU", "cuda": "CUDA", "gpu": "CUDA", "default": "CompositeExplicitAutograd"}
_SCHEMA_TYPES = {paddle.Tensor: "Tensor", int: "int", float: "float", bool: "bool", str: "str"}


def _name_of(op: str | Overload | CustomOp) -> str:
    return op if isinstance(op, str) else op.name()


def _for_this_mode(function: _Callable) -> _Callable:
    """In a graph, a kernel's source is rewritten as the model's is, for its dynamic sizes."""
    return function if paddle.in_dynamic_mode() else rewritten(function)


def _implement(
    name: str, key: str, function: _Callable, only_adds_a_gradient: bool = False
) -> None:
    def kernel(values: list[Any], _: int) -> Any:
        args, kwargs = _dispatcher.find(name)[1].split(values)
        return _for_this_mode(function)(*args, **kwargs)

    vars(kernel)["only_adds_a_gradient"] = only_adds_a_gradient
    _dispatcher.implement("", name, _KEYS.get(key, key), kernel)


def _keys(devices: _Devices) -> Iterable[str]:
    return [devices] if isinstance(devices, str) else devices or ["default"]


def _now_or_as_decorator(function: _Callable | None, register: Callable[[_Callable], None]) -> Any:
    def decorate(function: _Callable) -> _Callable:
        register(function)
        return function

    return decorate if function is None else decorate(function)


class Library:
    def __init__(self, ns: str, kind: str, dispatch_key: str = "") -> None:
        if kind not in ("DEF", "IMPL", "FRAGMENT"):
            raise ValueError(f"Unsupported kind: {kind}")
        self.ns, self.kind, self.dispatch_key = ns, kind, dispatch_key

    def define(self, schema: str, alias_analysis: str = "", *, tags: Any = ()) -> str:
        return _dispatcher.define(self.ns, schema).name.partition("::")[2]

    def impl(self, op_name: str | Overload, fn: _Callable, dispatch_key: str = "") -> None:
        name = _dispatcher.qualified(self.ns, _name_of(op_name))
        _implement(name, dispatch_key or self.dispatch_key, fn)


def define(qualname: str, schema: str, *, lib: Library | None = None, tags: Any = ()) -> None:
    _dispatcher.define("", qualname + schema)


def impl(
    qualname: str | Library,
    types: Any,
    func: _Callable | str | None = None,
    *,
    lib: Library | None = None,
) -> Any:
    if isinstance(qualname, Library):  # The older form: impl(library, name, dispatch_key).
        key = func if isinstance(func, str) else ""
        return _now_or_as_decorator(None, lambda function: qualname.impl(types, function, key))

    def register(function: _Callable) -> None:
        for key in _keys(types):
            _implement(qualname, key, function)

    return _now_or_as_decorator(func if callable(func) else None, register)


def register_kernel(
    op: str | Overload | CustomOp,
    device_types: _Devices,
    func: _Callable | None = None,
    *,
    lib: Library | None = None,
) -> Any:
    if isinstance(op, CustomOp):
        return op.register_kernel(device_types, func)
    return impl(_name_of(op), device_types, func)


def register_fake(op: Any, func: _Callable | None = None, **_: Any) -> Any:
    """A fake kernel gives the shapes and dtypes of the operator's static twin."""
    return _now_or_as_decorator(func, lambda fake: twins.describe(op, fake, writes=()))


impl_abstract = register_fake


class _FakeContext:
    @staticmethod
    def new_dynamic_size(*, min: int = 0, max: int | None = None) -> int:
        return twins.unknown_size()

    create_unbacked_symint = new_dynamic_size


def get_ctx() -> _FakeContext:
    return _FakeContext()


def register_autograd(
    op: str | Overload | CustomOp,
    backward: _Callable,
    *,
    setup_context: _Callable | None = None,
    lib: Library | None = None,
) -> None:
    name = _name_of(op)

    def call(*args: Any, **kwargs: Any) -> Any:
        with _dispatcher.skipping(autograd=True):
            return Overload(name)(*args, **kwargs)

    def forward(kwargs: dict[str, Any], ctx: Any, *args: Any) -> Any:
        output = call(*args, **kwargs)
        if setup_context is not None:
            extra = {"keyword_only_inputs": kwargs} if kwargs else {}
            setup_context(ctx=ctx, inputs=args, output=output, **extra)
        return output

    def kernel(*args: Any, **kwargs: Any) -> Any:
        tensors = list(_dispatcher.tensors_in(args))
        if not paddle.is_grad_enabled() or all(each.stop_gradient for each in tensors):
            return call(*args, **kwargs)
        if any(kind.type.startswith("Tensor") and "[" in kind.type for kind in signature):
            raise NotImplementedError(f"{name} has a list of tensors, which gets no gradients here")
        members = {
            "forward": staticmethod(functools.partial(forward, kwargs)),
            "backward": staticmethod(backward),
        }
        function: Any = type(name, (Function,), members)
        return function.apply(*args)

    schema = _dispatcher.find(name)[1]
    signature = [*schema.arguments, *schema.results]
    _implement(name, "Autograd", kernel, only_adds_a_gradient=True)


class CustomOp(Overload):
    """What `custom_op` makes of a function."""

    def register_kernel(self, device_types: _Devices, fn: _Callable | None = None) -> Any:
        def register(function: _Callable) -> None:
            for key in _keys(device_types):
                _implement(self._name, key, functools.partial(self._run, function))

        return _now_or_as_decorator(fn, register)

    def register_fake(self, fn: _Callable) -> _Callable:
        """A graph takes in the kernel itself."""
        return fn

    def register_autograd(
        self, backward: _Callable, *, setup_context: _Callable | None = None
    ) -> None:
        register_autograd(self, backward, setup_context=setup_context)

    def _run(self, function: _Callable, /, *args: Any, **kwargs: Any) -> Any:
        with paddle.no_grad():
            result = _for_this_mode(function)(*args, **kwargs)
        if not paddle.in_dynamic_mode():
            return result
        for argument, value in zip(_dispatcher.find(self._name)[1].arguments, args):
            for tensor in _dispatcher.tensors_in(value if argument.is_written else None):
                tensor._bump_inplace_version()
        return result


def custom_op(
    name: str,
    fn: _Callable | None = None,
    /,
    *,
    mutates_args: str | Iterable[str],
    device_types: _Devices = None,
    schema: str | None = None,
    tags: Any = None,
) -> Any:
    def decorate(function: _Callable) -> CustomOp:
        signature = schema or infer_schema(function, mutates_args=mutates_args)
        _dispatcher.define("", name + signature, replace=True)
        op = CustomOp(name)
        op.register_kernel(device_types, function)
        return op

    return decorate if fn is None else decorate(fn)


def _schema_type(annotation: Any) -> str:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (list, collections.abc.Sequence):
        return _schema_type(parts[0]) + "[]"
    if len(parts) == 2 and type(None) in parts:
        return _schema_type(parts[parts[0] is type(None)]) + "?"
    return _SCHEMA_TYPES.get(annotation, "Any")


def infer_schema(
    function: _Callable, /, *, mutates_args: str | Iterable[str], op_name: str | None = None
) -> str:
    hints = typing.get_type_hints(function)
    parts: list[str] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints:
            raise ValueError(f"the parameter {name} of {function.__name__} needs an annotation")
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        kind = _schema_type(hints[name])
        if mutates_args == "unknown" or name in mutates_args:
            kind = kind.replace("Tensor", "Tensor!")
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        parts.append(f"{kind} {name}{default}")
    result = hints.get("return", type(None))
    results = typing.get_args(result) if typing.get_origin(result) is tuple else [result]
    listed = ", ".join(_schema_type(each) for each in results if each is not type(None))
    return f"{op_name or ''}({', '.join(parts)}) -> ({listed})"
