"""What converted Triton relies on. This is PyTorch code, which the self-test converts."""

from unittest import SkipTest

import torch
from delay import filled, hold_up

try:
    import triton
    import triton.language as tl
    from triton.tools.tensor_descriptor import TensorDescriptor
except ModuleNotFoundError:
    raise SkipTest("Triton is not installed") from None


@triton.jit
def _add_to(total: tl.tensor, term: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(total + at, tl.load(total + at, inside) + tl.load(term + at, inside), inside)


@triton.jit
def _double_tile(tiles: tl.tensor_descriptor) -> None:
    tiles.store([0, 0], tiles.load([0, 0]) * 2)


@triton.jit
def _double_with_own_descriptor(matrix: tl.tensor, SIDE: tl.constexpr) -> None:
    _double_tile(tl.make_tensor_descriptor(matrix, [SIDE, SIDE], [SIDE, 1], [SIDE, SIDE]))


def a_kernel_runs_on_a_side_stream() -> None:
    total, term = filled(1, 3), filled(0, 3)
    with torch.cuda.stream(torch.cuda.Stream()):
        hold_up()
        term.fill_(4)
        _add_to[(1,)](total, term, 3, 4)
        assert total.tolist() == [5, 5, 5]


def a_kernel_is_captured_in_a_graph() -> None:
    total, term = filled(0, 3), filled(1, 3)
    _add_to[(1,)](total, term, 3, 4)
    for stream, expected in ((None, 3), (torch.cuda.Stream(), 5)):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            _add_to[(1,)](total, term, 3, 4)
        graph.replay()
        graph.replay()
        assert total.tolist() == [expected] * 3


def the_autotuner_times_its_choices_and_restores_their_input() -> None:
    count = 1 << 22
    choices = [triton.Config({"BLOCK": size}) for size in (2, 1024)]
    tuned = triton.autotune(choices, key=["count"], restore_value=["total"])(_add_to)
    total, term = filled(1, count), filled(2, count)
    with torch.cuda.stream(torch.cuda.Stream()):
        tuned[lambda meta: (triton.cdiv(count, meta["BLOCK"]),)](total, term, count)
        assert set(total.tolist()) == {3}
    assert tuned.best_config.kwargs == {"BLOCK": 1024}


def descriptors_work_and_take_scratch_memory_from_the_framework() -> None:
    if torch.cuda.get_device_capability() < (9, 0):
        raise SkipTest("descriptors need scratch memory only from Hopper on")
    requests = []

    def scratch(size: int, alignment: int, stream: int) -> torch.Tensor:
        requests.append(stream)
        return torch.empty(size, dtype=torch.int8, device="cuda")

    triton.set_allocator(scratch)
    matrix, side = filled(1, 16, 16), torch.cuda.Stream()
    with torch.cuda.stream(side):
        _double_tile[(1,)](TensorDescriptor.from_tensor(matrix, [16, 16]))
        _double_with_own_descriptor[(1,)](matrix, 16)
        assert matrix.tolist() == [[4] * 16] * 16
    assert requests == [side.cuda_stream]
