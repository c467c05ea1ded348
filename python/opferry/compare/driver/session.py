"""The steps of one comparison, in their order."""

from __future__ import annotations

import fnmatch
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..calls import CONSTRUCTOR, OPERATOR, Name
from ..errors import CannotRunError
from ..settings import DEFAULT_SAMPLE, Criteria, Settings, Target, known_targets
from ..store import Store
from ..tree import IMPORT_FOLDERS, NATIVE_HEADERS, NATIVE_SOURCES, files_of, is_harness
from . import replays, running
from .building import built
from .processes import Python, find_python
from .progress import say
from .recording import Recording
from .report import Report
from .sources import Sources, label_of
from .worker import Worker

# glibc fills new memory with a byte that this chooses. A result that was never written then shows.
_POISON = "MALLOC_PERTURB_"


@dataclass(frozen=True)
class Plan:
    """The options of docs/compare.md."""

    cache: Path
    criteria: Criteria = field(default_factory=Criteria)
    source_python: str = "python3"
    target_python: str = "python3"
    target: str | None = None
    skipped: list[str] = field(default_factory=list)
    vary: bool = False
    allow_failure: bool = False
    timeout: int = 20
    max_bytes: int = 1 << 30
    sample: int = DEFAULT_SAMPLE


@dataclass
class Port:
    root: Path
    target: Target
    python: Python
    criteria: Criteria


class Session:
    def __init__(self, plan: Plan, scratch: Path) -> None:
        self.plan, self._scratch = plan, scratch
        self.store = Store(scratch / "recording", plan.max_bytes)

    def examine_port(self, root: Path) -> Port:
        target = _target_of(root, self.plan.target)
        remedy = f"install {target.requirement} and NumPy, or pass --target-python"
        python = find_python(self.plan.target_python, target.package, remedy)
        return Port(root.resolve(), target, python, self.plan.criteria)

    def load(self, file: Path) -> Recording:
        recording = Recording.load(file, self.store)
        for key, call in list(recording.calls.items()):
            if any(fnmatch.fnmatchcase(str(call.function), each) for each in self.plan.skipped):
                del recording.calls[key]
        return recording

    def record(self, root: Path, command: list[str]) -> Recording:
        plan, root = self.plan, root.resolve()
        remedy = "install PyTorch and NumPy, or pass --source-python"
        python = find_python(plan.source_python, "torch", remedy)
        with built(root, python, plan.cache, is_port=False) as tree:
            settings = Settings(
                tree,
                str(self.store.folder),
                command,
                max_bytes=plan.max_bytes // 2,  # The gradients, which come later, need the rest.
                sample=plan.sample,
                skipped=plan.skipped,
            )
            recording = running.record(python, settings, self._scratch, plan.allow_failure)
            calls, environment = recording.calls, {**running.EAGERLY, _POISON: "165"}
            with Worker(python, settings, self._scratch, environment) as worker:
                step = "repeating the calls on the original"
                replays.repeat_on_original(worker, calls, calls.values(), plan.timeout, step)
                if plan.vary:
                    varied = replays.variants(worker, calls.values(), plan.timeout)
                    replays.repeat_on_original(worker, calls, varied, plan.timeout, "varying them")
        recording.keep_within(plan.max_bytes, self.store)
        sources = Sources(root)
        for name in _names_in(recording):
            for is_gradient in (True, False) if not name.is_native else (False,):
                recording.places[label_of(name, is_gradient)] = sources.place_of(name, is_gradient)
        for call in (each for each in calls.values() if each.function.is_native):
            call.is_cpp = not recording.places[str(call.function)][0].endswith(".py")
        return recording

    def replay(self, recording: Recording, port: Port) -> Report:
        plan = self.plan
        renames = {**_renamed_package(recording, port, plan.criteria), **plan.criteria.renames}
        port.criteria = replace(plan.criteria, renames=renames)
        with built(port.root, port.python, plan.cache, is_port=True) as tree:
            folder, command = str(self.store.folder), recording.command
            settings = Settings(tree, folder, command, port.target.name, port.criteria)
            with Worker(port.python, settings, self._scratch, {_POISON: "166"}) as worker:
                verdicts = replays.replay_on_port(worker, recording.calls.values(), plan.timeout)
        sources = Sources(port.root)
        return Report(recording, verdicts, sources, renames, port.target.converts_python)


def _names_in(recording: Recording) -> set[Name]:
    """The functions, and the constructors that may be blamed for them."""
    calls = recording.calls.values()
    objects = [each for call in calls if call.inputs for each in call.inputs["objects"]]
    classes = {Name(**each["class"]) for each in objects if each["class"] and each["class"]["file"]}
    return {call.function for call in calls} | {replace(name, kind=CONSTRUCTOR) for name in classes}


def _target_of(port: Path, name: str | None) -> Target:
    """The one named, or else the one that most of the port's files import or include."""
    targets = known_targets()
    if name is not None:
        if found := [each for each in targets if each.name == name]:
            return found[0]
        choices = ", ".join(each.name for each in targets)
        raise CannotRunError(f"unknown target '{name}'; choose from: {choices}")
    use = r'(?m)^[ \t]*(?:(?:import|from) {0.package}\b|#[ \t]*include[ \t]*["<]{0.cpp_name}/)'
    uses = {each: re.compile(use.format(each).encode()) for each in targets}
    counts: Counter[Target] = Counter()
    for file in files_of(port):
        is_code = file.endswith((".py", *NATIVE_SOURCES, *NATIVE_HEADERS))
        if is_code and not is_harness(file) and (port / file).is_file():
            text = (port / file).read_bytes()
            counts.update(each for each in targets if uses[each].search(text))
    return max(targets, key=lambda each: (counts[each], each.is_default))


def _renamed_package(recording: Recording, port: Port, criteria: Criteria) -> dict[str, str]:
    """A port made by hand often has its framework's name where the original has "torch"."""
    names = (call.function for call in recording.calls.values())
    tops = {n.module.partition(".")[0] for n in names if n.kind != OPERATOR and not n.is_script}
    homes = [port.root / folder for folder in IMPORT_FOLDERS]
    present = {path.name.partition(".")[0] for home in homes for path in home.glob("*")}
    renames = {}
    for old in sorted(tops - present - criteria.renames.keys()):
        if (new := re.sub("(py)?torch", port.target.package, old)) in present:
            say(f"taking {new} for the port of {old}")
            renames[old] = new
    return renames
