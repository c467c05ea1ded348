"""The operators and classes of a process, and the choice among an operator's kernels."""

from __future__ import annotations

import contextlib
import inspect
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Optional

import paddle

from . import script_object
from ._schema import Schema, parse_schema
from ._twins import graph
from ._twins.call import TENSORS, Call, Description, refusal

# Takes a value for each argument, and the number of results. None passes the call on.
Kernel = Optional[Callable[[list[Any], int], Any]]

_IMPLICIT = "CompositeImplicitAutograd"
_EXPLICIT = "CompositeExplicitAutograd"
_SYNONYMS = {
    "": _IMPLICIT,
    "CatchAll": _IMPLICIT,
    "Autocast": "AutocastCUDA",
    "CompositeExplicitAutogradNonFunctional": _EXPLICIT,
}

# opferry/library.h leaves a function here whenever a library has registered something.
_inbox: list[Callable[[], list[Any]]] = vars(sys).setdefault("_opferry_libraries", [])


class _Skipped(threading.local):
    autograd = False
    autocast = False


_skipped = _Skipped()
# C++ cannot read that, so it leaves its calls to this module while this list has anything.
_skipping: list[None] = []


@contextlib.contextmanager
def skipping(*, autograd: bool = False, autocast: bool = False) -> Iterator[None]:
    """Calls within it pass over the kernels of those kinds."""
    before = _skipped.autograd, _skipped.autocast
    _skipped.autograd, _skipped.autocast = before[0] or autograd, before[1] or autocast
    if autograd or autocast:
        _skipping.append(None)
    try:
        yield
    finally:
        if autograd or autocast:
            _skipping.pop()
        _skipped.autograd, _skipped.autocast = before


def tensors_in(value: Any) -> Iterator[paddle.Tensor]:
    if isinstance(value, TENSORS):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from tensors_in(item)


class _Native(NamedTuple):
    """How the library of a kernel in C++ knows it. See opferry/shortcut.h."""

    library: str
    plan: Callable[..., Any]
    address: int


class Operator:
    """One overload. Its kernels may be registered before its schema."""

    def __init__(self) -> None:
        self.schema: Schema | None = None
        self.kernels: dict[str, Kernel] = {}
        self.natives: dict[Kernel, _Native] = {}
        # Each takes (args, kwargs), and gives NotImplemented if the call must go by `call`.
        self.shortcuts: list[Callable[..., Any]] = []

    def plan_shortcuts(self) -> None:
        """Tells each library which calls can go straight to a kernel of its own."""
        self.shortcuts.clear()
        if (schema := self.schema) is None or not self.natives:
            return
        cases = [(backend, skips) for skips in (False, True) for backend in (None, "CPU", "CUDA")]
        routes = [self._route(*case) for case in cases]
        most = sum(not each.keyword_only for each in schema.arguments)
        written = {a.annotation: i for i, a in enumerate(schema.arguments) if a.is_written}
        returned = [written.get(r.annotation, -1) for r in schema.results if r.annotation != "!"]
        same = max(returned, default=-1)
        for library, plan in {each.library: each.plan for each in self.natives.values()}.items():
            own = {k: each.address for k, each in self.natives.items() if each.library == library}
            found = [(own.get(kernel, 0), *flags) for kernel, *flags in routes]
            signature = schema.parameters(), most, len(schema.results), same
            shortcut = plan(schema.name, found, _inbox, _skipping, *signature)
            if same < 0 or len(schema.results) == 1:
                self.shortcuts.append(shortcut)

    def _route(self, backend: str | None, skips_autograd: bool) -> tuple[Kernel, bool, bool]:
        """The kernel; whether it would lose a gradient; whether there is an Autocast kernel."""
        outer = None if skips_autograd or not backend else self._find_autograd_kernel(backend)
        if getattr(outer, "only_adds_a_gradient", False):
            outer = None
        kernel = outer or self._find_backend_kernel(backend)
        has_autocast = bool(backend and self.kernels.get(f"Autocast{backend}"))
        return kernel, not outer and not skips_autograd, has_autocast

    def call(self, schema: Schema, values: list[Any]) -> Any:
        if not paddle.in_dynamic_mode():
            return _as_declared(schema, values, self._add_to_graph(schema, values))
        if _skipping:  # Then a shortcut has to be told what this thread skips.
            args, kwargs = schema.split(values)
            for shortcut in self.shortcuts:
                result = shortcut(tuple(args), kwargs, _skipped.autograd, _skipped.autocast)
                if result is not NotImplemented:
                    return result
        tensors = list(tensors_in(values))
        # Asking also makes each tensor's autograd state, which C++ can share only if it exists.
        stopped = [each.stop_gradient for each in tensors]
        backend = None
        if tensors:
            backend = "CUDA" if any(each.place.is_gpu_place() for each in tensors) else "CPU"
        outer = backend and (self._autocast_kernel(backend) or self._autograd_kernel(backend))
        kernel = outer or self._backend_kernel(schema, backend)
        result = _as_declared(schema, values, kernel(values, len(schema.results)))
        if not outer and not _skipped.autograd and not all(stopped):
            _warn_if_gradient_is_lost(schema, values, result)
        return result

    def _add_to_graph(self, schema: Schema, values: list[Any]) -> Any:
        """A kernel in Python adds its own calls to the graph. One in C++ has a twin."""
        backend = None
        if any(True for _ in tensors_in(values)):
            backend = "CUDA" if paddle.get_device().startswith("gpu") else "CPU"
            if self._autocast_kernel(backend):
                raise refusal(schema.name, "its Autocast kernel cannot be in a graph")
        outer = self._autograd_kernel(backend) if backend else None
        inner = self._find_backend_kernel(backend) or outer or self._backend_kernel(schema, backend)
        count = len(schema.results)
        if not inspect.isbuiltin(inner):
            kernel = outer if inspect.isfunction(outer) else inner
            return graph.trace(schema.name, lambda: kernel(values, count))
        libraries = {each.__name__ for each in (inner, outer) if inspect.isbuiltin(each)}
        if "" in libraries:
            raise refusal(schema.name, "its library was built before it had twins")
        if len(libraries) > 1:
            raise refusal(schema.name, "its Autograd kernel is in another library")
        if inspect.isfunction(outer) and not getattr(outer, "only_adds_a_gradient", False):
            return graph.trace(schema.name, lambda: outer(values, count))

        # The twin needs the number of results, for kernels that are boxed by hand.
        call = Call(schema.name, lambda _, *given: self.call(schema, list(given)), [count, *values])
        written = [index for index, each in enumerate(schema.arguments, 1) if each.is_written]
        return graph.add(call, self._description(schema), written)

    def _description(self, schema: Schema) -> Description | None:
        if stated := graph.descriptions.get(schema.name):
            fake, writes = stated
        elif meta := self.kernels.get("Meta"):
            return Description(lambda count, *values: meta(list(values), count), ())
        else:
            return None

        def run(_: int, *values: Any) -> Any:
            args, kwargs = schema.split(values)
            return fake(*args, **kwargs)

        names = [each.name for each in schema.arguments]
        return Description(run, [1 + (names.index(w) if isinstance(w, str) else w) for w in writes])

    def _autocast_kernel(self, backend: str) -> Kernel:
        kernel = self.kernels.get(f"Autocast{backend}")
        return kernel if kernel and not _skipped.autocast and paddle.is_autocast_enabled() else None

    def _autograd_kernel(self, backend: str) -> Kernel:
        return None if _skipped.autograd else self._find_autograd_kernel(backend)

    def _find_autograd_kernel(self, backend: str) -> Kernel:
        kernels = self.kernels
        if f"Autograd{backend}" in kernels:
            return kernels[f"Autograd{backend}"]
        is_composite = _IMPLICIT in kernels and not (backend in kernels or _EXPLICIT in kernels)
        return None if is_composite else kernels.get("Autograd")

    def _find_backend_kernel(self, backend: str | None) -> Kernel:
        find = self.kernels.get
        return find(backend or "BackendSelect") or find(_EXPLICIT) or find(_IMPLICIT)

    def _backend_kernel(self, schema: Schema, backend: str | None) -> Callable[..., Any]:
        if kernel := self._find_backend_kernel(backend):
            return kernel
        tensors = f"{backend} tensors" if backend else "no tensor among its arguments"
        raise NotImplementedError(
            f"Could not run '{schema.name}' with {tensors}. "
            f"It has kernels for: {', '.join(sorted(self.kernels)) or 'nothing'}"
        )


def _as_declared(schema: Schema, values: list[Any], result: Any) -> Any:
    """None, one value or a tuple. A result that is an argument is that same object."""
    written = {a.annotation: value for a, value in zip(schema.arguments, values) if a.is_written}
    written.pop("!", None)
    results = [result] if len(schema.results) == 1 else result or ()
    results = [written.get(r.annotation, value) for r, value in zip(schema.results, results)]
    return results[0] if len(results) == 1 else tuple(results) or None


def _warn_if_gradient_is_lost(schema: Schema, values: list[Any], result: Any) -> None:
    written = [value for each, value in zip(schema.arguments, values) if each.is_written]
    results = [each for each in tensors_in(result) if each.is_floating_point() or each.is_complex()]
    if paddle.is_grad_enabled() and (written or results) and all(t.stop_gradient for t in results):
        warnings.warn(
            f"{schema.name} was given a tensor that needs a gradient, and passes none back to it: "
            "converted C++ records only its autograd functions. Register a backward, or call the "
            "operator under paddle.no_grad().",
            stacklevel=4,
        )


# By "namespace::name" or "namespace::name.overload".
_operators: defaultdict[str, Operator] = defaultdict(Operator)


def qualified(namespace: str, name: str) -> str:
    given, separator, _ = name.partition("(")[0].partition("::")
    if separator and namespace and given.strip() != namespace:
        raise RuntimeError(f"{name!r} is not in the library's namespace, {namespace!r}")
    if not separator and not namespace:
        raise RuntimeError(f"{name!r} needs a namespace, as in 'mylib::{name}'")
    return name.strip() if separator else f"{namespace}::{name.strip()}"


def define(namespace: str, text: str, *, replace: bool = False) -> Schema:
    schema = parse_schema(qualified(namespace, text))
    operator = _operators[schema.name]
    if operator.schema and not replace:
        raise RuntimeError(f"the operator {schema.name} is already defined: {operator.schema.text}")
    operator.schema = schema
    operator.plan_shortcuts()
    return schema


def implement(
    namespace: str, name: str, key: str, kernel: Kernel, native: _Native | None = None
) -> None:
    name = qualified(namespace, name)
    if name.startswith("aten::"):
        raise RuntimeError(f"{name} is PyTorch's own operator, so Paddle would never call this")
    operator = _operators[name]
    operator.kernels[_SYNONYMS.get(key, key)] = kernel
    if native:
        operator.natives[kernel] = native
    operator.plan_shortcuts()


def _register(
    namespace: str,
    name: str,
    schema: str,
    key: str,
    kernel: Kernel,
    parameters: Any = (),
    *native: Any,
) -> None:
    if key in script_object.KINDS:
        script_object.register(key, namespace, name, schema, kernel, parameters)
    elif schema:
        define(namespace, script_object.with_class_names(schema))
    else:
        known = _Native(kernel.__name__, *native) if kernel and native else None
        implement(namespace, name, key, kernel, known)


def _receive() -> None:
    """A mistake in one registration is raised once, and costs no other."""
    errors = []
    while _inbox:
        for registration in _inbox.pop(0)():
            try:
                _register(*registration)
            except RuntimeError as error:
                errors.append(str(error))
    if errors:
        raise RuntimeError("\n".join(errors))


def schemas() -> dict[str, Schema]:
    _receive()
    return {name: each.schema for name, each in _operators.items() if each.schema}


def find(name: str) -> tuple[Operator, Schema]:
    if _inbox:
        _receive()
    operator = _operators.get(name)
    if operator is None or operator.schema is None:
        reason = ": PyTorch's own operators are not here" if name.startswith("aten::") else ""
        raise RuntimeError(f"Could not find a schema for {name}{reason}")
    return operator, operator.schema


def shortcuts_of(name: str) -> list[Callable[..., Any]]:
    """A list that stays up to date."""
    return _operators[name].shortcuts


def find_class(name: str) -> type[script_object.ScriptObject]:
    _receive()
    if name not in script_object.by_name:
        raise RuntimeError(f"the class {name} does not exist: no library has registered it")
    return script_object.by_name[name]


# The runtime's C++ calls these three.


def wrap_object(cpp_type: str, capsule: object) -> script_object.ScriptObject:
    _receive()
    return script_object.wrap(cpp_type, capsule)


def require(name: str) -> None:
    find(name)


def call_from_cpp(
    name: str, values: Sequence[Any], records: bool, skips_autograd: bool, skips_autocast: bool
) -> Any:
    operator, schema = find(name)
    recording = paddle.set_grad_enabled(records and paddle.is_grad_enabled())
    with recording, skipping(autograd=skips_autograd, autocast=skips_autocast):
        return operator.call(schema, list(values))
