"""The rows of the rule tables that are about Python, as the program hands them over."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from opferry.findings import Outcome

Kind = Literal["python", "python_method", "python_attribute", "python_del"]


@dataclass(frozen=True)
class Rule:
    api: str
    outcome: Outcome
    replacement: str | None  # A dotted name. None if the use stays as it is.

    @property
    def keeps(self) -> bool:
        """Whether the rule makes no edit of its own, and leaves the use to PaConvert."""
        return self.replacement is None and self.outcome.status != "unsupported"


class RuleTable:
    """Of several rows for one name, the first is in force."""

    def __init__(self, rows: Iterable[Mapping[str, str]]) -> None:
        self._names: dict[str, Rule] = {}
        self._members: dict[tuple[str, str], Rule] = {}
        for row in rows:
            if row["kind"] not in get_args(Kind):
                continue
            rule = _read(row)
            is_operator = rule.api.endswith("__")
            if row["kind"] == "python" or (row["kind"] == "python_method" and not is_operator):
                self._names.setdefault(rule.api, rule)
            if row["kind"] != "python":
                self._members.setdefault((row["kind"], rule.api.rpartition(".")[2]), rule)

    def __bool__(self) -> bool:
        return bool(self._names or self._members)

    def for_name(self, name: str) -> Rule | None:
        """The rule for the longest leading part of a dotted name."""
        parts = name.split(".")
        for count in range(len(parts), 0, -1):
            *owner, last = parts[:count]
            start = ".".join(parts[:count])
            if start in self._names:
                return self._names[start]
            if rule := self._names.get(".".join([*owner, "*"])):
                replacement = rule.replacement and rule.replacement.replace("$name", last)
                return Rule(start, rule.outcome, replacement)
        return None

    def vendors(self) -> set[str]:
        """The packages other than PyTorch that rules are about."""
        return {name.partition(".")[0] for name in self._names} - {"torch"}

    def leads_to_vendors_rule(self, imported: str) -> bool:
        return imported.partition(".")[0] in self.vendors() and bool(
            self.for_name(imported) or any(name.startswith(f"{imported}.") for name in self._names)
        )

    def for_member(self, kind: Kind, name: str) -> Rule | None:
        return self._members.get((kind, name))

    def member_names(self) -> set[str]:
        return {name for _, name in self._members}


def _read(row: Mapping[str, str]) -> Rule:
    name = row["name"].rpartition(".")[2]
    replacement = row["to"]
    if name != "*":
        is_special = name.startswith("__") and name.endswith("__")
        replacement = replacement.replace("$name", name.strip("_") if is_special else name)
    if row["unsupported"]:
        outcome = Outcome("unsupported", "unsupported-api", row["unsupported"], row["hint"])
    elif row["caveat"]:
        outcome = Outcome("caveat", "caveat", row["caveat"], row["hint"])
    else:
        message = f"converted to {replacement}" if replacement else "right as it stands"
        outcome = Outcome("converted", "converted", message)
    return Rule(row["name"], outcome.by_rule(row["id"]), replacement or None)
