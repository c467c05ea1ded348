"""What extensions use of `torch.nn` and `torch.optim`, and PaConvert's output lacks on Paddle."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import paddle

from ._operands import HALVES, cast, count
from ._writing import write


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


def _explicit(padding: Any, kernel_size: Any, dilation: Any, rank: int) -> Any:
    """With "same", Paddle ignores the dilation."""
    if padding != "same":
        return padding
    sizes, steps = (_ntuple(rank)(each) for each in (kernel_size, dilation))
    totals = [step * (size - 1) for size, step in zip(sizes, steps * rank)]
    return [side for total in totals for side in (total // 2, total - total // 2)]


def _convolution(rank: int) -> Callable[..., Any]:
    def convolve(
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> Any:
        sides = _explicit(padding, weight.shape[2:], dilation, rank)
        kernel = getattr(paddle.nn.functional, f"conv{rank}d")
        return kernel(input, weight, bias, stride, sides, dilation, groups)

    return convolve


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))


class _Convolution:
    _rank: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        sides = _explicit(padding, kernel_size, dilation, self._rank)
        given = in_channels, out_channels, kernel_size, stride, sides, dilation
        super().__init__(*given, *args, **kwargs)  # type: ignore[call-arg]


class Conv1d(_Convolution, paddle.nn.Conv1d):  # type: ignore[misc]
    _rank = 1


class Conv2d(_Convolution, paddle.nn.Conv2d):  # type: ignore[misc]
    _rank = 2


class Conv3d(_Convolution, paddle.nn.Conv3d):  # type: ignore[misc]
    _rank = 3


def batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    """Paddle's needs running statistics, and keeps the biased variance in them."""
    normalise = functools.partial(paddle.nn.functional.batch_norm, epsilon=eps)
    if not training:
        return normalise(input, running_mean, running_var, weight, bias, use_global_stats=True)
    channels = input.shape[1]
    samples = count(input) // channels
    if samples == 1:
        raise ValueError("batch statistics need more than one value for each channel")
    dtype = paddle.float32 if input.dtype in HALVES else input.dtype
    mean, variance = (paddle.zeros([channels], dtype, device=input.place) for _ in range(2))
    result = normalise(input, mean, variance, weight, bias, training=True, momentum=0.0)
    with paddle.no_grad():
        for running, latest in (running_mean, mean), (running_var, variance / (1 - 1 / samples)):
            if running is not None:
                write(running, running * (1 - momentum) + cast(latest, running.dtype) * momentum)
    return result
