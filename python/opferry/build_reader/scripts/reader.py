"""Reading one Python script: its top level, its build command, and what it leaves uncalled."""

import ast
import functools
import posixpath

from opferry.build_reader.choices import OutOfSteps, Run, explore
from opferry.build_reader.scripts.extensions import CONSTRUCTORS, LOADERS
from opferry.build_reader.scripts.interpreter import Function, Interpreter
from opferry.build_reader.scripts.pytorch import BUILD_MODULE
from opferry.build_reader.scripts.statements import called_names
from opferry.build_reader.scripts.values import Class, Record, Scope, Unknown, items_of
from opferry.build_reader.targets import Reading
from opferry.build_reader.tree import Tree

_names_called_by = functools.cache(called_names)


def read_script(tree: Tree, path: str) -> Reading:
    reading = explore(functools.partial(_interpret, tree, path, True))
    if reading.targets:
        return reading
    # It builds only when an option asks it to, so every option is tried.
    with_options = explore(functools.partial(_interpret, tree, path, False))
    return with_options if with_options.targets else reading


def _interpret(tree: Tree, path: str, options_are_unset: bool, run: Run) -> None:
    interpreter = Interpreter(tree, run, path, options_are_unset)
    is_finished = True
    try:
        interpreter.run_module(path, Scope(path), "__main__")
        _run_build_command(interpreter)
        _call_the_uncalled(interpreter, path)
    except (OutOfSteps, RecursionError, MemoryError):
        is_finished = False
    nvcc_defaults = interpreter.modules.known(f"{BUILD_MODULE}.COMMON_NVCC_FLAGS")
    run.targets += interpreter.extensions.targets(nvcc_defaults)
    if not is_finished:
        run.give_up(tree.relative(interpreter.place[0]), interpreter.place[1])


def _run_build_command(interpreter: Interpreter) -> None:
    """A subclass of BuildExtension may add sources and flags."""
    setup = interpreter.extensions.setup
    commands = setup.get("cmdclass")
    command = commands.get("build_ext") if isinstance(commands, dict) else None
    if not isinstance(command, Class):
        return
    extensions = items_of(setup.get("ext_modules"))
    compiler = Record({"compiler_type": "unix"}, [Unknown()])
    instance = Record({"extensions": extensions, "compiler": compiler, "debug": None}, [command])
    stops = list(interpreter.run.stops)
    for method in ("initialize_options", "finalize_options", "run", "build_extensions"):
        interpreter.call(interpreter.attribute(instance, method), [], {})
    for extension in extensions:
        interpreter.call(interpreter.attribute(instance, "build_extension"), [extension], {})
    interpreter.run.stops = stops  # Too little is known of the command to trust its checks.


def _call_the_uncalled(interpreter: Interpreter, path: str) -> None:
    """Calls, with unknown arguments, each function that leads to a build and has not made one."""
    builders = LOADERS if posixpath.basename(path) == "setup.py" else LOADERS | CONSTRUCTORS
    declared = interpreter.extensions.declared
    tried: set[ast.AST] = set()
    while function := _next_uncalled(interpreter, path, builders, tried):
        tried.add(function.node)
        count = len(declared)
        arguments = []
        if function.owner and "staticmethod" not in function.decorators:
            arguments.append(interpreter.call(function.owner, [], {}))
        interpreter.call(function, arguments, {})
        for extension in declared[count:]:
            extension.is_uncalled = True


def _next_uncalled(
    interpreter: Interpreter, path: str, builders: set[str], tried: set[ast.AST]
) -> Function | None:
    """Callers come before what they call, since they know its arguments."""
    functions = {
        each: each.node
        for each in interpreter.functions
        if each.scope.path == path and isinstance(each.node, ast.FunctionDef)
    }
    lines = {
        line for file, line in (e.place for e in interpreter.extensions.declared) if file == path
    }
    level = [
        function
        for function, node in functions.items()
        if _names_called_by(node) & builders
        and not any(node.lineno <= line <= (node.end_lineno or 0) for line in lines)
    ]
    leading: list[Function] = []
    while level:
        leading += level
        names = {functions[function].name for function in level}
        level = [
            f
            for f, node in functions.items()
            if f not in leading and _names_called_by(node) & names
        ]
    return next((each for each in reversed(leading) if each.node not in tried), None)
