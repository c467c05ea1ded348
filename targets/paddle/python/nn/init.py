"""`torch.nn.init`. A weight's first dimension is its outputs, where Paddle's Linear has inputs."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from .. import tensors
from .._operands import COMPLEXES, is_differentiable
from .._writing import write
from ..random_numbers import drawing_from

_GAINS = {
    **dict.fromkeys(("linear", "sigmoid"), 1),
    **{f"conv{kind}{rank}d": 1 for kind in ("", "_transpose") for rank in (1, 2, 3)},
    "tanh": 5 / 3,
    "relu": math.sqrt(2),
    "selu": 3 / 4,
}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    if nonlinearity == "leaky_relu":
        slope = 0.01 if param is None else param
        if isinstance(slope, bool) or not isinstance(slope, (int, float)):
            raise ValueError(f"the slope {param!r} is not a number")
        return math.sqrt(2 / (1 + slope**2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"no gain is known for {nonlinearity!r}")
    return _GAINS[nonlinearity]


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    if tensor.ndim < 2:
        raise ValueError("a tensor has a fan only if it has two dimensions or more")
    outputs, inputs, *window = tensor.shape
    return inputs * math.prod(window), outputs * math.prod(window)


def _calculate_correct_fan(tensor: Tensor, mode: str) -> int:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"the mode is 'fan_in' or 'fan_out', not {mode!r}")
    return _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]


def _set(tensor: Tensor, values: Any) -> Tensor:
    if isinstance(values, np.ndarray):
        values = paddle.to_tensor(values, place=tensor.place)
    with paddle.no_grad():
        return write(tensor, values)


def _draw(tensor: Tensor, generator: Any, sample: Callable[[Any], Tensor]) -> Tensor:
    """`sample` makes real numbers of the tensor's shape, in the dtype that it is given."""
    if not is_differentiable(tensor.dtype):
        raise RuntimeError(f"a tensor of type {tensor.dtype} cannot hold these random numbers")
    is_double = tensor.dtype in (paddle.float64, paddle.complex128)
    dtype = paddle.float64 if is_double else paddle.float32
    with drawing_from(generator):
        values = sample(dtype)
        return _set(
            tensor, paddle.complex(values, sample(dtype)) if tensor.dtype in COMPLEXES else values
        )


def _between(low: float, high: float, like: Tensor, dtype: Any) -> Tensor:
    return _C_ops.uniform(like.shape, dtype, 0.0, 1.0, 0, like.place) * (high - low) + low


def _standard(shape: Any, like: Tensor, dtype: Any) -> Tensor:
    return _C_ops.gaussian(shape, 0.0, 1.0, 0, dtype, like.place)


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Tensor:
    if a > b:
        raise RuntimeError(f"the range from {a} to {b} is empty")
    return _draw(tensor, generator, lambda dtype: _between(float(a), float(b), tensor, dtype))


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Tensor:
    if std < 0:
        raise RuntimeError(f"the deviation {std} is negative")
    spread = float(std) / math.sqrt(2 if tensor.dtype in COMPLEXES else 1)
    return _draw(
        tensor,
        generator,
        lambda dtype: _standard(tensor.shape, tensor, dtype) * spread + float(mean),
    )


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Any = None,
) -> Tensor:
    unit = std * math.sqrt(2)
    low, high = math.erf((a - mean) / unit), math.erf((b - mean) / unit)

    def sample(dtype: Any) -> Tensor:
        # In float32, one draw in 2**24 would be the end of the range: an outlier at `a`.
        levels = _between(low, high, tensor, paddle.float64)
        return (paddle.erfinv(levels) * unit + mean).clip(a, b).cast(dtype)

    return _draw(tensor, generator, sample)


def constant_(tensor: Tensor, val: Any) -> Tensor:
    value = val.item() if hasattr(val, "item") else val
    return _set(tensor, _C_ops.full(tensor.shape, value, tensor.dtype, tensor.place))


def ones_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 1)


def zeros_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 0)


def eye_(tensor: Tensor) -> Tensor:
    if tensor.ndim != 2:
        raise ValueError(f"an identity matrix has two dimensions, not {tensor.ndim}")
    return _set(tensor, np.eye(*tensor.shape, dtype=np.float32))


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    if tensor.ndim not in (3, 4, 5) or tensor.shape[0] % groups:
        raise ValueError(f"{tuple(tensor.shape)} is no convolution's shape with {groups} groups")
    outputs, inputs, *window = tensor.shape
    values = np.zeros(tuple(tensor.shape), np.float32)
    centre = (..., *(size // 2 for size in window))
    values[centre] = np.tile(np.eye(outputs // groups, inputs), (groups, 1))
    return _set(tensor, values)


def _xavier_deviation(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_calculate_fan_in_and_fan_out(tensor)))


def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    bound = math.sqrt(3) * _xavier_deviation(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    return normal_(tensor, 0.0, _xavier_deviation(tensor, gain), generator)


def _kaiming_deviation(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    return calculate_gain(nonlinearity, a) / math.sqrt(_calculate_correct_fan(tensor, mode) or 1)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    bound = math.sqrt(3) * _kaiming_deviation(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    return normal_(tensor, 0.0, _kaiming_deviation(tensor, a, mode, nonlinearity), generator)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Any = None) -> Tensor:
    if tensor.ndim < 2:
        raise ValueError("an orthogonal tensor has two dimensions or more")
    rows, columns = tensor.shape[0], math.prod(tensor.shape[1:])

    def sample(dtype: Any) -> Tensor:
        q, r = paddle.linalg.qr(_standard([max(rows, columns), min(rows, columns)], tensor, dtype))
        # Without the signs, the matrices would not be evenly distributed.
        q = q * paddle.diagonal(r).sign() * float(gain)
        return (q.T if rows < columns else q).reshape(tensor.shape)

    return _draw(tensor, generator, sample) if rows * columns else tensor


def sparse_(tensor: Tensor, sparsity: float, std: float = 0.01, generator: Any = None) -> Tensor:
    if tensor.ndim != 2:
        raise ValueError(f"a sparse matrix has two dimensions, not {tensor.ndim}")

    def sample(dtype: Any) -> Tensor:
        ranks = _between(0.0, 1.0, tensor, dtype).argsort(0)
        kept = tensors.to(ranks >= math.ceil(sparsity * tensor.shape[0]), dtype)
        return _standard(tensor.shape, tensor, dtype) * float(std) * kept

    return _draw(tensor, generator, sample)


# The names from before PyTorch 0.4.
uniform, normal, constant, eye, dirac = uniform_, normal_, constant_, eye_, dirac_
xavier_uniform, xavier_normal, orthogonal = xavier_uniform_, xavier_normal_, orthogonal_
kaiming_uniform, kaiming_normal, sparse = kaiming_uniform_, kaiming_normal_, sparse_
