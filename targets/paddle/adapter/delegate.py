"""Turning PaConvert's answer about a use into an edit that keeps the arguments as written."""

import ast
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from opferry import RUNTIME
from opferry.engine.target import Template
from opferry.rules.table import Rule, RuleTable
from opferry.syntax.script import Script
from opferry.text.findings import Outcome, caveat, converted
from opferry.text.span import Span

from . import questions
from .questions import HOLE, RECEIVER, Answer, Argument, Helper

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
_CONVERTED = converted("converted by PaConvert")
_NARROW_INDICES = "Paddle gives the indices as 32-bit integers"
# The forms of an answer for which Paddle gives another result.
_DIFFERENCES = {
    r"\bdivisor_override=(?!None)": "at the edges, Paddle applies the divisor otherwise",
    r"\breturn_(mask|indices)=(?!False)": _NARROW_INDICES,
    r"adaptive_max_pool\dd\(\w+, .+, (True|_hole2)\)": _NARROW_INDICES,
}


@dataclass
class PaConvertDelegate:
    """An opferry.engine.target.Delegate."""

    script: Script
    rules: RuleTable
    helpers: dict[str, str] = field(default_factory=dict)

    def name(self, api: str) -> Rule | None:
        """For a use that is not a call."""
        answer = questions.ask(api)
        if answer is None:
            return None
        outcome = _CONVERTED
        if questions.changes_arguments(api):
            outcome = caveat(
                "PaConvert adapts the arguments of a call, but this is only named",
                f"check what is passed to {answer.result}",
            )
        if answer.is_expression and _is_paddles(answer.result):
            return Rule(api, outcome, answer.result)
        member = answer.result if questions.is_dotted(answer.result) else "value"
        return self._through(questions.name_helper(api, answer), member, api, outcome)

    def call(self, api: str, call: ast.Call, spell: Callable[[], str]) -> Rule | Template | None:
        """`spell` gives the name under which the file knows Paddle."""
        arguments = self._arguments(call)
        answer = questions.ask(questions.call_text(api, arguments))
        if answer is None:
            return None
        outcome = _outcome(api, arguments)
        if answer.is_expression:
            callee = answer.result.partition("(")[0]
            if _is_paddles(callee) and _same(answer, questions.call_text(callee, arguments)):
                return Rule(api, outcome, callee)
            if self._fits_in_place(call, arguments, answer):
                return Template(outcome, self._gaps(call, arguments, answer.result, spell()))
        helper = questions.function_helper(api, arguments, answer)
        return self._through(helper, "call", api, outcome)

    def knows(self, method: str) -> bool:
        return questions.method_api(method) is not None

    def method(self, name: str, call: ast.Call) -> Rule | None:
        """None if the call needs no edit, or is no method of PyTorch's."""
        api = questions.method_api(name)
        if api is None:
            return None
        arguments, callee = self._arguments(call), f"{RECEIVER}.{name}"
        written = questions.call_text(callee, arguments)
        answer = questions.ask(written)
        if answer is not None and answer.is_expression and _same(answer, written):
            return None
        helper = answer and questions.function_helper(api, arguments, answer)
        if helper and f"def call({RECEIVER}," in helper.text:
            return self._through(helper, "call", api, _outcome(callee, arguments))
        problem = f"if this is {api}, neither a rule nor PaConvert converts it"
        hint = "rewrite it for Paddle, or mark it with `# opferry: ignore` if it is something else"
        if "_" in name:  # A single word is as likely to be another library's.
            return Rule(api, Outcome("unsupported", "no-rule", problem, hint), None)
        return Rule(api, caveat(problem, hint), None)

    def _through(self, helper: Helper | None, name: str, api: str, outcome: Outcome) -> Rule | None:
        if helper is None:
            return None
        self.helpers[helper.name] = helper.text
        return Rule(api, outcome, f"{RUNTIME}.{helper.name}.{name}")

    def _arguments(self, call: ast.Call) -> tuple[Argument, ...]:
        return tuple(
            Argument(each.prefix, _literal(each.value) or f"_hole{index}")
            for index, each in enumerate(self.script.arguments(call))
        )

    def _fits_in_place(
        self, call: ast.Call, arguments: tuple[Argument, ...], answer: Answer
    ) -> bool:
        """Whether each argument is evaluated once and in order, and nothing else is disturbed."""
        script = self.script
        holes = [each.text for each in arguments if HOLE.fullmatch(each.text)]
        tree = list(ast.walk(ast.parse(answer.result)))
        conditional = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.comprehension)
        return (
            [found[0] for found in HOLE.finditer(answer.result)] == holes
            and not any(isinstance(node, conditional) for node in tree)
            # The file may have its own meaning for any other name, even a built-in one.
            and {node.id for node in tree if isinstance(node, ast.Name)} <= {"paddle", *holes}
            and not questions.calls_method(answer, self._is_method)
            and not script.comments_in(call)
            and not any(isinstance(each, ast.GeneratorExp) for each in call.args)
            and not any(isinstance(each, ast.JoinedStr) for each in script.ancestors(call))
            and answer.result.isascii()
        )

    def _is_method(self, name: str) -> bool:
        return name in self.rules.member_names or self.knows(name)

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


def _same(answer: Answer, expression: str) -> bool:
    return answer.result == expression or answer.result == _normalised(expression)


@functools.cache
def _normalised(expression: str) -> str:
    return ast.unparse(ast.parse(expression))


def _outcome(callee: str, arguments: tuple[Argument, ...]) -> Outcome:
    if names := questions.dropped(callee, arguments):
        return caveat(f"PaConvert leaves out {' and '.join(names)}", "check that it may be")
    answer = questions.ask(questions.call_text(callee, arguments))
    found = (
        text for form, text in _DIFFERENCES.items() if answer and re.search(form, answer.result)
    )
    return next(map(caveat, found), _CONVERTED)
