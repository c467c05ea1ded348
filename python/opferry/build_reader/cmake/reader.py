"""Reading one CMake project from its top file."""

import posixpath

from opferry.build_reader.choices import OutOfSteps, Run, explore
from opferry.build_reader.cmake.compile_flags import declarations
from opferry.build_reader.cmake.interpreter import Interpreter
from opferry.build_reader.targets import Reading
from opferry.build_reader.tree import Tree


def read_cmake_project(tree: Tree, path: str) -> Reading:
    covered: set[str] = set()

    def interpret(run: Run) -> None:
        interpreter = Interpreter(tree, run, posixpath.dirname(path))
        is_finished = True
        try:
            interpreter.run_file(path)
        except (OutOfSteps, RecursionError, MemoryError):
            is_finished = False
        covered.update(map(tree.relative, interpreter.files))
        # Without project(), it is a part that its parent leaves out, and lacks what it inherits.
        is_part = interpreter.variables.find("CMAKE_PROJECT_NAME") is None
        for declaration in declarations(interpreter.model, interpreter.variables.cache):
            target = declaration.resolve(tree)
            run.targets.append(target._replace(all_flags_known=False) if is_part else target)
        if not is_finished:
            run.give_up(tree.relative(interpreter.model.place[0]), interpreter.model.place[1])

    return explore(interpret)._replace(covered=tuple(covered))
