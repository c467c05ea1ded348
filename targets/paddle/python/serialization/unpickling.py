"""Which names a checkpoint may refer to, and what they stand for here."""

from __future__ import annotations

import _compat_pickle
import collections
import contextlib
import pickle
import types
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from paddle import Tensor

from .. import devices, nn
from ..attributes import Size
from . import _rebuilding
from ._format import DTYPES, STORAGE_DTYPES, size_of


def _bytes_of(text: str, encoding: str) -> bytes:
    """How protocol 2 spells bytes."""
    return text.encode("latin1")


_PLAIN = {
    "collections.OrderedDict": collections.OrderedDict,
    "collections.Counter": collections.Counter,
    "builtins.set": set,
    "builtins.complex": complex,
    # Given a number, these two would take that much memory.
    "builtins.bytes": lambda data=b"": bytes(memoryview(data)),
    "builtins.bytearray": lambda data=b"": bytearray(memoryview(data)),
    "_codecs.encode": _bytes_of,
}
_PYTORCHS = {
    "torch._utils._rebuild_tensor": _rebuilding.tensor,
    "torch._utils._rebuild_tensor_v2": _rebuilding.tensor,
    "torch._utils._rebuild_tensor_v3": _rebuilding.tensor_of_dtype,
    "torch._utils._rebuild_parameter": _rebuilding.parameter,
    "torch._utils._rebuild_parameter_with_state": _rebuilding.parameter,
    "torch._utils._rebuild_sparse_tensor": _rebuilding.sparse_tensor,
    "torch._tensor._rebuild_from_type_v2": _rebuilding.tensor_with_attributes,
    "torch.serialization._get_layout": lambda name: name,
    "torch.Size": Size,
    "torch.device": devices.device,
    "torch.Tensor": Tensor.__name__,  # Only ever an argument, so it need not be callable.
    "torch.nn.parameter.Parameter": nn.Parameter,
    "torch.storage.UntypedStorage": DTYPES["uint8"],
    **{f"torch.{name}": dtype for name, dtype in DTYPES.items()},
    **{
        f"{module}.{storage}": DTYPES[name]
        for storage, name in STORAGE_DTYPES.items()
        for module in ("torch", "torch.cuda")
    },
}
_trusted: list[Any] = []


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Each is a class or a function, or a pair of one and the name that files know it by."""
    _trusted.extend(each for each in safe_globals if each not in _trusted)


def get_safe_globals() -> list[Any]:
    return list(_trusted)


def clear_safe_globals() -> None:
    _trusted.clear()


@contextlib.contextmanager
def safe_globals(safe_globals: Iterable[Any]) -> Iterator[None]:
    earlier = get_safe_globals()
    add_safe_globals(safe_globals)
    try:
        yield
    finally:
        _trusted[:] = earlier


def _trusted_by_name() -> dict[str, Any]:
    pairs = (
        e if isinstance(e, tuple) else (e, f"{e.__module__}.{e.__qualname__}") for e in _trusted
    )
    return {name: value for value, name in pairs}


class RefusedNameError(pickle.UnpicklingError):
    """The file is whole, but refers to something that it may not."""


def _of_pytorch(module: str, name: str) -> Any:
    """The classes of a model that was saved whole."""
    home = nn.functional if module in ("torch.nn.functional", "torch._C._nn") else nn
    if module.startswith(("torch.nn.", "torch._C._nn")) and hasattr(home, name):
        return getattr(home, name)
    raise RefusedNameError(f"it refers to {module}.{name}, which only PyTorch has")


def _is_pytorchs(module: str) -> bool:
    return module.partition(".")[0] == "torch"


class SafeUnpickler(pickle._Unpickler):
    """Calls only what is listed, and sets the state only of what the file has made."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    stack: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        old = module, name
        module, name = _compat_pickle.NAME_MAPPING.get(old, old)
        dotted = f"{_compat_pickle.IMPORT_MAPPING.get(module, module)}.{name}"
        for table in (_PYTORCHS, _PLAIN, _trusted_by_name()):
            if dotted in table:
                return table[dotted]
        if _is_pytorchs(module) and (found := _of_pytorch(module, name)) in _trusted:
            return found
        raise RefusedNameError(
            f"it refers to {dotted}, which could run code. If you trust the file, pass"
            " weights_only=False, or allow that name with add_safe_globals"
        )

    def set_state(self) -> None:
        kind = type(self.stack[-2])
        if kind is not collections.OrderedDict and kind not in _trusted_by_name().values():
            raise RefusedNameError(f"it sets the state of a {kind.__name__}, which is not allowed")
        super().load_build()  # type: ignore[misc]

    def get_extension(self, code: int) -> None:
        raise RefusedNameError("it refers to a name by a number")

    dispatch[pickle.BUILD[0]] = lambda self: self.set_state()


def trusting_unpickler(pickle_module: types.ModuleType) -> Any:
    class Unpickler(pickle_module.Unpickler):  # type: ignore[name-defined, misc]
        def find_class(self, module: str, name: str) -> Any:
            if not _is_pytorchs(module):
                return super().find_class(module, name)
            found = _PYTORCHS.get(f"{module}.{name}")
            return _of_pytorch(module, name) if found is None else found

    return Unpickler


class _Inert:
    """Stands for any class or function, and for whatever is made of one."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __call__(self, *args: object) -> _Inert:
        return self

    __setstate__ = __setitem__ = append = extend = add = __call__


def storages_in(file: Any, options: dict[str, Any]) -> dict[str, int]:
    """Skims the next pickle, for the bytes in each of the storages that it refers to."""
    lengths = {}

    class Skimmer(pickle._Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_storage = _is_pytorchs(module) and name.endswith("Storage")
            return size_of(_PYTORCHS[f"{module}.{name}"]) if is_storage else _Inert

        def get_extension(self, code: int) -> None:
            self.append(_Inert)  # type: ignore[attr-defined]

        def persistent_load(self, identity: Any) -> Any:
            if identity[0] == "storage":
                lengths[identity[2]] = int(identity[1]) * int(identity[4])
            return _Inert

    Skimmer(file, **options).load()
    return lengths
