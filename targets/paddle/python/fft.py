"""`torch.fft`. Every transform is made of Paddle's complex one, whose gradient is PyTorch's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from . import creation
from ._graph import traced
from ._operands import (
    COMPLEXES,
    Operation,
    cast,
    complex_type,
    count,
    default_dtype,
    dense,
    filled,
    float64,
    floating_type,
    function,
    method,
    refuse,
    sizes_of,
    wrap_dims,
)
from .indexing import flip, index_select, unfold
from .joining import cat, roll
from .maths import mul
from .shapes import sliced

_PADDINGS = {"reflect": "reflect", "replicate": "edge", "circular": "wrap", "constant": "constant"}


def _resized(x: Tensor, axis: int, size: int) -> Tensor:
    if size <= x.shape[axis]:
        return sliced(x, axis, 0, size)
    shape = [size - have if each == axis else have for each, have in enumerate(x.shape)]
    return cat([x, filled(shape, 0, x.dtype, x.place)], axis)


def _transformed(input: Tensor, sizes: Any, dims: Any, norm: str | None, kind: str) -> Tensor:
    """`kind` is the name of the 1-d transform."""
    if norm not in (None, "backward", "forward", "ortho"):
        raise RuntimeError(f"there is no normalisation named {norm!r}")
    if kind in ("rfft", "ihfft") and input.dtype in COMPLEXES:
        raise RuntimeError(f"{kind} takes a real tensor")
    axes = wrap_dims(range(-len(sizes), 0) if dims is None and sizes is not None else dims, input)
    lengths = [-1] * len(axes) if sizes is None else sizes_of((sizes,))
    gives_reals = kind in ("irfft", "hfft")
    own = [input.shape[axis] for axis in axes]
    own[-1:] = [2 * (size - 1) if gives_reals else size for size in own[-1:]]
    lengths = [have if want == -1 else want for want, have in zip(lengths, own)]
    if not axes or min(lengths) < 1 or (sizes is not None and len(sizes) != len(axes)):
        raise RuntimeError(f"{list(input.shape)} cannot be transformed with sizes {sizes}")
    x = cast(input, complex_type(floating_type(input)))
    kernel = paddle.fft.ifft if kind.startswith("i") else paddle.fft.fft
    for axis, length in zip(axes, lengths):
        if gives_reals and axis == axes[-1]:
            x = _resized(x, axis, length // 2 + 1)
            x = (
                cat([x, paddle.conj(flip(sliced(x, axis, 1, (length + 1) // 2), [axis]))], axis)
                if length > 2
                else x
            )
        x = kernel(dense(_resized(x, axis, length)), axis=axis, norm=norm or "backward")
    if kind in ("rfft", "ihfft"):
        return dense(sliced(x, axes[-1], 0, lengths[-1] // 2 + 1))
    return paddle.real(x).clone() if gives_reals else x


def _family(kind: str) -> tuple[Operation, ...]:
    def line(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
        return _transformed(input, None if n is None else [n], [dim], norm, kind)

    def plane(
        input: Tensor, s: Any = None, dim: Sequence[int] = (-2, -1), norm: str | None = None
    ) -> Tensor:
        return _transformed(input, s, dim, norm, kind)

    def space(input: Tensor, s: Any = None, dim: Any = None, norm: str | None = None) -> Tensor:
        return _transformed(input, s, dim, norm, kind)

    return function(line), function(plane), function(space)


fft, fft2, fftn = _family("fft")
ifft, ifft2, ifftn = _family("ifft")
rfft, rfft2, rfftn = _family("rfft")
irfft, irfft2, irfftn = _family("irfft")
hfft, hfft2, hfftn = _family("hfft")
ihfft, ihfft2, ihfftn = _family("ihfft")


def _shift(sign: int) -> Operation:
    def shift(input: Tensor, dim: Any = None) -> Tensor:
        axes = wrap_dims(dim, input)
        return (
            roll(input, [sign * (input.shape[axis] // 2) for axis in axes], axes) if axes else input
        )

    return traced(shift)


fftshift, ifftshift = _shift(1), _shift(-1)


@traced
def fftfreq(n: int, d: float = 1.0, *, dtype: Any = None, device: Any = None) -> Tensor:
    steps = ifftshift(creation.arange(-(n // 2), (n + 1) // 2, dtype=float64, device=device))
    return cast(steps / (n * d), default_dtype() if dtype is None else dtype)


@traced
def rfftfreq(n: int, d: float = 1.0, *, dtype: Any = None, device: Any = None) -> Tensor:
    steps = creation.arange(n // 2 + 1, dtype=float64, device=device)
    return cast(steps / (n * d), default_dtype() if dtype is None else dtype)


@method
def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Tensor:
    if center:
        if pad_mode not in _PADDINGS:
            refuse("pad_mode", pad_mode)
        # The place after the last one holds a zero.
        last = input.shape[-1]
        options = {"constant_values": last} if pad_mode == "constant" else {}
        places = np.pad(np.arange(last), n_fft // 2, _PADDINGS[pad_mode], **options)  # type: ignore[call-overload]
        padded = _resized(input, input.ndim - 1, last + 1)
        input = index_select(padded, -1, paddle.to_tensor(places, place=input.place))
    if window is None:
        window = filled([win_length or n_fft], 1, input.dtype, input.place)
    before = filled([(n_fft - count(window)) // 2], 0, window.dtype, window.place)
    frames = mul(
        unfold(input, -1, n_fft, hop_length or n_fft // 4),
        _resized(cat([before, window]), 0, n_fft),
    )
    is_half = frames.dtype not in COMPLEXES if onesided is None else onesided
    found = (rfft if is_half else fft)(frames, norm="ortho" if normalized else None).transpose(
        -1, -2
    )
    return paddle.as_real(dense(found)) if return_complex is False else found
