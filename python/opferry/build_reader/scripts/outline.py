"""Which parts of a script can lead to a build, judged by names alone.

A file that calls load() is often a whole program, and the rest of it would only cost time.
"""

import ast

from opferry.build_reader.scripts.extensions import CONSTRUCTORS, LOADERS
from opferry.build_reader.scripts.statements import called_names, last_name


class Outline:
    def __init__(self, module: ast.Module, is_setup: bool) -> None:
        nodes = list(ast.walk(module))
        # What a setup.py does not call itself is a build for some other machine.
        self.builders = _names_for(LOADERS if is_setup else LOADERS | CONSTRUCTORS, nodes)
        definitions = [each for each in nodes if isinstance(each, ast.FunctionDef | ast.ClassDef)]
        self.leading = set(self.builders)  # And the functions and classes that call them.
        while more := {d.name for d in definitions if self._leads_to_build(d)} - self.leading:
            self.leading |= more
        self.body = module.body if is_setup else self._needed(module.body)

    def _leads_to_build(self, node: ast.AST) -> bool:
        return not self.leading.isdisjoint(called_names(node))

    def _needed(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """All up to the last build, and after it what a function with a build may still use."""
        building = [statement for statement in body if self._leads_to_build(statement)]
        if not building:
            return []
        end = body.index(building[-1]) + 1
        functions = [s for s in building if isinstance(s, ast.FunctionDef | ast.ClassDef)]
        used = {last_name(node) for function in functions for node in ast.walk(function)}
        return body[:end] + [each for each in body[end:] if _defines_any(each, used)]


def _defines_any(statement: ast.stmt, names: set[str]) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in names
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _names_for(wanted: frozenset[str], nodes: list[ast.AST]) -> set[str]:
    """The names by which a module uses these, which leaves out json.load and torch.load."""
    names: set[str] = set()
    owners = {"cpp_extension", "setuptools"}
    for node in nodes:
        if isinstance(node, ast.alias) and node.name.rpartition(".")[2] in owners and node.asname:
            owners.add(node.asname)
        if isinstance(node, ast.ImportFrom) and (node.module or "").rpartition(".")[2] in owners:
            for alias in node.names:
                names |= wanted if alias.name == "*" else set()
                names |= {alias.asname or alias.name} if alias.name in wanted else set()
    members = (n for n in nodes if isinstance(n, ast.Attribute) and last_name(n.value) in owners)
    names |= {member.attr for member in members if member.attr in wanted}
    # As in `extension = CUDAExtension if has_cuda else CppExtension`.
    for node in nodes:
        if isinstance(node, ast.Assign) and _may_be_alias(node.value):
            is_alias = not names.isdisjoint(map(last_name, ast.walk(node.value)))
            names |= set(map(last_name, node.targets)) if is_alias else set()
    return names


def _may_be_alias(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return last_name(value.func) == "partial"
    return isinstance(value, ast.Name | ast.Attribute | ast.IfExp)
