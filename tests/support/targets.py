"""The targets as their target.yaml files describe them."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from support.paths import ROOT

TARGETS = sorted(path.parent.name for path in ROOT.glob("targets/*/target.yaml"))


@functools.cache
def description(target: str) -> dict[str, Any]:
    return yaml.safe_load((ROOT / "targets" / target / "target.yaml").read_bytes())


def _folders(target: str, key: str) -> list[Path]:
    return [(ROOT / "targets" / target / name).resolve() for name in description(target)[key]]


def rule_folders(target: str) -> list[Path]:
    return _folders(target, "rules")


def runtime_roots(target: str = "paddle") -> list[Path]:
    """The checkout's include roots for a target, for code that has no opferry_runtime/ copy."""
    return _folders(target, "layers")


def runtime_sources(roots: Iterable[Path], *, with_cuda: bool = False) -> list[Path]:
    """What must be compiled into a module, of the runtime that lies under `roots`."""
    on_gpu = ["bare/*.cpp", "target/*.cpp", "target/*.cu", "ops/*.cu"] if with_cuda else []
    patterns = ["module/*.cpp", *on_gpu]
    return [path for root in roots for each in patterns for path in root.glob(f"opferry/{each}")]
