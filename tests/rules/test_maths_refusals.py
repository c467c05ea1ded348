"""What the maths must refuse and no example can show on a CPU: mixed devices, and dtypes that
PyTorch computes with and the runtime does not."""

from collections.abc import Mapping
from typing import Any

import pytest

from rules.harness.building import WORK, build_converted, locked
from rules.harness.sources import names_in, write_source
from rules.harness.tensors import FIXTURES
from rules.harness.trial import run_calls
from support import runtime_roots

# gpu(t) is a Paddle tensor like t whose place is a GPU. It has no memory, so any kernel or copy
# that ran before the check would end in another error.
HEAD = """#include "opferry/ops.h"
#include "opferry/ops/lookup.h"
#include "opferry/ops/scatter.h"
#include "opferry/ops/special.h"
static paddle::Tensor gpu(const paddle::Tensor& like, opferry::DeviceIndex index = 0) {
  const auto memory = opferry::target::wrap(nullptr, 1024, {opferry::kCUDA, index}, nullptr);
  return opferry::as_strided(opferry::view(memory, like.dtype()), opferry::sizes(like),
                             opferry::strides(like));
}"""

MIXED_DEVICES = [
    "opferry::add(x, gpu(y))",
    "opferry::mul(gpu(x), gpu(y, 1))",
    "opferry::add_(x, gpu(f0))",
    "opferry::lt(gpu(x), one)",
    "opferry::where(gpu(mask), x, y)",
    "opferry::clamp(x, gpu(y))",
    "opferry::equal(x, gpu(x))",
    "opferry::matmul(gpu(x), w)",
    "opferry::addmm(gpu(col), x, w)",
    "opferry::cat({x, gpu(y)})",
    "opferry::index_select(x, 0, gpu(idx))",
    "opferry::gather(gpu(x), 0, picks)",
    "opferry::scatter_(x, 0, picks, gpu(y))",
    "opferry::index(x, {gpu(idx)})",
    "opferry::index_put_(x, {idx}, gpu(y))",
    "opferry::masked_select(gpu(x), mask)",
    "opferry::add_out(gpu(hollow), x, y)",
    "opferry::lerp(x, gpu(y), 0.5)",
    'opferry::scatter_reduce(x, 0, picks, gpu(y), "sum")',
    "opferry::masked_scatter(x, gpu(mask), y)",
    "opferry::searchsorted(v, gpu(x))",
]
OTHER_DTYPES = [
    "opferry::add(opferry::to(x, opferry::kComplexFloat), 1)",
    "opferry::sum(opferry::to(x, opferry::kComplexDouble))",
    "opferry::eq(opferry::to(xu, opferry::kUInt32), 1)",
    "opferry::abs(opferry::to(x, opferry::kFloat8_e4m3fn))",
]


@pytest.fixture(scope="module")
def outcomes() -> dict[str, Mapping[str, Any]]:
    codes = dict(enumerate(MIXED_DEVICES + OTHER_DTYPES))
    source = write_source(codes).replace("#include <torch/extension.h>", HEAD)
    calls = [(n, {name: FIXTURES[name] for name in names_in(code)}) for n, code in codes.items()]
    with locked(WORK / "maths-refusals") as folder:
        assert build_converted(source, runtime_roots(), folder) == {}
        return dict(zip(codes.values(), run_calls("paddle", folder, calls), strict=True))


@pytest.mark.parametrize("code", MIXED_DEVICES)
def test_mixed_devices_throw(outcomes: dict[str, Mapping[str, Any]], code: str) -> None:
    assert "Expected all tensors to be on the same device" in outcomes[code]["message"]


@pytest.mark.parametrize("code", OTHER_DTYPES)
def test_other_dtypes_throw(outcomes: dict[str, Mapping[str, Any]], code: str) -> None:
    assert outcomes[code]["error"] == "NotImplementedError"
