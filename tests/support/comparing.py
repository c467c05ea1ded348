"""The product's comparator, for test programs too, which pytest's `pythonpath` does not reach."""

import sys
from typing import Any

from support.paths import ROOT

sys.path.append(str(ROOT / "python"))

from opferry.compare import arrays
from opferry.compare.comparator import Raised, Tensor, assert_same, differences, distance
from opferry.compare.examples import fixtures, markers
from opferry.compare.tolerance import BIT_FOR_BIT, NUMBER, SHORT_NUMBER, Tolerance, by_dtype

__all__ = [
    "BIT_FOR_BIT",
    "NUMBER",
    "SHORT_NUMBER",
    "Raised",
    "Tensor",
    "Tolerance",
    "arrays",
    "assert_same",
    "by_dtype",
    "differences",
    "distance",
    "fixtures",
    "markers",
    "seen_in_pytorch",
]


def seen_in_pytorch(tensor: Any) -> Tensor:
    dtype = str(tensor.dtype).removeprefix("torch.")
    values = (tensor.float() if dtype == "bfloat16" else tensor).detach().cpu().numpy()
    return Tensor.of(values, dtype, device=tensor.device.type)
