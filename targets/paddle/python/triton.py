"""Triton's kernels on Paddle's tensors, device and stream. Triton itself asks PyTorch for those."""

from __future__ import annotations

import contextvars
import functools
import sys
import warnings
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import paddle
import triton
from triton.backends.nvidia.driver import CudaDriver, CudaLauncher, CudaUtils
from triton.runtime import driver
from triton.tools import tensor_descriptor

from . import cuda, devices

__all__ = ["TensorDescriptor", "driver", "jit"]

_TESTED_RELEASES = ("3.6",)
_MORE_THAN_L2 = 256 << 20  # Bytes.

if ".".join(triton.__version__.split(".")[:2]) not in _TESTED_RELEASES:
    warnings.warn(f"opferry has not been tried with Triton {triton.__version__}", stacklevel=1)


class _PaddleDriver(CudaDriver):  # type: ignore[misc]
    launcher_cls = CudaLauncher
    get_current_device = staticmethod(cuda.current_device)
    set_current_device = staticmethod(cuda.set_device)
    get_device_capability = staticmethod(cuda.get_device_capability)
    is_active = staticmethod(cuda.is_available)

    def __init__(self) -> None:
        """The base class's imports PyTorch."""

    @functools.cached_property
    def utils(self) -> Any:
        cuda.current_device()  # Without a GPU, this has the clearer message.
        return CudaUtils()

    def get_current_stream(self, device: int | None = None) -> int:
        return cuda.current_stream(device).cuda_stream

    def get_active_torch_device(self) -> Any:
        return devices.device("cuda", cuda.current_device())

    def get_device_interface(self) -> Any:
        return cuda

    def get_empty_cache_for_benchmark(self) -> paddle.Tensor:
        return paddle.empty([_MORE_THAN_L2 // 4], paddle.int32, device=devices.place_of("cuda"))

    def get_benchmarker(self) -> Any:
        return _untimed if triton.knobs.runtime.interpret else super().get_benchmarker()


def _untimed(launch: Callable[[], None], quantiles: Sequence[float], **_: Any) -> list[float]:
    """The interpreter's times say nothing of a GPU's, so the autotuner keeps its first choice."""
    return [0.0] * len(quantiles)


_is_launching = contextvars.ContextVar("is_launching", default=False)


class _DriverOfTheCaller:
    """Triton has one driver for a process, in which PyTorch's kernels must keep their streams."""

    _paddles = _PaddleDriver()

    def __getattr__(self, name: str) -> Any:
        is_ours = _is_launching.get() or sys.modules.get("torch") is None
        return getattr(self._paddles if is_ours else driver.default, name)


driver.set_active(_DriverOfTheCaller())


class TensorDescriptor(tensor_descriptor.TensorDescriptor):  # type: ignore[misc]
    base: Any

    def __post_init__(self) -> None:
        """Triton's checks ask the dtype for its size, which Paddle's does not know."""
        tensor = self.base
        dtype = SimpleNamespace(
            itemsize=tensor.element_size(), is_floating_point=tensor.is_floating_point()
        )
        self.base = SimpleNamespace(data_ptr=tensor.data_ptr, dtype=dtype)
        super().__post_init__()
        self.base = tensor

    @staticmethod
    def from_tensor(
        tensor: paddle.Tensor, block_shape: list[int], padding: str = "zero"
    ) -> TensorDescriptor:
        return TensorDescriptor(tensor, list(tensor.shape), tensor.strides, block_shape, padding)


def _launch(run: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = _is_launching.set(True)
    try:
        return run(*args, **kwargs)
    finally:
        _is_launching.reset(token)


def _interpret(run: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    named = {name: _as_pointer(value) for name, value in kwargs.items()}
    return run(*map(_as_pointer, args), **named)


def _as_pointer(argument: Any) -> Any:
    """Given a tensor, the interpreter would copy it through PyTorch's storage class."""
    from triton.runtime import interpreter

    if isinstance(argument, tuple):
        return interpreter._tuple_create(argument, map(_as_pointer, argument))
    is_wrapped = isinstance(argument, (tensor_descriptor.TensorDescriptor, triton.TensorWrapper))
    tensor = argument.base if is_wrapped else argument
    if not isinstance(tensor, paddle.Tensor):
        return argument
    if tensor.place.is_gpu_place():
        raise RuntimeError("with TRITON_INTERPRET=1, converted kernels take tensors on the CPU")
    return interpreter._implicit_cvt(argument)


def jit(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    if fn is None:
        return functools.partial(jit, **options)
    kernel = triton.jit(fn, **options)
    is_compiled = isinstance(kernel, triton.JITFunction)
    kernel.run = functools.partial(_launch if is_compiled else _interpret, kernel.run)
    return kernel
