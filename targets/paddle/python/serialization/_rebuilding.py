"""What a checkpoint calls to make its tensors. No number in it is trusted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor

from .. import devices, tensors
from .._operands import Operation
from ..nn.parameter import Parameter
from ._format import extent, size_of

# Paddle has no kernels for these, but can view the signed ones as them.
_SIGNED = {paddle.uint16: paddle.int16, paddle.uint32: paddle.int32, paddle.uint64: paddle.int64}


class Storage:
    """The bytes that tensors share. A `map_location` that is a function is given one."""

    def __init__(self, bytes: Tensor, dtype: Any, start: int = 0) -> None:
        self.bytes, self.dtype, self.start = bytes, dtype, start

    @property
    def device(self) -> Any:
        return devices.device(self.bytes.place)

    def to(self, device: Any, non_blocking: bool = False) -> Storage:
        if devices.device(device).type == "cuda" and not paddle.is_compiled_with_cuda():
            raise RuntimeError(f"there is no GPU for a tensor of {device}; pass map_location='cpu'")
        return Storage(tensors.to(self.bytes, device), self.dtype)

    def cpu(self) -> Storage:
        return self.to("cpu")

    def cuda(self, device: Any = None, non_blocking: bool = False) -> Storage:
        return self.to("cuda" if device is None else device)


def _dense_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def tensor(
    storage: Storage,
    offset: int,
    shape: Sequence[int],
    strides: Sequence[int],
    requires_grad: bool = False,
    hooks: object = None,
    marks: dict[str, bool] | None = None,
) -> Tensor:
    size, place = size_of(storage.dtype), storage.bytes.place
    offset += storage.start
    numbers = (offset, *shape, *strides)
    if len(shape) != len(strides) or not all(type(n) is int and 0 <= n < 2**63 for n in numbers):
        raise ValueError(f"no tensor has the shape {shape}, strides {strides} and offset {offset}")
    held, needed = storage.bytes.shape[0] // size, offset + extent(shape, strides)
    if 0 in shape:
        made = paddle.empty(list(shape), storage.dtype, device=place)
    elif needed > held or math.prod(shape) >= 2**63:
        raise ValueError(f"a tensor needs {needed} elements of a storage that has {held}")
    else:
        # Unlike PyTorch, Paddle does not overlook the stride of a dimension of one element.
        usual = _dense_strides(shape)
        steps = [own if n > 1 else other for n, own, other in zip(shape, strides, usual)]
        flat = storage.bytes[: held * size].view(_SIGNED.get(storage.dtype, storage.dtype))
        made = paddle.as_strided(flat, list(shape), steps, offset * size)
        made = made.view(storage.dtype) if storage.dtype in _SIGNED else made
    if marks:  # Lazy operations, which PyTorch saves undone.
        made = paddle.conj(made) if marks.get("conj") else made
        made = -made if marks.get("neg") else made
    made.stop_gradient = not requires_grad
    return made


def tensor_of_dtype(
    storage: Storage,
    offset: int,
    shape: Sequence[int],
    strides: Sequence[int],
    requires_grad: bool,
    hooks: object,
    dtype: Any,
    marks: dict[str, bool] | None = None,
) -> Tensor:
    typed = Storage(storage.bytes, dtype)
    return tensor(typed, offset, shape, strides, requires_grad, hooks, marks)


def _with_attributes(made: Tensor, state: Any) -> Tensor:
    for part in state if isinstance(state, tuple) else (state,):
        vars(made).update(
            {k: each for k, each in (part or {}).items() if not hasattr(type(made), k)}
        )
    return made


def parameter(data: Tensor, requires_grad: bool, hooks: object, state: Any = None) -> Tensor:
    return _with_attributes(Parameter(data, requires_grad), state)


def tensor_with_attributes(rebuild: Operation, kind: object, args: Any, state: Any) -> Tensor:
    return _with_attributes(rebuild(*args), state)


def sparse_tensor(layout: str, parts: Sequence[Any]) -> Tensor:
    if layout != "torch.sparse_coo":
        raise NotImplementedError(f"it holds a tensor of the layout {layout}")
    indices, values, shape = parts[:3]
    coordinates = indices.numpy().T
    if ((coordinates < 0) | (coordinates >= shape[: len(indices)])).any():
        raise ValueError(f"a sparse tensor of the shape {shape} has an index outside it")
    return paddle.sparse.sparse_coo_tensor(indices, values, list(shape), place=values.place)
