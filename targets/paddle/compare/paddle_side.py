"""How `opferry compare` makes and reads Paddle's tensors and layers, with no help from a port."""

from __future__ import annotations

import contextlib
import importlib
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import paddle

from opferry import RUNTIME
from opferry.compare.errors import IncomparableError
from opferry.compare.side import NO_GPU, Layout, Side, Slot

_nn = paddle.nn
_BATCH_NORMS = (_nn.BatchNorm, _nn.layer.norm._BatchNormBase)
# Where Paddle's own layers keep what PyTorch's have under these names. The first that fits counts.
_SLOTS: list[tuple[Any, dict[str, Slot | None]]] = [
    (_nn.Linear, {"weight": Slot("weight", is_transposed=True)}),
    (
        _BATCH_NORMS,
        {
            "running_mean": Slot("_mean"),
            "running_var": Slot("_variance"),
            "num_batches_tracked": None,
        },
    ),
    (_nn.layer.norm._InstanceNormBase, {"weight": Slot("scale")}),
    (_nn.PReLU, {"weight": Slot("_weight")}),
]


class _Computed(paddle.autograd.PyLayer):  # type: ignore[misc]
    """Unlike a leaf, its result may be written to."""

    @staticmethod
    def forward(ctx: Any, leaf: Any, give: Any) -> Any:
        return give()

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        return gradient


def _same_memory(tensor: Any) -> Any:
    """Paddle makes an operand contiguous in place, also through detach(). This one it may have."""
    alias = paddle.to_tensor(np.zeros(1, np.uint8), place=paddle.CPUPlace())
    alias.get_tensor()._share_data_with(tensor.get_tensor())
    return alias


def _runtime(path: str) -> Any:
    """A member of the port's runtime, if it has one."""
    module, _, member = f"{RUNTIME}.{path}".rpartition(".")
    with contextlib.suppress(ImportError):
        return getattr(importlib.import_module(module), member, None)
    return None


class Paddle(Side):
    def __init__(self) -> None:
        self._gpus: set[int] = set()
        paddle.set_device("cpu")  # As in PyTorch, until a call has a tensor on a GPU.

    def is_tensor(self, value: object) -> bool:
        return isinstance(value, paddle.Tensor)

    def layout(self, tensor: Any) -> Layout:
        place, shape = tensor.place, tuple(tensor.shape)
        device = f"cuda:{place.gpu_device_id()}" if place.is_gpu_place() else "cpu"
        address = 0 if 0 in shape else tensor.data_ptr()
        return Layout(
            str(self.name_of(tensor.dtype)), shape, tuple(tensor.strides), address, device
        )

    def read(self, tensor: Any) -> bytes:
        return b"" if 0 in tensor.shape else bytes(_same_memory(tensor).numpy().tobytes())

    def allocate(self, data: bytes, device: str) -> tuple[Any, int]:
        padded = data + bytes(16 - len(data) % 16)  # So that it can be viewed as any dtype.
        storage = paddle.to_tensor(np.frombuffer(padded, np.uint8), place=self._place(device))
        return storage, storage.data_ptr()

    def _place(self, device: str) -> Any:
        if device == "cpu":
            return paddle.CPUPlace()
        index = int(device.partition(":")[2] or 0)
        if not paddle.is_compiled_with_cuda() or index >= paddle.device.cuda.device_count():
            raise IncomparableError(NO_GPU)
        self._gpus.add(index)
        paddle.set_device(f"gpu:{index}")
        return paddle.CUDAPlace(index)

    def view(
        self, storage: Any, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        typed = storage if dtype == "uint8" else storage.view(self.dtype(dtype))
        return _same_memory(paddle.as_strided(typed, list(shape), list(strides), offset))

    def dtype(self, name: str) -> Any:
        return getattr(paddle, name)

    def device(self, name: str) -> Any:
        self._place(name)
        return (_runtime("devices.device") or paddle.device)(name)

    def size(self, sizes: list[int]) -> Any:
        return paddle.Size(sizes)

    def name_of(self, value: object) -> str | None:
        if isinstance(value, paddle.dtype):
            return str(value).rpartition(".")[2]
        if isinstance(value, paddle.base.core.Place):
            return "cuda" if value.is_gpu_place() else "cpu"
        if isinstance(value, paddle.device.Device):
            return str(value.type).replace("gpu", "cuda")
        return None

    def synchronize(self) -> None:
        for index in self._gpus:
            paddle.device.synchronize(f"gpu:{index}")

    @contextlib.contextmanager
    def modes(self, records_gradients: bool, default_dtype: str) -> Iterator[None]:
        paddle.set_default_dtype(default_dtype)
        with paddle.set_grad_enabled(records_gradients):
            yield

    def differentiable(self, tensor: Any, is_leaf: bool) -> tuple[Any, Any]:
        leaf = tensor if is_leaf else _same_memory(tensor)
        leaf.stop_gradient = False
        return (leaf if is_leaf else _Computed.apply(leaf, lambda: tensor)), leaf

    def requires_grad(self, tensor: Any) -> bool:
        return not tensor.stop_gradient

    def gradient(self, leaf: Any) -> Any:
        return leaf.grad

    def set_gradient(self, leaf: Any, gradient: Any) -> None:
        if gradient is not None:
            leaf.grad = gradient
        elif leaf.grad is not None:
            leaf.clear_gradient(False)

    def backward(self, outputs: Sequence[Any], cotangents: Sequence[Any]) -> None:
        paddle.autograd.backward(list(outputs), list(cotangents))

    def is_module(self, value: object) -> bool:
        return isinstance(value, _nn.Layer)

    def slot(self, owner: object, name: str) -> Slot | None:
        slots = next((slots for kinds, slots in _SLOTS if isinstance(owner, kinds)), {})
        return slots.get(name, Slot(name))

    def is_parameter(self, value: object) -> bool:
        return isinstance(value, paddle.base.framework.EagerParamBase)

    def replace_data(self, parameter: Any, tensor: Any, requires_grad: bool) -> None:
        parameter.get_tensor()._share_data_with(tensor.get_tensor())
        parameter.stop_gradient = not requires_grad

    def counterpart(self, path: str) -> Any:
        """The runtime's has PyTorch's signature. Paddle's own, of that very name, mostly does."""
        with contextlib.suppress(AttributeError):
            return _runtime(path) or operator.attrgetter(path)(paddle)
        return super().counterpart(path)

    def operator(self, namespace: str, path: str) -> Any:
        with contextlib.suppress(AttributeError):
            return operator.attrgetter(f"{namespace}.{path}")(_runtime("ops.ops"))
        return None

    def load_operators(self, path: str) -> None:
        if operators := _runtime("ops.ops"):
            operators.load_library(path)


SIDE = Paddle()
