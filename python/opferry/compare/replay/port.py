"""Replays calls on the port, where PyTorch cannot be imported, and gives a verdict on each."""

from __future__ import annotations

import importlib
import math
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from types import FrameType
from typing import Any

from opferry import RUNTIME

from ..calls import CONSTRUCTOR, FRAMEWORK, Call, Json, Name
from ..comparator import Difference
from ..errors import IncomparableError, last_words
from ..judging import judge
from ..outcome import Outcome, tracebacks
from ..settings import Settings, known_targets
from ..store import Store
from . import stability
from .finder import Finder, MissingError, UnimportableError
from .running import Run, Runner, UnreadableError


class _WithoutPyTorch:
    """Stands in for one of Python's finders."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def find_spec(self, name: str, *more: Any) -> Any:
        is_hidden = name.partition(".")[0] == "torch" or not hasattr(self._finder, "find_spec")
        return None if is_hidden else self._finder.find_spec(name, *more)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)


class Port:
    def __init__(self, settings: Settings, on_call: Callable[[], None]) -> None:
        sys.meta_path[:] = map(_WithoutPyTorch, sys.meta_path)
        [target] = [each for each in known_targets() if each.name == settings.target]
        side = importlib.import_module(f"opferry.compare.{target.package}_side").SIDE
        self._tree, self._criteria = settings.tree, settings.criteria
        self._tree.enter()
        finder = Finder(side, self._tree, self._criteria.renames, target.converts_python)
        self.runner = Runner(side, self._tree, finder, Store(settings.folder), on_call)
        self._is_converted = Path(self._tree.root, RUNTIME).is_dir()
        self._entered: set[tuple[str, int]] = set()
        self._told: set[tuple[str, int]] = set()

    def answer(self, request: Json) -> Json:
        sys.settrace(self._note_entry)
        try:
            verdict = self.verdict(Call.from_json(request["call"]))
        finally:
            sys.settrace(None)
        new, self._told = self._entered - self._told, set(self._entered)
        files = {path: self._tree.relative(path) for path in {path for path, _ in new}}
        return {**verdict, "entered": [(files[path], line) for path, line in new if files[path]]}

    def _note_entry(self, frame: FrameType, event: str, argument: object) -> None:
        self._entered.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))

    def verdict(self, call: Call) -> Json:
        """Has `differences`, or the `reason` why there is no verdict."""
        try:
            return self._compared(call)
        except MissingError as error:
            return {**self._on_missing(call, error), "is_missing": True}
        except UnimportableError as error:
            cause = error.__cause__ or error
            problem = f"{error} does not load{self._place_of(cause)}: {last_words(cause)}"
            needs_pytorch = isinstance(cause, ImportError) and cause.name == "torch"
            if call.function.is_script and needs_pytorch and not self._is_converted:
                return {"reason": f"the port's {call.function.file} still needs PyTorch"}
            return _failure("import", problem)
        except UnreadableError as error:
            return _failure("structure", f"what it leaves cannot be read: {error}")
        except IncomparableError as error:
            return {"reason": str(error)}
        except Exception as error:
            self.runner.side.synchronize()  # After a kernel's failure, this ends the process.
            return {"reason": f"it cannot be replayed on the port: {last_words(error)}"}

    def _on_missing(self, call: Call, error: MissingError) -> Json:
        """A port made by hand is free to arrange its insides, and its compiled code, otherwise."""
        name = call.function
        if call.is_direct and not name.is_script and (self._is_converted or not name.is_native):
            return _failure("missing", f"the command calls it, but in the port {error}")
        return {"reason": "the port has no such function; see --rename"}

    def _compared(self, call: Call) -> Json:
        expected = Outcome.unpack(call.outcome, self.runner.store)
        # The conversion promises PyTorch's strides in C++, and only there.
        strides = self._criteria.strides or (self._is_converted and call.is_cpp)
        run = self.runner.run(call)
        judgement = judge(call, expected, run.outcome, self._criteria, strides)
        found = judgement.differences
        verdict: Json = {"error": _finite(judgement.largest_error)}
        if run.error is not None:
            self.runner.side.synchronize()
            if found:
                found[0] = replace(found[0], problem=found[0].problem + self._place_of(run.error))
        errors = judgement.gradient_errors
        if 0 < len(found) == len(errors) and stability.is_rounding(
            self.runner, call, run.outcome, errors
        ):
            return {"reason": stability.REASON}
        if found and run.odd_settings:
            mended = self.runner.run(call, mend_settings=True).outcome
            if not judge(call, expected, mended, self._criteria, strides).differences:
                verdict |= _blame_constructor(call, run)
        return {**verdict, "differences": list(map(_to_json, found))}

    def _place_of(self, error: BaseException) -> str:
        """The last line of the port's that the exception passed."""
        places = [(t.tb_frame.f_code.co_filename, t.tb_lineno) for t in tracebacks(error)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "<none>", error.lineno or 0))
        own = [(file, line) for path, line in places if (file := self._tree.relative(path))]
        return f" at {own[-1][0]}:{own[-1][1]}" if own else ""


def _blame_constructor(call: Call, run: Run) -> Json:
    """With the original's settings the call is the same, so the fault is where they were made."""
    (number, path), (wanted, found) = next(iter(run.odd_settings.items()))
    record = call.inputs["objects"][number]
    if record["made_from"] is None or record["class"]["kind"] == FRAMEWORK:
        return {}
    constructor = replace(Name(**record["class"]), kind=CONSTRUCTOR)
    note = f"it sets {path} to {found!r} and not {wanted!r}, so in {call.function}"
    return {"blamed": vars(constructor), "note": note}


def _failure(kind: str, message: str) -> Json:
    return {"differences": [{"kind": kind, "message": message, "error": None}]}


def _to_json(difference: Difference) -> Json:
    error = difference.error and {k: _finite(v) for k, v in asdict(difference.error).items()}
    return {"kind": difference.kind, "message": str(difference), "error": error}


def _finite(number: float) -> float | None:
    """JSON has no infinity."""
    return number if math.isfinite(number) else None
