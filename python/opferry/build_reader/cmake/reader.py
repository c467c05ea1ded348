"""Reading one CMake project from its top file."""

import posixpath
import tomllib

from opferry.build_reader.choices import OutOfSteps, Run, explore
from opferry.build_reader.cmake.compile_flags import declarations
from opferry.build_reader.cmake.interpreter import Interpreter
from opferry.build_reader.targets import Reading, cmake_options
from opferry.build_reader.tree import Tree


def read_cmake_project(tree: Tree, path: str, options: dict[str, str]) -> Reading:
    covered: set[str] = set()
    options = options | _scikit_build_options(tree, path)

    def interpret(run: Run) -> None:
        interpreter = Interpreter(tree, run, posixpath.dirname(path))
        interpreter.variables.cache |= options
        is_finished = True
        try:
            interpreter.run_file(path)
        except (OutOfSteps, RecursionError, MemoryError):
            is_finished = False
            run.give_up(tree.relative(interpreter.model.place[0]), interpreter.model.place[1])
        covered.update(map(tree.relative, interpreter.files))
        # Without project(), it is a part that its parent leaves out, and lacks what it inherits.
        is_part = interpreter.variables.find("CMAKE_PROJECT_NAME") is None
        for declaration in declarations(interpreter.model, interpreter.variables.cache):
            target = declaration.resolve(tree)
            target = target if is_finished else target.doubted()
            run.targets.append(target._replace(all_flags_known=False) if is_part else target)

    return explore(interpret)._replace(covered=tuple(covered))


def _scikit_build_options(tree: Tree, path: str) -> dict[str, str]:
    try:
        content = tree.content(posixpath.join(posixpath.dirname(path), "pyproject.toml"))
        settings = tomllib.loads(content.decode("utf-8-sig"))["tool"]["scikit-build"]
    except (OSError, ValueError, KeyError):
        return {}
    cmake = settings.get("cmake", {})
    # A table names an environment variable, and the value to take when that is unset.
    defined = {
        n: v.get("default") if isinstance(v, dict) else v
        for n, v in cmake.get("define", {}).items()
    }
    texts = {
        n: ";".join(v) if isinstance(v, list) else str(v)
        for n, v in defined.items()
        if v is not None
    }
    return {"SKBUILD": "2", **texts, **cmake_options(cmake.get("args", []))}
