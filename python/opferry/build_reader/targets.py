"""What a reader finds: targets, with their flags in one spelling."""

import contextlib
import functools
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from opferry.build_reader.assumptions import HOLE, INSTALLED
from opferry.build_reader.tree import Tree

Flag = tuple[str, ...]  # An option, with its value if that is a word of its own.

_JOINED = {
    "-D": "-D",
    "-I": "-I",
    "-U": "-U",
    "--define-macro": "-D",
    "--include-path": "-I",
    "--undefine-macro": "-U",
}
_TAKE_PATH = {"-idirafter", "-iquote", "-isystem", "-optf", "--options-file", "--system-include"}
# A header's name stays as it is written, since the include folders are searched for it too.
_TAKE_HEADER = {"-imacros", "-include", "--pre-include"}
_TAKE_WORD = {
    *_TAKE_HEADER,
    *("-Xclang", "-Xcompiler", "-Xcudafe", "-Xfatbin", "-Xlinker", "-Xptxas", "-Xpreprocessor"),
    *(
        "-arch",
        "-ccbin",
        "-code",
        "-diag-suppress",
        "-gencode",
        "-maxrregcount",
        "-std",
        "-t",
        "-x",
    ),
    *("--compiler-bindir", "--compiler-options", "--diag-suppress", "--generate-code"),
    *("--gpu-architecture", "--ptxas-options", "--std", "--threads"),
}
_ATTACHED_VALUE = re.compile(
    "(-[DIU]|-isystem|-iquote|-idirafter|@)=?(.+)|({})=(.+)".format(
        "|".join([*_JOINED, *_TAKE_PATH, *_TAKE_HEADER])
    ),
    re.DOTALL,
)
_CPP_FILE = re.compile(r"\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl)$", re.IGNORECASE)


class Problem(NamedTuple):
    file: str
    line: int
    message: str


class Target(NamedTuple):
    file: str
    line: int
    name: str
    sources: tuple[str, ...]
    all_sources_known: bool
    cuda: bool
    cxx: tuple[Flag, ...]
    nvcc: tuple[Flag, ...]
    all_flags_known: bool
    is_uncalled: bool = False  # In a function that the file itself does not call.

    def doubted(self) -> "Target":
        return self._replace(all_sources_known=False, all_flags_known=False)

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict()
        del fields["is_uncalled"]
        for compiler in ("cxx", "nvcc"):
            fields[compiler] = [word for flag in fields[compiler] for word in flag]
        return fields


class Reading(NamedTuple):
    targets: list[Target]
    problems: list[Problem]
    covered: tuple[str, ...] = ()  # The CMake files that were read as parts of this one.
    read: tuple[str, ...] = ()
    cmake_options: tuple[tuple[str, str], ...] = ()  # What a script passes to cmake with -D.


class Declaration(NamedTuple):
    """A target as its build file spells it. Any of its words may have holes."""

    path: str
    line: int
    name: str
    folder: str  # What relative paths start from.
    sources: Sequence[str]
    cuda: bool
    cxx: Sequence[str]
    nvcc: Sequence[str]

    def resolve(self, tree: Tree) -> Target:
        named = [posixpath.join(self.folder, source) for source in self.sources]
        sources = [tree.relative(path) for path in named if tree.is_file(path)]
        cuda = self.cuda or any(path.endswith(".cu") for path in named)
        cxx = list(_flags(self.cxx, self.folder))
        nvcc = list(_flags(self.nvcc, self.folder)) if cuda else []
        has_default = functools.partial(_is_defined_beside, tree, named)
        return Target(
            tree.relative(self.path),
            self.line,
            self.name.replace(HOLE, "?"),
            tuple(dict.fromkeys(sources)),
            len(sources) == len(named),
            cuda,
            tuple(_usable(cxx, has_default)),
            tuple(_usable(nvcc, has_default)),
            not any(HOLE in word for flag in cxx + nvcc for word in flag),
        )


def cmake_options(words: Iterable[str]) -> dict[str, str]:
    """The variables that a command line of cmake sets."""
    options = (re.fullmatch(r"-D(\w+)(?::\w+)?=(.*)", flag[0]) for flag in _flags(words, "/"))
    return {option[1]: option[2] for option in options if option}


def _flags(words: Iterable[str], folder: str) -> Iterator[Flag]:
    rest = filter(None, (word.strip() for word in words))
    for word in rest:
        if word in _JOINED or word in _TAKE_PATH or word in _TAKE_WORD:
            option, value = word, next(rest, HOLE)
        elif attached := _ATTACHED_VALUE.fullmatch(word):
            option, value = attached[1] or attached[3], (attached[2] or attached[4]).strip()
        else:
            yield (word,)
            continue
        option = _JOINED.get(option, option)
        if option in _TAKE_PATH or option in ("-I", "@"):
            value = _absolute(value, folder)
        yield (option + value,) if option in ("-D", "-I", "-U", "@") else (option, value)


def _absolute(path: str, folder: str) -> str:
    return path if HOLE in path else posixpath.normpath(posixpath.join(folder, path))


def _usable(flags: list[Flag], has_default: Callable[[str], bool]) -> Iterator[Flag]:
    for flag in flags:
        text = " ".join(flag)
        name, _, value = text.partition("=")
        if text.startswith("-D") and HOLE in value and HOLE not in name:
            if not has_default(name.removeprefix("-D")):
                yield (f"{name}={_harmless(value)}",)
        elif HOLE not in text and INSTALLED not in text:
            yield flag


def _is_defined_beside(tree: Tree, sources: list[str], macro: str) -> bool:
    """The code's own default for a macro is a better guess than any of ours."""
    definition = re.compile(rf"#[ \t]*define[ \t]+{re.escape(macro)}\b")
    for folder in dict.fromkeys(map(posixpath.dirname, sources)):
        for name in filter(_CPP_FILE.search, tree.entries(folder)[1]):
            with contextlib.suppress(OSError):
                if definition.search(tree.content(f"{folder}/{name}").decode("latin-1")):
                    return True
    return False


def _harmless(value: str) -> str:
    return '"1"' if '"' in value else "1"


def merge(versions: Sequence[Target]) -> Target:
    """One target for all the ways in which unknown conditions can go."""
    first = versions[0]
    return first._replace(
        sources=tuple(dict.fromkeys(source for each in versions for source in each.sources)),
        all_sources_known=all(each.all_sources_known for each in versions),
        cuda=any(each.cuda for each in versions),
        cxx=_merge_flags([each.cxx for each in versions]),
        nvcc=_merge_flags([each.nvcc for each in versions if each.cuda] or [()]),
        all_flags_known=all(
            each.all_flags_known and (each.cxx, each.nvcc) == (first.cxx, first.nvcc)
            for each in versions
        ),
    )


def _merge_flags(versions: list[tuple[Flag, ...]]) -> tuple[Flag, ...]:
    """The macros that all agree on, the include folders of any, and the rest of the first."""
    agreed = set(versions[0]).intersection(*versions)
    kept = [flag for flag in versions[0] if flag in agreed or flag[0][:2] not in ("-D", "-U")]
    folders = (f for each in versions for f in each if f[0].startswith(("-I", "-isystem")))
    return (*kept, *(flag for flag in dict.fromkeys(folders) if flag not in kept))
