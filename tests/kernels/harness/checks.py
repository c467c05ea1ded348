"""What every kernel promises: accuracy, the same bits every time, and capture in a graph."""

from collections.abc import Callable, Sequence

import torch

from kernels.harness.library import poisoned_scratch
from support.comparing import distance

# Takes tensors (or None), leaves them as they were, and returns new ones.
Operator = Callable[..., Sequence[torch.Tensor]]


def relative_error(actual: torch.Tensor, reference: torch.Tensor) -> float:
    """NaN if `actual` has one, which fails every `<`."""
    assert actual.shape == reference.shape
    wide = reference.detach().double()
    return distance(wide, actual.detach().double() - wide)


def same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    def as_bytes(tensor):
        return tensor.flatten().clone(memory_format=torch.contiguous_format).view(torch.uint8)

    return a.shape == b.shape and torch.equal(as_bytes(a), as_bytes(b))


def poisoned(shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    """An output that shows what was not written: NaN, or -1."""
    return torch.full(shape, torch.nan if dtype.is_floating_point else -1, device="cuda").to(dtype)


def shifted(tensor: torch.Tensor | None, elements: int) -> torch.Tensor | None:
    """A contiguous copy that starts `elements` into its allocation."""
    if tensor is None:
        return None
    block = tensor.new_empty(tensor.numel() + elements)
    return block[elements:].view(tensor.shape).copy_(tensor)


def assert_deterministic(operator: Operator, inputs: Sequence, runs: int = 20, step: int = 1):
    """Varies addresses (by multiples of `step` elements), the cache, scratch and other work."""
    expected = operator(*inputs)
    other_stream, busy = torch.cuda.Stream(), torch.randn(2048, 2048, device="cuda")
    other_stream.wait_stream(torch.cuda.current_stream())
    ballast = []
    for run in range(runs):
        if run % 5 == 4:
            ballast.clear()
            torch.cuda.empty_cache()
        ballast.append(torch.empty(run * 123_457 + 1, device="cuda"))
        moved = [shifted(tensor, run * step) for tensor in inputs]
        with torch.cuda.stream(other_stream):
            for _ in range(run % 4 * 4):
                busy @ busy
        with poisoned_scratch((0xFF, 0x00, 0x7F, 0xA5)[run % 4]):
            actual = operator(*moved)
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            assert same_bits(*pair), f"result {position} differs in run {run}"
    other_stream.synchronize()


def assert_capturable(operator: Operator, inputs: Sequence, other_inputs: Sequence):
    """A graph captured on `inputs` gives the right bits when replayed on `other_inputs`."""
    expected = operator(*other_inputs)
    static = [shifted(tensor, 0) for tensor in inputs]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        actual = operator(*static)
    graph.replay()
    for tensor, other in zip(static, other_inputs, strict=True):
        if tensor is not None:
            tensor.copy_(other)
    graph.replay()
    for position, pair in enumerate(zip(actual, expected, strict=True)):
        assert same_bits(*pair), f"result {position} differs in the replay"
