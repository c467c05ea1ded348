"""Turning PaConvert's answer about a use into an edit that keeps the arguments as written.

Nothing proves such an answer, so each is a caveat. One that is more than an expression is not used.
"""

import ast
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from opferry.engine.proofs import unproved
from opferry.engine.target import Template
from opferry.rules.table import Rule, RuleTable
from opferry.syntax.script import Script
from opferry.text.findings import unsupported
from opferry.text.span import Span

from . import questions
from .questions import HOLE, Argument

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
_UNPROVED = unproved("PaConvert converts this, and no test has run the result")


@dataclass
class PaConvertDelegate:
    """An opferry.engine.target.Delegate."""

    script: Script
    rules: RuleTable

    def name(self, api: str) -> Rule | None:
        """For a use that is not a call."""
        answer = questions.ask(api)
        if answer is None or not _is_paddles(answer) or questions.changes_arguments(api):
            return None
        return Rule(api, _UNPROVED, answer)

    def call(self, api: str, call: ast.Call, spell: Callable[[], str]) -> Rule | Template | None:
        """`spell` gives the name under which the file knows Paddle."""
        arguments = self._arguments(call)
        answer = questions.ask(questions.call_text(api, arguments))
        if answer is None:
            return None
        if names := " and ".join(f"`{name}`" for name in questions.dropped(api, arguments)):
            problem = f"PaConvert would leave out the argument {names}"
            return Rule(api, unsupported(problem, f"do without {names}"), None)
        callee = answer.partition("(")[0]
        if _is_paddles(callee) and answer == _normalised(questions.call_text(callee, arguments)):
            return Rule(api, _UNPROVED, callee)
        if self._fits_in_place(call, arguments, answer):
            return Template(_UNPROVED, self._gaps(call, arguments, answer, spell()))
        return None

    def _arguments(self, call: ast.Call) -> tuple[Argument, ...]:
        return tuple(
            Argument(each.prefix, _literal(each.value) or f"_hole{index}")
            for index, each in enumerate(self.script.arguments(call))
        )

    def _fits_in_place(self, call: ast.Call, arguments: tuple[Argument, ...], answer: str) -> bool:
        """Whether each argument is evaluated once and in order, and nothing else is disturbed."""
        script = self.script
        holes = [each.text for each in arguments if HOLE.fullmatch(each.text)]
        tree = list(ast.walk(ast.parse(answer)))
        # A method or an operator would be taken for PyTorch's if the file were converted again.
        unfit = ast.IfExp | ast.BoolOp | ast.Lambda | ast.comprehension | ast.BinOp | ast.Subscript
        members = (node for node in tree if isinstance(node, ast.Attribute))
        return (
            [found[0] for found in HOLE.finditer(answer)] == holes
            and not any(isinstance(node, unfit) for node in tree)
            # The file may have its own meaning for any other name, even a built-in one.
            and {node.id for node in tree if isinstance(node, ast.Name)} <= {"paddle", *holes}
            and all(_is_paddles(ast.unparse(node)) for node in members)
            and not script.comments_in(call)
            and not any(isinstance(each, ast.GeneratorExp) for each in call.args)
            and not any(isinstance(each, ast.JoinedStr) for each in script.ancestors(call))
            and answer.isascii()
        )

    def _gaps(
        self, call: ast.Call, arguments: tuple[Argument, ...], result: str, paddle: str
    ) -> list[tuple[Span, str]]:
        tree = ast.parse(result, mode="eval")
        passed = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id == "paddle":
                node.id = paddle
            elif isinstance(node, ast.Call):
                values = [*node.args, *(each.value for each in node.keywords)]
                passed |= {each.id for each in values if isinstance(each, ast.Name)}
        text = ast.unparse(tree) if isinstance(tree.body, _ATOMS) else f"({ast.unparse(tree)})"
        edges = [self.script.span(call).start]
        for written, argument in zip(self.script.arguments(call), arguments, strict=True):
            if not HOLE.fullmatch(hole := argument.text):
                continue
            span = self.script.outer_span(written.value)
            edges += [span.start, span.end]
            is_atom = isinstance(written.value, _ATOMS)
            is_bare = is_atom and "\n" not in self.script.document[span]
            if not is_bare and (hole not in passed or isinstance(written.value, ast.NamedExpr)):
                text = re.sub(rf"\b{hole}\b", f"({hole})", text)
        edges.append(self.script.span(call).end)
        spans = map(Span, edges[::2], edges[1::2])
        return list(zip(spans, HOLE.split(text)[::2], strict=True))


def _literal(node: ast.expr) -> str | None:
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):  # Most arguments.
        return None
    try:
        ast.literal_eval(node)
        text = ast.unparse(node)
    except (ValueError, TypeError):
        return None
    return None if HOLE.search(text) else text


def _is_paddles(text: str) -> bool:
    return questions.is_dotted(text) and text.startswith("paddle.")


@functools.cache
def _normalised(expression: str) -> str:
    return ast.unparse(ast.parse(expression))
