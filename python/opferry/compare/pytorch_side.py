"""PyTorch, as the recorder and the replay of the original use it."""

from __future__ import annotations

import contextlib
import ctypes
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from .errors import IncomparableError
from .side import Layout, Side


class _Computed(torch.autograd.Function):
    """Unlike a leaf, its result may be written to."""

    @staticmethod
    def forward(ctx: Any, leaf: torch.Tensor, holder: list[torch.Tensor]) -> torch.Tensor:
        return holder[0]

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        return gradients[0], None


def check_plain(tensor: torch.Tensor) -> None:
    """Raises unless the tensor is no more than its elements in memory."""
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        raise IncomparableError(f"it has a tensor of the class {type(tensor).__name__}")
    if tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
        raise IncomparableError("it has a sparse, nested or quantized tensor")
    if not (tensor.is_cpu or tensor.is_cuda):
        raise IncomparableError(f"it has a tensor on the device {tensor.device.type}")


class PyTorch(Side):
    def is_tensor(self, value: object) -> bool:
        return isinstance(value, torch.Tensor)

    def layout(self, tensor: Any) -> Layout:
        check_plain(tensor)
        dtype = str(tensor.dtype).partition(".")[2]
        shape, device = tuple(tensor.shape), str(tensor.device)
        return Layout(dtype, shape, tensor.stride(), tensor.data_ptr(), device)

    def read(self, tensor: Any) -> bytes:
        dense = tensor.detach().resolve_conj().resolve_neg().contiguous().cpu()
        return ctypes.string_at(dense.data_ptr(), dense.numel() * dense.element_size())

    def allocate(self, data: bytes, device: str) -> tuple[Any, int]:
        block = torch.empty(len(data), dtype=torch.uint8, device="cpu")
        ctypes.memmove(block.data_ptr(), data, len(data))
        storage = block.to(device).untyped_storage()
        return storage, storage.data_ptr()

    def view(
        self, storage: Any, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        tensor = torch.empty(0, dtype=self.dtype(dtype), device=storage.device)
        return tensor.set_(storage, offset // tensor.element_size(), shape, strides)

    def dtype(self, name: str) -> Any:
        return getattr(torch, name)

    def device(self, name: str) -> Any:
        return torch.device(name)

    def size(self, sizes: list[int]) -> Any:
        return torch.Size(sizes)

    def name_of(self, value: object) -> str | None:
        if isinstance(value, torch.device):
            return value.type
        return str(value).partition(".")[2] if isinstance(value, torch.dtype) else None

    def synchronize(self) -> None:
        if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
            torch.cuda.synchronize()

    @contextlib.contextmanager
    def modes(self, records_gradients: bool, default_dtype: str) -> Iterator[None]:
        torch.set_default_dtype(self.dtype(default_dtype))
        with torch.set_grad_enabled(records_gradients):
            yield

    def differentiable(self, tensor: Any, is_leaf: bool) -> tuple[Any, Any]:
        if is_leaf:
            return tensor.requires_grad_(), tensor
        leaf = tensor.detach().requires_grad_()
        return _Computed.apply(leaf, [tensor]), leaf  # type: ignore[no-untyped-call]

    def requires_grad(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad)

    def gradient(self, leaf: Any) -> Any:
        found = leaf.grad
        return found.to_dense() if found is not None and found.is_sparse else found

    def set_gradient(self, leaf: Any, gradient: Any) -> None:
        leaf.grad = gradient

    def backward(self, outputs: Sequence[Any], cotangents: Sequence[Any]) -> None:
        # torch.autograd.backward would import SymPy, which takes longer than most replays.
        torch.autograd.Variable._execution_engine.run_backward(
            tuple(outputs), tuple(cotangents), False, False, (), True, True
        )

    def is_module(self, value: object) -> bool:
        return isinstance(value, torch.nn.Module)

    def is_parameter(self, value: object) -> bool:
        return isinstance(value, torch.nn.Parameter)

    def replace_data(self, parameter: Any, tensor: Any, requires_grad: bool) -> None:
        parameter.requires_grad_(False).data = tensor
        parameter.requires_grad_(requires_grad)

    def counterpart(self, path: str) -> Any:
        return operator.attrgetter(path)(torch)

    def operator(self, namespace: str, path: str) -> Any:
        with contextlib.suppress(AttributeError):
            return operator.attrgetter(f"{namespace}.{path}")(torch.ops)
        return None

    def load_operators(self, path: str) -> None:
        torch.ops.load_library(path)  # type: ignore[no-untyped-call]
