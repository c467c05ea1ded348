"""Times the kernels against PyTorch on a GPU, and prints the figures of docs/kernels.md.

The status is 1 if a kernel misses its goal.
"""

import argparse
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import torch
from torch import Tensor

from kernels.harness import library, operators, timing
from measuring import print_heading, print_row

Work = Callable[[], object]
partial = functools.partial


@dataclass(frozen=True)
class Case:
    name: str
    ours: Work
    pytorch: Work
    least_bytes: int
    goal: float  # How many times faster than PyTorch.
    floor_goal: float | None = None  # At most how many times the floor.
    atomic: Work | None = None  # PyTorch when it need not be deterministic.


def _normal(*shape: int, dtype: torch.dtype = torch.bfloat16) -> Tensor:
    return torch.randn(shape, device="cuda").to(dtype)


def _uniform(limit: int, count: int) -> Tensor:
    return torch.randint(limit, (count,), device="cuda")


def _zipf(limit: int, count: int) -> Tensor:
    """With exponent 1.2: one row receives about a fifth."""
    shares = (torch.arange(1, limit + 1, device="cuda").double() ** -1.2).cumsum(0)
    ranks = torch.searchsorted(shares / shares[-1], torch.rand(count, device="cuda").double())
    return torch.randperm(limit, device="cuda")[ranks]


def _deterministically(work: Work) -> None:
    torch.use_deterministic_algorithms(True)
    work()
    torch.use_deterministic_algorithms(False)


def accumulation() -> Iterator[Case]:
    for width, count, most in (1, 1 << 24, 7), (128, 1 << 20, 1.6), (1024, 1 << 17, 1.4):
        for dtype in torch.float32, torch.bfloat16:
            row = (width,) if width > 1 else ()
            out, source = _normal(count // 16, *row, dtype=dtype), _normal(count, *row, dtype=dtype)
            for kind, draw in ("uniform", _uniform), ("skewed", _zipf):
                index = draw(len(out), count)
                each = index[:, None].expand_as(source) if row else index
                pairs = {
                    "index_add": (
                        partial(operators.index_add_, out, 0, index, source),
                        partial(out.index_add_, 0, index, source),
                    ),
                    "scatter_add": (
                        partial(operators.scatter_add_, out, 0, each, source),
                        partial(out.scatter_add_, 0, each, source),
                    ),
                    "index_put": (
                        partial(operators.index_put_, out, 0, index[None], source),
                        partial(out.index_put_, (index,), source, True),
                    ),
                }
                least = source.nbytes + index.nbytes + 2 * out.nbytes
                goal = 20 if kind == "skewed" else 3 if width == 1 else 1
                floor_goal = most if kind == "uniform" else None
                for name, (ours, theirs) in pairs.items():
                    title = f"`{name}`, width {width}, {str(dtype)[6:]}, {kind}"
                    ordered = partial(_deterministically, theirs)
                    atomic = None if name == "index_put" else theirs  # That one always sorts.
                    yield Case(title, ours, ordered, least, goal, floor_goal, atomic)


def layer_norm() -> Iterator[Case]:
    for width in 1024, 4096, 8192:
        x, dy = _normal(16384, width), _normal(16384, width)
        weight, bias = _normal(width), _normal(width)
        forward = partial(torch.native_layer_norm, x, [width], weight, bias, 1e-5)
        ours = partial(operators.layer_norm, x, weight, bias)
        yield Case(f"`layer_norm`, width {width}", ours, forward, 2 * x.nbytes, 1.3)
        _, mean, rstd = forward()
        backward = torch.ops.aten.native_layer_norm_backward
        yield Case(
            f"`layer_norm_backward`, width {width}",
            partial(operators.layer_norm_backward, dy, x, weight, mean, rstd),
            partial(backward, dy, x, [width], mean, rstd, weight, bias, [True] * 3),
            3 * x.nbytes,
            1.6,
            1 / 0.9 if width == 4096 else None,
        )


def unique() -> Iterator[Case]:
    count = 1 << 24
    any_bits = torch.empty(count, dtype=torch.int64, device="cuda").random_(-(2**63), None)
    inputs = {
        "1,000 distinct": (any_bits[_uniform(1000, count)], 4),
        "all distinct, a permutation": (torch.randperm(count, device="cuda"), 1.2),
        "all distinct, any 64 bits": (any_bits, 1.2),
    }
    for kind, (x, goal) in inputs.items():
        theirs = partial(torch.unique, x, return_inverse=True, return_counts=True)
        least = 2 * x.nbytes + 3 * theirs()[0].nbytes
        yield Case(f"`unique`, {kind}", partial(operators.unique, x), theirs, least, goal)


def _reindex_in_pytorch(centres: Tensor, neighbours: Tensor, counts: Tensor) -> list[Tensor]:
    ids = torch.cat([centres, neighbours])
    values, inverse = torch.unique(ids, return_inverse=True)
    positions = torch.arange(len(ids), device="cuda")
    first = torch.full_like(values, len(ids)).scatter_reduce_(0, inverse, positions, "amin")
    order = first.argsort()
    numbers = torch.empty_like(order).scatter_(0, order, positions[: len(order)])
    destinations = torch.repeat_interleave(counts.long(), output_size=len(neighbours))
    return [numbers[inverse[len(centres) :]], destinations, values[order]]


def graph_reindex() -> Iterator[Case]:
    centres = torch.randperm(1 << 21, device="cuda")[: 1 << 16]
    counts = _uniform(1 << 16, 1 << 22).bincount(minlength=1 << 16).int()
    inputs = centres, _uniform(1 << 21, 1 << 22), counts
    ours, theirs = partial(operators.graph_reindex, *inputs), partial(_reindex_in_pytorch, *inputs)
    assert all(map(torch.equal, ours(), theirs()))
    least = sum(tensor.nbytes for tensor in (*inputs, *ours()))
    yield Case("`graph_reindex`", ours, theirs, least, 3)


def _int8_linear_in_pytorch(x: Tensor, weight: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    magnitudes = x.abs()
    beyond = magnitudes > 6
    outliers = beyond.any(0)
    ranges = magnitudes.masked_fill_(beyond, 0).amax(1, keepdim=True).float()
    quantised = (x * (127 / ranges)).round_().to(torch.int8).masked_fill_(outliers, 0)
    y = torch._int_mm(quantised, weight.T) * (ranges / 127)
    columns = outliers.nonzero()[:, 0]
    y.addmm_(x[:, columns].float(), weight[:, columns].float().T)
    return torch.addcmul(bias, y, scale).to(x.dtype)


def llm_int8_linear() -> Iterator[Case]:
    weight = torch.randint(-127, 128, (4096, 4096), dtype=torch.int8, device="cuda")
    for rows in 32, 4096:
        x = _normal(rows, 4096).clamp_(-5, 5)
        x[:, 500::1024] *= 20
        inputs = x, weight, torch.rand(4096, device="cuda") / 99, _normal(4096)
        ours = partial(operators.llm_int8_linear, *inputs)
        theirs = partial(_int8_linear_in_pytorch, *inputs)
        assert (ours() - theirs()).float().norm() < theirs().float().norm() / 100
        yield Case(f"`llm_int8_linear`, m = {rows}", ours, theirs, weight.nbytes + 2 * x.nbytes, 2)


def reorder() -> Iterator[Case]:
    """Against a plain copy of as many bytes."""
    parts = _normal(8, 16384, 1024)
    ours = partial(operators.c_concat_reorder, parts)
    yield Case("`c_concat`'s reorder", ours, parts.clone, 2 * parts.nbytes, 0.8)
    ours = partial(operators.c_split_slice, ours(), 3, 8)
    yield Case("`c_split`", ours, parts[3].clone, 2 * parts[3].nbytes, 0.8)


def _report(case: Case, bandwidth: float) -> bool:
    """Prints a row of the table, and tells whether the case met its goals."""
    ours = timing.milliseconds(case.ours)
    theirs = timing.milliseconds(case.pytorch, runs=1 if case.goal == 20 else 15)
    atomic = f"{timing.milliseconds(case.atomic):.3f}" if case.atomic else ""
    floor = case.least_bytes / bandwidth

    def judged(ratio: float, goal: float | None, is_met: bool) -> str:
        verdict = "" if goal is None else f" ({goal:.3g}{'' if is_met else ', missed'})"
        return f"{ratio:.2f}{verdict}"

    beats_pytorch = theirs / ours >= case.goal
    is_near_floor = case.floor_goal is None or ours / floor <= case.floor_goal
    print_row(
        *(case.name, f"{ours:.3f}", f"{theirs:.3f}", atomic, f"{floor:.3f}"),
        judged(theirs / ours, case.goal, beats_pytorch),
        judged(ours / floor, case.floor_goal, is_near_floor),
    )
    return beats_pytorch and is_near_floor


def main() -> int:
    groups = accumulation, layer_norm, unique, graph_reindex, llm_int8_linear, reorder
    by_name = {group.__name__: group for group in groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--profile", action="store_true", help="add each launch's microseconds")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    # Or PyTorch's deterministic mode would be slowed by filling its scratch memory.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    operators.new_output = lambda shape, dtype: torch.empty(shape, dtype=dtype, device="cuda")
    bandwidth = timing.copy_bandwidth()
    card = torch.cuda.get_device_name()
    print(f"{card}, PyTorch {torch.__version__}, copying {bandwidth / 1e9:.2f} TB/s\n")
    times = "Ours, ms", "PyTorch, ms", "With atomics, ms", "Floor, ms"
    print_heading("Case", *times, "Times faster (goal)", "Times the floor (goal)")
    missed = 0
    with library.native_allocator():
        for case in (case for name in arguments.only for case in by_name[name]()):
            missed += not _report(case, bandwidth)
            if arguments.profile:
                print(f"    {timing.profile(case.ours)}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
