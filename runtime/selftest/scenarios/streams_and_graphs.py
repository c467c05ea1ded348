"""What converted Python relies on. This is PyTorch code, which the self-test converts."""

import ctypes
import gc
import os
from unittest import SkipTest

import torch
from delay import MICROSECONDS, filled, hold_up


def _extension() -> ctypes.CDLL:
    if "OPFERRY_SELFTEST_LIBRARY" not in os.environ:
        raise SkipTest("the C++ scenarios were not built")
    library = ctypes.CDLL(os.environ["OPFERRY_SELFTEST_LIBRARY"])
    library.stream_in_cpp.restype = ctypes.c_void_p
    return library


def a_graph_has_the_products_that_were_warmed_up_on_a_side_stream() -> None:
    """It comes first, so that the warm-up has the first product of the process."""
    matrix, side = filled(1, 2, 2), torch.cuda.Stream()
    with torch.cuda.stream(side):
        matrix @ matrix
    torch.cuda.synchronize()
    del side
    gc.collect()

    for stream in (None, torch.cuda.Stream()):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            product = matrix @ matrix
        for value in (2, 3):
            matrix.fill_(value)
            graph.replay()
            assert product.tolist() == [[2 * value * value] * 2] * 2

    hold_up()
    matrix.fill_(4)
    assert (matrix @ matrix).tolist() == [[32, 32]] * 2


def an_extension_sees_the_current_stream() -> None:
    extension, side = _extension(), torch.cuda.Stream()
    with torch.cuda.stream(side):
        assert extension.stream_in_cpp() == side.cuda_stream
    assert (extension.stream_in_cpp() or 0) == torch.cuda.default_stream().cuda_stream


def an_extension_sees_the_current_device_before_any_operator() -> None:
    if torch.cuda.device_count() < 2:
        raise SkipTest("there is only one GPU")
    extension = _extension()
    with torch.cuda.device(1):
        assert extension.device_in_cpp() == 1
    assert extension.device_in_cpp() == 0


def stream_contexts_nest_and_unwind() -> None:
    outer, inner = torch.cuda.Stream(), torch.cuda.Stream(priority=-1)
    assert len({outer, inner, torch.cuda.default_stream()}) == 3
    with torch.cuda.stream(outer):
        try:
            with torch.cuda.stream(inner):
                assert torch.cuda.current_stream() == inner
                raise KeyError
        except KeyError:
            assert torch.cuda.current_stream() == outer
    assert torch.cuda.current_stream() == torch.cuda.default_stream()


def _seen_from_another_stream(wait: str) -> float:
    cell, writer, reader = filled(0, 1), torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(writer):
        hold_up()
        cell.fill_(7)
    if wait == "event":
        reader.wait_event(writer.record_event())
    elif wait == "stream":
        reader.wait_stream(writer)
    with torch.cuda.stream(reader):
        seen = cell.item()
    writer.synchronize()
    return seen


def events_and_waits_order_two_streams() -> None:
    assert [_seen_from_another_stream(wait) for wait in ("event", "stream", "no")] == [7, 7, 0]


def events_time_the_work_between_them() -> None:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    assert end.query()
    start.record()
    hold_up()
    end.record()
    assert not end.query()
    assert not torch.cuda.current_stream().query()
    end.synchronize()
    assert end.query()
    assert start.elapsed_time(end) > 0.9 * MICROSECONDS / 1000


def an_external_stream_can_be_current() -> None:
    cell, owner = filled(0, 1), torch.cuda.Stream()
    with torch.cuda.stream(torch.cuda.ExternalStream(owner.cuda_stream)):
        hold_up()
        cell.fill_(7)
    assert not owner.query()
    owner.synchronize()
    assert cell.item() == 7


def record_stream_keeps_freed_memory_from_being_reused() -> None:
    block, side = filled(0, 1 << 20), torch.cuda.Stream()
    address = block.data_ptr()
    block.record_stream(side)
    with torch.cuda.stream(side):
        hold_up()
    del block
    assert torch.empty(1 << 20, device="cuda").data_ptr() != address
    side.synchronize()


def a_graph_runs_on_replay_only_and_is_ordered_with_its_caller() -> None:
    cell, total = filled(0, 1), filled(0, 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        assert torch.cuda.is_current_stream_capturing()
        total += cell
        hold_up()
        total += cell
    assert not torch.cuda.is_current_stream_capturing()
    with torch.cuda.stream(torch.cuda.Stream()):
        hold_up()
        cell.fill_(3)
        assert total.item() == 0
        hold_up()
        cell.fill_(4)
        graph.replay()
        assert total.item() == 8


def a_capture_on_a_side_stream_can_fork_and_join() -> None:
    cell, captured, forked = filled(0, 1), torch.cuda.Stream(), torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(captured):
        graph.capture_begin()
        forked.wait_stream(captured)
        with torch.cuda.stream(forked):
            hold_up()
            cell.fill_(7)
        assert torch.cuda.current_stream() == captured
        captured.wait_stream(forked)
        graph.capture_end()
        assert torch.cuda.current_stream() == captured
        assert cell.item() == 0
    graph.replay()
    assert cell.item() == 7


def no_tensor_gets_a_graphs_memory() -> None:
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.graph(graph):
        with torch.cuda.stream(side):
            pass
        torch.full((1,), 9.0, device="cuda")
    bystander = filled(1, 1)
    graph.replay()
    assert bystander.item() == 1


def graphs_share_a_pool() -> None:
    first, second, addresses = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(first):
        addresses.append(torch.full((1,), 1.0, device="cuda").data_ptr())
    with torch.cuda.graph(second, pool=first.pool()):
        addresses.append(torch.full((1,), 2.0, device="cuda").data_ptr())
    assert addresses[0] == addresses[1]


def memory_statistics_follow_a_tensor() -> None:
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    filled(0, 1 << 20)
    assert torch.cuda.memory_allocated() == before
    assert torch.cuda.max_memory_allocated() >= before + (4 << 20)


def the_gpu_has_pytorchs_properties() -> None:
    gpu = torch.cuda.get_device_properties()
    assert (gpu.major, gpu.minor) == torch.cuda.get_device_capability()
    assert gpu.warp_size == 32
    assert gpu.shared_memory_per_multiprocessor >= gpu.shared_memory_per_block_optin >= 48 << 10
    assert 0 < gpu.L2_cache_size < gpu.total_memory
    assert gpu.multi_processor_count > 0
