"""Times sparse attention and the indexer's gradient against torch.compile, on a GPU.

    PYTHONPATH=tests python benchmarks/attention.py

Each operator has two baselines, one that gathers the selected keys and one that scores all keys and
masks. Both take 512 queries at a time and get their gradients by autograd. The faster one counts.
If `flash_mla` can be imported, the attention's forward pass is also timed beside that. The
baselines and the indexer run at 4096 tokens only.
"""

import argparse
import functools
import importlib
import importlib.util
import itertools
from collections.abc import Callable, Sequence
from time import sleep

import torch
from torch import Tensor

from kernels.harness import attention, indexer, library
from kernels.harness.checks import relative_error
from kernels.harness.timing import milliseconds, profile

TOKENS = 4096
CHUNKS = [slice(first, first + 512) for first in range(0, TOKENS, 512)]
VALUE_WIDTH = 512
REST_SECONDS = 0.5
# A run gives the gradients of the queries and of the keys.
Run = Callable[[], Sequence[Tensor]]


def _weights(logits: Tensor, sink: Tensor | None) -> Tensor:
    if sink is None:
        return logits.softmax(-1)
    return (logits - logits.logsumexp(-1, keepdim=True).logaddexp(sink[:, None])).exp()


def gathered_attention(q: Tensor, kv: Tensor, ids: Tensor, sink: Tensor | None) -> Tensor:
    keys = kv.float()[ids.clamp(min=0)].to(q.dtype)  # So that dkv is summed in float32.
    logits = (q @ keys.mT).float() * q.shape[-1] ** -0.5
    weights = _weights(logits.masked_fill(ids[:, None] < 0, -torch.inf), sink)
    return weights.to(q.dtype) @ keys[..., :VALUE_WIDTH]


def dense_attention(q: Tensor, kv: Tensor, ids: Tensor, sink: Tensor | None) -> Tensor:
    mask = torch.full((len(q), len(kv) + 1), -torch.inf, device=q.device)
    mask = mask.scatter(1, ids.long() + 1, 0)[:, None, 1:]
    weights = _weights((q @ kv.T).float() * q.shape[-1] ** -0.5 + mask, sink)
    return weights.to(q.dtype) @ kv[:, :VALUE_WIDTH]


def _cross_entropy(logits: Tensor, ids: Tensor, target: Tensor) -> Tensor:
    return -(target * logits.masked_fill(ids < 0, -1e30).log_softmax(-1)).sum()


def gathered_indexer(q: Tensor, k: Tensor, w: Tensor, ids: Tensor, target: Tensor) -> Tensor:
    scores = q @ k.float()[ids.clamp(min=0)].to(q.dtype).mT
    return _cross_entropy((scores.float().relu() * w[..., None]).sum(1), ids, target)


def dense_indexer(q: Tensor, k: Tensor, w: Tensor, ids: Tensor, target: Tensor) -> Tensor:
    logits = ((q @ k.T).float().relu() * w[..., None]).sum(1)
    return _cross_entropy(logits.gather(1, ids.clamp(min=0).long()), ids, target)


def _leaf(tensor: Tensor) -> Tensor:
    return tensor.detach().requires_grad_()


def _in_chunks(step: Callable[[slice], Sequence[Tensor]], keys: Tensor) -> Sequence[Tensor]:
    queries, sums = [], torch.zeros_like(keys, dtype=torch.float32)
    for rows in CHUNKS:
        query_gradient, key_gradient, *_ = step(rows)
        queries.append(query_gradient)
        sums += key_gradient
    return torch.cat(queries), sums.to(keys.dtype)


def attention_baseline(x: attention.Inputs, formula: Callable[..., Tensor]) -> Run:
    compiled = torch.compile(formula, dynamic=False)

    def step(rows: slice) -> Sequence[Tensor]:
        q, kv, sink = _leaf(x.q[rows]), _leaf(x.kv), None if x.sink is None else _leaf(x.sink)
        leaves = (q, kv) if sink is None else (q, kv, sink)
        return torch.autograd.grad(compiled(q, kv, x.indices[rows], sink), leaves, x.dout[rows])

    return functools.partial(_in_chunks, step, x.kv)


def indexer_baseline(x: indexer.Inputs, formula: Callable[..., Tensor]) -> Run:
    compiled = torch.compile(formula, dynamic=False)

    def step(rows: slice) -> Sequence[Tensor]:
        leaves = _leaf(x.q[rows]), _leaf(x.k), _leaf(x.w[rows])
        return torch.autograd.grad(compiled(*leaves, x.indices[rows], x.target[rows]), leaves)

    return functools.partial(_in_chunks, step, x.k)


def _rested_milliseconds(work: Callable[[], object], runs: int = 15) -> float:
    """A card at its power limit lowers its clock, which the case before must not cause."""
    torch.cuda.synchronize()
    sleep(REST_SECONDS)
    time: float = milliseconds(work, runs)
    return time


def _report(label: str, work: Callable[[], object], operations: float) -> float:
    library.scratch.peak_bytes = 0
    work()
    with library.native_allocator():
        time = _rested_milliseconds(work)
    scratch = library.scratch.peak_bytes / 2**30
    print(f"{label}: {time:.3f} ms, {operations / time / 1e9:.0f} TFLOP/s, {scratch:.2f} GiB")
    return time


def _compare(
    ours: Run, time: float, baselines: dict[str, Run], options: argparse.Namespace
) -> None:
    if options.profile:
        print(" ", profile(ours))
    for name in options.baselines:
        run = baselines[name]
        error = max(map(relative_error, run(), ours()))
        if not error < 2e-2:
            raise SystemExit(f"the {name} baseline computes something else: off by {error:.1e}")
        theirs = _rested_milliseconds(run, runs=5)
        print(f"  torch.compile, {name}: {theirs:.2f} ms, {theirs / time:.2f} times ours")


def _compare_with_flash_mla(x: attention.Inputs, out: Tensor, time: float) -> None:
    if importlib.util.find_spec("flash_mla") is None:
        return
    run = functools.partial(
        importlib.import_module("flash_mla").flash_mla_sparse_fwd,
        *(x.q, x.kv[:, None], x.indices[:, None], x.q.shape[-1] ** -0.5),
        attn_sink=x.sink,
    )
    if not (error := relative_error(run()[0], out)) < 2e-2:
        raise SystemExit(f"FlashMLA computes something else: off by {error:.1e}")
    theirs = _rested_milliseconds(run)
    print(f"  FlashMLA: {theirs:.2f} ms, {theirs / time:.2f} times ours")


def time_attention(model: str, tokens: int, options: argparse.Namespace) -> None:
    heads, width, slots, _ = attention.MODELS[model]
    x = attention.random_inputs(tokens, tokens, *attention.MODELS[model])
    forward = functools.partial(attention.forward, x, portable=options.portable)
    backward = functools.partial(attention.backward, x, portable=options.portable)
    saved = forward()[:2]
    pairs = 2 * tokens * heads * slots

    def both() -> Sequence[Tensor]:
        gradients: Sequence[Tensor] = backward(*forward()[:2])
        return gradients

    label = f"attention, {model}, {tokens} tokens"
    time = _report(f"{label}, forward", forward, pairs * (width + VALUE_WIDTH))
    _compare_with_flash_mla(x, saved[0], time)
    _report(f"{label}, backward", lambda: backward(*saved), pairs * (3 * width + 2 * VALUE_WIDTH))
    if tokens != TOKENS:
        return
    time = _report(f"{label}, both", both, pairs * (4 * width + 3 * VALUE_WIDTH))
    formulas = {"gathered": gathered_attention, "dense": dense_attention}
    _compare(both, time, {name: attention_baseline(x, f) for name, f in formulas.items()}, options)


def time_indexer(model: str, options: argparse.Namespace) -> None:
    heads, (keys, slots, ratio) = 64, indexer.MODELS[model]
    layout = indexer.Layout([TOKENS], [keys], ratio)
    x = indexer.random_inputs(layout, heads, slots)
    ours = functools.partial(
        indexer.gradient, x, layout.arguments("cuda"), portable=options.portable
    )
    time = _report(f"indexer, {model}", ours, 6 * heads * 128 * int((x.indices >= 0).sum()))
    formulas = {"gathered": gathered_indexer, "dense": dense_indexer}
    _compare(ours, time, {name: indexer_baseline(x, f) for name, f in formulas.items()}, options)


def main() -> None:
    operators = ["attention", "indexer"]
    baselines = ["gathered", "dense"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--operators", nargs="+", choices=operators, default=operators)
    parser.add_argument("--models", nargs="+", choices=attention.MODELS, default=indexer.MODELS)
    parser.add_argument("--tokens", nargs="+", type=int, default=[TOKENS], help="queries and keys")
    parser.add_argument("--baselines", nargs="*", choices=baselines, default=baselines)
    parser.add_argument("--portable", action="store_true", help="times the code for sm_80")
    parser.add_argument("--profile", action="store_true", help="lists each launch's microseconds")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        raise SystemExit("there is no GPU")
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    if "attention" in options.operators:
        for tokens, model in itertools.product(options.tokens, options.models):
            time_attention(model, tokens, options)
    if "indexer" in options.operators:
        for model in options.models:
            if model in indexer.MODELS:
                time_indexer(model, options)


if __name__ == "__main__":
    main()
