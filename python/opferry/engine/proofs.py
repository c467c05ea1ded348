"""What the conformance run has proved, which decides what counts as converted.

A target ships a table with one line for each name: the name, the number of cases that passed, its
parameters, and the argument values that are refused. A call is bound to those parameters.
"""

import ast
import functools
from collections.abc import Iterator
from typing import NamedTuple

from opferry.rules.table import Rule
from opferry.text.findings import Outcome, converted, unsupported

VERSION_LINE = "# opferry proofs, version 1"
DIFFERS = "differs"  # In place of the number of cases.
UNPROVED_MARK = "?"  # After a parameter that no case passed.
ANY_VALUE = "*"  # As a refused value: all but None and False.
# NumPy's words, which PyTorch accepts too.
_SYNONYMS = {"axis": "dim", "keepdims": "keepdim"}
# What a caveat says about autocast or a profiler cannot apply to a call that turns it off.
_SWITCHED_OFF = ("enabled", "False")
_NOT_IN_USE = converted("converted; its caveat does not apply with `enabled=False`")


class Form(NamedTuple):
    """The arguments of a call. Each is the text of a literal, or None for any other expression."""

    positional: tuple[str | None, ...] = ()
    keywords: tuple[tuple[str, str | None], ...] = ()
    unpacks_positional: bool = False
    unpacks_keywords: bool = False

    @classmethod
    def of(cls, call: ast.Call | None) -> "Form":
        if call is None:
            return cls()
        plain = [each for each in call.args if not isinstance(each, ast.Starred)]
        named = [(each.arg, _literal(each.value)) for each in call.keywords if each.arg]
        unpacks = len(plain) < len(call.args), len(named) < len(call.keywords)
        return cls(tuple(map(_literal, plain)), tuple(named), *unpacks)


def _literal(node: ast.expr) -> str | None:
    return repr(node.value) if isinstance(node, ast.Constant) else None


class UnknownArgumentError(Exception):
    def __init__(self, argument: int | str) -> None:
        self.is_keyword = isinstance(argument, str)
        super().__init__(
            f"the argument `{argument}`" if self.is_keyword else f"argument {argument}"
        )


class Signature:
    """Reads `input dim *rest keepdim **`, as in Python but for the commas and the defaults."""

    def __init__(self, text: str) -> None:
        words = text.split()
        self.unproved = [word.strip("*?") for word in words if word.endswith(UNPROVED_MARK)]
        words = [word.removesuffix(UNPROVED_MARK) for word in words]
        star = next((index for index, word in enumerate(words) if word[0] == "*"), len(words))
        self._positional = words[:star]
        self._rest = words[star][1:] if star < len(words) and words[star] != "**" else ""
        self.names = {word for word in words if word[0] != "*"}
        self._takes_any_keyword = "**" in words

    def may_be_unpacked(self, name: str, form: Form) -> bool:
        if form.unpacks_positional and name in (*self._positional, self._rest):
            return True
        return form.unpacks_keywords and name != self._rest

    def bind(self, form: Form) -> Iterator[tuple[str, str | None]]:
        for index, value in enumerate(form.positional):
            if index >= len(self._positional) and not self._rest:
                raise UnknownArgumentError(index + 1)
            yield self._positional[index] if index < len(self._positional) else self._rest, value
        for word, value in form.keywords:
            name = word if word in self.names else _SYNONYMS.get(word, word)
            if name not in self.names and not self._takes_any_keyword:
                raise UnknownArgumentError(word)
            yield name if name in self.names else word, value


class Proofs:
    def __init__(self, table: str) -> None:
        lines = (line.partition("\t") for line in table.splitlines() if line[0] != "#")
        self._rows = {name: rest for name, _, rest in lines}
        self._row = functools.cache(self._read_row)

    def _read_row(self, api: str) -> tuple[Signature, list[str]]:
        _, parameters, refused = self._rows[api].split("\t")
        return Signature(parameters), refused.split()

    def differs(self, api: str) -> bool:
        """Whether the target's own converter is known to get this wrong."""
        return self._rows.get(api, "").startswith(DIFFERS)

    def judge(
        self, rule: Rule, where: ast.AST, call: ast.Call | None, is_guess: bool
    ) -> Rule | None:
        """What a built-in rule makes of the use at `where`, given what is proved.

        A method is a guess, as its receiver may be no tensor. None if its arguments show that.
        """
        if rule.is_users or rule.outcome.status == "unsupported":
            return rule
        form = Form.of(call)
        if rule.outcome.status == "caveat" and _SWITCHED_OFF in form.keywords:
            rule = rule._replace(outcome=_NOT_IN_USE.by_rule(rule.outcome.rule))
        try:
            verdict = self._objection(rule.api, form)
        except UnknownArgumentError as error:
            if is_guess and not error.is_keyword:
                return None
            problem = f"if this is a tensor's method, {error} is not converted"
            verdict = unproved(problem) if is_guess else _refusal(str(error))
        if verdict is None:
            return rule
        if verdict.status == "unsupported":
            return Rule(rule.api, verdict.by_rule(rule.outcome.rule), None)
        if rule.outcome.status == "caveat":
            verdict = verdict._replace(message=f"{verdict.message}; {rule.outcome.message}")
        return rule._replace(outcome=verdict.by_rule(rule.outcome.rule))

    def objection(self, api: str, form: Form) -> Outcome | None:
        try:
            return self._objection(api, form)
        except UnknownArgumentError as error:
            return _refusal(str(error))

    def _objection(self, api: str, form: Form) -> Outcome | None:
        if api not in self._rows:
            return unproved("no test has run this under both frameworks")
        if not any(form):
            return None
        signature, refusals = self._row(api)
        given = dict(signature.bind(form))
        for name, value in given.items():
            if f"{name}={value}" in refusals:
                return _refusal(f"the argument `{name}={value}`")
            if f"{name}={ANY_VALUE}" in refusals and value not in ("None", "False"):
                return _refusal(f"the argument `{name}`")
        doubted = [
            name
            for name in signature.unproved
            if name in given or signature.may_be_unpacked(name, form)
        ]
        doubted += [name for name, _ in form.keywords if name in given.keys() - signature.names]
        if doubted:
            names = " or ".join(f"`{name}`" for name in dict.fromkeys(doubted))
            return unproved(f"no test has run this with {names} under both frameworks")
        return None


def unproved(message: str) -> Outcome:
    return Outcome("caveat", "unproved", message, "check the result with `opferry compare`")


def _refusal(argument: str) -> Outcome:
    return unsupported(f"{argument} is not converted", f"do without {argument}")
