"""Everything that needs a GPU: unit tests, comparisons with PyTorch, tools, the benchmark.

    on_gpu.py             convert, build and run on the double of Paddle and on TVM FFI
    on_gpu.py --paddle    compare the same cases on Paddle's GPU build instead
    on_gpu.py --stage     only convert, into build/gpu/; needs no GPU
    on_gpu.py --staged    build and run what is in build/gpu/; needs no converter

The status is 0 if all passed, 1 if anything failed, and 77 if there is no GPU.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cuda.proof import building, python_scenarios, running, sources
from support.paths import BUILD, ROOT, cuda_home
from support.process import Argument, run
from support.program import convert, run_opferry
from support.targets import TARGETS, runtime_roots, runtime_sources

STAGE = BUILD / "gpu"
SKIPPED = 77
_GOOGLETEST = Path("/usr/src/googletest")
_CPP_SELFTEST = sources.INCLUDE / "runtime.cu"
_CONVERTED_SELFTEST = STAGE / "selftest-paddle" / "scenarios"
# Reported as a caveat wherever the current stream is set.
_UNLIKE_PYTORCH_ON_PADDLE = {"another_thread_keeps_its_current_stream"}


def gpu_architecture() -> str | None:
    """That of the first GPU, such as "90"."""
    if shutil.which("nvidia-smi") is None:
        return None
    listing = run(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"], status=None)
    found = re.match(r"(\d+)\.(\d+)", listing.stdout)
    return found[1] + found[2] if found else None


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    project = sources.write_project(STAGE / "torch")
    convert(project, STAGE / "paddle", "--", f"-I{sources.INCLUDE}")
    convert(project, STAGE / "tvm_ffi", "--target", "tvm-ffi", "--", f"-I{sources.INCLUDE}")
    sources.copy_for_plain_cuda(STAGE / "paddle", STAGE / "plain")
    for target in TARGETS:
        run_opferry("selftest", "--target", target, "-o", STAGE / f"selftest-{target}")
    if _GOOGLETEST.is_dir():
        shutil.copytree(_GOOGLETEST, STAGE / "googletest")


def _tool(name: str) -> str:
    path = shutil.which(name) or shutil.which(name, path=cuda_home() / "bin")
    if path is None:
        raise AssertionError(f"{name} is not installed")
    return path


class Session:
    """Builds in the background; each check waits for what it needs, and returns a summary."""

    def __init__(self, scratch: Path, architecture: str, backend: str) -> None:
        self._scratch = scratch
        self._architecture = architecture
        self._backend = backend
        self._names = sources.case_names(STAGE / "torch")
        self._pool = pool = ThreadPoolExecutor(6)
        self._original = pool.submit(self._build_cases, building.torch_backend())
        if backend == "paddle":
            paddle = building.paddle_backend(with_cuda=True)
            self._converted = pool.submit(self._build_cases, paddle)
            return
        self._runtime = pool.submit(self._build_runtime)
        self._converted = pool.submit(self._build_cases, building.plain_backend(scratch))
        self._on_tvm_ffi = pool.submit(self._build_cases, building.tvm_ffi_backend())
        self._benchmark = pool.submit(self._build_benchmark)
        self._selftest = pool.submit(self._build_selftest)

    def finish_building(self) -> None:
        """Compilers would disturb the tests of ordering and the benchmark."""
        self._pool.shutdown()

    def _build_runtime(self) -> Path:
        options = [
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_CUDA_COMPILER={cuda_home() / 'bin/nvcc'}",
            f"-DCMAKE_CUDA_ARCHITECTURES={self._architecture}",
        ]
        if (STAGE / "googletest").is_dir():
            options.append(f"-DOPFERRY_GOOGLETEST_SOURCE={STAGE / 'googletest'}")
        run(["cmake", "-S", ROOT / "runtime", "-B", self._scratch, *options])
        run(["cmake", "--build", self._scratch, "--parallel", str(os.cpu_count())])
        return self._scratch / "opferry_runtime_tests"

    def _build_cases(self, backend: building.Backend) -> Path:
        folder = self._scratch / backend.name
        files = sources.runnable(STAGE / backend.name)
        if backend.name == "tvm_ffi":
            every = runtime_sources(runtime_roots("tvm-ffi"), with_cuda=True)
            files += [path for path in every if path.parent.name != "module"]
        objects = building.compile_all(backend, files, folder, [self._architecture])
        if backend.name == "plain":
            self._runtime.result()
        return building.link_cases(backend, objects, folder / "cases.so")

    def _build_selftest(self) -> Path:
        plain, folder = building.plain_backend(self._scratch), self._scratch / "selftest"
        objects = building.compile_all(plain, [_CPP_SELFTEST], folder, [self._architecture])
        self._runtime.result()
        return building.link_cases(plain, objects, folder / "selftest.so")

    def _build_benchmark(self) -> Path:
        program = self._scratch / "benchmark"
        torch, plain = building.torch_backend(), building.plain_backend(self._scratch)
        flags = ["-O2", *plain.compile_flags]
        source = ROOT / "benchmarks/cuda_runtime.cpp"
        compiled = building.compile_cuda(torch, source, program.with_suffix(".o"), [], flags)
        self._runtime.result()
        libraries = [*torch.link_flags, *plain.link_flags, *building.toolkit_link_flags()]
        run(["g++", compiled, "-o", program, *libraries, "-Wl,--allow-shlib-undefined"])
        return program

    def unit_tests(self) -> str:
        report = self._scratch / "unit_tests.json"
        command = [self._runtime.result(), "--gtest_brief=1", f"--gtest_output=json:{report}"]
        run(command, env=running.ENVIRONMENT)
        suites = json.loads(report.read_text())["testsuites"]
        tests = [test for suite in suites for test in suite["testsuite"]]
        skipped = [test["name"] for test in tests if test["result"] == "SKIPPED"]
        return f"{len(tests) - len(skipped)} passed, {len(skipped)} skipped {' '.join(skipped)}"

    def comparison(self) -> str:
        return self._compare(self._backend, self._converted.result())

    def comparison_on_tvm_ffi(self) -> str:
        return self._compare("tvm_ffi", self._on_tvm_ffi.result())

    def _compare(self, backend: str, library: Path) -> str:
        left_out = _UNLIKE_PYTORCH_ON_PADDLE if backend != "tvm_ffi" else set()
        names = [name for name in self._names if name not in left_out]
        shared = [name for name in names if not name.startswith("converted_only_")]
        expected = running.run_cases("torch", self._original.result(), shared)
        actual = running.run_cases(backend, library, names)
        if failures := list(running.failures(expected, actual)):
            raise AssertionError("\n".join(failures))
        examples = sum(sources.example_of(name) is not None for name in names)
        return (
            f"{len(shared) - examples} scenarios and {examples} rule examples agree with PyTorch; "
            f"{len(names) - len(shared)} more for converted code only"
        )

    def selftest_in_cpp(self) -> str:
        names = running.names_in(_CPP_SELFTEST)
        return python_scenarios.tally(running.run_cases("plain", self._selftest.result(), names))

    def selftest_for_tvm_ffi(self) -> str:
        return run([sys.executable, STAGE / "selftest-tvm-ffi" / "run.py"]).stdout

    def python_on_pytorch(self) -> str:
        return python_scenarios.on_pytorch(self._original.result())

    def python(self) -> str:
        return python_scenarios.on_double(
            self._scratch, _CONVERTED_SELFTEST, self._selftest.result()
        )

    def one_stream(self) -> str:
        files = (STAGE / side / "one_stream.py" for side in ("torch", "paddle"))
        return python_scenarios.with_one_stream(self._scratch, _CONVERTED_SELFTEST, *files)

    def sanitizer(self) -> str:
        """Only its findings count: it changes the timing that the tests of ordering rely on."""
        tools = ("memcheck", "racecheck", "synccheck")
        cases = running.worker("plain", self._converted.result(), self._names)
        # Each program, and the output that shows it ran to its end.
        programs = [
            ([self._runtime.result()], "suites ran.", 1),
            (cases, "outcome ", len(self._names)),
        ]

        def check(tool: str, program: list[Argument], sign: str, count: int) -> None:
            # Some tests make bad CUDA calls on purpose.
            options = [f"--tool={tool}", "--report-api-errors=no", "--nvtx=no"]
            output = run([_tool("compute-sanitizer"), *options, *program], status=None).stdout
            if output.count(sign) != count or not re.search(r"SUMMARY: 0 (errors|hazards)", output):
                raise AssertionError(f"{tool} on {program[0]}:\n{output[-3000:]}")

        with ThreadPoolExecutor() as pool:
            for job in [pool.submit(check, tool, *each) for tool in tools for each in programs]:
                job.result()
        return f"{', '.join(tools)} find nothing in the unit tests and the cases"

    def profiler(self) -> str:
        case = running.worker(
            "plain", self._converted.result(), ["a_launch_inside_profiler_ranges"]
        )
        options = [
            "--nvtx",
            "--clock-control=none",
            "--metrics=launch__grid_size",
            "--launch-count=1",
        ]
        output = run([_tool("ncu"), *options, "--kernel-name=labelled", *case]).stdout
        labels = re.findall(r"step 3|abandoned|forward", output)
        if labels != ["step 3", "forward"]:
            raise AssertionError(f"unexpected ranges:\n{output}")
        return f"Nsight Compute sees the launch inside {labels}"

    def benchmark(self) -> str:
        return run([self._benchmark.result()]).stdout.rstrip()


def _passes(check: Callable[[], str]) -> bool:
    start = time.monotonic()
    try:
        verdict, text = "ok", check()
    except AssertionError as failure:
        verdict, text = "FAILED", str(failure)
    print(f"{verdict} {check.__name__} ({time.monotonic() - start:.0f} s): {text}", flush=True)
    return verdict == "ok"


def prepare(
    description: str, stage_sources: Callable[[], None], *flags: str
) -> tuple[argparse.Namespace, str]:
    """Reads the command line, and stages as it says. Exits unless there is a GPU to run on."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for flag in flags:
        parser.add_argument(flag, action="store_true")
    half = parser.add_mutually_exclusive_group()
    half.add_argument("--stage", action="store_true")
    half.add_argument("--staged", action="store_true")
    arguments = parser.parse_args()

    if arguments.stage:
        stage_sources()
        sys.exit(0)
    architecture = gpu_architecture()
    if architecture is None:
        print("skipped: there is no GPU")
        sys.exit(SKIPPED)
    if not arguments.staged:
        stage_sources()
    return arguments, architecture


def main() -> int:
    arguments, architecture = prepare(__doc__, stage, "--paddle")
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(Path(scratch), architecture, "paddle" if arguments.paddle else "plain")
        session.finish_building()
        checks = [session.comparison]
        if not arguments.paddle:
            checks += [session.comparison_on_tvm_ffi, session.unit_tests]
            checks += [session.selftest_in_cpp, session.selftest_for_tvm_ffi]
            checks += [session.python_on_pytorch, session.python, session.one_stream]
            checks += [session.sanitizer, session.profiler, session.benchmark]
        passed = [_passes(check) for check in checks]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
