"""Reaching the builds in functions that a file leaves for other files to call."""

import ast

from opferry.build_reader.scripts.extensions import UNKNOWN_KEYWORDS
from opferry.build_reader.scripts.interpreter import Interpreter
from opferry.build_reader.scripts.objects import Function
from opferry.build_reader.scripts.statements import called_names
from opferry.build_reader.scripts.values import Unknown


def call_the_uncalled(interpreter: Interpreter, path: str, builders: set[str]) -> None:
    """Calls, with unknown arguments, each function that leads to a build and has not made one."""
    declared = interpreter.extensions.declared
    tried: set[ast.AST] = set()
    while pending := [f for f in _leading_to(builders, interpreter, path) if f.node not in tried]:
        function = pending[-1]  # A caller before what it calls, since it knows the arguments.
        tried.add(function.node)
        count = len(declared)
        is_bound = function.owner and "staticmethod" not in function.decorators
        arguments = [interpreter.call(function.owner, [], {})] if is_bound else []
        try:
            function(*arguments, **{UNKNOWN_KEYWORDS: Unknown()})
        finally:
            for extension in declared[count:]:
                extension.is_uncalled = True


def _leading_to(builders: set[str], interpreter: Interpreter, path: str) -> list[Function]:
    """The functions with a build that has not been reached, then their callers, and so on."""
    places = [extension.place for extension in interpreter.extensions.declared]
    functions = {
        function: function.node
        for function in interpreter.functions
        if function.scope.path == path and isinstance(function.node, ast.FunctionDef)
    }
    level = [
        function
        for function, node in functions.items()
        if called_names(node) & builders
        and not any((path, node.lineno) <= each <= (path, node.end_lineno or 0) for each in places)
    ]
    leading: list[Function] = []
    while level:
        leading += level
        names = {functions[function].name for function in level}
        level = [f for f in functions if f not in leading and called_names(f.node) & names]
    return leading
