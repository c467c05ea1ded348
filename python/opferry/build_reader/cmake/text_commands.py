"""The commands that compute a variable: list(), string(), math() and those for paths and files."""

import ast
import fnmatch
import operator
import posixpath
import re
import shlex
from collections.abc import Callable
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.cmake.variables import Variables, items, sections
from opferry.build_reader.tree import Tree

_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Mult: operator.mul,
    ast.Sub: operator.sub,
}
_COMPONENTS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(["DIRECTORY", "PARENT_PATH", "PATH"], posixpath.dirname),
    **dict.fromkeys(["FILENAME", "NAME"], posixpath.basename),
    **dict.fromkeys(["NAME_WE", "STEM"], lambda path: posixpath.basename(path).partition(".")[0]),
    **dict.fromkeys(
        ["EXT", "EXTENSION"], lambda path: "".join(posixpath.basename(path).partition(".")[1:])
    ),
    "LAST_EXT": lambda path: posixpath.splitext(path)[1],
    "NAME_WLE": lambda path: posixpath.splitext(posixpath.basename(path))[0],
}
_SOURCE_SUFFIXES = (".C", ".c", ".c++", ".cc", ".cpp", ".cu", ".cxx")


class TextCommands:
    """What a command cannot work out becomes a hole."""

    def __init__(self, variables: Variables, tree: Tree) -> None:
        self._variables = variables
        self._tree = tree

    def commands(self) -> dict[str, Callable[[list[str]], None]]:
        return {
            "aux_source_directory": self._aux_source_directory,
            "cmake_parse_arguments": self._parse_arguments,
            "cmake_path": self._cmake_path,
            "file": self._file,
            "get_filename_component": self._get_filename_component,
            "list": self._list,
            "math": self._math,
            "separate_arguments": self._separate_arguments,
            "string": self._string,
        }

    def _absolute(self, path: str, base: str | None = None) -> str:
        folder = posixpath.join(self._variables["CMAKE_CURRENT_SOURCE_DIR"], base or "")
        return path if HOLE in path else posixpath.normpath(posixpath.join(folder, path))

    def _list(self, words: list[str]) -> None:
        action, name, *rest = words
        values = items(self._variables[name])
        if action in ("FIND", "GET", "JOIN", "LENGTH", "SUBLIST"):
            is_known = HOLE not in "".join(values + rest) or action == "JOIN"
            self._variables[rest[-1]] = _query_list(action, values, rest[:-1]) if is_known else HOLE
            return
        if action in ("POP_BACK", "POP_FRONT"):
            for output in rest or [""]:
                self._variables[output] = values.pop(-(action == "POP_BACK")) if values else ""
        elif action == "TRANSFORM":
            options = sections(rest, "AT FOR REGEX OUTPUT_VARIABLE")
            name, *_ = options.get("OUTPUT_VARIABLE", [name])
            (selector,) = options.get("REGEX", [""])
            values = [_transform(v, options[""]) if re.search(selector, v) else v for v in values]
            values = [HOLE] if {"AT", "FOR"} & set(options) else values
        else:
            values = _change_list(action, values, rest)
        self._variables[name] = ";".join(values)

    def _string(self, words: list[str]) -> None:
        variables = self._variables
        match words:
            case ["APPEND", name, *parts]:
                variables[name] += "".join(parts)
            case ["PREPEND", name, *parts]:
                variables[name] = "".join(parts) + variables[name]
            case ["CONCAT", name, *parts]:
                variables[name] = "".join(parts)
            case ["JOIN", glue, name, *parts]:
                variables[name] = glue.join(parts)
            case ["REPLACE", old, new, name, *parts]:
                variables[name] = "".join(parts).replace(old, new) if old else "".join(parts)
            case ["REGEX", "REPLACE", pattern, new, name, *parts]:
                variables[name] = _transform("".join(parts), ["REPLACE", pattern, new])
            case ["REGEX", "MATCH" | "MATCHALL" as mode, pattern, name, *parts]:
                text = "".join(parts)
                found = list(re.finditer(pattern, text))[: 1 if mode == "MATCH" else None]
                variables.note_match(found[-1] if found else None)
                variables[name] = HOLE if HOLE in text else ";".join(each[0] for each in found)
            case ["TOLOWER" | "TOUPPER" | "STRIP" as action, text, name]:
                variables[name] = _transform(text, [action])
            case ["FIND", text, part, name, *reverse]:
                position = text.rfind(part) if reverse else text.find(part)
                variables[name] = HOLE if HOLE in text + part else str(position)
            case ["LENGTH", text, name] if HOLE not in text:
                variables[name] = str(len(text))
            case ["SUBSTRING", text, start, length, name] if HOLE not in text + start + length:
                variables[name] = text[int(start) :][: None if length == "-1" else int(length)]
            case ["JSON" | "MD5" | "SHA1" | "SHA256" | "TIMESTAMP" | "UUID", name, *_]:
                variables[name] = HOLE
            case [*_, name]:
                variables[name] = HOLE

    def _math(self, words: list[str]) -> None:
        _, name, expression, *_ = words
        self._variables[name] = HOLE  # Unless the next line succeeds.
        self._variables[name] = str(_integer(ast.parse(expression.strip(), mode="eval").body))

    def _separate_arguments(self, words: list[str]) -> None:
        line = words[-1] if len(words) > 2 else self._variables[words[0]]
        self._variables[words[0]] = ";".join(shlex.split(line))

    def _parse_arguments(self, words: list[str]) -> None:
        if words[0] == "PARSE_ARGV":
            words = words[2:] + items(self._variables["ARGV"])[int(words[1]) :]
        prefix, switches, singles, lists, *given = words
        keywords = items(switches) + items(singles) + items(lists)
        found = sections(items(";".join(given)), " ".join(keywords))
        unparsed = found[""]
        for keyword in keywords:
            name, values = f"{prefix}_{keyword}", found.get(keyword, [])
            count = 0 if keyword in items(switches) else 1 if keyword in items(singles) else None
            unparsed += [] if count is None else values[count:]
            self._variables.scopes[-1].pop(name, None)
            if count == 0:
                self._variables[name] = "TRUE" if keyword in found else "FALSE"
            elif values:
                self._variables[name] = ";".join(values[:count])
        self._variables[f"{prefix}_UNPARSED_ARGUMENTS"] = ";".join(unparsed)

    def _get_filename_component(self, words: list[str]) -> None:
        name, path, component, *rest = words
        if component in ("ABSOLUTE", "REALPATH"):
            self._variables[name] = self._absolute(path, *rest[1:2])
        else:
            self._variables[name] = HOLE if HOLE in path else _COMPONENTS[component](path)

    def _cmake_path(self, words: list[str]) -> None:
        options = sections(words, "BASE_DIRECTORY NORMALIZE OUTPUT_VARIABLE")
        action, name, *rest = options[""]
        path, (output,) = self._variables[name], options.get("OUTPUT_VARIABLE", [name])
        if action == "GET":
            is_known = HOLE not in path and len(rest) == 2 and rest[0] in _COMPONENTS
            self._variables[rest[-1]] = _COMPONENTS[rest[0]](path) if is_known else HOLE
        elif action == "SET":
            self._variables[name] = words[-1]
        elif action == "APPEND":
            self._variables[output] = posixpath.join(path, *rest)
        elif action == "ABSOLUTE_PATH":
            self._variables[output] = self._absolute(path, *options.get("BASE_DIRECTORY", []))
        else:
            self._variables[rest[-1] if action.startswith(("HAS_", "IS_")) else output] = HOLE

    def _aux_source_directory(self, words: list[str]) -> None:
        folder, name = words
        _, files = self._tree.entries(self._absolute(folder))
        found = [f"{folder}/{file}" for file in files if file.endswith(_SOURCE_SUFFIXES)]
        self._list(["APPEND", name, *([HOLE] if HOLE in folder else found)])

    def _file(self, words: list[str]) -> None:
        match words:
            case ["GLOB" | "GLOB_RECURSE" as mode, name, *rest]:
                self._variables[name] = ";".join(self._glob(rest, mode == "GLOB_RECURSE"))
            case ["READ" | "STRINGS" as mode, path, name, *options]:
                self._variables[name] = HOLE  # Unless it can be read.
                text = self._tree.content(self._absolute(path)).decode(errors="replace")
                pattern, *_ = sections(options, "REGEX").get("REGEX", [""])
                lines = (line for line in text.splitlines() if line and re.search(pattern, line))
                self._variables[name] = text if mode == "READ" else ";".join(lines)
            case ["REAL_PATH", path, name, *options]:
                self._variables[name] = self._absolute(path, *options[1:2])
            case ["RELATIVE_PATH", name, base, path]:
                self._variables[name] = (
                    HOLE if HOLE in base + path else posixpath.relpath(path, base)
                )
            case ["TO_CMAKE_PATH" | "TO_NATIVE_PATH", path, name]:
                self._variables[name] = path

    def _glob(self, words: list[str], is_recursive: bool) -> list[str]:
        rest = iter(words)
        options: dict[str, Any] = {}
        found: set[str] = set()
        for word in rest:
            if word in ("LIST_DIRECTORIES", "RELATIVE"):
                options[word] = next(rest, "")
            elif not self._tree.contains(pattern := self._absolute(word)):
                found.add(HOLE)
            elif word not in ("CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS"):
                found.update(
                    self._below(pattern) if is_recursive else self._tree.glob(pattern, hidden=True)
                )
        base = options.get("RELATIVE")
        return sorted(posixpath.relpath(p, base) if base and p != HOLE else p for p in found)

    def _below(self, pattern: str) -> list[str]:
        folders, name = posixpath.split(pattern)
        return [
            posixpath.join(folder, file)
            for top in self._tree.glob(f"{folders}/")
            for folder, _, files in self._tree.walk(top)
            for file in fnmatch.filter(files, name)
        ]


def _query_list(action: str, values: list[str], arguments: list[str]) -> str:
    match action, arguments:
        case "FIND", [value]:
            return str(values.index(value) if value in values else -1)
        case "GET", indices if all(-len(values) <= int(each) < len(values) for each in indices):
            return ";".join(values[int(index)] for index in indices)
        case "JOIN", [glue]:
            return glue.join(values)
        case "LENGTH", []:
            return str(len(values))
        case "SUBLIST", [start, length]:
            return ";".join(values[int(start) :][: None if length == "-1" else int(length)])
    return HOLE


def _change_list(action: str, values: list[str], arguments: list[str]) -> list[str]:
    match action, arguments:
        case "APPEND", _:
            return values + arguments
        case "PREPEND", _:
            return arguments + values
        case "INSERT", [index, *added]:
            return values[: int(index)] + added + values[int(index) :]
        case "FILTER", [mode, "REGEX", pattern]:
            is_wanted = mode == "INCLUDE"
            return [v for v in values if HOLE in v or bool(re.search(pattern, v)) == is_wanted]
        case "REMOVE_ITEM", _:
            return [value for value in values if value not in arguments or HOLE in value]
        case "REMOVE_AT", _ if HOLE not in "".join(arguments):
            removed = {int(index) % len(values) for index in arguments}
            return [value for index, value in enumerate(values) if index not in removed]
        case "REMOVE_DUPLICATES", _:
            return list(dict.fromkeys(values))
        case "REVERSE", _:
            return values[::-1]
        case "SORT", _:
            key = _natural_order if "NATURAL" in arguments else str
            return sorted(values, key=key, reverse="DESCENDING" in arguments)
    return [HOLE]


def _natural_order(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)


def _transform(text: str, action: list[str]) -> str:
    match action:
        case ["APPEND", suffix]:
            return text + suffix
        case ["PREPEND", prefix]:
            return prefix + text
        case ["REPLACE", pattern, new]:
            return re.sub(pattern, new.replace("\\0", "\\g<0>"), text) + HOLE * (HOLE in text)
        case ["STRIP"]:
            return text.strip()
        case ["TOLOWER"]:
            return text.lower()
        case ["TOUPPER"]:
            return text.upper()
    return HOLE


def _integer(node: ast.expr) -> int:
    match node:
        case ast.Constant(value=int(value)) if abs(value) < 1 << 63:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_integer(operand)
        case ast.BinOp(left=left, op=kind, right=right):
            return _ARITHMETIC[type(kind)](_integer(left), _integer(right))
    raise ValueError("not an integer expression")
