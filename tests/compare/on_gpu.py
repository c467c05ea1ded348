"""`opferry compare` on a GPU: public CUDA packages against their ports for TVM FFI.

    on_gpu.py             convert, build and compare
    on_gpu.py --stage     only convert, into build/gpu-compare/; needs no GPU
    on_gpu.py --staged    build and compare what is in build/gpu-compare/; needs no converter

The status is 0 if all passed, 1 if anything failed, and 77 if there is no GPU.
"""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cuda.on_gpu import prepare
from scoreboard.packages import load_packages
from support import BUILD, ROOT, convert, run
from support.targets import description

STAGE, TARGET = BUILD / "gpu-compare", "tvm-ffi"

_CORRELATE = """
import torch
from spatial_correlation_sampler import SpatialCorrelationSampler
for dtype in (torch.float16, torch.float32, torch.float64):
    for options in ({"patch_size": 3}, {"kernel_size": 3, "patch_size": 5, "stride": 2}):
        a, b = torch.randn(2, 2, 37, 9, 14, dtype=dtype, device="cuda", requires_grad=True)
        SpatialCorrelationSampler(**options)(a, b)
"""
_ASSIGN = """
import torch
from torch_linear_assignment import batch_linear_assignment
for shape in ((5, 7, 7), (64, 12, 30), (3, 9, 4)):
    batch_linear_assignment(torch.randn(shape, device="cuda"))
"""
COMMANDS = {"spatial-correlation-sampler": _CORRELATE, "torch-linear-assignment": _ASSIGN}
# In one port a kernel is also made wrong: the package, the edit, and the function to name.
FAULTY, FAULT = "spatial-correlation-sampler", ("+= v1 * v2;", "+= v1 * v1;")
CULPRIT = "spatial_correlation_sampler_backend.forward"


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    for name in COMMANDS:
        original = load_packages()[name].unpack(STAGE / name)
        convert(original, STAGE / name / "port", "--target", TARGET)
    faulty = shutil.copytree(STAGE / FAULTY / "port", STAGE / FAULTY / "faulty")
    [kernel] = faulty.glob("Correlation_Module/*.cu")
    kernel.write_text(kernel.read_text().replace(*FAULT))

    # The program's Python, as the program lays it out.
    package = shutil.copytree(ROOT / "python/opferry", STAGE / "python/opferry") / "compare"
    shutil.copytree(ROOT / "targets" / TARGET / "compare", package, dirs_exist_ok=True)
    keys = description(TARGET)
    target = {"name": TARGET, "package": keys["python_package"], "converts_python": False}
    target |= {key: keys[key] for key in ("cpp_name", "requirement")} | {"is_default": True}
    (package / "targets.json").write_text(json.dumps([target]))


def compare(name: str, architecture: str, *arguments: str | Path) -> dict:
    start = f"import runpy, sys; sys.path[0] = {str(STAGE / 'python')!r}; "
    start += "runpy.run_module('opferry.compare', run_name='__main__')"
    report = STAGE / name / "report.json"
    report.unlink(missing_ok=True)
    command = [sys.executable, "-c", start, "compare", STAGE / "cache", "--report", report]
    environment = {"TORCH_CUDA_ARCH_LIST": f"{architecture[:-1]}.{architecture[-1]}"}
    result = run([*command, *arguments], cwd=STAGE / name, env=environment, status=None)
    details = result.stderr[-2500:] if result.returncode == 2 else ""
    print(f"== {name}: status {result.returncode}\n{result.stdout[-2500:]}{details}", flush=True)
    return json.loads(report.read_text()) if result.returncode < 2 else {}


def passes(name: str, architecture: str) -> bool:
    report = compare(
        name, architecture, "original", "port", "--save", "saved", "--", "-c", COMMANDS[name]
    )
    if not report or report["differences"]:
        return False
    if name != FAULTY:
        return True
    found = compare(name, architecture, "saved", "faulty").get("differences", [])
    return {each["function"] for each in found} == {CULPRIT}


def main() -> int:
    _, architecture = prepare(__doc__, stage)
    with ThreadPoolExecutor(len(COMMANDS)) as pool:
        return int(not all(list(pool.map(lambda name: passes(name, architecture), COMMANDS))))


if __name__ == "__main__":
    sys.exit(main())
