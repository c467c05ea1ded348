"""What a recording says about one call. All of it is plain data, which JSON can hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

Json = Any

# The kinds of Name.
PYTHON = "python"
CLASS_METHOD = "class method"  # Its first argument is the class.
CONSTRUCTOR = "constructor"
AUTOGRAD = "autograd function"
COMPILED = "compiled"
OPERATOR = "operator"
FRAMEWORK = "framework"  # PyTorch's own, such as nn.Linear.

# Functions of `torch` that projects pass around as activations, beside those of nn.functional.
ELEMENTWISE = ("abs", "cos", "exp", "log", "relu", "sigmoid", "sin", "sqrt", "tanh")


@dataclass(frozen=True)
class Name:
    """Where to find a function or a class, in the original and in the port."""

    kind: str
    module: str  # Of an operator, its namespace.
    path: str  # Within the module.
    # From the project's root. Of compiled code, the Python file that builds or uses it, if needed.
    file: str = ""
    is_script: bool = False  # The file is run, not imported.

    def __str__(self) -> str:
        if self.kind == OPERATOR:
            return f"{self.module}::{self.path}"
        member = {CONSTRUCTOR: ".__init__", AUTOGRAD: ".forward"}.get(self.kind, "")
        return f"{self.module}.{self.path}{member}"

    @property
    def is_native(self) -> bool:
        return self.kind in (COMPILED, OPERATOR)

    def renamed(self, renames: Mapping[str, str]) -> Name:
        """What a port calls it. A rename is of a package, a module, or something in a module."""
        whole = f"{self.module}.{self.path}"
        for pair in sorted(renames.items(), key=lambda each: -len(each[0])):
            old, new = (each.replace("::", ".") for each in pair)
            if f"{self.module}.".startswith(f"{old}."):
                file = self.file.replace(old.replace(".", "/"), new.replace(".", "/"), 1)
                return replace(self, module=new + self.module[len(old) :], file=file)
            if f"{whole}.".startswith(f"{old}."):
                module, *path = new.rsplit(".", old.count(".") - self.module.count("."))
                moved = replace(self, module=module, path=".".join(path) + whole[len(old) :])
                return moved if module == self.module else replace(moved, file="", is_script=False)
        return self


@dataclass
class Call:
    id: str  # The same for calls with the same function and inputs.
    function: Name
    inputs: Json = None  # As recorder/encoder.py writes them.
    # The members to look at afterwards, each by its object's number, -1 for the result, and path.
    watched: list[tuple[int, str]] = field(default_factory=list)
    outcome: Json = None  # As outcome.py packs it.
    reason: str = ""  # Why it cannot be compared.
    seconds: float = 0.0
    is_direct: bool = False  # The command made it, and none of the project's functions.
    is_cpp: bool = False  # An operator may also be written in Python.
    variant: str = ""  # How it differs from the call that it was made from.
    inner: list[str] = field(default_factory=list)  # The ids of the calls that it made.
    more_inner: list[str] = field(default_factory=list)  # Functions with more calls than those.

    @property
    def has_raised(self) -> bool:
        return isinstance(self.outcome["result"], dict) and "raised" in self.outcome["result"]

    def to_json(self) -> Json:
        return {**vars(self), "function": vars(self.function)}

    @classmethod
    def from_json(cls, fields: Json) -> Call:
        return cls(**{**fields, "function": Name(**fields["function"])})

    def leave_out(self, reason: str) -> None:
        self.reason, self.inputs, self.outcome, self.watched = reason, None, None, []
