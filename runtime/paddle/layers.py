"""What extensions use of `torch.nn` and `torch.optim`, and PaConvert's output lacks on Paddle."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import paddle


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    return lambda x: tuple(x) if isinstance(x, Iterable) else (x,) * n


_single, _pair, _triple, _quadruple = map(_ntuple, (1, 2, 3, 4))


def zero_grad(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(receiver, paddle.optimizer.Optimizer) and not hasattr(receiver, "zero_grad"):
        return _clear(receiver, *args, **kwargs)
    return receiver.zero_grad(*args, **kwargs)


def _clear(optimizer: Any, set_to_none: bool = True) -> None:
    optimizer.clear_grad(set_to_zero=not set_to_none)


class _MaxPool:
    """PyTorch's parameters for one of Paddle's layers."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        if set(_single(dilation)) != {1} or return_indices:
            raise NotImplementedError("a max pool with dilation or indices is not converted")
        super().__init__(kernel_size, stride, padding, ceil_mode=ceil_mode)  # type: ignore[call-arg]


class MaxPool1d(_MaxPool, paddle.nn.MaxPool1D):  # type: ignore[misc]
    pass


class MaxPool2d(_MaxPool, paddle.nn.MaxPool2D):  # type: ignore[misc]
    pass


class MaxPool3d(_MaxPool, paddle.nn.MaxPool3D):  # type: ignore[misc]
    pass
