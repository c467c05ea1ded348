"""Sparse attention and the indexer as Python operators, and the rules that lead to them."""

import sys
from pathlib import Path

import pytest
import torch

from support import ROOT, convert, run

PROJECTS = Path(__file__).with_name("sparse")


def run_checks(checks: Path, converted: Path, *paths: Path) -> None:
    environment = {
        "PYTHONPATH": ":".join(map(str, [converted, *paths])),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "TORCH_EXTENSIONS_DIR": str(converted.with_name("extensions")),
    }
    options = [
        "-q",
        "-c",
        "/dev/null",
        "--noconftest",
        "-pno:cacheprovider",
        "--import-mode=importlib",
    ]
    run([sys.executable, "-m", "pytest", *options, checks], env=environment)


def converted_text(folder: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(text)
    return (convert(folder / "in", folder / "out").output / "use.py").read_text()


def test_the_vendors_calls_on_paddle(tmp_path):
    output = convert(PROJECTS / "vendor_calls", tmp_path / "converted").output
    kernels = {path.name for path in (output / "opferry_runtime/opferry/kernels").rglob("*.cu")}
    assert {
        "passes_sm80.cu",
        "passes_sm90.cu",
        "wave_sm90.cu",
        "key_tiles.cu",
        "slot_sums.cu",
        "sort.cu",
    } <= kernels
    assert "layer_norm.cu" not in kernels
    run_checks(PROJECTS / "on_paddle.py", output, ROOT / "tests/support/without_torch")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_operators_on_tvm_ffi(tmp_path):
    output = convert(PROJECTS / "offered", tmp_path / "converted", "--target", "tvm-ffi").output
    run_checks(output / "check_operators.py", output, ROOT / "tests")


@pytest.mark.parametrize(
    "text",
    [
        "import cudnn\ngraph = cudnn.pygraph()\n",
        "try:\n    import flash_mla\nexcept ImportError:\n    pass\n",
        "from flash_mla import flash_mla_with_kvcache as decode\ndecode(x.view(2).cuda_like)\n",
        "from flash_mla import *\n",
    ],
)
def test_the_rest_of_a_vendors_package_is_left_alone(text, tmp_path):
    assert converted_text(tmp_path, {"use.py": text}) == text


def test_an_import_stays_for_the_names_that_are_not_converted(tmp_path):
    text = "import flash_mla\nflash_mla.get_mla_metadata()\n"
    text += "flash_mla.flash_mla_sparse_fwd(x.view(2))\n"
    assert converted_text(tmp_path, {"use.py": text}).splitlines() == [
        "import flash_mla",
        "from opferry_runtime import flash_mla as _flash_mla",
        "flash_mla.get_mla_metadata()",
        "_flash_mla.flash_mla_sparse_fwd(x.view(2))",
    ]


@pytest.mark.parametrize(
    ("files", "is_kept"),
    [(["src/flash_mla/__init__.py"], True), (["ops/__init__.py", "ops/flash_mla.py"], False)],
)
def test_a_project_that_is_the_package_keeps_its_own_operator(files, is_kept, tmp_path):
    text = "from flash_mla import flash_mla_sparse_fwd\n"
    assert (
        converted_text(tmp_path, {"use.py": text, **dict.fromkeys(files, "")}) == text
    ) == is_kept
