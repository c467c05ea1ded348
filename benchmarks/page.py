"""Opening the page of 30,000 findings in Chromium. Fails if a view takes over two seconds."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measuring import measure, opferry, print_heading, print_row
from support.browser import Browser, headless_browser

FINDINGS = 30_000
ROUNDS = 5
MOST_SECONDS = 2.0
VIEWS = {"overview": "", "modules": "view=modules", "files": "view=files"}
# Three findings: one converted, one with a caveat, and one unsupported by a name of its own.
FUNCTION = """\
def f{0}(x):
    torch.manual_seed({0})
    return torch.cat([x, x]), torch.absent{1}(x)
"""
FUNCTIONS_IN_A_FILE = {"1,000 files": 10, "1 file": FINDINGS // 3}


def write_page(folder: Path, functions: int) -> tuple[Path, int]:
    """With the number of its findings."""
    for index in range(FINDINGS // 3 // functions):
        path = folder / f"project/library/part{index % 40}/module{index}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        bodies = (FUNCTION.format(each, (index + each) % 500) for each in range(functions))
        path.write_text("import torch\n" + "".join(bodies))
    page, report = folder / "page.html", folder / "report.json"
    options = ["-o", folder / "port", "--html", page, "--report", report]
    measure(opferry(folder / "cache", "convert", folder / "project", *options), worst_status=1)
    return page, len(json.loads(report.read_text())["findings"])


def seconds_to_open(browser: Browser, page: Path, view: str) -> float:
    start = time.perf_counter()
    browser.open(page, view)
    if browser.errors or not browser.texts("tbody tr"):
        raise SystemExit(f"the page did not open: {browser.errors}")
    return time.perf_counter() - start


def main() -> int:
    print_heading("Project", "Findings", "Page", *VIEWS)
    slowest = 0.0
    with headless_browser() as browser:
        for name, functions in FUNCTIONS_IN_A_FILE.items():
            with tempfile.TemporaryDirectory() as folder:
                page, findings = write_page(Path(folder), functions)
                times = [
                    statistics.median(seconds_to_open(browser, page, view) for _ in range(ROUNDS))
                    for view in VIEWS.values()
                ]
                size = f"{page.stat().st_size / 1e6:.1f} MB"
                print_row(name, f"{findings:,}", size, *(f"{each:.2f} s" for each in times))
                slowest = max(slowest, *times)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
