"""Holding up a stream, so that a missing wait gives a wrong value. It needs no compiler."""

import ctypes

import torch

MICROSECONDS = 100_000


def hold_up() -> None:
    """Queues a sleep on the current stream. A graph can capture it."""
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    sleep, duration = ctypes.CDLL(None).usleep, ctypes.c_void_p(MICROSECONDS)
    assert ctypes.CDLL("libcuda.so.1").cuLaunchHostFunc(stream, sleep, duration) == 0


def filled(value: float, *sizes: int) -> torch.Tensor:
    """A tensor that is ready on every stream."""
    tensor = torch.full(sizes, float(value), device="cuda")
    torch.cuda.synchronize()
    return tensor
