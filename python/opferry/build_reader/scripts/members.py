"""The attributes of strings, containers and other plain values that a script may use."""

import functools
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.scripts.operators import Formatter
from opferry.build_reader.scripts.values import (
    LONGEST,
    Builtin,
    Unknown,
    Version,
    has_unknown,
    is_unknown,
    items_of,
    text_of,
)

# Methods whose result is right although the value or an argument is partly unknown,
_TOLERANT_METHODS: dict[type, str] = {
    str: "lower lstrip removeprefix removesuffix rstrip split splitlines strip upper",
    list: "append clear copy insert reverse",
    dict: "clear copy setdefault",
    set: "add copy discard",
    PurePosixPath: "as_posix joinpath",
}
# and those that need all to be known.
_STRICT_METHODS: dict[type, str] = {
    str: "capitalize count endswith find index isalnum isalpha isdigit isnumeric partition rfind "
    "rindex rpartition rsplit startswith title",
    list: "count index pop",
    tuple: "count index",
    set: "difference intersection issubset pop remove union",
    PurePosixPath: "is_absolute is_relative_to match relative_to with_name with_stem with_suffix",
    re.Pattern: "findall fullmatch match search split sub",
    re.Match: "end group groupdict groups start",
}
_PATH_PROPERTIES = {"name", "parent", "parts", "stem", "suffix", "suffixes"}


def plain_member(value: Any, name: str) -> Any:
    kind = next((kind for kind in _KINDS if isinstance(value, kind)), object)
    if isinstance(value, Version) and name in (fields := _version_fields(value)):
        return fields[name]
    if own := _OWN_METHODS.get((kind, name)):
        return Builtin(functools.partial(own, value), tolerant=True)
    if name in _TOLERANT_METHODS.get(kind, "").split():
        return Builtin(getattr(value, name), tolerant=True)
    if has_unknown(value):
        return Unknown()
    if name in _STRICT_METHODS.get(kind, "").split():
        return Builtin(getattr(value, name))
    if isinstance(value, PurePosixPath) and name == "parents":
        return list(value.parents)
    return getattr(value, name) if kind is PurePosixPath and name in _PATH_PROPERTIES else Unknown()


def _version_fields(version: Version) -> dict[str, Any]:
    major, minor, micro, *_ = (*version.release, 0, 0, 0)
    return {
        "_version": version,
        "base_version": ".".join(map(str, version.release)),
        "major": major,
        "micro": micro,
        "minor": minor,
        "release": version.release,
    }


def _join(separator: str, parts: Any) -> str:
    items = items_of(parts)
    return HOLE if len(separator) * len(items) > LONGEST else separator.join(map(text_of, items))


def _replace(text: str, old: Any, new: Any, count: int = -1) -> str:
    if is_unknown(old) or text.count(old) * len(text_of(new)) > LONGEST:
        return HOLE
    return text.replace(old, text_of(new), count)


def _remove(items: list[Any], item: Any) -> None:
    if item in items or not (has_unknown(items) or is_unknown(item)):
        items.remove(item)


def _get(mapping: dict[Any, Any], key: Any, default: Any = None) -> Any:
    is_in_doubt = key not in mapping and (has_unknown(key) or has_unknown(mapping))
    return Unknown() if is_in_doubt else mapping.get(key, default)


def _pop(mapping: dict[Any, Any], key: Any, *default: Any) -> Any:
    return Unknown() if key not in mapping and has_unknown(mapping) else mapping.pop(key, *default)


def update(mapping: dict[Any, Any], other: Any = (), /, **more: Any) -> dict[Any, Any]:
    """An unknown key stands for any number of entries."""
    pairs: Iterable[Any] = other.items() if isinstance(other, dict) else items_of(other)
    mapping.update((pair, pair) if isinstance(pair, Unknown) else pair for pair in pairs)
    mapping.update(more)
    return mapping


def sort(items: list[Any], key: Any = None, reverse: bool = False) -> list[Any]:
    keys = [key(item) for item in items] if callable(key) else list(items)
    if not any(map(has_unknown, keys)):
        order = sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)
        items[:] = [items[index] for index in order]
    return items


_OWN_METHODS: dict[tuple[type, str], Any] = {
    (str, "decode"): lambda text, *_, **__: text,  # Bytes are kept as text.
    (str, "encode"): lambda text, *_, **__: text,
    (str, "format"): Formatter().format,
    (str, "join"): _join,
    (str, "replace"): _replace,
    (list, "extend"): lambda items, more: items.extend(items_of(more)),
    (list, "remove"): _remove,
    (list, "sort"): sort,
    (dict, "get"): _get,
    (dict, "items"): lambda mapping: list(mapping.items()),
    (dict, "keys"): list,
    (dict, "pop"): _pop,
    (dict, "update"): update,
    (dict, "values"): lambda mapping: list(mapping.values()),
    (set, "update"): lambda items, more: items.update(items_of(more)),
}
_KINDS = [*{*_TOLERANT_METHODS, *_STRICT_METHODS}]
