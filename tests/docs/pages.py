"""Reading the manual's Markdown."""

import re
from pathlib import Path
from typing import NamedTuple

from support.paths import ROOT

DOCS = ROOT / "docs"
README = ROOT / "README.md"

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(#+) (.*)\n", re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str


def read(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def blocks(page: Path) -> list[Block]:
    return [Block(*found) for found in _BLOCK.findall(read(page))]


def prose(page: Path) -> str:
    """The page without its blocks of code."""
    return _BLOCK.sub("", read(page))


def links(text: str) -> list[str]:
    """Those within the checkout."""
    text = re.sub(r"`[^`\n]*`", "code", text)
    return [each for each in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in each]


def sections(page: Path) -> dict[str, str]:
    """The text under each heading, with its subsections, by anchor. The whole has an empty one."""
    text = prose(page)
    headings = list(_HEADING.finditer(text))
    found = {"": text}
    for index, heading in enumerate(headings):
        ends = (each.start() for each in headings[index + 1 :] if len(each[1]) <= len(heading[1]))
        anchor = re.sub(r"[^\w -]", "", heading[2].lower()).replace(" ", "-")
        found.setdefault(anchor, text[heading.end() : next(ends, len(text))])
    return found


def figures(text: str) -> list[str]:
    """The numbers that stand by themselves, unlike those of float32 and H200."""
    text = re.sub(r"\]\([^)]*\)", "]", text)
    found = re.findall(r"(?<![A-Za-z\d_.,])\d+(?:,\d{3})*(?:\.\d+)*", text)
    return [each.replace(",", "") for each in found]
