"""What replaying needs of a framework. PyTorch and each target have a subclass."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from .arrays import dense_strides
from .errors import IncomparableError

NO_GPU = "it needs a GPU, and the port's framework has none here"


@dataclass(frozen=True)
class Layout:
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    address: int  # Of the first element.
    device: str  # As PyTorch spells it: "cpu" or "cuda:0".


@dataclass(frozen=True)
class Slot:
    """Where a module keeps what PyTorch's keeps under some name."""

    name: str
    is_transposed: bool = False


class Side(abc.ABC):
    """Enough for compiled functions."""

    @abc.abstractmethod
    def is_tensor(self, value: object) -> bool: ...

    @abc.abstractmethod
    def layout(self, tensor: Any) -> Layout: ...

    @abc.abstractmethod
    def read(self, tensor: Any) -> bytes:
        """The elements in row-major order. It leaves the tensor as it is."""

    @abc.abstractmethod
    def allocate(self, data: bytes, device: str) -> tuple[Any, int]:
        """A storage with these bytes, and its address."""

    @abc.abstractmethod
    def view(
        self, storage: Any, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        """The offset is in bytes."""

    @abc.abstractmethod
    def dtype(self, name: str) -> Any: ...

    @abc.abstractmethod
    def device(self, name: str) -> Any: ...

    @abc.abstractmethod
    def name_of(self, value: object) -> str | None:
        """Of a dtype, or of a device's kind. None for anything else."""

    @abc.abstractmethod
    def synchronize(self) -> None:
        """Waits for the GPUs in use. Raises if a kernel has failed."""

    def dense(self, data: bytes, dtype: str, shape: Sequence[int], device: str) -> Any:
        return self.view(self.allocate(data, device)[0], dtype, shape, dense_strides(shape), 0)

    def load_module(self, name: str, path: str) -> Any:
        """A compiled module by its file, for a target whose ports keep PyTorch in their Python."""
        raise NotImplementedError

    def modes(self, records_gradients: bool, default_dtype: str) -> AbstractContextManager[object]:
        return contextlib.nullcontext()

    def size(self, sizes: list[int]) -> Any:
        """What stands for a torch.Size."""
        return tuple(sizes)

    # A framework with no gradients keeps these.

    def differentiable(self, tensor: Any, is_leaf: bool) -> tuple[Any, Any]:
        """A tensor on the same memory that requires a gradient, and the leaf that will get it."""
        return tensor, tensor

    def requires_grad(self, tensor: Any) -> bool:
        return False

    def gradient(self, leaf: Any) -> Any:
        return None

    def set_gradient(self, leaf: Any, gradient: Any) -> None:
        return None

    def backward(self, outputs: Sequence[Any], cotangents: Sequence[Any]) -> None:
        raise NotImplementedError

    # And one with no modules or operators keeps these.

    def is_module(self, value: object) -> bool:
        return False

    def slot(self, owner: object, name: str) -> Slot | None:
        """None if the framework's own layer does without it."""
        return Slot(name)

    def is_parameter(self, value: object) -> bool:
        return False

    def replace_data(self, parameter: Any, tensor: Any, requires_grad: bool) -> None:
        raise NotImplementedError

    def counterpart(self, path: str) -> Any:
        """What stands for one of PyTorch's layers or functions, such as nn.ReLU."""
        raise IncomparableError(f"it is given torch.{path}, which the port cannot be given")

    def operator(self, namespace: str, path: str) -> Any:
        """None if it is not registered."""
        return None

    def load_operators(self, path: str) -> None:
        return None
