"""From a verdict on each call to the report, with the innermost call that differs first."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from ..calls import Call, Json, Name
from .recording import Place, Recording
from .sources import NOWHERE, Sources, label_of, member_of

_SHOWN_ITEMS = 8


@dataclass
class Finding:
    """A call that differs."""

    function: str
    file: str  # In the port.
    line: int
    kind: str
    message: str
    error: Json  # The fields of comparator.Error, for a difference in values.
    original: Json  # Its file and line there.
    call: str
    arguments: str
    variant: str
    is_innermost: bool  # No call that it made differs.
    more: list[str]  # The call's other differences.
    script: str = ""


class Report:
    def __init__(
        self,
        recording: Recording,
        verdicts: Mapping[str, Json],
        port: Sources,
        renames: Mapping[str, str],
        has_python: bool,
    ) -> None:
        self._recording, self._port, self._renames = recording, port, renames
        self._calls = recording.calls
        self._verdicts: dict[str, Json] = {
            key: {"reason": call.reason} if call.reason else verdicts[key]
            for key, call in self._calls.items()
        }
        self._place_in_port = functools.cache(port.place_of)
        differing = [call for call in self._calls.values() if self._verdict_on(call) == "different"]
        self._differing_functions = {str(call.function) for call in differing}
        self._heights: dict[str, int] = {}
        differing.sort(key=lambda call: (self._height(call), bool(call.variant)))
        self.differences = list(map(self._finding, differing))

        counts = Counter(map(self._verdict_on, self._calls.values()))
        self.summary = {"calls": len(self._calls)}
        self.summary |= {name: counts[name] for name in ("same", "different", "not_compared")}
        self.passed_over = recording.passed_over
        self.not_compared = Counter(
            (verdict["reason"], str(self._calls[key].function))
            for key, verdict in self._verdicts.items()
            if "reason" in verdict
        )
        self.never_called = list(self._never_called(has_python))

    def to_json(self) -> Json:
        return {
            "schema": 1,
            "summary": self.summary,
            "differences": list(map(asdict, self.differences)),
            "not_compared": [
                {"function": function, "reason": reason, "calls": count}
                for (reason, function), count in self.not_compared.items()
            ],
            "never_called": [
                {"function": function, "file": file, "line": line}
                for function, (file, line) in self.never_called
            ],
            "passed_over": self.passed_over,
            "calls": [
                {
                    "id": key,
                    "function": str(call.function),
                    "arguments": _arguments(call),
                    "variant": call.variant,
                    "raises": not call.reason and call.has_raised,
                    "verdict": self._verdict_on(call),
                    "reason": self._verdicts[key].get("reason", ""),
                    "error": self._verdicts[key].get("error"),
                    "inner": [each for each in call.inner if each in self._calls],
                }
                for key, call in self._calls.items()
            ],
        }

    def _verdict_on(self, call: Call) -> str:
        verdict = self._verdicts[call.id]
        return (
            "not_compared"
            if "reason" in verdict
            else "different"
            if verdict["differences"]
            else "same"
        )

    def _height(self, call: Call) -> int:
        """How many levels of calls that differ lie below this one."""
        if call.id not in self._heights:
            self._heights[call.id] = 0  # A call may make one that is just like it.
            inner = [
                self._calls[key] for key in call.inner if key in self._calls and key != call.id
            ]
            heights = [
                self._height(each) + (self._verdict_on(each) == "different") for each in inner
            ]
            # An inner call that was not compared is suspect if other calls of its function differ.
            unseen = {
                str(each.function) for each in inner if self._verdict_on(each) == "not_compared"
            }
            suspects = (unseen | set(call.more_inner)) - {str(call.function)}
            self._heights[call.id] = max(
                [*heights, int(bool(suspects & self._differing_functions))]
            )
        return self._heights[call.id]

    def _finding(self, call: Call) -> Finding:
        verdict = self._verdicts[call.id]
        first, *more = verdict["differences"]
        name = Name(**verdict["blamed"]) if "blamed" in verdict else call.function
        is_gradient = first["kind"] == "gradient"
        label = label_of(name, is_gradient)
        file, line = self._place_in_port(name.renamed(self._renames), is_gradient)
        original = self._recording.places.get(label, NOWHERE)
        return Finding(
            function=label,
            file=file,
            line=line,
            kind=first["kind"],
            message=", ".join(filter(None, [verdict.get("note"), first["message"]])),
            error=first["error"],
            original=dict(zip(("file", "line"), original)),
            call=call.id,
            arguments=_arguments(call),
            variant=call.variant,
            is_innermost=self._height(call) == 0,
            more=[each["message"] for each in more],
        )

    def _never_called(self, has_python: bool) -> Iterator[tuple[str, Place]]:
        """Neither in a replay, nor by the command in the original."""
        names = {call.function.renamed(self._renames) for call in self._calls.values()}
        called = {(name.file, name.path + member_of(name, False)) for name in names}
        entered = {tuple(place) for v in self._verdicts.values() for place in v.get("entered", ())}
        for each in self._port.python_functions() if has_python else ():
            if (each.file, each.first_line) not in entered and (each.file, each.name) not in called:
                module = each.file.removeprefix("src/")[:-3].removesuffix("/__init__")
                yield f"{module.replace('/', '.')}.{each.name}", (each.file, each.line)
        bound = {part for name in names if name.is_native for part in name.path.split(".")}
        for each in self._port.bindings:
            if each.name not in bound:
                bound.add(each.name)
                yield each.name, (each.file, each.line)


def _arguments(call: Call) -> str:
    """In short, for a reader."""

    def brief(value: Json) -> str:
        if isinstance(value, list):
            rest = ["..."] if len(value) > _SHOWN_ITEMS else []
            return f"[{', '.join([*map(brief, value[:_SHOWN_ITEMS]), *rest])}]"
        if not isinstance(value, dict):
            return repr(value)[:40]
        [(tag, body)] = value.items()
        if tag == "tensor":
            tensor = call.inputs["tensors"][body]
            return f"{tensor['dtype']}{tensor['shape']}"
        if tag in ("tuple", "size"):
            return f"({brief(body)[1:-1]})"
        return str(body) if tag in ("dtype", "device") else f"<{tag}>"

    if call.inputs is None:
        return ""
    positional = zip(call.inputs["labels"], call.inputs["args"])
    words = [brief(value) for label, value in positional if label not in ("self", "cls")]
    return ", ".join(words + [f"{name}={brief(v)}" for name, v in call.inputs["kwargs"].items()])
