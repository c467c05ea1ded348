"""The page of a conversion, in a real browser."""

import json
import sys

import pytest

from report.sample import SAMPLE, TORCH, write_files
from support import ROOT, convert, run, run_opferry

IMPORT_EACH = """
import importlib, sys
for path in sys.argv[1:]:
    try:
        importlib.import_module(path[:-3].removesuffix("/__init__").replace("/", "."))
    except Exception:
        print(path)
"""
MARKUP = """</script><img src=x onerror="window.ran=1"><!--<script>'{{data}}{{script}}&lt;"""


@pytest.fixture
def page(sample):
    return sample.output.with_name("page.html")


def section(title):
    """A script for the cells of the table under that heading."""
    return f"""[...[...document.querySelectorAll("section")]
        .find((each) => each.querySelector("h2")?.textContent.endsWith({json.dumps(title)}))
        .querySelectorAll("tbody tr")].map((row) => [...row.cells].map((cell) => cell.innerText))"""


def test_the_overview_counts_by_folder_and_by_cause(browser, page, sample):
    browser.open(page)
    folders = {row[0].strip("▸▾"): row[2:] for row in browser.evaluate(section("by folder"))}
    assert folders["tools/"] == ["1", "30", "\N{EN DASH}", "1 of 1"]
    assert folders["stopped/"][-1] == "1 of 12"
    causes = browser.evaluate(section("causes"))
    assert sum(int(row[3]) for row in causes) == len(
        sample.findings("caveat", "unsupported", "unanalysed")
    )
    assert (causes[0][1].split()[0], causes[0][3:]) == ("torchvision", ["3", "3", "5"])
    browser.click("a.chip", "Sort by count")
    counts = [int(row[3]) for row in browser.evaluate(section("causes"))]
    assert counts[:2] == [30, 26]
    assert counts == sorted(counts, reverse=True)


def test_the_modules_that_it_calls_stopped_are_those_that_fail_to_import(browser, page, sample):
    browser.open(page, "view=modules&part=library")
    states = {row[1]: row[0] for row in browser.evaluate(section("modules"))}
    assert states.keys() == {name for name in SAMPLE if name.startswith("shapes/")}
    path = f"{ROOT / 'tests/support/without_torch'}:{sample.output}"
    failing = run([sys.executable, "-Bc", IMPORT_EACH, *states], env={"PYTHONPATH": path}).stdout
    assert {name for name, state in states.items() if state == "stopped"} == set(failing.split())
    steps = [row[-1] for row in browser.evaluate(section("a port that imports"))]
    assert (steps[0], steps[1], steps[-1]) == ("10 of 21", "15 of 21", "21 of 21")


def test_the_filters_narrow_each_view(browser, page):
    def files():
        return browser.texts(".files a small")

    browser.open(page)
    browser.click("section a", "torch.manual_seed")
    assert files() == ["shapes/", "tests/"]
    browser.click("a.chip", "Tests and examples")
    assert files() == ["tests/"]
    assert browser.texts(".finding code") == ["torch.manual_seed"]
    browser.open(page, "view=files")
    browser.type("_SLEEP")
    assert files() == ["tests/"]
    browser.open(page, "view=files&folder=shapes/free")
    browser.click("a.chip", "Fails when run")
    assert files() == ["shapes/free/"] * 2
    browser.type("no such thing")
    assert "Nothing here matches" in browser.texts("main")[0]


def test_both_sides_are_whole_and_each_finding_is_in_its_place(browser, page, sample):
    name = "shapes/stopped/called.py"
    browser.open(page, f"view=files&lines=whole&search={name}")
    rows = browser.rows(".source tbody tr")
    lines = [row for row in rows if len(row) == 4]
    assert [row[1] for row in lines if row[0]] == SAMPLE[name].splitlines()
    assert [row[3] for row in lines if row[2]] == (sample.output / name).read_text().splitlines()
    assert browser.texts("mark.blocks") == ["torch.xpu.device_count"]
    assert rows[-2][1] == SAMPLE[name].splitlines()[-1]
    assert "_unsupported.torch.xpu" in rows[-2][3]
    assert rows[-1][0].startswith("Stops an import torch.xpu.device_count")


def test_names_and_code_stay_text_whatever_their_bytes(browser, tmp_path):
    name = f"{MARKUP.replace('/', '')}.py"
    line = f"text = '''{MARKUP}\U0001f600\u202e'''; torch.xpu.synchronize()"
    files = {
        f"<b>/{name}": f"{TORCH}{line}\n# opferry: ignore {MARKUP}\n",
        "latin.py": b"# coding: latin-1\nimport torch\ns = '\xe9\xff\xf0'; torch.manual_seed(1)\n",
        b"</script>\xff\xc0.cpp": b"// \xff</script>\n#include <missing\xc0.h>\nat::Tensor t;\n",
        "run.sh": f"python -c 'import torch' # {MARKUP}\n",
    }
    source, page = write_files(tmp_path / "<i>&amp;", files), tmp_path / "page.html"
    run_opferry("check", source, "--html", page, "--format", "json", status=1)
    page.read_text("utf-8")
    for view in ["", "view=modules", *(f"view=files&lines=whole&file={i}" for i in range(4))]:
        browser.open(page, view)
        assert browser.texts("h1") == ["<i>&amp;"]
        assert browser.evaluate("[window.ran, document.images.length]") == [None, 0]
        assert browser.errors == []
    listed = browser.texts(".files span:has(small)")  # Each name, and then its folder.
    assert {f"{name}<b>/", "script>\ufffd\ufffd.cpp</"} <= set(listed)
    browser.open(page, "view=files&lines=whole&search=onerror")
    assert line.replace("\u202e", "\ufffd") in browser.texts(".source .text")
    assert "torch.xpu.synchronize" in browser.texts("mark")
    browser.open(page, "view=files&search=latin")
    assert "torch.manual_seed" in browser.texts("mark")


def test_a_project_with_no_findings_has_a_page(browser, tmp_path):
    source, page = write_files(tmp_path / "in", {"notes.txt": "none"}), tmp_path / "page.html"
    run_opferry("convert", source, "--in-place", "--html", page)
    for view in ("modules", "files", "nowhere&cause=length&effect=map&file=9&lines=toString"):
        browser.open(page, f"view={view}")
        assert browser.errors == []
    assert browser.texts(".tiles strong") == ["100%", "0 causes", "0 causes"]


def test_a_page_replaces_only_an_earlier_one_and_is_no_finding(tmp_path):
    source = write_files(tmp_path / "in", {"a.py": TORCH, "index.html": "<p>ours"})
    for name in ("a.py", "index.html"):
        refusal = run_opferry("check", source, "--html", source / name, status=2).stderr
        assert "right after --html" in refusal
    both = ["--html", tmp_path / "x", "--report", tmp_path / "x"]
    assert "different files" in run_opferry("check", source, *both, status=2).stderr
    first, second = (
        convert(source, tmp_path / name, "--html", source / "page.html") for name in "12"
    )
    assert first.report == second.report
