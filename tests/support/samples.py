"""A one-function source, its conversion, and a way to compare folders."""

import os
from pathlib import Path

INCLUDE = "#include <ATen/ATen.h>\n"
SOURCE = INCLUDE + "long f(at::Tensor x) { return x.size(0); }\n"
CONVERTED = (
    '#include "opferry/tensor.h"\nlong f(paddle::Tensor x) { return opferry::size(x, 0); }\n'
)


def snapshot(root: Path, *, with_record: bool = False) -> dict[str, bytes | str]:
    """The contents of each file, and the target of each link."""
    return {
        str(path.relative_to(root)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in root.rglob("*")
        if (path.is_symlink() or path.is_file()) and (with_record or ".opferry" not in path.parts)
    }
