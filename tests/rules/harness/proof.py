"""Judges rules by their examples."""

from collections.abc import Collection, Sequence
from pathlib import Path

from . import sources
from .compare import differences
from .tables import Example, Rule
from .tensors import FIXTURES
from .trial import Trial, convert_source, findings_by_example


def examples_without_cuda(rule: Rule) -> list[Example]:
    """The rest belong to tests/cuda/."""
    kinds = ("cpu",) if rule.needs_cuda else ("cpu", "compile")
    return [example for example in rule.examples if example.kind in kinds]


class Proof:
    """The examples of some converting rules, run on both frameworks."""

    def __init__(
        self,
        folder: Path,
        rules: Sequence[Rule],
        options: Sequence[str | Path] = (),
        *,
        target: str = "paddle",
    ) -> None:
        # Rules often share an example, which is then built and run once.
        wanted = [example for rule in rules for example in examples_without_cuda(rule)]
        distinct = dict.fromkeys((example.kind, example.code) for example in wanted)
        self._numbers = {key: number for number, key in enumerate(distinct)}
        codes = {number: code for (_, code), number in self._numbers.items()}
        compile_only = {number for (kind, _), number in self._numbers.items() if kind == "compile"}
        self.trial = Trial(folder, codes, compile_only=compile_only, options=options, target=target)
        calls = [
            (number, {name: FIXTURES[name] for name in sources.names_in(code)})
            for number, code in codes.items()
            if number not in compile_only and number not in self.trial.problems
        ]
        self._outcomes = dict(zip((n for n, _ in calls), self.trial.run(calls), strict=True))

    def failures(self, rule: Rule, tried_first: Collection[str] = ()) -> list[str]:
        """A rule in `tried_first` may fire in place of `rule`."""
        numbers = {self._numbers[e.kind, e.code]: e for e in examples_without_cuda(rule)}
        failures = [
            f"{example.code}\n    {problem}\n{self._converted(number)}"
            for number, example in numbers.items()
            for problem in self._problems({rule.id, *tried_first}, number)
        ]
        if len(numbers) == len(rule.examples) and all(map(self._throws, numbers)):
            failures.append("every example throws under PyTorch, so no result is compared")
        return failures

    def _throws(self, number: int) -> bool:
        return number in self._outcomes and "error" in self._outcomes[number][0]

    def _problems(self, wanted: set[str], number: int) -> list[str]:
        if number in self.trial.problems:
            return [self.trial.problems[number]]
        fired = sorted({finding["rule"] for finding in self.trial.findings[number]})
        problems = [] if wanted & set(fired) else [f"the rule did not fire; these did: {fired}"]
        return problems + (differences(*self._outcomes[number]) if number in self._outcomes else [])

    def _converted(self, number: int) -> str:
        lines = sources.text_of(self.trial.converted, number).splitlines()
        return "\n".join(f"    | {line}" for line in lines)


class Refusals:
    """The examples of some unsupported rules, converted."""

    def __init__(self, folder: Path, rules: Sequence[Rule], *, target: str = "paddle") -> None:
        self._examples = dict(enumerate(e for rule in rules for e in examples_without_cuda(rule)))
        codes = {number: example.code for number, example in self._examples.items()}
        at_file_scope = [
            number
            for number, example in self._examples.items()
            if example.kind == "compile" and example.code.startswith("#")
        ]
        source = sources.write_source(codes, at_file_scope=at_file_scope)
        self._findings = findings_by_example(convert_source(source, folder, "--target", target))

    def failures(self, rule: Rule) -> list[str]:
        failures = []
        for number, example in self._examples.items():
            found = [(f["status"], f.get("rule") or f["message"]) for f in self._findings[number]]
            if example.rule == rule.id and ("unsupported", rule.id) not in found:
                failures.append(f"{example.code}\n    is not refused by this rule: {found}")
        return failures
