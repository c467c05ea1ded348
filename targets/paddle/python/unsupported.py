"""Stands for what could not be converted, so that only the code that uses it fails.

`torch.npu.synchronize()` becomes `_unsupported.torch.npu.synchronize()`. Such a name can be
mentioned, in an annotation or as a base class, and raises when anything is asked of it.
"""

from __future__ import annotations

from typing import Any, NoReturn

from paddle import Tensor
from paddle.pir import Value

__all__: list[str] = []


def _fail(name: str) -> NoReturn:
    raise NotImplementedError(
        f"{name} could not be converted from PyTorch; see the comment above the line that uses it"
    )


class _Name:
    __name: str

    def __init__(self, name: str) -> None:
        vars(self)["_Name__name"] = name

    def __repr__(self) -> str:
        return f"<unsupported {self.__name}>"

    def __getattr__(self, member: str) -> _Name:
        if member.startswith("__") and member.endswith("__"):
            raise AttributeError(f"{self!r} has no {member}")
        return _Name(f"{self.__name}.{member}")

    def __setattr__(self, member: str, value: object) -> None:
        _fail(f"{self.__name}.{member}")

    def __mro_entries__(self, bases: object) -> tuple[type]:
        name = self.__name
        return (type(name, (), {"__new__": lambda *args, **kwargs: _fail(name)}),)

    def __instancecheck__(self, value: object) -> bool:
        return False  # Nothing in a port can have made one.

    def _in_annotation(self, other: object) -> _Name:
        return self

    def _used(self, *args: object, **kwargs: object) -> NoReturn:
        _fail(self.__name)

    __subclasscheck__ = __instancecheck__
    __getitem__ = __or__ = __ror__ = _in_annotation
    __call__ = __bool__ = __iter__ = __len__ = __contains__ = __enter__ = __exit__ = _used
    __int__ = __float__ = __index__ = __fspath__ = __str__ = __format__ = _used
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __mul__ = __rmul__ = _used
    __sub__ = __rsub__ = __truediv__ = __rtruediv__ = __neg__ = __setitem__ = _used


def __getattr__(name: str) -> Any:
    if name.startswith("__") and name.endswith("__"):
        raise AttributeError(name)
    return _Name(name)


def if_tensor(receiver: Any) -> Any:
    """`if_tensor(x).f()`: Paddle's tensors may have an `f` too, with another meaning."""
    return _Name("torch.Tensor") if isinstance(receiver, (Tensor, Value)) else receiver
