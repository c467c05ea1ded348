"""What CMake's generator would give each compiler for a target."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.cmake.generator_expressions import Generator
from opferry.build_reader.cmake.model import CMakeTarget, Model, Properties
from opferry.build_reader.cmake.variables import is_false, items
from opferry.build_reader.targets import Declaration

_COMPILED = re.compile(r".*\.(c|cc|cpp|cxx|c\+\+|cu)", re.IGNORECASE)
_SOURCE_PROPERTIES = [
    *("COMPILE_DEFINITIONS", "COMPILE_FLAGS", "COMPILE_OPTIONS", "INCLUDE_DIRECTORIES", "LANGUAGE")
]
_ARCHITECTURE = re.compile(r"(\d+[af]?)(-real|-virtual)?")
_STANDARDS = ["98", "03", "11", "14", "17", "20", "23", "26"]


def declarations(model: Model, cache: dict[str, str]) -> Iterator[Declaration]:
    """One for each target, and one more for each set of properties that its sources have."""
    for target in dict.fromkeys(model.targets.values()):
        if not target.is_compiled:
            continue
        cxx, nvcc = (_Flags(model, target, language, cache) for language in ("CXX", "CUDA"))
        groups: defaultdict[tuple[tuple[str, ...], ...], list[str]] = defaultdict(list)
        for source in cxx.collect("SOURCES"):
            path = posixpath.normpath(posixpath.join(target.directory.path, source))
            if HOLE in path or _COMPILED.fullmatch(path):
                groups[tuple(tuple(model.sources[path][n]) for n in _SOURCE_PROPERTIES)].append(
                    path
                )
        for sources in groups.values() or [[]]:
            own = model.sources[sources[0] if sources else ""]
            yield Declaration(
                *target.place,
                target.name,
                target.directory.path,
                sources,
                own["LANGUAGE"] == ["CUDA"],
                cxx.words(own),
                nvcc.words(own),
            )


class _Flags:
    def __init__(
        self, model: Model, target: CMakeTarget, language: str, cache: dict[str, str]
    ) -> None:
        self._model = model
        self._target = target
        self._language = language
        self._variables = defaultdict(str, cache | target.directory.variables)
        self._configuration = self._variables["CMAKE_BUILD_TYPE"]
        self._expand = Generator(language, self._configuration, self._property).expand
        self._libraries: dict[CMakeTarget, None] = {}
        self._link(target.properties["LINK_LIBRARIES"])

    def collect(self, name: str) -> list[str]:
        """The target's own values, then those that its libraries ask of it."""
        asked = [
            value for each in self._libraries for value in each.properties[f"INTERFACE_{name}"]
        ]
        return list(dict.fromkeys(self._expand(self._target.properties[name] + asked)))

    def words(self, source: Properties) -> list[str]:
        directory = self._target.directory.properties
        definitions = self._expand(directory["COMPILE_DEFINITIONS"] + source["COMPILE_DEFINITIONS"])
        definitions += self.collect("COMPILE_DEFINITIONS")
        options = self.collect("COMPILE_OPTIONS") + self._expand(source["COMPILE_OPTIONS"])
        headers = self.collect("PRECOMPILE_HEADERS")
        lines = self._target.properties["COMPILE_FLAGS"] + source["COMPILE_FLAGS"]
        return [
            *sorted({f"-D{definition.removeprefix('-D')}" for definition in definitions}),
            *(word for flag in directory["DEFINITIONS"] for word in _definition_words(flag)),
            *self._include_flags(source),
            *self._language_flags(),
            *self._standard(),
            *(self._architectures() if self._language == "CUDA" else []),
            *(word for line in self._expand(lines) for word in _split(line)),
            *(word for option in options for word in _option_words(option)),
            *(word for header in headers for word in ("-include", header.strip('<>"'))),
        ]

    def _property(self, *arguments: str) -> str:
        owner = self._model.targets.get(arguments[0]) if arguments[1:] else self._target
        return ";".join(owner.properties[arguments[-1]]) if owner else HOLE

    def _link(self, names: list[str]) -> None:
        for library in map(self._model.targets.get, self._expand(names)):
            if library and library not in self._libraries:
                self._libraries[library] = None
                self._link(library.properties["INTERFACE_LINK_LIBRARIES"])

    def _include_flags(self, source: Properties) -> list[str]:
        system = self._target.directory.properties["SYSTEM_INCLUDE_DIRECTORIES"][:]
        for each in [self._target, *self._libraries]:
            system += each.properties["INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"]
        system = self._expand(system)
        folders = self._expand(source["INCLUDE_DIRECTORIES"]) + self.collect("INCLUDE_DIRECTORIES")
        if not is_false(self._variables["CMAKE_INCLUDE_CURRENT_DIR"]):
            folders.insert(0, self._target.directory.path)
        flags = [f"-I{folder}" for folder in folders if folder not in system]
        return flags + [word for each in folders if each in system for word in ("-isystem", each)]

    def _language_flags(self) -> list[str]:
        if self._language == "CUDA" and self._target.is_from_find_cuda:
            words = items(self._variables["CUDA_NVCC_FLAGS"])
            line = " ".join(words + self._target.properties["NVCC_OPTIONS"])
            return _split(line)
        name = f"CMAKE_{self._language}_FLAGS"
        names = [name, f"{name}_{self._configuration.upper()}"]
        return [word for each in names for word in _split(self._variables[each].replace(";", " "))]

    def _standard(self) -> list[str]:
        prefix = f"{self._language.lower()}_std_"
        asked = [f.removeprefix(prefix) for f in self.collect("COMPILE_FEATURES") if prefix in f]
        # A feature asks for at least so much, and the compilers start at C++17.
        asked = [each for each in asked if each in _STANDARDS[5:]]
        properties = self._target.properties
        asked += properties[f"{self._language}_STANDARD"] or properties["CXX_STANDARD"]
        if not set(asked) <= set(_STANDARDS):
            return [HOLE]
        extensions = properties["CXX_EXTENSIONS"] or ["ON"]
        dialect = "gnu" if self._language == "CXX" and not is_false(extensions[0]) else "c"
        return [f"-std={dialect}++{max(asked, key=_STANDARDS.index)}"] if asked else []

    def _architectures(self) -> Iterator[str]:
        for entry in self._target.properties["CUDA_ARCHITECTURES"]:
            if found := _ARCHITECTURE.fullmatch(entry):
                kinds = {"-real": ["sm"], "-virtual": ["compute"]}.get(found[2], ["compute", "sm"])
                codes = ",".join(f"{kind}_{found[1]}" for kind in kinds)
                yield f"--generate-code=arch=compute_{found[1]},code=[{codes}]"
            elif not is_false(entry):
                yield f"-arch={entry}"


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return [HOLE]


def _definition_words(flag: str) -> list[str]:
    """add_definitions() keeps the quotes of a lone definition, and takes any flags besides."""
    is_definition = re.fullmatch(r'-D\w+(=(?:[^\s"]|"[^"]*")*)?', flag)
    return [flag] if is_definition else _split(flag)


def _option_words(option: str) -> list[str]:
    return _split(option.removeprefix("SHELL:")) if option.startswith("SHELL:") else [option]
