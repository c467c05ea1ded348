"""The rules about Python's names and members, and which of them is in force for a use."""

import functools
import keyword
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from opferry.text.findings import Outcome

Row = Mapping[str, Any]  # One name of a rule; lib/python/engine.cpp lists the keys.
Kind = Literal[
    "python", "python_module", "python_method", "python_attribute", "python_set", "python_del"
]
_KINDS = frozenset(get_args(Kind))
_BUILD = "python_build"


class Rule(NamedTuple):
    api: str
    outcome: Outcome
    replacement: str | None  # A dotted name. None if the use stays as it is.
    is_users: bool = False

    @property
    def keeps(self) -> bool:
        """Whether the rule makes no edit of its own, and leaves the use to the delegate."""
        return self.replacement is None and self.outcome.status != "unsupported"


class RuleTable:
    """Of several rows for one name, the first is in force."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._names: dict[str, Row] = {}
        self._members: dict[tuple[str, str], Row] = {}
        self._constructors: dict[str, Row] = {}
        self._add_ons: set[str] = set()
        self.modules: dict[str, str] = {}  # Whose import becomes that of another, as a whole.
        self._rules: dict[int, Rule] = {}  # A file needs few rows, so each is read when asked.
        self.for_name = functools.cache(self._for_name)
        for row in rows:
            self._add(row, row["kind"], row["name"])
        owners = {name.rpartition(".")[0] for name in self._names} - {""}
        self._modules = {start for owner in owners for start in _starts(owner)}
        # A build's module is not the whole of PyTorch's: it has the members that have rules.
        self._partial_modules = {
            name
            for name in self._modules & self._names.keys()
            if self._names[name]["kind"] == _BUILD
        }
        self.vendors = {name.partition(".")[0] for name in self._names} - {"torch"}
        users = {name.partition(".")[0] for name, row in self._names.items() if row["is_users"]}
        self.standard_modules = (self.vendors - users) & sys.stdlib_module_names
        self.member_names = {name for _, name in self._members}

    def _add(self, row: Row, kind: str, name: str) -> None:
        if row["add_on"]:
            self._add_ons.update(_starts(name)[-2:-1])
        if kind in ("python", _BUILD):
            self._names.setdefault(name, row)
        elif kind == "python_module":
            self.modules.setdefault(name, _read(row).replacement or name)
        elif name.endswith(".__new__"):
            self._constructors.setdefault(name.removesuffix(".__new__"), row)
        else:
            self._members.setdefault((kind, name.rpartition(".")[2]), row)
            if kind == "python_method" and not name.endswith("__"):
                self._names.setdefault(name, row)

    def _rule(self, row: Row | None) -> Rule | None:
        if row is None:
            return None
        if (rule := self._rules.get(id(row))) is None:
            rule = self._rules[id(row)] = _read(row)
        return rule

    @classmethod
    def for_modules(cls, rows: Iterable[Row]) -> "RuleTable":
        return cls(row for row in rows if row["kind"] in _KINDS)

    @classmethod
    def for_build_scripts(cls, rows: Iterable[Row]) -> "RuleTable":
        """A target's rules are about running a model. The user's own are for every file."""
        return cls(
            row
            for row in rows
            if row["kind"] == _BUILD or (row["is_users"] and row["kind"] in _KINDS)
        )

    def __bool__(self) -> bool:
        return bool(self._names or self._members)

    def _for_name(self, name: str) -> Rule | None:
        """The rule for the longest leading part of a dotted name."""
        for start in _starts(name):
            if start in self._names and (start == name or start not in self._partial_modules):
                return self._rule(self._names[start])
            owner, _, last = start.rpartition(".")
            if rule := self._rule(self._names.get(f"{owner}.*")):
                replacement = rule.replacement and rule.replacement.replace("$name", last)
                return rule._replace(api=start, replacement=replacement)
        return None

    def has_build_rule(self, name: str) -> bool:
        """Whether this is a member of a build's module, which is how a star's names are known."""
        return name.rpartition(".")[0] in self._partial_modules and bool(self.for_name(name))

    def is_add_on(self, name: str) -> bool:
        """Whether torch has this member only if another vendor's package adds it."""
        return name in self._add_ons

    def leads_to_rules(self, name: str) -> bool:
        """Whether `name` is a module, such as torch.cuda, on the way to some rule."""
        return name in self._modules

    def leads_to_vendors_rule(self, imported: str) -> bool:
        """Vendors are the packages other than PyTorch that rules are about."""
        is_vendors = imported.partition(".")[0] in self.vendors
        return is_vendors and bool(self.for_name(imported) or self.leads_to_rules(imported))

    def for_call(self, name: str) -> Rule | None:
        """For a class that stays a class where it is named, and is called by a function."""
        return self._rule(self._constructors.get(name))

    def for_member(self, kind: Kind, name: str) -> Rule | None:
        return self._rule(self._members.get((kind, name)))


def _starts(name: str) -> list[str]:
    """`a.b.c`, `a.b` and `a`."""
    starts = [name]
    while "." in starts[-1]:
        starts.append(starts[-1].rpartition(".")[0])
    return starts


def _read(row: Row) -> Rule:
    name = row["name"].rpartition(".")[2]
    replacement = row["to"]
    if name != "*":
        if name.startswith("__") and name.endswith("__"):
            name = name.strip("_") + "_" * keyword.iskeyword(name.strip("_"))
        replacement = replacement.replace("$name", name)
    if row["unsupported"]:
        outcome = Outcome("unsupported", "unsupported-api", row["unsupported"], row["hint"])
    elif row["caveat"]:
        outcome = Outcome("caveat", "caveat", row["caveat"], row["hint"])
    else:
        message = f"converted to {replacement}" if replacement else "right as it stands"
        outcome = Outcome("converted", "converted", message)
    return Rule(row["name"], outcome.by_rule(row["id"]), replacement or None, row["is_users"])
