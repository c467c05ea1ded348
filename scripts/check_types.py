"""Runs mypy on the runtime's Python, and on the files that are named. scripts/lint calls it.

The modules import one another, so they are checked as the package that they ship as: once for each
target, and once with the seam's declarations in place of any.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.paths import BUILD, ROOT
from support.targets import TARGETS, runtime_roots


def lay_out(name: str, layers: Iterable[Path]) -> Path:
    package = BUILD / "lint" / f"runtime_on_{name.replace('-', '_')}"
    shutil.rmtree(package, ignore_errors=True)
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    for layer in layers:
        for module in [*layer.glob("*.py*"), *(p.parent for p in layer.glob("*/__init__.py"))]:
            (package / module.name).symlink_to(module)
    return package


if __name__ == "__main__":
    packages = [lay_out(target, runtime_roots(target)) for target in TARGETS]
    selftest = ROOT / "runtime" / "selftest"  # Scripts, and no layer.
    packages.append(lay_out("seam", set((ROOT / "runtime").iterdir()) - {selftest}))
    files = [*packages, *selftest.glob("*.py"), *map(Path, sys.argv[1:])]
    sys.exit(subprocess.run([sys.executable, "-m", "mypy", *files]).returncode)
