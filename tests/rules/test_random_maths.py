"""Maths on seeded random shapes, dtypes and strides: converted, it gives what PyTorch gives."""

import math
import os
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytest

from rules.harness.building import WORK, locked
from rules.harness.compare import differences
from rules.harness.sources import names_in
from rules.harness.tensors import Tensor, elements, encode, storage_length
from rules.harness.trial import Trial

CASES = int(os.environ.get("OPFERRY_TEST_CASES", "150"))
SEED = os.environ.get("OPFERRY_TEST_SEED", "0")

FLOATS = ("float16", "bfloat16", "float32", "float64")
DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", *FLOATS)
SCOPE = dict.fromkeys("abc", "tensor") | dict.fromkeys(("n", "dim"), "integer")
SCOPE |= {"dims": "integers", "flag": "flag"}

Arguments = dict[str, Any]


def extremes_of(dtype: str) -> list[float]:
    if dtype not in FLOATS:
        limits = np.iinfo(dtype)
        return [int(limits.min), int(limits.min) + 1, 0, 1, int(limits.max) - 1, int(limits.max)]
    limits = np.finfo("float32" if dtype == "bfloat16" else dtype)
    sizes = [limits.smallest_subnormal, limits.tiny, 2 * limits.tiny, limits.max, math.inf]
    return [0.0, math.nan, *(sign * float(size) for size in sizes for sign in (1, -1))]


class Draw(random.Random):
    dtypes: Sequence[str] = DTYPES
    extreme = False

    def shape(self, least_rank: int = 0) -> list[int]:
        rank = self.randint(least_rank, 4)
        shape = self.choices([0, 1, 2, 3, 4], weights=[1, 6, 8, 8, 4], k=rank)
        if shape and self.random() < 0.05:  # Long enough for a kernel's vectorised loop.
            shape[self.randrange(rank)] = 37
        return shape

    def broadcastable_to(self, shape: Sequence[int]) -> list[int]:
        kept = shape[self.choice([0, 0, self.randint(0, len(shape))]) :]
        return [1 if self.random() < 0.2 else size for size in kept]

    def dim_of(self, shape: Sequence[int]) -> int:
        rank = max(len(shape), 1)
        return self.randrange(-rank, rank)

    def strides(self, shape: Sequence[int]) -> list[int]:
        order = list(reversed(range(len(shape))))
        if self.random() < 0.5:
            self.shuffle(order)
        strides, step = [0] * len(shape), 1
        for dim in order:
            step *= 2 if self.random() < 0.15 else 1
            strides[dim] = 0 if self.random() < 0.03 else step
            step *= max(shape[dim], 1)
        return strides

    def values(self, dtype: str, count: int) -> list[float]:
        if dtype == "bool":
            return self.choices([0, 1], k=count)
        if self.extreme:
            return self.choices(extremes_of(dtype), k=count)
        if dtype not in FLOATS:
            return self.choices(range(200) if dtype == "uint8" else range(-20, 21), k=count)
        # Eighths, so that a sum is the same in any order.
        pool = [self.randint(-60, 60) / 8 for _ in range(12)]
        if self.random() < 0.25:
            pool += [math.nan, math.inf, -math.inf, 0.0]
        return self.choices(pool, k=count)

    def tensor(self, shape: Sequence[int], dtype: str = "", among: Sequence[int] = ()) -> Tensor:
        dtype = dtype or self.choice(self.dtypes)
        strides, offset = self.strides(shape), self.choice([0, 0, 3])
        count = storage_length(shape, strides, offset)
        values = self.choices(among, k=count) if among else self.values(dtype, count)
        storage = encode(np.array(values), dtype)
        return Tensor(
            dtype=dtype, shape=tuple(shape), strides=tuple(strides), offset=offset, storage=storage
        )


def elementwise(draw: Draw) -> Arguments:
    shape = draw.shape()
    tensors = {name: draw.tensor(draw.broadcastable_to(shape)) for name in "ab"}
    return tensors | {
        "c": draw.tensor(draw.broadcastable_to(shape), "bool"),
        "n": draw.randint(-3, 5),
    }


def extreme(draw: Draw) -> Arguments:
    draw.extreme = True
    shape, dtype = draw.shape(), draw.choice(draw.dtypes)
    return {name: draw.tensor(shape, dtype) for name in "ab"} | {"dim": draw.dim_of(shape)}


def in_place(draw: Draw) -> Arguments:
    arguments = elementwise(draw)
    shape = np.broadcast_shapes(*(arguments[name]["shape"] for name in "abc"))
    return arguments | {"a": draw.tensor(shape)}


def reduction(draw: Draw) -> Arguments:
    shape = draw.shape()
    dims = draw.sample(range(len(shape)), draw.randint(min(len(shape), 1), len(shape)))
    flag = draw.random() < 0.5
    return {"a": draw.tensor(shape), "dims": dims, "dim": draw.dim_of(shape), "flag": flag}


def product(draw: Draw) -> Arguments:
    *batch, rows, inner, columns = [*draw.shape(2), draw.randint(1, 3)]
    left = draw.choice([[inner], *[[*draw.broadcastable_to(batch), rows, inner]] * 3])
    right = draw.choice([[inner], *[[*draw.broadcastable_to(batch), inner, columns]] * 3])
    dtype = draw.choice(draw.dtypes)
    return {"a": draw.tensor(left, dtype), "b": draw.tensor(right, dtype)}


def joined(draw: Draw) -> Arguments:
    shape = draw.shape(1)
    dim, other = draw.dim_of(shape), list(shape)
    other[dim] = draw.randint(0, 3)
    return {"a": draw.tensor(shape), "b": draw.tensor(other), "dim": dim}


def by_element(draw: Draw) -> Arguments:
    shape = [max(size, 1) for size in draw.shape(1)]
    dim, dtype = draw.dim_of(shape), draw.choice(draw.dtypes)
    index = draw.tensor([draw.randint(1, size) for size in shape], "int64", range(shape[dim]))
    return {
        "a": draw.tensor(shape, dtype),
        "b": index,
        "c": draw.tensor(shape, dtype),
        "dim": dim,
        "flag": draw.random() < 0.5,
    }


def written_out(draw: Draw) -> Arguments:
    """`c` is an `out` of the right shape, or with no elements."""
    arguments = elementwise(draw)
    shape = np.broadcast_shapes(*(arguments[name]["shape"] for name in "ab"))
    out = draw.tensor(draw.choice([shape, shape, [0]]), draw.choice(DTYPES[1:]))
    if 0 in out["shape"]:
        out["offset"] = 0  # What lies before it would be uninitialised after the resize.
    return arguments | {"c": out, "dim": draw.dim_of(arguments["a"]["shape"])}


def searched(draw: Draw) -> Arguments:
    *batch, length = draw.shape(1)
    values = [*batch, draw.randint(0, 4)] if batch else draw.shape()
    return {
        "a": draw.tensor([*batch, length]),
        "b": draw.tensor(values),
        "flag": draw.random() < 0.5,
    }


def counted(draw: Draw) -> Arguments:
    shape = draw.shape(1)
    dim = draw.dim_of(shape)
    counts = draw.tensor([shape[dim]], draw.choice(["int32", "int64"]), range(4))
    return {"a": draw.tensor(shape), "b": counts, "dim": dim, "n": draw.randint(0, 5)}


def repetitive(draw: Draw) -> Arguments:
    shape = draw.shape(1)
    return {"a": draw.tensor(shape, among=range(2)), "dim": draw.dim_of(shape)}


def subscripted(draw: Draw) -> Arguments:
    shape = [draw.randint(2, 4) for _ in range(draw.randint(3, 4))]
    block = draw.shape()[:2]
    indices = {n: draw.tensor(draw.broadcastable_to(block), "int64", range(-2, 2)) for n in "bc"}
    return indices | {"a": draw.tensor(shape), "n": draw.randint(-2, 1)}


def masked(draw: Draw) -> Arguments:
    shape = draw.shape(2)
    mask = draw.tensor(shape[1 : draw.randint(2, len(shape))], "bool")
    return {"a": draw.tensor(shape), "c": mask, "n": draw.randint(0, 9)}


def convolved(draw: Draw) -> Arguments:
    """`dims` holds the stride, the padding, the dilation and the output padding."""
    rank, groups, is_transposed = draw.randint(1, 3), draw.randint(1, 2), draw.random() < 0.5
    inputs, outputs, dtype = draw.randint(1, 2), draw.randint(1, 2), draw.choice(FLOATS)
    channels = [inputs * groups, outputs] if is_transposed else [outputs * groups, inputs]
    batch = draw.choices([0, 1, 2], weights=[1, 10, 10])
    stride, padding, dilation = draw.randint(1, 3), draw.randint(0, 2), draw.randint(1, 2)
    # PyTorch's back ends disagree on a transposed convolution that leaves nothing of a dimension.
    least = 2 * padding + 1 if is_transposed else 1
    shapes = {
        "a": [*batch, inputs * groups, *draw.choices(range(least, 7), k=rank)],
        "b": [*channels, *draw.choices(range(1, 4), k=rank)],
        "c": [outputs * groups],
    }
    steps = [stride, padding, dilation, draw.randrange(max(stride, dilation))]
    # Small whole numbers, so that a sum is the same in any order and at any width.
    tensors = {name: draw.tensor(shape, dtype, range(-2, 3)) for name, shape in shapes.items()}
    return tensors | {"dims": steps, "n": groups, "flag": is_transposed}


_ALL = "at::indexing::Slice()"
_BINARY = "add sub mul div floor_divide remainder fmod pow atan2 maximum eq lt bitwise_xor"
_UNARY = "abs neg sign relu round sqrt exp log tanh sigmoid isnan logical_not bitwise_not"
_RARER_BINARY = "fmax copysign hypot logaddexp xlogy bitwise_left_shift"
_RARER_UNARY = "erfc exp2 frac asinh acosh atanh lgamma erfinv silu softplus leaky_relu elu"
_EXACT_UNARY = "abs neg sign round floor isinf isfinite logical_not nonzero nan_to_num isposinf"

FAMILIES: dict[Callable[[Draw], Arguments], list[str]] = {
    elementwise: [
        *(f"at::{name}(a, b)" for name in _BINARY.split()),
        *(f"at::{name}(a)" for name in _UNARY.split()),
        *(f"at::{name}(a, n)" for name in ("add", "div", "remainder", "pow", "ge", "clamp_min")),
        *(f"at::{name}(a, 0.3)" for name in ("sub", "mul", "div", "lt", "clamp_max")),
        'at::div(a, b, "trunc")',
        "at::add(a, b, n)",
        "at::logical_and(a, b)",
        "at::where(c, a, b)",
        "at::masked_fill(a, c, n)",
        "at::masked_select(a, c)",
        "at::result_type(a, b)",
        *(f"at::{name}(a, b)" for name in _RARER_BINARY.split()),
        *(f"at::{name}(a)" for name in _RARER_UNARY.split()),
        "at::isin(a, b.contiguous())",
        "at::lerp(a, b.to(a.dtype()), 0.75)",
        "at::masked_scatter(a, c, at::arange(9999).to(a.dtype()))",
    ],
    extreme: [
        *(f"a.{name}(b)" for name in ("add", "mul", "div", "eq", "ne", "le", "minimum", "fmin")),
        *(f"a.bitwise_{side}_shift(b)" for side in ("left", "right")),
        *(f"a.{name}()" for name in _EXACT_UNARY.split()),
        *(f"a.{name}(dim)" for name in ("max", "min", "cummax")),
        "a.sort(std::optional<bool>(true), dim)",
    ],
    in_place: ["a.add_(b)", "a.mul_(b)", "a.div_(n)", "a.masked_fill_(c, n)", "a.clamp_(0, n)"],
    reduction: [
        *(f"at::{name}(a)" for name in ("sum", "max", "argmin", "any", "nonzero")),
        *(f"at::{name}(a, dims, flag)" for name in ("sum", "mean", "amax")),
        *(f"at::{name}(a, dim, flag)" for name in ("prod", "max", "min", "argmax", "all")),
        "at::sort(a, std::optional<bool>(true), dim, flag)",
        "at::cumsum(a, dim)",
        "at::flip(a, dims)",
        "at::aminmax(a, dim, flag)",
        "at::median(a.clone(), dim, flag)",  # PyTorch's misreads an expanded tensor.
        "std::get<0>(at::kthvalue(a, 2, dim, flag))",
        "at::cummin(a, dim)",
        "at::nansum(a, dims, flag)",
        "at::diff(a, 2, dim)",
        "at::diag_embed(a, dim)",
        "at::diagonal(a, dim, -1, 0)",
    ],
    written_out: [
        *(f"at::{name}_out(c, a, b)" for name in ("add", "lt", "maximum")),
        "at::sum_out(c, a, dim)",
        "at::cumsum_out(c, a, dim)",
    ],
    searched: ["at::searchsorted(a, b, flag, flag)"],
    counted: ["a.repeat_interleave(b, dim)", "a.repeat_interleave(n, dim)", "b.bincount({}, n)"],
    repetitive: [
        "at::_unique2(a, true, true, true)",
        "at::unique_consecutive(a, true, true)",
        "at::unique_dim(a, dim, true, true, true)",
    ],
    product: ["values_of(at::matmul(a, b))", 'values_of(at::einsum("...ij,...jk", {a, b}))'],
    joined: ["at::cat({a, b}, dim)"],
    by_element: [
        "at::gather(a, dim, b)",
        "a.scatter_add_(dim, b, c)",
        "at::scatter(a, dim, b, 1)",
        *(f'a.scatter_reduce(dim, b, c, "{name}", flag)' for name in ("amax", "mean")),
        "a.take_along_dim(b, dim)",
    ],
    subscripted: [
        f"values_of(a.index({{b, {_ALL}, c}}))",
        f"values_of(a.index({{{_ALL}, b, c}}))",
        'values_of(a.index({n, "...", at::indexing::None, b}))',
        f"a.index_put_({{b, {_ALL}, c}}, 1)",
    ],
    convolved: [
        "values_of(at::convolution(a, b, c, dims[0], dims[1], dims[2], flag, flag * dims[3], n))"
    ],
    masked: [f"values_of(a.index({{{_ALL}, c}}))", f"a.index_put_({{{_ALL}, c}}, n)"],
}
EXPRESSIONS = {code: family for family, codes in FAMILIES.items() for code in codes}

# On the CPU PyTorch rounds each step of these to half or bfloat16, and the runtime only the last.
ROUNDED_AT_EACH_STEP = ("at::add(a, b, n)", "at::pow(a, n)", "at::prod(a, dim, flag)")


def describe(arguments: Arguments) -> str:
    return "\n".join(
        f"    {name} = {value['dtype']} {value['shape']}, strides {value['strides']}: "
        f"{elements(value).tolist()}"
        if isinstance(value, dict)
        else f"    {name} = {value}"
        for name, value in arguments.items()
    )


@pytest.fixture(scope="module")
def outcomes() -> dict[str, list[tuple[Arguments, Any, Any]]]:
    calls = []
    for number, (code, family) in enumerate(EXPRESSIONS.items()):
        draw = Draw(f"{SEED} {code}")
        if code in ROUNDED_AT_EACH_STEP:
            draw.dtypes = [dtype for dtype in DTYPES if not dtype.endswith("float16")]
        used = names_in(code, SCOPE)
        for arguments in (family(draw) for _ in range(CASES)):
            calls.append((number, {name: arguments[name] for name in used}))
    with locked(WORK / "random") as folder:
        trial = Trial(folder, dict(enumerate(EXPRESSIONS)), scope=SCOPE)
        assert trial.problems == {}
        rows = [(call[1], *pair) for call, pair in zip(calls, trial.run(calls), strict=True)]
    return {code: rows[n * CASES : (n + 1) * CASES] for n, code in enumerate(EXPRESSIONS)}


@pytest.mark.parametrize("code", EXPRESSIONS)
def test_agrees_with_pytorch(outcomes: dict[str, list], code: str) -> None:
    failures = [
        f"{found[0]}\n{describe(arguments)}"
        for arguments, expected, actual in outcomes[code]
        if (found := differences(expected, actual))
    ]
    if failures:
        shown = "\n".join(sorted(failures, key=len)[:3])
        pytest.fail(f"{len(failures)} of {CASES} cases differ:\n{shown}", pytrace=False)
    returned = sum("error" not in expected for _, expected, _ in outcomes[code])
    assert returned > CASES / 5, "too few cases are valid to prove anything"
