"""What the driver tells the processes that it starts."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .tree import Tree

VARIABLE = "OPFERRY_COMPARE_SETTINGS"  # Names the file that holds them.
DEFAULT_SAMPLE = 200
PACKAGE_FOLDER = Path(__file__).resolve().parents[2]  # Where `import opferry` finds us.


@dataclass(frozen=True)
class Target:
    """The keys of a target.yaml that matter here."""

    name: str
    package: str
    cpp_name: str
    requirement: str
    converts_python: bool
    is_default: bool


def known_targets() -> list[Target]:
    return [
        Target(**each) for each in json.loads(Path(__file__).with_name("targets.json").read_text())
    ]


@dataclass
class Criteria:
    """What the user has said about how to compare."""

    rtol: dict[str, float] = field(default_factory=dict)  # By dtype.
    atol: dict[str, float] = field(default_factory=dict)
    strides: bool = False
    renames: dict[str, str] = field(default_factory=dict)  # What the port calls things.


@dataclass
class Settings:
    tree: Tree
    folder: str  # Of the recording.
    command: list[str]
    target: str = ""  # Empty in the original.
    criteria: Criteria = field(default_factory=Criteria)
    max_bytes: int = 0
    sample: int = 0
    skipped: list[str] = field(default_factory=list)  # Patterns of functions.

    def save(self, path: Path) -> dict[str, str]:
        """Gives what to add to the environment."""
        path.write_text(json.dumps(asdict(self)))
        return {VARIABLE: str(path), "PYTHONDONTWRITEBYTECODE": "1"}

    @classmethod
    def load(cls, path: str) -> Settings:
        fields = json.loads(Path(path).read_text())
        parts = {"tree": Tree(**fields["tree"]), "criteria": Criteria(**fields["criteria"])}
        return cls(**{**fields, **parts})


def split_command(command: list[str]) -> tuple[list[str], list[str]]:
    """Python's own options, and the rest, which starts with a script, -m or -c."""
    position = 0
    while position < len(command) and command[position].startswith("-"):
        letters = command[position][1:].lstrip("bBdEiIOPqsSuvx")
        if letters[:1] in ("m", "c"):
            break
        position += 2 if letters in ("W", "X", "-check-hash-based-pycs") else 1
    return command[:position], command[position:]


def script_arguments(command: list[str]) -> list[str]:
    """What the command's script had in sys.argv, which it may read as it loads."""
    rest = split_command(command)[1] or [""]
    return (rest[1:] or [""]) if rest[0] == "-m" else rest
