"""The page of a comparison, in a real browser."""

import pytest

from compare.running import compare
from report.sample import write_files

LIBRARY = """\
def same(x, label): return x + 1
def off(x): return x * {}
def caller(x): return off(x) + 1
def unbounded(x): return x * {}
def applied(x, function): return function(x)
def unused(): ...
"""
MARKUP = "</script><img src=x>{{data}}"
USE = f"""\
import torch, library
x = torch.ones(2)
library.same(x, {MARKUP!r} + "\\udcff"), library.caller(x), library.unbounded(x)
library.applied(x, lambda each: each)
"""


@pytest.fixture
def trees(tmp_path):
    original = {"library.py": LIBRARY.format(2, 1), "use.py": USE}
    port = {"library.py": "import paddle\n" + LIBRARY.format(2.002, "float('inf')")}
    return write_files(tmp_path / "original", original), write_files(tmp_path / "<b>", port)


def test_it_shows_each_call_and_the_size_of_its_error(browser, trees, tmp_path):
    compare(*trees, "--html", tmp_path / "page.html", "--", "use.py", status=1)
    browser.open(tmp_path / "page.html")
    assert browser.texts("h1") == ["<b>"]
    assert browser.texts(".tiles strong") == ["3 calls", "1 of 5", "1 call", "1 function"]
    assert sorted(browser.texts(".difference b")) == ["library.off", "library.unbounded"]
    errors = {row[0].strip("▸"): row[2] for row in browser.rows("tbody tr") if len(row) == 6}
    assert errors == {
        "library.unbounded": "infinite",
        "library.off": "1.0e-3",
        "library.caller": "6.7e-4",
        "library.same": "exact",
        "library.applied": "\N{EN DASH}",
    }
    browser.click("a.chip", "The same")
    browser.click("button.twisty")
    [[verdict, arguments, error]] = browser.rows(".calls tbody tr")
    assert (verdict, error) == ("The same", "exact")
    assert MARKUP in arguments
    assert browser.evaluate("document.images.length") == 0


def test_it_does_not_replace_a_source(trees):
    refusal = compare(*trees, "--html", trees[0] / "use.py", "--", "use.py", status=2).stderr
    assert "which is no page" in refusal
    assert (trees[0] / "use.py").read_text() == USE
