"""What can be told about a value without running the code.

A rewritten method call still works on whatever is not a tensor, so a wrong "may be a tensor" only
costs an edit, while a wrong "is none" would cost a conversion. In doubt the answer is the former.
No answer depends on what a variable is called.

What is found out about a variable is kept, so that its uses times its assignments are no burden.
"""

import ast
import builtins
import enum
import posixpath

from opferry.engine.bindings import Binding, Bindings
from opferry.engine.values import Assignments, Values, is_shape
from opferry.project.files import Project
from opferry.project.modules import find_module
from opferry.syntax.caching import cached_method
from opferry.syntax.nodes import is_none, is_string, is_within, last_name, root_of
from opferry.syntax.script import Script

_SCALAR_TYPES = {"bool", "bytes", "complex", "float", "int", "str"}
_SCALAR_FUNCTIONS = {*_SCALAR_TYPES, "len", "repr"}
_SCALAR_METHODS = {"dim", "element_size", "item", "ndimension", "nelement", "numel"}
_PLAIN_FUNCTIONS = {"open", "range"}
_PLAIN_MODULES = {"cv2", "math", "numpy", "os", "re", "sys", "time"}
_PLAIN_ATTRIBUTES = {"device", "dtype", "shape"}
_PLAIN_METHODS = {"numpy", "size", "stride", "tolist"}
_CONTAINER_TYPES = {"Dict", "List", "Set", "Tuple", "dict", "list", "set", "sorted", "tuple"}
_CONTAINER_TYPES |= {"Mapping", "OrderedDict", "Sequence", "defaultdict"}
_OWNERS = {"cls", "self"}
_MOST_VALUES = 8  # Of a variable that is still looked into.
_DEEPEST = 12

_Display = ast.List | ast.ListComp | ast.Set | ast.SetComp | ast.Dict | ast.DictComp | ast.Tuple


class _Kind(enum.IntEnum):
    """Each says more than the one before."""

    UNKNOWN = 0
    NO_TENSOR = 1
    PLAIN = 2  # It holds and yields none either.
    SCALAR = 3  # A number, a text or None.


class Receivers:
    def __init__(self, script: Script, bindings: Bindings, project: Project) -> None:
        self._script = script
        self._bindings = bindings
        self._project = project
        self._imported = {each.name for each in bindings.all}
        self.assignments = Assignments(script)

    def may_be_tensor(self, node: ast.expr, *, at_first: bool = False) -> bool:
        """With `at_first`, what augmented assignments may have made of a name does not count."""
        return not self._kind(node, frozenset(), 0, at_first)

    def is_basic_index(self, node: ast.expr) -> bool:
        """Whether it selects a view, if what it indexes is a tensor."""
        if isinstance(node, ast.Slice | ast.Constant):
            return not isinstance(getattr(node, "value", None), bool)
        return self._kind(node, frozenset(), 0, False) is _Kind.SCALAR

    def is_text(self, node: ast.expr) -> bool:
        values = self.assignments.of(node).first if isinstance(node, ast.Name) else [node]
        return bool(values) and all(map(is_string, values))

    def is_sequence(self, node: ast.expr) -> bool:
        """Whether this is, or is made by operators of, what no tensor can be combined with."""
        for _ in range(_DEEPEST):
            if not isinstance(node, ast.BinOp):
                break
            if is_string(node.right) or isinstance(node.right, _Display):
                return True
            node = node.left
        return is_string(node) or isinstance(node, _Display)

    def is_layer(self, callee: ast.expr) -> bool:
        """Whether this is a class of `torch.nn` that is made from sizes."""
        name = last_name(callee) or ""
        if not name[:1].isupper() or name.endswith(("Buffer", "Loss", "Parameter")):
            return False
        imports = self.imports_behind(callee)
        owner = last_name(callee.value) if isinstance(callee, ast.Attribute) else None
        is_nn = (
            each.is_torch and (owner == "nn" or is_within(each.meaning, "torch.nn"))
            for each in imports
        )
        return bool(imports) and all(is_nn) and self._is_class_name(callee, imports[0])

    @staticmethod
    def _is_class_name(callee: ast.expr, binding: Binding) -> bool:
        """An alias may hide what it stands for."""
        return isinstance(callee, ast.Attribute) or binding.meaning.endswith(f".{binding.name}")

    def is_foreign(self, node: ast.expr) -> bool:
        """Whether this is a module, or belongs to another package."""
        imports = self.imports_behind(node)
        return bool(imports) and all(map(self._of_import, imports))

    def imports_behind(self, node: ast.expr) -> list[Binding]:
        """The imports that a name, or a chain of attributes, starts at, if it is no other value."""
        if not isinstance(name := root_of(node), ast.Name) or name.id not in self._imported:
            return []
        held = self._bindings.held_by(name)
        return [] if held and self._script.flow.held_by(name).has_rival else held

    @cached_method
    def _of_import(self, binding: Binding) -> _Kind:
        """Only the project's own modules are taken to have tensors to import."""
        if binding.imported.partition(".")[0] in _PLAIN_MODULES:
            return _Kind.PLAIN
        source = binding.written.source if binding.written else None
        if binding.is_ruled or binding.module or source is None:
            return _Kind.NO_TENSOR
        folder = posixpath.dirname(self._script.document.path)
        is_own = source.startswith(".") or find_module(self._project, source, folder)
        return _Kind.UNKNOWN if is_own and source.strip(".") else _Kind.NO_TENSOR

    def _kind(
        self, node: ast.AST | None, assumed: frozenset[Values], depth: int, at_first: bool
    ) -> _Kind:
        if node is None or depth > _DEEPEST:
            return _Kind.UNKNOWN
        deeper = assumed, depth + 1, at_first
        # The commonest kinds are kept out of the match, where each case that fails is slow.
        if type(node) is ast.Name:
            return _Kind.NO_TENSOR if node.id in _OWNERS else self._of_variable(node, *deeper)
        if type(node) is ast.Attribute:
            if type(node.value) is ast.Name and node.value.id == "self":
                return self._of_variable(node, *deeper)
            return self._of_attribute(node, self._kind(node.value, *deeper))
        if type(node) is ast.Call:
            return self._of_call(node, *deeper)
        match node:
            case ast.Constant() | ast.JoinedStr():
                return _Kind.SCALAR
            case ast.Subscript() if is_shape(node.value):
                return _Kind.PLAIN if isinstance(node.slice, ast.Slice) else _Kind.SCALAR
            case ast.Subscript():
                return _part_of(self._kind(node.value, *deeper))
            case ast.BinOp() if self.is_sequence(node):
                return _Kind.NO_TENSOR
            case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
                return (kind := self._kind(second, *deeper)) and min(
                    kind, self._kind(first, *deeper)
                )
            case ast.BoolOp():
                return min(self._kind(each, *deeper) for each in node.values)
            case ast.Compare(
                left=first,
                ops=[ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()],
            ):
                return min(self._kind(each, *deeper) for each in (first, *node.comparators))
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return _Kind.PLAIN
            case ast.UnaryOp():
                return self._kind(node.operand, *deeper)
            case ast.arg(annotation=kind):
                outer = last_name(kind.value if isinstance(kind, ast.Subscript) else kind)
                if outer in _SCALAR_TYPES or outer == "ndarray":
                    return _Kind.PLAIN if outer == "ndarray" else _Kind.SCALAR
                return _Kind(outer in _CONTAINER_TYPES or self._is_packed(node))
        is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda)
        return _Kind(is_definition or isinstance(node, _Display | ast.GeneratorExp))

    def _is_packed(self, parameter: ast.arg) -> bool:
        owner = self._script.parent(parameter)
        return isinstance(owner, ast.arguments) and parameter in (owner.vararg, owner.kwarg)

    def _of_variable(
        self, node: ast.Name | ast.Attribute, assumed: frozenset[Values], depth: int, at_first: bool
    ) -> _Kind:
        if isinstance(node, ast.Name) and (imports := self.imports_behind(node)):
            return min(map(self._of_import, imports))
        values = self.assignments.of(node)
        if isinstance(node, ast.Name) and not values.first:
            return _Kind(node.id == "torch" or hasattr(builtins, node.id))
        # `x = x + 1` is a number if the other values of x are, so meanwhile x is assumed to be.
        return (
            _Kind.SCALAR if values in assumed else self._of_values(values, assumed, depth, at_first)
        )

    @cached_method
    def _of_values(
        self, values: Values, assumed: frozenset[Values], depth: int, at_first: bool
    ) -> _Kind:
        given = [*values.first, *(() if at_first else values.added)]
        # What starts as None, or is only added to, gets its value somewhere else.
        if len(given) > _MOST_VALUES or all(map(is_none, values.first)):
            return _Kind.UNKNOWN
        least, assumed = _Kind.SCALAR, assumed | {values}
        for each in given:
            if not (least := min(least, self._kind(each, assumed, depth, at_first))):
                break
        # It was assumed to be more than it is, so it may have been given a part of itself.
        is_doubtful = least is _Kind.NO_TENSOR and any(map(_takes_part, given))
        return _Kind.UNKNOWN if is_doubtful else least

    def _of_attribute(self, node: ast.Attribute, owner: _Kind) -> _Kind:
        if node.attr == "ndim" or (owner is _Kind.PLAIN and node.attr in ("e", "inf", "pi")):
            return _Kind.SCALAR
        if node.attr in _PLAIN_ATTRIBUTES or owner >= _Kind.PLAIN:
            return _Kind.PLAIN
        imports = self.imports_behind(node) if owner else []
        is_outside = bool(imports) and not any(each.module for each in imports)
        return _Kind(is_outside or (bool(owner) and getattr(root_of(node), "id", "") == "torch"))

    def _of_call(
        self, call: ast.Call, assumed: frozenset[Values], depth: int, at_first: bool
    ) -> _Kind:
        callee, name = call.func, last_name(call.func)
        if isinstance(callee, ast.Attribute):
            if name in _SCALAR_METHODS or (name in ("size", "stride") and len(call.args) == 1):
                return _Kind.SCALAR
            if (
                name in _PLAIN_METHODS
                or self._kind(callee.value, assumed, depth, at_first) >= _Kind.PLAIN
            ):
                return _Kind.SCALAR if last_name(callee.value) == "math" else _Kind.PLAIN
        elif isinstance(callee, ast.Name):
            definitions = self.assignments.of(callee).first
            if not definitions and (name in _SCALAR_FUNCTIONS or name in _PLAIN_FUNCTIONS):
                return _Kind.SCALAR if name in _SCALAR_FUNCTIONS else _Kind.PLAIN
            if not definitions and name in ("abs", "max", "min", "round") and call.args:
                least = min(self._kind(each, assumed, depth, at_first) for each in call.args)
                return least if least >= _Kind.PLAIN else _Kind.UNKNOWN
            if name == "super" or (
                definitions and all(isinstance(each, ast.ClassDef) for each in definitions)
            ):
                return _Kind.NO_TENSOR
        return _Kind(
            (isinstance(callee, ast.Name) and name in _CONTAINER_TYPES) or self.is_layer(callee)
        )


def _part_of(whole: _Kind) -> _Kind:
    return _Kind.PLAIN if whole >= _Kind.PLAIN else _Kind.UNKNOWN


def _takes_part(value: ast.AST | None) -> bool:
    match value:
        case ast.Call(func=ast.Attribute(attr=name)):
            return not name[0].isupper()  # Else it is a class.
    return isinstance(value, ast.Subscript | ast.Attribute)
