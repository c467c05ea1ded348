"""Reading one Python script: its top level, its build command, and what it leaves uncalled."""

import functools
import posixpath
import re

from opferry.build_reader.choices import OutOfSteps, Run, explore
from opferry.build_reader.scripts.extensions import CONSTRUCTORS, LOADERS
from opferry.build_reader.scripts.imports import module_scope, read_module
from opferry.build_reader.scripts.interpreter import Interpreter
from opferry.build_reader.scripts.outline import Outline
from opferry.build_reader.scripts.programs import Programs
from opferry.build_reader.scripts.pytorch import BUILD_MODULE
from opferry.build_reader.scripts.uncalled import call_the_uncalled
from opferry.build_reader.scripts.values import Builtin, Class, Record, Unknown, items_of
from opferry.build_reader.targets import Problem, Reading
from opferry.build_reader.tree import Tree


def read_script(tree: Tree, path: str) -> Reading:
    is_setup = posixpath.basename(path) == "setup.py"
    if not is_setup and not _may_build(tree, path):
        return Reading([], [])
    module = read_module(tree, path)
    if isinstance(module, Problem):
        return Reading([], [module])
    outline = Outline(module, is_setup)
    reading = explore(functools.partial(_interpret, tree, path, outline, True))
    if reading.targets or reading.cmake_options or not outline.body:
        return reading
    # It may build only when an option asks it to, so every option is tried.
    with_options = explore(functools.partial(_interpret, tree, path, outline, False))
    return with_options if with_options.targets else reading


def _may_build(tree: Tree, path: str) -> bool:
    """Cheaper than parsing the many files that only ask cpp_extension something."""
    try:
        words = set(re.findall(r"\w+", tree.content(path).decode("latin-1")))
    except OSError:
        return True  # Reading it reports why.
    return "cpp_extension" in words and not words.isdisjoint(LOADERS | CONSTRUCTORS)


def _interpret(tree: Tree, path: str, outline: Outline, options_are_unset: bool, run: Run) -> None:
    interpreter = Interpreter(tree, run, path, options_are_unset)
    interpreter.building = frozenset(outline.leading)
    is_finished = True
    try:
        interpreter.execute(outline.body, module_scope(path, "__main__"))
        run.told_stops = len(run.stops)  # Too little is known of what follows to trust its checks.
        _run_build_command(interpreter)
        call_the_uncalled(interpreter, path, outline.builders)
    except (OutOfSteps, RecursionError, MemoryError):
        is_finished = False
        run.give_up(tree.relative(interpreter.place[0]), interpreter.place[1])
    nvcc_defaults = interpreter.modules.known(f"{BUILD_MODULE}.COMMON_NVCC_FLAGS")
    run.targets += interpreter.extensions.targets(nvcc_defaults, is_finished)


def _run_build_command(interpreter: Interpreter) -> None:
    """A subclass of BuildExtension may add sources and flags."""
    setup = interpreter.extensions.setup
    commands = setup.get("cmdclass")
    command = commands.get("build_ext") if isinstance(commands, dict) else None
    if not isinstance(command, Class):
        return
    extensions = items_of(setup.get("ext_modules"))
    compiler = Record({"compiler_type": "unix"}, [Unknown()])
    spawn = Builtin(Programs(interpreter.run).status, tolerant=True)
    known = {"compiler": compiler, "debug": None, "extensions": extensions, "spawn": spawn}
    instance = Record(known, [command])
    for method in ("initialize_options", "finalize_options", "run", "build_extensions"):
        interpreter.call(interpreter.attribute(instance, method), [], {})
    for extension in extensions:
        interpreter.call(interpreter.attribute(instance, "build_extension"), [extension], {})
