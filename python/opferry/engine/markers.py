"""The comments that an earlier conversion put above what it could not convert.

`check` does not ask the target's own converter, and does not look at methods in a finished port.
So without these it would pass a use that is known to be unsupported.
"""

import re
from typing import NamedTuple

from opferry.engine.context import Context
from opferry.syntax.script import Script
from opferry.text.findings import unsupported
from opferry.text.patterns import deferred_pattern
from opferry.text.span import Span

_MARKER = deferred_pattern(r"# opferry: unsupported (.+?);")
_CODE = deferred_pattern(r"\S")
_MEMBER_PREFIX = "torch.Tensor."
_MARKED = unsupported(
    "an earlier conversion marked this use", "port it by hand, then delete the marker", "marked"
)


class Marker(NamedTuple):
    api: str
    statement: Span


def markers_in(script: Script) -> list[Marker]:
    return [
        Marker(marker[1], script.logical_line(code.start()))
        for marker in _MARKER.finditer(script.document.text)
        if script.code[marker.start()] != "#"  # Else it is in a string.
        and (code := _CODE.search(script.code, marker.end()))
    ]


def report_marked_uses(context: Context) -> None:
    """Those that are still there, and that nothing else has found unsupported or converted."""
    script, reports = context.script, context.script.document.reports
    if not (markers := set(markers_in(script))):
        return
    reported = set()
    for index, report in enumerate(reports):
        marker = Marker(report.api, script.logical_line(report.name.start))
        reported.add(marker)
        if marker in markers and report.outcome.code == "delegated":
            reports[index] = report._replace(outcome=_MARKED)
    for api, statement in sorted(markers - reported):
        member = re.compile(rf"\.\s*({re.escape(api.removeprefix(_MEMBER_PREFIX))})\b")
        found = member.search(script.code, *statement) if api.startswith(_MEMBER_PREFIX) else None
        if found and not context.skips(name := Span(*found.span(1))):
            script.report(name, api, _MARKED, mark=False)
