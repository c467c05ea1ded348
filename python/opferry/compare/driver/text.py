"""The report as it is printed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from .report import Finding, Report

_SHOWN = 20  # Of any list. The JSON report has all.
_SHOWN_IN_A_LINE = 5


def render(report: Report) -> str:
    parts = (_differences(report.differences), _not_compared(report), _never_called(report))
    lines = [line for part in parts for line in part]
    counts = report.summary
    lines.append(
        f"{counted(counts['calls'], 'call')}: {counts['same']} the same, "
        f"{counts['different']} different, {counts['not_compared']} not compared"
        + (f"; {report.passed_over} more were repeats or not sampled" if report.passed_over else "")
    )
    return "".join(f"{printable(line)}\n" for line in lines)


def printable(line: str) -> str:
    """Names and messages come from the project, and must not steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def first_of_each_cause(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for each in (each for each in findings if each.is_innermost or each is findings[0]):
        first.setdefault(each.function, each)
    return list(first.values())[:_SHOWN]


def _differences(findings: Sequence[Finding]) -> Iterator[str]:
    counts = Counter(each.function for each in findings)
    for each in first_of_each_cause(findings):
        calls = counted(counts.pop(each.function), "call")
        yield f"{each.function} differs ({each.kind}), in {calls}"
        yield f"  {each.message}"
        yield from (f"  {message}" for message in each.more[:2])
        varied = f" (varied: {each.variant})" if each.variant else ""
        yield f"  arguments  {each.arguments or 'none'}{varied}"
        yield f"  original   {_place(each.original['file'], each.original['line'])}"
        yield f"  port       {_place(each.file, each.line)}"
        if each.script:
            yield f"  reproduce  {each.script}"
        yield ""
    if counts:
        yield f"Callers that differ too: {_listed(list(counts), _SHOWN)}"
        yield ""


def _not_compared(report: Report) -> Iterator[str]:
    by_reason: dict[str, Counter[str]] = {}
    for (reason, function), count in report.not_compared.items():
        by_reason.setdefault(reason, Counter())[function] = count
    if by_reason:
        yield "Not compared:"
        for reason in sorted(by_reason, key=lambda each: -sum(by_reason[each].values()))[:_SHOWN]:
            yield f"  {counted(sum(by_reason[reason].values()), 'call')}: {reason}"
            yield f"    {_listed(list(by_reason[reason]), _SHOWN_IN_A_LINE)}"
        if len(by_reason) > _SHOWN:
            yield f"  and for {len(by_reason) - _SHOWN} more reasons, which --report lists"
        yield ""


def _never_called(report: Report) -> Iterator[str]:
    if found := report.never_called:
        yield f"Nothing called {counted(len(found), 'function')} of the port:"
        yield from (f"  {function}  {_place(*place)}" for function, place in found[:_SHOWN])
        if len(found) > _SHOWN:
            yield f"  and {len(found) - _SHOWN} more, which --report lists"
        yield ""


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if file else "its source was not found"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
