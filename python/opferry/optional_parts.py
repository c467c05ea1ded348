"""`python -m opferry.optional_parts MODULE [ADAPTER]`: the packages that `opferry doctor` seeks.

Prints a JSON list with a name, a location and a remedy for each. None of them is imported.
"""

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterator

from opferry.engine.target import Target

_PACKAGES = {
    "setuptools": "for --verify and to build the output",
    "numpy": "for `opferry compare`, in both of its Pythons",
    "triton": "to run a port that has Triton's kernels",
}


def _location(package: str) -> str:
    spec = importlib.util.find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


def _parts(module: str, adapter: str = "") -> Iterator[tuple[str, str, str]]:
    target = Target(module, converts_python=bool(adapter))
    if adapter and (converter := importlib.import_module(adapter).adapt(target).converter):
        location = sys.prefix if converter.is_installed() else ""
        remedy = f"for the Python names that no rule covers, {converter.how_to_install}"
        yield f"{converter.name} {converter.version}", location, remedy
    for package, purpose in _PACKAGES.items():
        yield package, _location(package), f"{purpose}, pip install {package}"


if __name__ == "__main__":
    json.dump(list(_parts(*sys.argv[1:])), sys.stdout)
