"""The CUDA rules fire where they should, and what they write compiles for Paddle's GPU build."""

from pathlib import Path

import pytest

from cuda.proof import building, sources
from support import Conversion, convert, package_root, run
from support.corpus import PROJECT_NAMES

ARCHITECTURES = ("80", "90")
FLAGS = ("--", f"-I{sources.INCLUDE}")

# What only Paddle's GPU build defines. docs/cuda.md says how each was checked.
GPU_ONLY_SYMBOLS = {
    "paddle::GetCurrentCUDAStream",
    "paddle::memory::RecordStream",
    "paddle::platform::BeginCUDAGraphCapture",
    "paddle_flags::FLAGS_cudnn_deterministic",
    "phi::GPUContext::CublasCall",
    "phi::GPUContext::SetCUDAStream",
    "phi::GPUContext::cudnn_handle",
    "phi::GPUContext::eigen_device",
    "phi::backends::gpu::GetCurrentDeviceId",
    "phi::backends::gpu::GetGPUDeviceCount",
    "phi::backends::gpu::SetDeviceId",
    "phi::enforce::GetExternalErrorMsg<cudaError>",  # called by Paddle's own headers
}


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Conversion:
    scratch = tmp_path_factory.mktemp("cuda_rules")
    source = sources.write_project(scratch / "source")
    sources.write_examples(source / "unsupported_examples.cu")
    with_implicit_uses = {"OPFERRY_TRACE_RULES": "1"}
    return convert(source, scratch / "converted", *FLAGS, status=1, env=with_implicit_uses)


def in_one_file(folder: Path) -> Path:
    """Most of nvcc's time goes on the headers, so the files that can share them do."""
    path = folder.with_suffix(".cu")
    path.write_text("".join(f'#include "{file}"\n' for file in sources.runnable(folder)))
    return path


@pytest.fixture(scope="module")
def objects(project: Conversion) -> list[Path]:
    backend = building.paddle_backend(with_cuda=True, runtime=[project.runtime])
    folder = project.output.with_name("objects")
    files = [in_one_file(project.output), project.output / "compile_examples.cu"]
    return [building.compile_cuda(backend, f, folder / f"{f.stem}.o", ARCHITECTURES) for f in files]


def findings_of(project: Conversion, number: int) -> list[dict]:
    name = next(name for name, numbers in sources.FILES.items() if number in numbers)
    lines = sources.lines_by_example(project.source / name)[number]
    return [f for f in project.findings() if Path(f["file"]).name == name and f["line"] in lines]


@pytest.mark.parametrize(
    "number", range(len(sources.EXAMPLES)), ids=[example.rule for example in sources.EXAMPLES]
)
def test_the_rule_fires_in_its_example(project: Conversion, number: int) -> None:
    example = sources.EXAMPLES[number]
    assert example.rule in [f.get("rule") for f in findings_of(project, number)], example.code


def test_everything_else_in_the_examples_and_scenarios_converts(project: Conversion) -> None:
    left = project.findings("unsupported", "unanalysed")
    assert [f for f in left if Path(f["file"]).name != "unsupported_examples.cu"] == []


def test_the_result_needs_only_known_symbols_beyond_the_cpu_wheel(objects: list[Path]) -> None:
    """Compiling is the main check. A new symbol must be looked up in Paddle's source first."""

    def symbols(*arguments: str | Path) -> set[str]:
        return set(run(["nm", "--format=just-symbols", *arguments]).stdout.split())

    root = package_root("paddle")
    libraries = [root / "libs" / f"lib{name}.so" for name in ("phi_core", "phi", "common")]
    missing = symbols("--undefined-only", *objects) - symbols("-D", "--defined-only", *libraries)
    names = run(["c++filt", "--no-params", *missing]).stdout.split("\n")
    assert {n for n in names if n.startswith(("paddle", "phi", "common"))} == GPU_ONLY_SYMBOLS


def test_what_runs_on_a_gpu_compiles(project: Conversion, tmp_path: Path) -> None:
    source = in_one_file(sources.copy_for_plain_cuda(project.output, tmp_path / "plain"))
    building.compile_cuda(building.plain_backend(tmp_path), source, tmp_path / "plain.o", ["90"])


@pytest.mark.parametrize("name", PROJECT_NAMES)
def test_the_corpus_compiles(name: str, converted_corpus, tmp_path: Path) -> None:
    conversion = converted_corpus(name)
    backend = building.paddle_backend(with_cuda=True, runtime=[conversion.runtime])
    files = sorted(conversion.output.rglob("*.cu"))
    assert files
    for file in files:
        flags = ["-DPADDLE_EXTENSION_NAME=module"]
        building.compile_cuda(backend, file, tmp_path / f"{file.stem}.o", ARCHITECTURES, flags)
