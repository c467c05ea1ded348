"""The built-in functions and standard modules that build scripts use, on the assumed machine."""

import copy
import fnmatch
import functools
import itertools
import math
import re
import shlex
import sys
from collections.abc import Callable
from typing import Any

from opferry.build_reader.assumptions import CUDA_HOME, HOLE, INSTALLED, PYTHON_HOME
from opferry.build_reader.scripts.members import sort, update
from opferry.build_reader.scripts.values import (
    LONGEST,
    Builtin,
    Class,
    Record,
    Unknown,
    Version,
    has_unknown,
    is_unknown,
    items_of,
    text_of,
)

_CONSTANTS = {
    "os.curdir": ".",
    "os.linesep": "\n",
    "os.name": "posix",
    "os.pardir": "..",
    "os.path.curdir": ".",
    "os.path.pardir": "..",
    "os.path.sep": "/",
    "os.pathsep": ":",
    "os.sep": "/",
    "sys.executable": f"{PYTHON_HOME}/bin/python",
    "sys.maxsize": sys.maxsize,
    "sys.platform": "linux",
    "sys.prefix": PYTHON_HOME,
    "typing.TYPE_CHECKING": False,
    **{
        f"re.{name}": int(flag)
        for name, flag in re.RegexFlag.__members__.items()
        if flag != re.DEBUG
    },
}
_ANSWERS = {
    "distutils.sysconfig.get_python_inc": f"{PYTHON_HOME}/include",
    "distutils.util.get_platform": "linux-x86_64",
    "platform.architecture": ("64bit", "ELF"),
    "platform.machine": "x86_64",
    "platform.platform": "Linux-x86_64",
    "platform.processor": "x86_64",
    "platform.system": "Linux",
    "platform.uname": Record({"machine": "x86_64", "system": "Linux"}),
    "pybind11.get_include": f"{PYTHON_HOME}/pybind11",
    "sysconfig.get_path": f"{PYTHON_HOME}/include",
    "sysconfig.get_platform": "linux-x86_64",
}
_PROGRAMS = {"cmake": f"{INSTALLED}/cmake", "nvcc": f"{CUDA_HOME}/bin/nvcc"}
_VERSION_PARSERS = [
    "distutils.version.LooseVersion",
    "distutils.version.StrictVersion",
    "packaging.version.Version",
    "packaging.version.parse",
    "pkg_resources.packaging.version.parse",
    "pkg_resources.parse_version",
]


class PythonVersion(tuple[int, ...]):
    """sys.version_info, which is a tuple with names."""


def answer(value: Any) -> Builtin:
    return Builtin(lambda *_, **__: copy.copy(value), tolerant=True)


def standard_library(options_are_unset: bool) -> dict[str, Any]:
    """By dotted name. Made anew for each run, since a script may change the environment."""
    # An unknown item stands for any others.
    others = [] if options_are_unset else [Unknown()]
    environment: dict[Any, Any] = dict.fromkeys(others)
    return {
        **_CONSTANTS,
        **{name: answer(value) for name, value in _ANSWERS.items()},
        **{name: Builtin(function) for name, function in _STRICT.items()},
        **{name: Builtin(function, tolerant=True) for name, function in _TOLERANT.items()},
        **{f"builtins.{kind.__name__}": Builtin(make, True, kind) for kind, make in _TYPES.items()},
        **dict.fromkeys(_VERSION_PARSERS, Builtin(Version)),
        "builtins.object": Class({}),
        "os.environ": environment,
        "os.getenv": Builtin(
            lambda key, default=None: environment.get(key, Unknown() if others else default), True
        ),
        "sys.argv": ["setup.py", "bdist_wheel", *others],
        "sys.path": [],
        "sys.version_info": PythonVersion(sys.version_info[:3]),
    }


def _number(kind: type) -> Callable[..., Any]:
    return lambda *given: Unknown() if has_unknown(given) else kind(*given)


def _truth(value: Any = False) -> bool | Unknown:
    """An unknown stays the same one, so that it is chosen once."""
    return value if isinstance(value, Unknown) else bool(value)


def _quantifier(decisive: bool) -> Callable[[Any], bool | Unknown]:
    def decide(values: Any) -> bool | Unknown:
        truths = [_truth(value) for value in items_of(values)]
        if decisive in truths:
            return decisive
        return Unknown() if has_unknown(truths) else not decisive

    return decide


def _isinstance(value: Any, classes: Any) -> bool | Unknown:
    listed = classes if isinstance(classes, tuple) else (classes,)
    lineage = value.lineage() if isinstance(value, Record) else []
    kinds = tuple(each.kind for each in listed if isinstance(each, Builtin) and each.kind)
    if isinstance(value, kinds) or any(each in lineage for each in listed):
        return True
    return Unknown() if isinstance(value, Unknown) or has_unknown(listed) else False


def _product(*lists: Any, repeat: int = 1) -> Any:
    factors = [items_of(each) for each in lists] * min(repeat, 64)
    is_small = math.prod(map(len, factors)) * len(factors) <= LONGEST
    return list(itertools.product(*factors)) if is_small else Unknown()


def _chain(*lists: Any) -> list[Any]:
    return [item for each in lists for item in items_of(each)]


def _map(function: Any, *lists: Any) -> Any:
    rows = zip(*map(items_of, lists), strict=False)
    return [function(*row) for row in rows] if callable(function) else Unknown()


def _filter(function: Any, values: Any) -> list[Any]:
    return [each for each in items_of(values) if (function(each) if callable(function) else each)]


def _next(values: Any, *default: Any) -> Any:
    """Generators are lists here."""
    return [*items_of(values), *default, Unknown()][0]


def _deep_copy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _deep_copy(item) for key, item in value.items()}
    return [_deep_copy(item) for item in value] if isinstance(value, list) else value


def _partial(function: Any, /, *given: Any, **more: Any) -> Builtin:
    return Builtin(functools.partial(function, *given, **more), tolerant=True)


def _words(line: Any) -> list[str]:
    return shlex.split(text_of(line))


_TYPES: dict[type, Callable[..., Any]] = {
    bool: _truth,
    dict: lambda *other, **more: update({}, *other, **more),
    float: _number(float),
    frozenset: lambda values=(): set(items_of(values)),
    int: _number(int),
    list: lambda values=(): items_of(values),
    set: lambda values=(): set(items_of(values)),
    str: lambda value="", *_, **__: text_of(value),
    tuple: lambda values=(): tuple(items_of(values)),
}
_TOLERANT: dict[str, Callable[..., Any]] = {
    "builtins.all": _quantifier(decisive=False),
    "builtins.any": _quantifier(decisive=True),
    "builtins.compile": lambda source, *_, **__: source,
    "builtins.enumerate": lambda values, start=0: list(enumerate(items_of(values), start)),
    "builtins.filter": _filter,
    "builtins.isinstance": _isinstance,
    "builtins.iter": items_of,
    "builtins.map": _map,
    "builtins.next": _next,
    "builtins.repr": lambda value: HOLE if is_unknown(text_of(value)) else repr(value),
    "builtins.reversed": lambda values: items_of(values)[::-1],
    "builtins.sorted": lambda values, **order: sort(items_of(values), **order),
    "builtins.zip": lambda *lists, **_: list(zip(*map(items_of, lists), strict=False)),
    "collections.OrderedDict": _TYPES[dict],
    "copy.copy": lambda value: copy.copy(value) if isinstance(value, list | dict | set) else value,
    "copy.deepcopy": _deep_copy,
    "functools.partial": _partial,
    "itertools.chain": _chain,
    "itertools.chain.from_iterable": lambda lists: _chain(*items_of(lists)),
    "itertools.product": _product,
    "shlex.split": _words,
    "types.SimpleNamespace": lambda **attributes: Record(attributes),
}
_STRICT: dict[str, Callable[..., Any]] = {
    "builtins.abs": abs,
    "builtins.len": len,
    "builtins.max": max,
    "builtins.min": min,
    "builtins.range": lambda *bounds: (
        range(*bounds) if len(range(*bounds)) < LONGEST else Unknown()
    ),
    "builtins.round": round,
    "builtins.sum": sum,
    "distutils.util.strtobool": lambda text: int(
        text.lower() in ("1", "on", "t", "true", "y", "yes")
    ),
    "fnmatch.filter": fnmatch.filter,
    "fnmatch.fnmatch": fnmatch.fnmatch,
    "shutil.which": lambda program: _PROGRAMS.get(program, Unknown()),
    **{
        f"re.{name}": getattr(re, name)
        for name in ("compile", "escape", "findall", "fullmatch", "match", "search", "split", "sub")
    },
}
