"""Seeds, generators and random tensors. The numbers come from Paddle's kernels."""

from __future__ import annotations

import contextlib
import math
import secrets
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops
from paddle.base import core

from . import devices
from ._generator_state import SEEDS, mixed, restore, state_of
from ._graph import eager_only, traced
from ._operands import (
    COMPLEXES,
    HALVES,
    Operation,
    as_operand,
    broadcast_shapes,
    cast,
    count,
    default_dtype,
    elementwise,
    is_differentiable,
    method,
    sizes_of,
)
from ._writing import write
from .creation import finished, options_like
from .layouts import laid_out_like


def _paddles_generators() -> list[Any]:
    gpus = range(core.get_cuda_device_count()) if paddle.is_compiled_with_cuda() else ()
    return [core.default_cpu_generator(), *map(core.default_cuda_generator, gpus)]


class Generator:
    """Paddle's kernels draw from one generator for each device, which this seeds for each draw."""

    def __init__(self, device: Any = "cpu") -> None:
        self.device = devices.device(device)
        self.manual_seed(67280421310721)  # PyTorch's default.

    def manual_seed(self, seed: int) -> Generator:
        self._seed, self._draws = int(seed) % 2**64, 0
        return self

    def initial_seed(self) -> int:
        return self._seed

    def seed(self) -> int:
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def get_state(self) -> Tensor:
        state = np.array([self._seed, self._draws], np.uint64)
        return paddle.to_tensor(state.view(np.uint8), place="cpu")

    def set_state(self, new_state: Tensor) -> Generator:
        state = new_state.numpy()
        if state.size == 16:
            self._seed, self._draws = map(int, state.view(np.uint64))
        else:  # One that PyTorch saved: the same state gives the same numbers.
            self.manual_seed(mixed(*state.tolist()))
        return self

    def _next_seed(self) -> int:
        self._draws += 1
        return mixed(self._seed, self._draws)


class _DefaultGenerator(Generator):
    """Paddle's own, which its layers and converted C++ draw from too."""

    def __init__(self) -> None:
        self.device = devices.device("cpu")
        self._seed = int(core.default_cpu_generator().initial_seed())

    def manual_seed(self, seed: int) -> Generator:
        self._seed = int(seed) % 2**64
        core.default_cpu_generator().manual_seed(self._seed % SEEDS)
        return self

    def get_state(self) -> Tensor:
        return state_of(core.default_cpu_generator())

    def set_state(self, new_state: Tensor) -> Generator:
        restore(core.default_cpu_generator(), new_state)
        self._seed = int(core.default_cpu_generator().initial_seed())
        return self


default_generator = _DefaultGenerator()
initial_seed, get_rng_state = default_generator.initial_seed, default_generator.get_state


@eager_only("a graph does not set the generators")
def manual_seed(seed: int) -> Generator:
    paddle.seed(int(seed) % 2**64 % SEEDS)
    return default_generator.manual_seed(seed)


def seed() -> int:
    return manual_seed(secrets.randbits(63)).initial_seed()


@eager_only("a graph does not set the generators")
def set_rng_state(new_state: Tensor) -> None:
    default_generator.set_state(new_state)


@contextlib.contextmanager
def fork_rng(
    devices: Any = None, enabled: bool = True, device_type: str = "cuda"
) -> Iterator[None]:
    states = [(each, each.get_state()) for each in _paddles_generators()] if enabled else []
    try:
        yield
    finally:
        for generator, state in states:
            generator.set_state(state)


@contextlib.contextmanager
def drawing_from(generator: Generator | None) -> Iterator[None]:
    """Meanwhile, Paddle's kernels take their numbers from `generator`."""
    if generator is None or generator is default_generator:
        yield
        return
    with fork_rng():
        seed = generator._next_seed()
        for each in _paddles_generators():
            each.manual_seed(seed)
        yield


def _drawn(
    kernel: Operation, shape: Sequence[int], dtype: Any, place: Any, generator: Any
) -> Tensor:
    """`kernel` draws float32 or float64."""
    dtype = default_dtype() if dtype is None else dtype
    if not is_differentiable(dtype):
        raise RuntimeError(f"these random numbers cannot be of type {dtype}")
    wide = paddle.float64 if dtype in (paddle.float64, paddle.complex128) else paddle.float32
    with drawing_from(generator):
        drawn = kernel(list(shape), wide, place)
        if dtype in COMPLEXES:
            drawn = paddle.complex(drawn, kernel(list(shape), wide, place))
    return drawn


def _uniform(shape: Sequence[int], dtype: Any, place: Any, generator: Any) -> Tensor:
    dtype = default_dtype() if dtype is None else dtype
    drawn = _drawn(
        lambda size, wide, where: _C_ops.uniform(size, wide, 0.0, 1.0, 0, where),
        *(shape, dtype, place, generator),
    )
    if dtype in HALVES:  # Rounding must not reach 1.
        steps = 2.0 / paddle.finfo(dtype).eps
        drawn = paddle.floor(drawn * steps) / steps
    return cast(drawn, dtype)


def _normal(shape: Sequence[int], dtype: Any, place: Any, generator: Any) -> Tensor:
    dtype = default_dtype() if dtype is None else dtype
    deviation = 0.5**0.5 if dtype in COMPLEXES else 1.0
    drawn = _drawn(
        lambda size, wide, where: _C_ops.gaussian(size, 0.0, deviation, 0, wide, where),
        *(shape, dtype, place, generator),
    )
    return cast(drawn, dtype)


def _integers(low: int, high: int, shape: Sequence[int], place: Any, generator: Any) -> Tensor:
    low, high = int(low), int(high)
    if low >= high:
        raise RuntimeError(f"there is no integer from {low} up to {high}")

    def below(end: int) -> Tensor:
        return _C_ops.randint(0, end, list(shape), paddle.int64, place)

    with drawing_from(generator):
        if high - low < 2**31:
            return below(high - low) + low
        # Paddle's bounds have 32 bits.
        bits = (below(2**21) * 2**21 + below(2**21)) * 2**21 + below(2**21)
        return (
            bits if high - low > SEEDS else bits % as_operand(high - low, bits.dtype, bits)
        ) + low


def _factory(draw: Operation) -> Operation:
    def factory(
        *sizes: Any,
        size: Any = None,
        generator: Generator | None = None,
        out: Tensor | None = None,
        dtype: Any = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        dtype = out.dtype if dtype is None and out is not None else dtype
        drawn = draw(sizes_of(sizes, size), dtype, devices.place_for(device, out), generator)
        return finished(drawn, out, requires_grad, pin_memory)

    return traced(factory)


def _like(draw: Operation) -> Operation:
    def like(
        input: Tensor,
        *,
        generator: Generator | None = None,
        dtype: Any = None,
        layout: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        drawn = draw(input.shape, *options_like(input, dtype, device), generator)
        return finished(laid_out_like(drawn, input, memory_format), None, requires_grad)

    return traced(like)


rand, randn = _factory(_uniform), _factory(_normal)
rand_like, randn_like = _like(_uniform), _like(_normal)


@traced
def randint(
    low: Any = None,
    high: Any = None,
    size: Any = None,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    if size is None:
        low, high, size = 0, low, high
    elif high is None:
        low, high = 0, low
    drawn = _integers(low or 0, high, sizes_of((size,)), devices.place_for(device, out), generator)
    return finished(drawn if dtype is None else cast(drawn, dtype), out, requires_grad, pin_memory)


@traced
def randint_like(
    input: Tensor,
    low: Any = None,
    high: Any = None,
    *,
    generator: Generator | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    memory_format: Any = None,
) -> Tensor:
    low, high = (0, low) if high is None else (low or 0, high)
    dtype, place = options_like(input, dtype, device)
    drawn = cast(_integers(low, high, input.shape, place, generator), dtype)
    return finished(laid_out_like(drawn, input, memory_format), None, requires_grad)


@traced
def randperm(
    n: int,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    if n < 0:
        raise RuntimeError(f"a permutation cannot have {n} elements")
    with drawing_from(generator):
        drawn = _C_ops.randperm(int(n), paddle.int64, devices.place_for(device, out))
    return finished(drawn if dtype is None else cast(drawn, dtype), out, requires_grad, pin_memory)


@traced
def normal(
    mean: Any = 0.0,
    std: Any = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
    dtype: Any = None,
    layout: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if not isinstance(std, Tensor) and std < 0:
        raise RuntimeError(f"a deviation cannot be negative, as {std} is")
    if not tensors:
        drawn = _normal(sizes_of((size,)), dtype, devices.place_for(device, out), generator)
        return finished(_affine(drawn, std, mean), out, requires_grad)
    shape = broadcast_shapes(tensors[0].shape, tensors[-1].shape)
    drawn = _normal(shape, tensors[0].dtype, tensors[0].place, generator)
    with paddle.no_grad():
        return finished(_affine(drawn, std, mean), out, False)


def _affine(drawn: Tensor, scale: Any, shift: Any) -> Tensor:
    return elementwise(lambda x, a, b: x * a + b, drawn, scale, shift, dtype=drawn.dtype)


def _unit(like: Tensor, generator: Generator | None) -> Tensor:
    """Uniform numbers that are precise enough to make others of."""
    wide = paddle.float64 if like.dtype is paddle.float64 else paddle.float32
    return _uniform(like.shape, wide, like.place, generator)


@method
def bernoulli(input: Tensor, p: Any = None, *, generator: Generator | None = None) -> Tensor:
    chance = input if p is None else p
    unit = _unit(input, generator)
    return cast(unit < as_operand(chance, unit.dtype, unit), input.dtype)


@method
def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Any = None
) -> Tensor:
    if input.ndim not in (1, 2) or num_samples <= 0:
        raise RuntimeError("multinomial takes one or two dimensions, and draws at least once")
    if not replacement and num_samples > input.shape[-1]:
        raise RuntimeError("without replacement, there cannot be more samples than categories")
    weights = cast(input.detach(), _unit(input[..., :0], None).dtype)
    if replacement:
        with drawing_from(generator):
            return _C_ops.multinomial(weights, int(num_samples), True)
    # Of clocks that ring at these rates, the first ones. Unlike Paddle's, it allows zeros.
    waits = -paddle.log1p(-_unit(weights, generator)) + 1e-30
    return paddle.topk(weights / waits, int(num_samples))[1]


@traced
def poisson(input: Tensor, generator: Generator | None = None) -> Tensor:
    with drawing_from(generator):
        return elementwise(paddle.poisson, input.detach())


def _filled(target: Tensor, values: Tensor) -> Tensor:
    return write(target, values) if count(target) else target


@method
def uniform_(input: Tensor, a: float = 0, to: float = 1, *, generator: Any = None) -> Tensor:
    if a > to:
        raise RuntimeError(f"there is no number from {a} up to {to}")
    return _filled(
        input, _affine(_uniform(input.shape, input.dtype, input.place, generator), to - a, a)
    )


@method
def normal_(input: Tensor, mean: float = 0, std: float = 1, *, generator: Any = None) -> Tensor:
    drawn = normal(
        mean, std, input.shape, generator=generator, dtype=input.dtype, device=input.place
    )
    return _filled(input, drawn)


@method
def bernoulli_(input: Tensor, p: Any = 0.5, *, generator: Any = None) -> Tensor:
    return _filled(input, bernoulli(input, p, generator=generator))


@method
def random_(
    input: Tensor, a: int | None = None, to: int | None = None, *, generator: Any = None
) -> Tensor:
    low, high = (0, a) if to is None else (a or 0, to)
    if high is None and is_differentiable(input.dtype):
        high = int(2 / paddle.finfo(input.dtype).eps) + 1
    elif high is None:
        high = 2 if input.dtype is paddle.bool else paddle.iinfo(input.dtype).max + 1
    return _filled(input, _integers(low, high, input.shape, input.place, generator))


@method
def exponential_(input: Tensor, lambd: float = 1, *, generator: Any = None) -> Tensor:
    if lambd <= 0:
        raise RuntimeError(f"a rate must be positive, and {lambd} is not")
    return _filled(input, -paddle.log1p(-_unit(input, generator)) / lambd)


@method
def cauchy_(input: Tensor, median: float = 0, sigma: float = 1, *, generator: Any = None) -> Tensor:
    if sigma <= 0:
        raise RuntimeError(f"a scale must be positive, and {sigma} is not")
    return _filled(input, paddle.tan((_unit(input, generator) - 0.5) * math.pi) * sigma + median)


@method
def log_normal_(input: Tensor, mean: float = 1, std: float = 2, *, generator: Any = None) -> Tensor:
    if std <= 0:
        raise RuntimeError(f"a deviation must be positive, and {std} is not")
    return _filled(input, paddle.exp(normal_(_unit(input, None), mean, std, generator=generator)))


@method
def geometric_(input: Tensor, p: float, *, generator: Any = None) -> Tensor:
    if not 0 < p < 1:
        raise RuntimeError(f"a chance must lie between 0 and 1, and {p} does not")
    return _filled(input, paddle.floor(paddle.log1p(-_unit(input, generator)) / math.log1p(-p)) + 1)
