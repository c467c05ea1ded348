"""Plants faults in one port, one at a time, and judges what `opferry compare` says of each."""

import contextlib
import itertools
import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from compare.planting.faults import KINDS, Fault
from compare.running import Comparison, compare

NAMED, HARMLESS, MISSED, MISNAMED = "named", "changes no result", "MISSED", "MISNAMED"


@dataclass(frozen=True)
class Subject:
    port: Path
    recording: Path
    clean: Comparison  # With no fault.
    # Runs the project's own program on the port, with no opferry, and tells whether it changed.
    changes_result: Callable[[Mapping[str, str]], bool]
    environment: Mapping[str, str]

    def reached(self, faults: Sequence[Fault]) -> list[Fault]:
        """Those in a function that is compared. For a lost error or write, it must have one."""
        calls = [each for each in self.clean.report["calls"] if each["verdict"] == "same"]
        by_name = {call["function"]: [] for call in calls}
        for call in calls:
            by_name[call["function"]].append(call)

        def is_reached(fault: Fault) -> bool:
            own = [c for name, group in by_name.items() if is_named(fault, name) for c in group]
            return any(call["raises"] or fault.kind != "lost error" for call in own)

        return list(filter(is_reached, faults))

    def verdict_on(self, fault: Fault) -> tuple[str, str]:
        """Also gives the function that was named."""
        environment = {**self.environment, "PLANTED_FAULT": fault.switch}
        with self._planted(fault):
            result = compare(self.recording, self.port, status=None, env=environment)
            assert result.status in (0, 1), result.stderr
            if result.status == 0:
                return MISSED if self.changes_result(environment) else HARMLESS, ""
        named = result.report["differences"][0]["function"]
        return NAMED if is_named(fault, named) else MISNAMED, named

    @contextlib.contextmanager
    def _planted(self, fault: Fault) -> Iterator[None]:
        if fault.edited is None:
            yield
            return
        path = self.port / fault.file
        text = path.read_text()
        path.write_text(fault.edited())
        try:
            yield
        finally:
            path.write_text(text)


def is_named(fault: Fault, function: str) -> bool:
    """An autograd function is one call, whose two halves only its caller tells apart."""

    def whole(name: str) -> str:
        return re.sub(r"\.(backward|setup_context)$", ".forward", name)

    if fault.language == "C++":
        return bool(re.search(rf"(::|^[\w.]*(_C|_backend|_cpu|Cpp)\.){fault.function}$", function))
    module = fault.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return f".{module}.{whole(fault.function)}".endswith(f".{whole(function)}")


def drawn(faults: Sequence[Fault], seed: object) -> Iterator[Fault]:
    """In a seeded order that takes each language and kind in turn."""
    generator = random.Random(str(seed))
    piles = [
        [each for each in faults if (each.language, each.kind) == pair]
        for pair in itertools.product(("C++", "Python"), KINDS)
    ]
    for pile in (*piles, piles):
        generator.shuffle(pile)
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*piles)))
