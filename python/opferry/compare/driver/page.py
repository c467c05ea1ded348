"""The report as one HTML page, from the files in python/opferry/page."""

from __future__ import annotations

import json
from pathlib import Path

from ..calls import Json

_FILES = Path(__file__).parents[2] / "page"
_MARK = b'<meta name="generator" content="opferry">'


def render(report: Json, name: str) -> str:
    def text(file: str) -> str:
        return (_FILES / file).read_text("utf-8")

    # With no `<` left in it, nothing can end the element or start a comment in it.
    data = json.dumps({**report, "name": name}).replace("<", "\\u003c")
    page = text("page.html").replace("{{style}}", text("page.css"))
    page = page.replace("{{script}}", text("elements.js") + text("comparison.js"))
    return page.replace("{{data}}", f'<script type="application/json" id="report">{data}</script>')


def may_replace(path: Path) -> bool:
    """`--html *.py` names a source as the page, and must not cost its owner that source."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        start = file.read(1000)
    return _MARK in start or (not start and path.suffix != ".py")
