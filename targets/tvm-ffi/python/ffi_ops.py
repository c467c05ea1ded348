"""The operators of converted libraries, for any caller: `ops.mylib.my_op(x)`.

If PyTorch has been imported, they are in `torch.ops` too.
"""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ._ffi_schema import MisfitError, Schema

__all__ = ["load_library", "ops", "synchronize"]

Kernel = Callable[..., Any]

# The keys of kernels that serve any device, in the order in which they are tried.
_COMPOSITE = (
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "CompositeImplicitAutograd",
    "CatchAll",
)

# Each library leaves a function here as it is loaded. The number is that of this protocol.
_inbox: list[Callable[..., Any]] = vars(sys).setdefault("_opferry_ffi_libraries_1", [])
_lock = threading.RLock()


class Operator:
    """One overload. Its schema and its kernels may come from different libraries, in any order."""

    def __init__(self, name: str, any_on_gpu: Callable[[list[Any]], bool]) -> None:
        self.name = name
        self.schema: Schema | None = None
        self.kernels: dict[str, Kernel] = {}
        self._any_on_gpu = any_on_gpu

    def kernel_for(self, backend: str) -> Kernel | None:
        # No gradient is recorded, so a kernel for autograd serves only where there is no other.
        for key in (backend, *_COMPOSITE, f"Autograd{backend}", "Autograd"):
            if key in self.kernels:
                return self.kernels[key]
        return None

    def run(self, schema: Schema, values: list[Any]) -> Any:
        tensors = schema.tensors(values)
        backend = ("CUDA" if self._any_on_gpu(tensors) else "CPU") if tensors else "BackendSelect"
        kernel = self.kernel_for(backend)
        if kernel is None:
            given = f"{backend} tensors" if tensors else "no tensor among its arguments"
            known = ", ".join(sorted(self.kernels)) or "nothing"
            raise NotImplementedError(f"{self.name} cannot run with {given}. It serves: {known}")
        return kernel(*values)


# By "namespace::name", then by the overload's name.
_operators: dict[str, dict[str, Operator]] = {}


def _register(
    any_on_gpu: Kernel, space: str, text: str, key: str, kernel: Kernel | None
) -> Operator:
    name, bracket, rest = (part.strip() for part in text.partition("("))
    name = name if "::" in name else f"{space}::{name}"
    if name.startswith(("aten::", "::")):
        raise RuntimeError(f"{name} cannot be registered: it needs a namespace of its own")
    base, _, overload = name.partition(".")
    overloads = _operators.setdefault(base, {})
    operator = overloads.setdefault(overload or "default", Operator(name, any_on_gpu))
    if kernel is not None:
        operator.kernels[key] = kernel
    elif operator.schema is None:
        operator.schema = Schema(name + bracket + rest)
    else:
        raise RuntimeError(f"the operator {name} is already defined: {operator.schema.text}")
    return operator


class _PyTorch:
    """Puts operators into `torch.ops`, where a package's own Python looks for them."""

    def __init__(self) -> None:
        self.waiting: dict[Operator, None] = {}
        self._libraries: list[Any] = []  # What they have registered lasts as long as they do.
        self._done: set[tuple[str, str]] = set()

    def add(self, torch: Any, operator: Operator) -> None:
        library = torch.library.Library(operator.name.partition("::")[0], "FRAGMENT")
        self._libraries.append(library)
        if operator.schema and self._is_new(operator, "schema"):
            library.define(operator.schema.text.partition("::")[2])
        for backend in ("CPU", "CUDA", "BackendSelect"):
            # PyTorch's autograd cannot see into a kernel, so none is CompositeImplicitAutograd.
            key = _COMPOSITE[0] if backend == "BackendSelect" else backend
            if operator.kernel_for(backend) and self._is_new(operator, key):
                library.impl(operator.name, self._kernel(torch, operator, backend), key)

    def _is_new(self, operator: Operator, part: str) -> bool:
        is_new = (operator.name, part) not in self._done
        self._done.add((operator.name, part))
        return is_new

    @staticmethod
    def _kernel(torch: Any, operator: Operator, backend: str) -> Kernel:
        def kernel(*args: Any, **kwargs: Any) -> Any:
            if operator.schema is None:  # Python has defined it.
                name, _, overload = operator.name.partition(".")
                operator.schema = Schema(str(torch._C._get_schema(name, overload)))
            chosen: Any = operator.kernel_for(backend)
            try:
                return chosen(*operator.schema.bind(args, kwargs))
            except MisfitError as misfit:
                raise RuntimeError(operator.schema.explain(misfit)) from None

        return kernel


_pytorch = _PyTorch()


def synchronize() -> None:
    """Takes in what libraries have registered, and gives it to PyTorch if that has been imported.

    A mistake in one registration is raised once, and costs no other.
    """
    errors = []
    with _lock:
        while _inbox:
            any_on_gpu, registrations = _inbox.pop(0)(MisfitError)
            for registration in registrations:
                try:
                    _pytorch.waiting[_register(any_on_gpu, *registration)] = None
                except RuntimeError as error:
                    errors.append(str(error))
        torch = sys.modules.get("torch")
        while _pytorch.waiting and hasattr(torch, "library"):
            operator = next(iter(_pytorch.waiting))
            del _pytorch.waiting[operator]
            try:
                _pytorch.add(torch, operator)
            except RuntimeError as error:
                errors.append(str(error))
    if errors:
        raise RuntimeError("\n".join(errors))


def load_library(path: str | os.PathLike[str]) -> None:
    """Loads a shared library that is no Python module, for its operators."""
    ctypes.CDLL(os.path.realpath(path))
    synchronize()


def _call_first(operators: Sequence[Operator], args: Any, kwargs: Any) -> Any:
    reasons = []
    for operator in operators:
        if operator.schema is not None:
            try:
                return operator.run(operator.schema, operator.schema.bind(args, kwargs))
            except MisfitError as misfit:
                reasons.append(operator.schema.explain(misfit))
    raise RuntimeError("\n".join(reasons) or f"no library has defined {operators[0].name}")


class _Overloads:
    """A call goes to the first that takes its arguments. An attribute is one of them."""

    def __init__(self, overloads: dict[str, Operator]) -> None:
        self._overloads = overloads

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _call_first(list(self._overloads.values()), args, kwargs)

    def __getattr__(self, name: str) -> _Overloads:
        if name.startswith("__") or name not in self._overloads:
            raise AttributeError(f"the operator has no overload '{name}'")
        return _Overloads({name: self._overloads[name]})


class _Namespace:
    def __init__(self, name: str) -> None:
        self._prefix = f"{name}::"

    def __dir__(self) -> list[str]:
        synchronize()
        return [each.partition("::")[2] for each in _operators if each.startswith(self._prefix)]

    def __getattr__(self, name: str) -> _Overloads:
        if name.startswith("__") or name not in dir(self):
            raise AttributeError(f"no library that is loaded has the operator '{name}' here")
        vars(self)[name] = _Overloads(_operators[self._prefix + name])
        return getattr(self, name)  # type: ignore[no-any-return]


class _Namespaces:
    def __getattr__(self, name: str) -> _Namespace:
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, _Namespace(name))  # type: ignore[no-any-return]


ops = _Namespaces()
