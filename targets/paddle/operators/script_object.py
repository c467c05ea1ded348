"""The Python side of the C++ classes that opferry/custom_class.h binds."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ._schema import CLASS_PREFIX, Schema, parse_schema

KINDS = ("class", "factory", "method", "static", "getter", "setter")

# How C++ names a class: by the address of its type_info, and by its mangled name.
_TYPE_KEY = re.compile(r"\bcpp\.\d+\.([\w$]+)")


class ScriptObject:
    """One owner of a C++ object. Each bound class is a subclass, with the members as its own."""

    __slots__ = ("__weakref__", "_opferry_object")
    _opferry_object: object
    _qualified_name: ClassVar[str]
    _factories: ClassVar[dict[str, Callable[..., ScriptObject]]]

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return cls._make("__init__", *args, **kwargs)

    @classmethod
    def _make(cls, factory: str, /, *args: Any, **kwargs: Any) -> ScriptObject:
        if factory not in cls._factories:
            raise RuntimeError(f"the class {cls._qualified_name} has no {factory}")
        return cls._factories[factory](*args, **kwargs)

    @classmethod
    def _owning(cls, capsule: object) -> ScriptObject:
        owner = object.__new__(cls)
        object.__setattr__(owner, "_opferry_object", capsule)
        return owner

    def __setattr__(self, name: str, value: Any) -> None:
        member = getattr(type(self), name, None)
        if not isinstance(member, property) or member.fset is None:
            raise RuntimeError(f"{self._qualified_name} has no attribute '{name}' that can be set")
        member.fset(self, value)

    def __copy__(self) -> ScriptObject:
        """As in PyTorch, only a deep copy makes another C++ object."""
        return self._owning(self._opferry_object)

    def __reduce__(self) -> tuple[Any, ...]:
        get_state = vars(type(self)).get("__getstate__")
        if get_state is None:
            raise RuntimeError(f"{self._qualified_name} needs def_pickle to be saved or copied")
        return _restore, (self._qualified_name, get_state(self))


def _restore(name: str, state: Any) -> ScriptObject:
    from ._dispatcher import find_class  # It imports this module.

    return find_class(name)._make("__setstate__", state)


by_name: dict[str, type[ScriptObject]] = {}
_by_cpp_type: dict[str, type[ScriptObject]] = {}


def _class_of(key: str) -> type[ScriptObject]:
    mangled = key.rpartition(".")[2]
    found = _by_cpp_type.get(key) or _by_cpp_type.get(mangled)
    if found is None:
        raise RuntimeError(f"the C++ type {mangled} has not been registered with class_")
    return found


def wrap(key: str, capsule: object) -> ScriptObject:
    return _class_of(key)._owning(capsule)


def with_class_names(schema: str) -> str:
    """`schema`, as C++ inferred it, with each class under the name that it was registered by."""
    return _TYPE_KEY.sub(lambda key: _class_of(key[0])._qualified_name, schema)


def _define_class(namespace: str, name: str, key: str) -> None:
    qualified = f"{CLASS_PREFIX}{namespace}.{name}"
    if qualified in by_name:
        raise RuntimeError(f"the class {namespace}.{name} is already registered")
    members = {"__slots__": (), "_qualified_name": qualified, "_factories": {}}
    by_name[qualified] = type(name, (ScriptObject,), {**members, "__module__": namespace})
    _by_cpp_type[key] = _by_cpp_type[key.rpartition(".")[2]] = by_name[qualified]


def _with_names(schema: Schema, parameters: Sequence[Sequence[Any]], kind: str) -> Schema:
    """PyTorch numbers parameters from the instance, also where that is yet to be made."""
    if kind == "static":
        return schema
    own = [] if kind == "factory" else schema.arguments[:1]
    others = schema.arguments[len(own) :]
    parameters = parameters or [[f"_{number + 1}"] for number in range(len(others))]
    if len(parameters) != len(others):
        raise RuntimeError(f"{schema.name} must have an arg for each parameter, or for none")
    named = [
        replace(argument, name=name, default=default[0] if default else argument.default)
        for argument, (name, *default) in zip(others, parameters)
    ]
    return replace(schema, arguments=[*own, *named])


def register(
    kind: str,
    namespace: str,
    name: str,
    text: str,
    kernel: Any,
    parameters: Sequence[Sequence[Any]],
) -> None:
    """`text` is the C++ type of a class, or the schema of a member."""
    if kind == "class":
        _define_class(namespace, name, text)
        return
    owner = by_name[f"{CLASS_PREFIX}{namespace}.{name}"]
    member, bracket, signature = with_class_names(text).partition("(")
    schema = _with_names(parse_schema(f"{name}.{member}{bracket}{signature}"), parameters, kind)

    def call(*args: Any, **kwargs: Any) -> Any:
        return kernel(schema.bind(args, kwargs), 1)

    call.__name__, call.__qualname__ = member, schema.name
    if kind == "factory":
        owner._factories[member] = call
    elif kind == "getter":
        setattr(owner, member, property(call))
    elif kind == "setter":
        setattr(owner, member, getattr(owner, member).setter(call))
    else:
        setattr(owner, member, staticmethod(call) if kind == "static" else call)
