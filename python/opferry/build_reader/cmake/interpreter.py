"""Running the commands of a CMake project, as far as they decide what is compiled."""

import contextlib
import enum
import itertools
import posixpath
import re
from collections.abc import Callable, Iterator

from opferry.build_reader.assumptions import HOLE, INSTALLED
from opferry.build_reader.choices import Run
from opferry.build_reader.cmake import machine
from opferry.build_reader.cmake.blocks import Argument, Malformed, Statement, parse
from opferry.build_reader.cmake.conditions import Condition, Test
from opferry.build_reader.cmake.model import Directory, Model
from opferry.build_reader.cmake.text_commands import TextCommands
from opferry.build_reader.cmake.variables import Variables, items, sections
from opferry.build_reader.targets import Problem
from opferry.build_reader.tree import Tree

_DEEPEST_CALL = 40
_WORDS_IN_A_STEP = 16
# What a command raises here when CMake would refuse its arguments, or they are not known.
_REFUSALS = (ArithmeticError, LookupError, OSError, SyntaxError, ValueError, re.error)


class Jump(enum.Enum):
    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"


class Interpreter:
    def __init__(self, tree: Tree, run: Run, folder: str) -> None:
        self.variables = Variables(machine.BUILT_IN | {"CMAKE_SOURCE_DIR": folder})
        self.variables["CMAKE_CURRENT_SOURCE_DIR"] = folder
        self.model = Model(self.variables, Directory(folder, self.variables.scopes[0], None))
        self.files: list[str] = []
        self._tree = tree
        self._run = run
        self._depth = 0
        self._defined: dict[str, Statement] = {}
        self._commands: dict[str, Callable[[list[str]], None]] = {
            **TextCommands(self.variables, tree).commands(),
            **self.model.commands(),
            **dict.fromkeys(["find_file", "find_library", "find_program"], self._find),
            **dict.fromkeys(["cmake_dependent_option", "option"], self._option),
            **dict.fromkeys(["fetchcontent_declare", "pkg_check_modules"], self._foreign_package),
            "add_subdirectory": self._add_subdirectory,
            "execute_process": self._execute_process,
            "find_package": self._find_package,
            "find_path": self._find_path,
            "include": self._include,
            "message": self._message,
            "project": self._project,
            "set": self._set,
            "unset": self._unset,
        }
        self._tests: dict[str, Test] = {
            "COMMAND": lambda name: name.lower() in self._commands | self._defined or None,
            "DEFINED": self._is_defined,
            "EXISTS": lambda path: self._ask_tree(tree.exists, path),
            "IS_ABSOLUTE": posixpath.isabs,
            "IS_DIRECTORY": lambda path: self._ask_tree(tree.is_folder, path),
            "IS_SYMLINK": lambda _: False,
            "POLICY": lambda _: True,
            "TARGET": lambda name: name in self.model.targets or ("::" in name and None),
        }

    def run_file(self, path: str) -> None:
        self.files.append(path)
        try:
            statements = parse(path, self._tree.content(path))
        except (Malformed, OSError) as error:
            line, cause = (
                (error.line, "not valid CMake") if isinstance(error, Malformed) else (1, error)
            )
            problem = Problem(self._tree.relative(path), line, f"it cannot be read: {cause}")
            self._run.problems.append(problem)
            return
        names = {"CMAKE_CURRENT_LIST_DIR": posixpath.dirname(path), "CMAKE_CURRENT_LIST_FILE": path}
        with self._setting(names):
            self._enter(statements)

    @contextlib.contextmanager
    def _setting(self, values: dict[str, str]) -> Iterator[None]:
        scope = self.variables.scopes[-1]
        before = {name: scope[name] for name in values if name in scope}
        scope.update(values)
        yield
        for name in values:
            scope.pop(name, None)
        scope.update(before)

    @contextlib.contextmanager
    def _new_scope(self, values: dict[str, str]) -> Iterator[None]:
        self.variables.scopes.append(self.variables.scopes[-1] | values)
        try:
            yield
        finally:
            self.variables.scopes.pop()

    # Control flow

    def _enter(self, block: list[Statement]) -> Jump | None:
        if self._depth >= _DEEPEST_CALL:
            raise RecursionError
        self._depth += 1
        try:
            return self._execute(block)
        finally:
            self._depth -= 1

    def _execute(self, block: list[Statement]) -> Jump | None:
        for statement in block:
            self.model.place = statement.path, statement.line
            with contextlib.suppress(*_REFUSALS):
                if jump := self._step(statement):
                    return jump
        return None

    def _words(self, statement: Statement) -> list[str]:
        words = self.variables.expand(statement.arguments)
        self._run.spend(4 + len(words) // _WORDS_IN_A_STEP + sum(map(len, words)) // 256)
        return words

    def _step(self, statement: Statement) -> Jump | None:
        words = self._words(statement)
        match statement.name:
            case "if" | "elseif":
                holds = Condition(words, self.variables, self._tests, self._run).holds()
                return self._execute(statement.body if holds else statement.otherwise)
            case "else":
                return self._execute(statement.body)
            case "block":
                with self._new_scope({}):
                    jump = self._execute(statement.body)
                    self._propagate(words)
                return jump
            case "foreach":
                return self._loop(statement, self._rounds_of_foreach(words))
            case "while":
                return self._loop(statement, self._rounds_of_while(statement))
            case "function" | "macro":
                self._defined[words[0].lower()] = statement
            case "break" | "continue" | "return":
                self._propagate(words)
                return Jump(statement.name)
            case name if name in self._defined:
                return self._call(self._defined[name], words)
            case name if name in self._commands:
                self._commands[name](words)
            case name if name.startswith("check_") and name != "check_language":
                self.variables.cache[words[-1]] = HOLE
        return None

    def _propagate(self, words: list[str]) -> None:
        for name in sections(words, "PROPAGATE").get("PROPAGATE", []):
            self._set([name, self.variables[name], "PARENT_SCOPE"])

    def _loop(self, statement: Statement, rounds: Iterator[dict[str, str]]) -> Jump | None:
        for values in rounds:
            self._run.spend()
            with self._setting(values):
                jump = self._execute(statement.body)
            if jump in (Jump.BREAK, Jump.RETURN):
                return jump if jump is Jump.RETURN else None
        return None

    def _rounds_of_foreach(self, words: list[str]) -> Iterator[dict[str, str]]:
        name, *values = words
        match values:
            case ["RANGE", *bounds] if HOLE not in "".join(bounds):
                start, stop, step = [*(["0"] if len(bounds) == 1 else []), *bounds, "1"][:3]
                return ({name: str(n)} for n in range(int(start), int(stop) + 1, int(step)))
            case ["IN", "LISTS" | "ITEMS", *_]:
                parts = sections(values, "ITEMS LISTS")
                values = [v for each in parts.get("LISTS", []) for v in items(self.variables[each])]
                values += parts.get("ITEMS", [])
            case _ if "RANGE" in words or "ZIP_LISTS" in words:
                values = [HOLE]
        return ({name: value} for value in values)

    def _rounds_of_while(self, statement: Statement) -> Iterator[dict[str, str]]:
        """A round that rests on a choice is the last, since the next would choose the same."""
        choices = self._run.choices
        while Condition(self._words(statement), self.variables, self._tests, self._run).holds():
            is_last = self._run.choices > choices
            yield {}
            if is_last:
                return
            choices = self._run.choices

    def _call(self, definition: Statement, words: list[str]) -> Jump | None:
        parameters = [argument.text for argument in definition.arguments[1:]]
        values = {
            "ARGC": str(len(words)),
            "ARGN": ";".join(words[len(parameters) :]),
            "ARGV": ";".join(words),
            **{f"ARGV{number}": word for number, word in enumerate(words)},
            **dict(zip(parameters, words, strict=False)),
        }
        # A target belongs to the line that calls the function, not to the function.
        place, count = self.model.place, len(self.model.targets)
        jump = None
        if definition.name == "macro":
            jump = self._enter([_with_arguments(each, values) for each in definition.body])
        else:
            folder = posixpath.dirname(definition.path)
            with self._new_scope(values | {"CMAKE_CURRENT_FUNCTION_LIST_DIR": folder}):
                self._enter(definition.body)
        for target in list(self.model.targets.values())[count:]:
            target.place = place if target.directory is self.model.directory else target.place
        return jump

    # Commands

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.model.directory.path, path))

    def _ask_tree(self, question: Callable[[str], bool], path: str) -> bool | None:
        is_ours = self._tree.contains(self._absolute(path))
        return bool(path) and question(self._absolute(path)) if is_ours else None

    def _is_defined(self, name: str) -> bool:
        if name.startswith("ENV{"):
            return name[4:-1] in self.variables.environment
        return self.variables.find(name.removeprefix("CACHE{").removesuffix("}")) is not None

    def _set(self, words: list[str]) -> None:
        name, *values = words
        variables = self.variables
        if name.startswith("ENV{"):
            variables.environment[name[4:-1]] = "".join(values[:1])
        elif "CACHE" in values:
            if name not in variables.cache or {"FORCE", "INTERNAL"} & set(values):
                variables.cache[name] = ";".join(values[: values.index("CACHE")])
        elif values[-1:] == ["PARENT_SCOPE"]:
            variables.scopes[-2][name] = ";".join(values[:-1])
        elif values:
            variables[name] = ";".join(values)
        else:
            self._unset([name])

    def _unset(self, words: list[str]) -> None:
        scope = self.variables.scopes[-2 if "PARENT_SCOPE" in words else -1]
        (self.variables.cache if "CACHE" in words else scope).pop(words[0], None)

    def _option(self, words: list[str]) -> None:
        name, _, value, *dependent = [*words, "OFF"]
        if len(dependent) > 2:
            conditions = (re.findall(r"[()]|[^\s()]+", each) for each in items(dependent[0]))
            if not all(
                Condition(c, self.variables, self._tests, self._run).holds() for c in conditions
            ):
                value = dependent[1]
        self.variables.cache.setdefault(name, value)

    def _project(self, words: list[str]) -> None:
        name, folder = words[0], self.model.directory.path
        version, *_ = sections(words, "VERSION").get("VERSION") or [""]
        parts = zip(["_MAJOR", "_MINOR", "_PATCH"], version.split("."), strict=False)
        is_top = folder == self.variables["CMAKE_SOURCE_DIR"]
        facts = {
            "BINARY_DIR": HOLE,
            "IS_TOP_LEVEL": "ON" if is_top else "OFF",
            "SOURCE_DIR": folder,
        }
        facts |= {f"VERSION{part}": value for part, value in [("", version), *parts]}
        for fact, value in facts.items():
            self.variables[f"PROJECT_{fact}"] = self.variables.cache[f"{name}_{fact}"] = value
        self.variables["PROJECT_NAME"] = name
        self.variables.cache.setdefault("CMAKE_PROJECT_NAME", name)

    def _message(self, words: list[str]) -> None:
        if words[0] in ("FATAL_ERROR", "SEND_ERROR"):
            path, line = self.model.place
            message = f"the build would stop here with {words[0]}"
            self._run.stops.append(Problem(self._tree.relative(path), line, message))

    def _include(self, words: list[str]) -> None:
        modules = [
            f"{each}/{words[0]}.cmake" for each in items(self.variables["CMAKE_MODULE_PATH"])
        ]
        path = next(filter(self._tree.is_file, map(self._absolute, [*modules, words[0]])), None)
        if path is None:
            return
        is_guarded = re.search(rb"(?im)^\s*include_guard\b", self._tree.content(path))
        if not (is_guarded and path in self.files):
            self.run_file(path)

    def _add_subdirectory(self, words: list[str]) -> None:
        folder, parent = self._absolute(words[0]), self.model.directory
        if not self._tree.is_file(f"{folder}/CMakeLists.txt"):
            return
        with self._new_scope({"CMAKE_CURRENT_SOURCE_DIR": folder}):
            self.model.directory = Directory(folder, self.variables.scopes[-1], parent)
            self.run_file(f"{folder}/CMakeLists.txt")
            self.model.directory = parent

    def _find_package(self, words: list[str]) -> None:
        name = words[0].lower()
        if name in machine.OTHER_VENDORS:
            return
        self._foreign_package(words)
        self.variables.cache |= machine.PACKAGES.get(name, {})
        if "REQUIRED" in words:
            self.variables[f"{words[0]}_FOUND"] = "TRUE"
        if name == "openmp":
            self._commands["add_library"](["OpenMP::OpenMP_CXX", "INTERFACE"])
            flag = "$<$<COMPILE_LANGUAGE:CXX>:-fopenmp>"
            self._commands["target_compile_options"](["OpenMP::OpenMP_CXX", "INTERFACE", flag])

    def _foreign_package(self, words: list[str]) -> None:
        self.variables.packages.add(words[0].lower())

    def _find(self, words: list[str]) -> None:
        is_nvcc = "nvcc" in words
        self.variables.cache.setdefault(words[0], f"{INSTALLED}/nvcc" if is_nvcc else HOLE)

    def _find_path(self, words: list[str]) -> None:
        parts = sections(words[1:], "DOC HINTS NAMES NO_DEFAULT_PATH PATHS PATH_SUFFIXES REQUIRED")
        names = parts.get("NAMES", parts[""][:1])
        tops = parts[""][1:] + parts.get("HINTS", []) + parts.get("PATHS", [])
        suffixes = [*parts.get("PATH_SUFFIXES", []), ""]
        folders = [self._absolute(f"{top}/{suffix}") for top in tops for suffix in suffixes]
        found = (f for f in folders if any(self._tree.is_file(f"{f}/{name}") for name in names))
        self.variables.cache.setdefault(words[0], next(found, HOLE))

    def _execute_process(self, words: list[str]) -> None:
        """Nothing is run. It is taken to succeed, with output that is not known."""
        results = {"ERROR_VARIABLE": "", "OUTPUT_VARIABLE": HOLE, "RESULT_VARIABLE": "0"}
        for keyword, name in itertools.pairwise(words):
            if keyword in results:
                self.variables[name] = results[keyword]


def _with_arguments(statement: Statement, values: dict[str, str]) -> Statement:
    """A macro's parameters are replaced as text, and are not variables."""

    def replace(argument: Argument) -> Argument:
        text = re.sub(
            r"\$\{(\w+)\}",
            lambda found: values.get(found[1], found[0]).replace("\\", "\\\\"),
            argument.text,
        )
        return argument._replace(text=text)

    return statement._replace(
        arguments=list(map(replace, statement.arguments)),
        body=[_with_arguments(each, values) for each in statement.body],
        otherwise=[_with_arguments(each, values) for each in statement.otherwise],
    )
