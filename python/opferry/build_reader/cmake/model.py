"""CMake's directories and targets, and the commands that set their properties."""

import functools
import posixpath
from collections import defaultdict
from collections.abc import Callable

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.cmake.generator_expressions import regroup
from opferry.build_reader.cmake.variables import Variables, sections

Properties = defaultdict[str, list[str]]

_DECLARATIONS = [
    *("add_executable", "add_library", "cuda_add_executable", "cuda_add_library"),
    *("nanobind_add_module", "pybind11_add_module", "python3_add_library", "python_add_library"),
]
_KINDS = {
    *("EXCLUDE_FROM_ALL", "GLOBAL", "IMPORTED", "INTERFACE", "MACOSX_BUNDLE", "MODULE", "OBJECT"),
    *("SHARED", "STATIC", "UNKNOWN", "WIN32", "WITH_SOABI"),
}
_FROM_VARIABLES = ["CUDA_ARCHITECTURES", "CUDA_STANDARD", "CXX_EXTENSIONS", "CXX_STANDARD"]
_USAGE = {
    "target_compile_definitions": "COMPILE_DEFINITIONS",
    "target_compile_features": "COMPILE_FEATURES",
    "target_compile_options": "COMPILE_OPTIONS",
    "target_include_directories": "INCLUDE_DIRECTORIES",
    "target_link_libraries": "LINK_LIBRARIES",
    "target_precompile_headers": "PRECOMPILE_HEADERS",
    "target_sources": "SOURCES",
}


class Directory:
    def __init__(self, path: str, variables: dict[str, str], parent: "Directory | None") -> None:
        self.path = path
        self.variables = variables  # Its scope, whose last values are those that count.
        inherited = parent.properties if parent else {}
        self.properties: Properties = defaultdict(list, {k: list(v) for k, v in inherited.items()})


class CMakeTarget:
    def __init__(self, name: str, place: tuple[str, int], directory: Directory) -> None:
        self.name = name
        self.place = place
        self.directory = directory
        self.properties: Properties = defaultdict(list)
        self.is_compiled = True
        self.is_from_find_cuda = False


class Model:
    def __init__(self, variables: Variables, top: Directory) -> None:
        self.directory = top
        self.place = top.path, 1  # Of the command in hand.
        self.targets: dict[str, CMakeTarget] = {}
        self.sources: defaultdict[str, Properties] = defaultdict(lambda: defaultdict(list))
        self._variables = variables
        self._other_properties: Properties = defaultdict(list)

    def commands(self) -> dict[str, Callable[[list[str]], None]]:
        return {
            **{name: functools.partial(self._declare, name) for name in _DECLARATIONS},
            **{name: functools.partial(self._use, what) for name, what in _USAGE.items()},
            "add_compile_definitions": functools.partial(self._add, "COMPILE_DEFINITIONS"),
            "add_compile_options": functools.partial(self._add, "COMPILE_OPTIONS"),
            "add_definitions": functools.partial(self._add, "DEFINITIONS"),
            "cuda_include_directories": self._include_directories,
            "get_property": self._get_property,
            "get_target_property": self._get_target_property,
            "include_directories": self._include_directories,
            "link_libraries": functools.partial(self._add, "LINK_LIBRARIES"),
            "remove_definitions": self._remove_definitions,
            "set_property": self._set_property,
            "set_source_files_properties": functools.partial(self._set_properties, "SOURCE"),
            "set_target_properties": functools.partial(self._set_properties, "TARGET"),
        }

    def _absolute(self, paths: list[str]) -> list[str]:
        folder = self.directory.path
        return [
            path
            if path.startswith(("$<", HOLE))
            else posixpath.normpath(posixpath.join(folder, path))
            for path in regroup(paths)
            if path
        ]

    def _declare(self, command: str, words: list[str]) -> None:
        name, *rest = words
        if rest[:1] == ["ALIAS"]:
            self.targets[name] = self.targets[rest[1]]
            return
        target = self.targets[name] = CMakeTarget(name, self.place, self.directory)
        target.is_compiled = not {"IMPORTED", "INTERFACE"} & set(rest)
        target.is_from_find_cuda = command.startswith("cuda_")
        parts = sections((word for word in rest if word not in _KINDS), "OPTIONS USE_SABI")
        sources = parts[""] + parts.get("USE_SABI", [])[1:]
        properties = target.properties
        # The options of pybind11 and nanobind, such as NO_EXTRAS, are words in capitals.
        properties["SOURCES"] = self._absolute([s for s in sources if "." in s or not s.isupper()])
        properties["NVCC_OPTIONS"] = parts.get("OPTIONS", [])
        for each in ("COMPILE_OPTIONS", "INCLUDE_DIRECTORIES", "LINK_LIBRARIES"):
            properties[each] = list(self.directory.properties[each])
        for each in _FROM_VARIABLES:
            properties[each] = list(regroup([self._variables[f"CMAKE_{each}"]]))
        if "USE_SABI" in parts:
            major, minor, *_ = [*parts["USE_SABI"][0].split("."), "2"]
            version = f"0x{int(major):02x}{int(minor):02x}0000"
            properties["COMPILE_DEFINITIONS"].append(f"Py_LIMITED_API={version}")

    def _use(self, what: str, words: list[str]) -> None:
        properties = self.targets[words[0]].properties
        given = [word for word in words[1:] if word not in ("AFTER", "BEFORE", "SYSTEM")]
        if given[:1] == ["REUSE_FROM"]:
            properties[what] = self.targets[given[1]].properties[what]
            return
        parts = sections(given, "INTERFACE PRIVATE PUBLIC")
        for visibility, values in parts.items():
            values = values[: values.index("FILE_SET")] if "FILE_SET" in values else values
            has_paths = what in ("INCLUDE_DIRECTORIES", "SOURCES")
            values = self._absolute(values) if has_paths else list(regroup(values))
            if what == "PRECOMPILE_HEADERS":
                values = [v if v.startswith(("<", '"')) else self._absolute([v])[0] for v in values]
            names = {"PRIVATE": [what], "INTERFACE": [f"INTERFACE_{what}"]}
            for name in names.get(visibility, [what, f"INTERFACE_{what}"]):
                _insert(properties[name], values, at_start="BEFORE" in words)
            if "SYSTEM" in words:
                properties["INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"] += values

    def _add(self, name: str, words: list[str]) -> None:
        self.directory.properties[name] += regroup(words)

    def _remove_definitions(self, words: list[str]) -> None:
        flags = self.directory.properties["DEFINITIONS"]
        flags[:] = [flag for flag in flags if flag not in words]

    def _include_directories(self, words: list[str]) -> None:
        folders = self._absolute([w for w in words if w not in ("AFTER", "BEFORE", "SYSTEM")])
        here = {each for each in self.targets.values() if each.directory is self.directory}
        for properties in [self.directory.properties, *(each.properties for each in here)]:
            _insert(properties["INCLUDE_DIRECTORIES"], folders, at_start="BEFORE" in words)
        if "SYSTEM" in words:
            self.directory.properties["SYSTEM_INCLUDE_DIRECTORIES"] += folders

    def _owners(self, kind: str, names: list[str]) -> list[Properties]:
        if kind == "TARGET":
            return [self.targets[name].properties for name in names if name in self.targets]
        if kind == "SOURCE":
            paths = sections(names, "DIRECTORY TARGET_DIRECTORY")[""]
            return [self.sources[path] for path in self._absolute(paths)]
        return [self.directory.properties if kind == "DIRECTORY" else self._other_properties]

    def _set_properties(self, kind: str, words: list[str]) -> None:
        parts = sections(words, "PROPERTIES")
        pairs = parts["PROPERTIES"]
        for properties in self._owners(kind, parts[""]):
            for name, value in zip(pairs[::2], pairs[1::2], strict=False):
                properties[name] = list(regroup([value]))

    def _set_property(self, words: list[str]) -> None:
        parts = sections(words, "APPEND APPEND_STRING PROPERTY")
        (kind, *owners), (name, *values) = parts[""], parts["PROPERTY"]
        for properties in self._owners(kind, owners):
            kept = properties[name] if {"APPEND", "APPEND_STRING"} & set(parts) else []
            glue = "" if "APPEND_STRING" in parts or not kept else ";"
            properties[name] = list(regroup([";".join(kept) + glue + ";".join(values)]))

    def _get_property(self, words: list[str]) -> None:
        parts = sections(words, "PROPERTY")
        output, kind, *owners = parts[""]
        found = self._owners(kind, owners)
        self._variables[output] = ";".join(found[0][parts["PROPERTY"][0]]) if found else HOLE

    def _get_target_property(self, words: list[str]) -> None:
        output, target, name = words
        self._get_property([output, "TARGET", target, "PROPERTY", name])
        self._variables[output] = self._variables[output] or f"{output}-NOTFOUND"


def _insert(values: list[str], added: list[str], at_start: bool) -> None:
    position = 0 if at_start else len(values)
    values[position:position] = added
