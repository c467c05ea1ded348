"""Runs the kernels' tests on a GPU: as they are, and under compute-sanitizer, side by side.

The status is 0 if all passed, 1 if anything failed, and 77 if there is no GPU.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.paths import ROOT, cuda_home

SKIPPED = 77
TOOLS = ("plain", "memcheck", "racecheck")
# Too slow under a sanitizer, or impossible without PyTorch's pool.
_NOT_SANITIZED = "not large and not deterministic and not captur"


def _command(tool: str, selection: str) -> list[str | Path]:
    tests = [sys.executable, "-m", "pytest", ROOT / "tests/kernels/gpu", "-q", "--tb=short"]
    tests += ["-pno:cacheprovider", "-Wignore", "-rs", "--maxfail=12"]
    if tool == "plain":
        return [*tests, "-k", selection]
    sanitizer = shutil.which("compute-sanitizer") or cuda_home() / "bin/compute-sanitizer"
    options = [f"--tool={tool}", "--report-api-errors=no", "--print-limit=5"]
    options += ["--kernel-name", "kns=opferry"]
    return [sanitizer, *options, *tests, "-k", f"({selection}) and {_NOT_SANITIZED}"]


def _passes(tool: str, selection: str, seconds: float) -> bool:
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUNBUFFERED": "1"}
    if tool == "memcheck":  # A pool would hide a write past the end of a tensor.
        environment["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"
    start = time.monotonic()
    command = ["timeout", "--signal=KILL", str(seconds), *_command(tool, selection)]
    result = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    clean = tool == "plain" or re.search(r"SUMMARY: 0 (errors|hazards)", result.stdout)
    passed = result.returncode == 0 and bool(clean)
    summary = "; ".join(re.findall(r"^\d+ passed.*|\w+ SUMMARY.*", result.stdout, re.MULTILINE))
    text = summary if passed else f"status {result.returncode}\n{result.stdout}"
    print(f"{'ok' if passed else 'FAILED'} {tool} ({time.monotonic() - start:.0f} s): {text}")
    sys.stdout.flush()
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="test", help="chooses tests, as pytest's does")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--seconds", type=float, default=900, help="the limit for each tool")
    arguments = parser.parse_args()
    if not shutil.which("nvidia-smi") or subprocess.call(["nvidia-smi", "-L"]) != 0:
        print("skipped: there is no GPU")
        return SKIPPED
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(_passes, t, arguments.k, arguments.seconds) for t in arguments.tools]
    return 0 if all(job.result() for job in jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
