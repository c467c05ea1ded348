"""The indexer's gradient: inputs, the kernel, and the same in float64 by autograd."""

import dataclasses
import itertools
from typing import NamedTuple

import torch

from kernels.harness.library import call

WIDTH = 128
# At 4096 queries: keys, slots and the compression ratio.
MODELS = {"V4-Flash": (1024, 512, 4), "V3.2": (4096, 2048, 1)}


class Inputs(NamedTuple):
    q: torch.Tensor
    k: torch.Tensor
    w: torch.Tensor
    indices: torch.Tensor
    target: torch.Tensor


@dataclasses.dataclass(frozen=True)
class Layout:
    """Each list has a number for each sequence."""

    queries: list[int]
    keys: list[int]
    ratio: int = 1
    causal: bool = True
    packed: bool = True
    used_queries: list[int] | None = None
    used_keys: list[int] | None = None
    residuals: list[int] | None = None

    def rows(self, device):
        """For each query: its sequence's first key and keys in use, and how many it sees."""
        rows = []
        for b, allotted in enumerate(self.queries):
            queries = (self.used_queries or self.queries)[b]
            keys = (self.used_keys or self.keys)[b]
            tokens = keys * self.ratio + (self.residuals[b] if self.residuals else 0)
            for i in range(allotted):
                seen = (tokens - queries + i + 1) // self.ratio if self.causal else keys
                seen = min(max(seen, 0), keys) if i < queries else 0
                rows.append((sum(self.keys[:b]), keys, seen))
        return torch.tensor(rows, dtype=torch.int64, device=device).view(-1, 3, 1).unbind(1)

    def arguments(self, device: str) -> tuple:
        def array(numbers):
            return numbers and torch.tensor(numbers, dtype=torch.int32, device=device)

        def starts(lengths):
            return array([0, *itertools.accumulate(lengths)]) if self.packed else None

        used = array(self.used_queries), array(self.used_keys)
        lengths = len(self.queries), starts(self.queries), starts(self.keys), *used
        return *lengths, self.causal, self.ratio, array(self.residuals)


def random_inputs(layout: Layout, heads, slots, dtype=torch.bfloat16, device="cuda") -> Inputs:
    """Each row has distinct keys that its query sees, then -1. The target sums to about 0.45."""
    queries, (_, _, seen) = sum(layout.queries), layout.rows(device)
    candidates = torch.arange(max([slots, *layout.keys]), device=device)
    order = (
        torch.rand(queries, len(candidates), device=device) + 2 * (candidates >= seen)
    ).argsort()
    valid = candidates[:slots] < seen
    target = torch.rand(queries, slots, device=device).square() * valid
    return Inputs(
        torch.randn(queries, heads, WIDTH, dtype=dtype, device=device),
        torch.randn(sum(layout.keys), WIDTH, dtype=dtype, device=device),
        torch.randn(queries, heads, device=device) * (WIDTH * heads) ** -0.5,
        order[:, :slots].where(valid, -1).int(),
        0.45 * target / target.sum(1, keepdim=True).clamp(min=1e-9),
    )


def gradient(x: Inputs, layout, sums=False, new=torch.empty_like, scratch_bytes=0, portable=False):
    """dq, dk (as float32 `sums`, if asked), dw and y. `layout` is Layout.arguments()."""
    results = new(x.q), new(x.k, dtype=torch.float32 if sums else None), new(x.w), new(x.target)
    sizes = (*x.w.shape, len(x.k), x.indices.shape[1])
    call("indexer", x.q.dtype, *sizes, *x, *layout, scratch_bytes, portable, *results, sums)
    return results


def reference(x: Inputs, layout: Layout, chunk=256):
    first_key, keys, seen = layout.rows(x.q.device)
    positions = torch.arange(x.indices.shape[1], device=x.q.device)
    valid = (x.indices >= 0) & (x.indices < keys) & (positions < seen)
    ids = (x.indices + first_key).where(valid, 0)
    k = x.k.double().requires_grad_()
    parts = []
    for first in range(0, len(x.q), chunk):
        rows = slice(first, first + chunk)
        q, w = (part[rows].double().requires_grad_() for part in (x.q, x.w))
        dense = (w[..., None] * (q @ k.T).relu()).sum(1)
        log_y = dense.gather(1, ids[rows]).where(valid[rows], -1e30).log_softmax(1)
        (-x.target[rows].double().where(valid[rows], 0) * log_y).sum().backward()
        parts.append((q.grad, w.grad, log_y.detach().exp() * valid[rows]))
    dq, dw, y = map(torch.cat, zip(*parts, strict=True))
    return dq, k.grad, dw, y
