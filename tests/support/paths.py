"""Where the checkout, its build and the frameworks are."""

import importlib.util
import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def package_root(name: str) -> Path:
    """The folder of an installed package, found without importing it."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise FileNotFoundError(f"{name} is not installed; run scripts/setup")
    return Path(spec.origin).parent


def newest_torch_root() -> Path:
    """A `--torch-root` that holds the newest PyTorch's headers and nothing else."""
    root = Path(os.environ.get("OPFERRY_TEST_NEWEST_TORCH", BUILD / "newest-torch" / "torch"))
    if not (root / "include").is_dir():
        raise FileNotFoundError(f"{root} has no include folder; run scripts/setup")
    return root.resolve()


def cuda_home() -> Path:
    """The CUDA toolkit: the machine's own, else the one that scripts/setup installs."""
    if named := os.environ.get("CUDA_HOME"):
        return Path(named)
    if nvcc := shutil.which("nvcc"):
        return Path(nvcc).resolve().parents[1]
    for home in (Path("/usr/local/cuda"), ROOT / ".venv" / "cuda"):
        if (home / "bin" / "nvcc").exists():
            return home
    raise FileNotFoundError("there is no CUDA toolkit; run scripts/setup")
