"""The manual agrees with itself, with its translation, and with what is installed."""

import re

import pytest

from docs.pages import DOCS, README, blocks, figures, links, prose, read, sections
from support.paths import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
TRANSLATED = [README, DOCS / "tutorial.md"]


def chinese(page):
    return page.with_suffix(".zh.md")


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in links(prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in sections(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_index_has_every_page():
    listed = set(links(sections(README)["documentation"]))
    assert listed == {f"docs/{page.name}" for page in DOCS.glob("*.md") if ".zh" not in page.name}


def test_each_figure_of_the_readme_is_in_the_section_that_it_links_to():
    """It may be rounded."""
    items = sections(README)["figures"].split("\n- ")[1:]
    assert items
    for item in items:
        places = (link.partition("#") for link in links(item))
        known = [
            float(figure)
            for path, _, anchor in places
            for figure in figures(sections(ROOT / path)[anchor])
            if figure.count(".") < 2
        ]
        for figure in figures(item):
            decimals = len(figure.partition(".")[2])
            assert figure in {f"{each:.{decimals}f}" for each in known}, f"{figure} in: {item}"


@pytest.mark.parametrize("page", TRANSLATED, ids=lambda page: page.name)
def test_the_translation_has_the_same_commands(page):
    assert blocks(chinese(page)) == blocks(page)


@pytest.mark.parametrize("page", TRANSLATED, ids=lambda page: page.name)
def test_each_part_of_the_translation_has_the_same_figures_code_and_links(page):
    def facts(page):
        return [
            sorted([*figures(part), *re.findall(r"`[^`]+`", part), *links(part)])
            for part in re.split(r"\n\n+|\n(?=- |\| )", prose(page).replace(".zh.md", ".md"))
        ]

    assert facts(chinese(page)) == facts(page)


def test_the_versions_that_are_called_tested_are_those_that_are_installed():
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", read(ROOT / "requirements.txt"), re.MULTILINE))
    table = sections(DOCS / "installing.md")["supported-versions"]
    tested = dict(re.findall(r"^\| `([\w-]+)` \|[^|]*\| (\S+) \|", table, re.MULTILINE))
    assert tested == {name: pins[name] for name in pins.keys() - {"numpy", "pip"}}
