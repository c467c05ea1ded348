"""Opening the page of 30,000 findings in Chromium. Fails if a view takes over two seconds."""

import json
import sys
import tempfile
import time
from pathlib import Path

from measuring import Cost, measure, median, opferry, print_heading, print_row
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


def processor_seconds(browser: Browser) -> dict[int, float]:
    processes = browser.call("SystemInfo.getProcessInfo")["processInfo"]
    return {each["id"]: each["cpuTime"] for each in processes}


def cost_of_opening(browser: Browser, page: Path, view: str) -> Cost:
    """Until it is drawn. The processor time is that of all Chromium's processes."""
    before, start = processor_seconds(browser), time.perf_counter()
    browser.open(page, view)
    seconds, after = time.perf_counter() - start, processor_seconds(browser)
    if browser.errors or not browser.texts("tbody tr"):
        raise SystemExit(f"the page did not open: {browser.errors}")
    return Cost(seconds, 0, sum(used - before.get(process, 0) for process, used in after.items()))


def main() -> int:
    print_heading("Project", "Findings", "Page, MB", "View", "Clock, s", "Processor, s")
    slowest = 0.0
    with headless_browser() as browser:
        for name, functions in FUNCTIONS_IN_A_FILE.items():
            with tempfile.TemporaryDirectory() as folder:
                page, findings = write_page(Path(folder), functions)
                size = f"{page.stat().st_size / 1e6:.1f}"
                for view, address in VIEWS.items():
                    cost = median(cost_of_opening(browser, page, address) for _ in range(ROUNDS))
                    times = f"{cost.seconds:.2f}", f"{cost.processor_seconds:.2f}"
                    print_row(name, f"{findings:,}", size, view, *times)
                    slowest = max(slowest, cost.seconds)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
