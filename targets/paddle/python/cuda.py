"""`torch.cuda` on Paddle. Streams, graphs and the current GPU have modules of their own."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from ._current_gpu import current_device as current_device
from ._current_gpu import device as device
from ._current_gpu import device_count as device_count
from ._current_gpu import device_of as device_of
from ._current_gpu import is_available as is_available
from ._current_gpu import require_gpu
from ._current_gpu import set_device as set_device
from ._generator_state import restore, state_of
from ._gpu_graphs import CUDAGraph as CUDAGraph
from ._gpu_graphs import graph as graph
from ._gpu_graphs import graph_pool_handle as graph_pool_handle
from ._gpu_graphs import is_current_stream_capturing as is_current_stream_capturing
from ._gpu_properties import GpuProperties
from ._gpu_streams import Event as Event
from ._gpu_streams import ExternalStream as ExternalStream
from ._gpu_streams import Stream as Stream
from ._gpu_streams import StreamContext as StreamContext
from ._gpu_streams import cuda_stream as cuda_stream
from ._gpu_streams import current_stream as current_stream
from ._gpu_streams import default_stream as default_stream
from ._gpu_streams import record_stream as record_stream
from ._gpu_streams import release_finished
from ._gpu_streams import set_stream as set_stream
from ._gpu_streams import stream as stream
from .devices import cuda_index, gpu_name


def synchronize(device: Any = None) -> None:
    paddle.device.synchronize(gpu_name(device))
    release_finished()


def get_device_properties(device: Any = None) -> Any:
    require_gpu()
    index = cuda_index(device)
    return GpuProperties(paddle.device.cuda.get_device_properties(index), index)


def get_device_name(device: Any = None) -> str:
    return str(get_device_properties(device).name)


def get_device_capability(device: Any = None) -> tuple[int, int]:
    properties = get_device_properties(device)
    return properties.major, properties.minor


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Paddle's answers for the CPU when there is no GPU, and does not emulate the type."""
    return is_available() and get_device_capability()[0] >= 8


def manual_seed(seed: int) -> None:
    if is_available():
        paddle.base.core.default_cuda_generator(current_device()).manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    """Paddle's would seed the CPU too."""
    for index in range(device_count()):
        paddle.base.core.default_cuda_generator(index).manual_seed(int(seed))


def get_rng_state(device: Any = "cuda") -> Tensor:
    return state_of(paddle.base.core.default_cuda_generator(cuda_index(device)))


def set_rng_state(new_state: Tensor, device: Any = "cuda") -> None:
    restore(paddle.base.core.default_cuda_generator(cuda_index(device)), new_state)


def get_rng_state_all() -> list[Tensor]:
    return list(map(get_rng_state, range(device_count())))


def set_rng_state_all(new_states: list[Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)


OutOfMemoryError = MemoryError  # What Paddle raises.

# Memory


def _bytes(statistic: str, device: Any) -> int:
    return int(getattr(paddle.device.cuda, statistic)(cuda_index(device))) if is_available() else 0


def memory_allocated(device: Any = None) -> int:
    return _bytes("memory_allocated", device)


def max_memory_allocated(device: Any = None) -> int:
    return _bytes("max_memory_allocated", device)


def memory_reserved(device: Any = None) -> int:
    return _bytes("memory_reserved", device)


def max_memory_reserved(device: Any = None) -> int:
    return _bytes("max_memory_reserved", device)


def memory_stats(device: Any = None) -> dict[str, int]:
    statistics = {
        "allocated_bytes.all.current": memory_allocated,
        "allocated_bytes.all.peak": max_memory_allocated,
        "reserved_bytes.all.current": memory_reserved,
        "reserved_bytes.all.peak": max_memory_reserved,
    }
    return {name: read(device) for name, read in statistics.items() if is_available()}


def reset_peak_memory_stats(device: Any = None) -> None:
    """Paddle's ignores the device, and the peak of reserved memory."""
    require_gpu()
    paddle.device.cuda.reset_max_memory_allocated(cuda_index(device))
    paddle.device.cuda.reset_max_memory_reserved(cuda_index(device))


def mem_get_info(device: Any = None) -> tuple[int, int]:
    require_gpu()
    free, total = paddle.cuda.mem_get_info(cuda_index(device))
    return free, total


def empty_cache() -> None:
    if is_available():
        release_finished()
        paddle.device.cuda.empty_cache()
