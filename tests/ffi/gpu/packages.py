"""The public packages that run on a GPU, and the calls that are made of them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

HALVES_AND_FLOAT = (torch.float32, torch.float16, torch.bfloat16)


@dataclass(frozen=True)
class Call:
    function: str
    label: str
    make: Callable[[], list[Any]]  # The arguments; the same each time that torch is seeded alike.
    rounded: Sequence[int] = ()  # Those that are written by atomics or by a PyTorch reduction.
    deterministic: bool = False

    def arguments(self) -> list[Any]:
        torch.manual_seed(0)
        return self.make()


@dataclass(frozen=True)
class Package:
    name: str
    module: str
    calls: Callable[[], Iterator[Call]]
    errors: Callable[[], Iterator[Call]]
    timed: Callable[[bool], Iterator[Call]]  # Given True, calls that fill the GPU.
    python: str  # Uses the package's own Python on `x`, of shape (4, 16, 32), and sets `y`.
    is_small: bool = True  # If not, its kernels take minutes to compile, on every core.


def normal(*shape: int, dtype: torch.dtype = torch.float32, device: str = "cuda") -> torch.Tensor:
    return torch.randn(shape, device=device).to(dtype)


def call(function: str, label: object, make: Callable[..., list[Any]], *given: Any, **more: Any):
    return Call(function, f"{function} {label}", lambda: make(*given), **more)


# torch-discounted-cumsum. Each direction is the other's backward pass.

CUMSUMS = ("discounted_cumsum_left_cuda", "discounted_cumsum_right_cuda")


def cumsum(batch: int, length: int, gammas: int, dtype: torch.dtype = torch.float32) -> list[Any]:
    return [normal(batch, length, dtype=dtype), torch.rand(gammas, device="cuda").to(dtype)]


def cumsum_calls() -> Iterator[Call]:
    shapes = [(1, 2, 1), (5, 333, 5), (64, 4096, 1), (3, 0, 3)]
    for function, shape, dtype in itertools.product(CUMSUMS, shapes, (torch.float32, torch.double)):
        yield call(function, (shape, dtype), cumsum, *shape, dtype)


def cumsum_errors() -> Iterator[Call]:
    for label, make in {
        "half": lambda: cumsum(2, 4, 2, torch.float16),
        "mixed dtypes": lambda: [normal(2, 4), normal(2).double()],
        "on the CPU": lambda: [normal(2, 4).cpu(), normal(2).cpu()],
        "mixed devices": lambda: [normal(2, 4), normal(2).cpu()],
        "transposed": lambda: [normal(4, 2).t(), normal(2)],
    }.items():
        yield call(CUMSUMS[0], label, make)


def cumsum_timed(large: bool) -> Iterator[Call]:
    yield call(CUMSUMS[0], "", cumsum, *((512, 16384, 512) if large else (4, 16, 4)))


# torchsort

ISOTONIC = {
    "isotonic_l2": 1,
    "isotonic_kl": 2,
    "isotonic_l2_backward": 3,
    "isotonic_kl_backward": 3,
}


def isotonic(function: str, shape: tuple[int, int], dtype: torch.dtype, transposed: bool = False):
    arguments = [normal(*shape, dtype=dtype) for _ in range(ISOTONIC[function])]
    if function.endswith("backward"):
        arguments[1].round_()  # The gradient is shared within each run of equal values.
    return [tensor.t() if transposed else tensor for tensor in arguments]


def isotonic_calls() -> Iterator[Call]:
    layouts = [((1, 1), False), ((1500, 40), False), ((33, 7), True)]
    dtypes = (torch.float16, torch.float32, torch.float64)
    for function, (shape, transposed), dtype in itertools.product(ISOTONIC, layouts, dtypes):
        yield call(function, (shape, dtype), isotonic, function, shape, dtype, transposed)


def isotonic_errors() -> Iterator[Call]:
    for label, make in {
        "int32": lambda: [normal(2, 4).int()] * 2,
        "mixed dtypes": lambda: [normal(2, 4), normal(2, 4).double()],
        "on the CPU": lambda: [normal(2, 4).cpu()] * 2,
        "one dimension": lambda: [normal(4)] * 2,
    }.items():
        yield call("isotonic_kl", label, make)


def isotonic_timed(large: bool) -> Iterator[Call]:
    for function in ("isotonic_l2", "isotonic_l2_backward"):
        yield call(function, "", isotonic, function, (8192, 64) if large else (2, 2), torch.float32)


# causal-conv1d. Its functions write into their arguments.


@dataclass(frozen=True)
class Convolution:
    batch: int
    dim: int
    length: int
    width: int
    dtype: torch.dtype = torch.float32
    channels_last: bool = False
    extras: bool = False  # A bias, the activation, and with the channels last, states.

    def sequence(self, length: int) -> torch.Tensor:
        if self.channels_last:
            return normal(self.batch, length, self.dim, dtype=self.dtype).transpose(1, 2)
        return normal(self.batch, self.dim, length, dtype=self.dtype)

    def state(self) -> torch.Tensor | None:
        return self.sequence(self.width - 1) if self.channels_last and self.extras else None

    def inputs(self) -> list[Any]:
        bias = normal(self.dim) if self.extras else None
        return [self.sequence(self.length), normal(self.dim, self.width), bias]

    def forward(self) -> list[Any]:
        out = self.sequence(self.length)
        return [*self.inputs(), None, self.state(), out, self.state(), self.extras]

    def backward(self, copy_gradient: bool = False) -> list[Any]:
        x, weight, bias = self.inputs()
        gradient = self.sequence(self.length)
        if copy_gradient:  # The other layout, which the function has to change.
            gradient = gradient.contiguous() if self.channels_last else gradient.mT.contiguous().mT
        sums = [torch.zeros_like(weight), None if bias is None else torch.zeros_like(bias)]
        states = [None, self.state(), self.state()]
        return [x, weight, bias, gradient, *states, x.clone(), *sums, self.state(), self.extras]

    def update(self) -> list[Any]:
        x, weight, bias = self.inputs()
        lengths = torch.arange(self.batch, device="cuda").int() if self.extras else None
        return [x, self.sequence(6), weight, bias, x.clone(), self.extras, lengths, None]


def convolution_calls() -> Iterator[Call]:
    sizes = [(2, 64, 151, 4), (3, 200, 1024, 2), (1, 8, 8, 3)]
    for size, *kind in itertools.product(sizes, HALVES_AND_FLOAT, (False, True), (False, True)):
        shape = Convolution(*size, *kind)
        label = (size, *kind)
        yield call("causal_conv1d_fwd", label, shape.forward)
        yield call("causal_conv1d_bwd", label, shape.backward, rounded=(8, 9))
        more = {"rounded": (8, 9), "deterministic": True}
        yield call("causal_conv1d_bwd", ("deterministic", *label), shape.backward, True, **more)
        yield call("causal_conv1d_update", label, Convolution(*size[:2], 2, size[3], *kind).update)


def convolution_errors() -> Iterator[Call]:
    def changed(position: int, change: Callable[[torch.Tensor], torch.Tensor]) -> list[Any]:
        arguments = Convolution(2, 8, 8, 4, extras=True).forward()
        arguments[position] = change(arguments[position])
        return arguments

    for position, change in itertools.product(range(3), (torch.Tensor.double, torch.Tensor.cpu)):
        yield call("causal_conv1d_fwd", (position, change.__name__), changed, position, change)


def convolution_timed(large: bool) -> Iterator[Call]:
    shape = Convolution(*((8, 4096, 2048) if large else (1, 8, 8)), 4, torch.bfloat16, extras=True)
    step = Convolution(*((512, 8192) if large else (1, 8)), 1, 4, torch.bfloat16, extras=True)
    yield call("causal_conv1d_fwd", "", shape.forward)
    yield call("causal_conv1d_bwd", "", shape.backward)
    yield call("causal_conv1d_bwd", "deterministic", shape.backward, deterministic=True)
    yield call("causal_conv1d_update", "", step.update)


# torch-linear-assignment, in place of fast-hadamard-transform, whose archives have no sources.

ASSIGN = "batch_linear_assignment"


def costs(*shape: int, dtype: torch.dtype = torch.float32) -> list[Any]:
    return [normal(*shape, dtype=dtype)]


def assignment_calls() -> Iterator[Call]:
    for shape in [(1, 1, 1), (300, 7, 12), (0, 2, 2)]:
        yield call(ASSIGN, shape, costs, *shape)


def assignment_errors() -> Iterator[Call]:
    yield call(ASSIGN, "half", lambda: costs(2, 3, 3, dtype=torch.float16))
    yield call(ASSIGN, "on the CPU", lambda: [normal(2, 3, 3).cpu()])


def assignment_timed(large: bool) -> Iterator[Call]:
    yield call(ASSIGN, "", costs, *((8192, 16, 16) if large else (1, 1, 1)))


# spatial-correlation-sampler. It transposes its inputs, so the runtime's kernels take part.

# Each for the height, then the width: kernel, patch, padding, dilation, the patch's, and stride.
WINDOW = [size for size in (3, 3, 1, 1, 2, 1) for _ in range(2)]


def images(function: str, shape: tuple[int, int, int, int], dtype: torch.dtype) -> list[Any]:
    batch, _, *area = shape
    gradient = [normal(batch, 3, 3, *area, dtype=dtype)] if function == "backward" else []
    return [normal(*shape, dtype=dtype), normal(*shape, dtype=dtype), *gradient, *WINDOW]


def correlation_calls() -> Iterator[Call]:
    shapes = [(1, 1, 3, 3), (2, 37, 9, 14)]
    dtypes = (torch.float16, torch.float32, torch.float64)
    for function, shape, dtype in itertools.product(("forward", "backward"), shapes, dtypes):
        yield call(function, (shape, dtype), images, function, shape, dtype)


def correlation_errors() -> Iterator[Call]:
    for label, change in {
        "mixed dtypes": torch.Tensor.double,
        "mixed devices": torch.Tensor.cpu,
        "transposed": lambda x: x.mT,
    }.items():
        yield call(
            "forward", label, lambda f: [normal(1, 2, 4, 4), f(normal(1, 2, 4, 4)), *WINDOW], change
        )


def correlation_timed(large: bool) -> Iterator[Call]:
    shape = (4, 64, 48, 64) if large else (1, 2, 3, 3)
    for function in ("forward", "backward"):
        yield call(function, "of the correlation", images, function, shape, torch.float32)


PACKAGES = [
    Package(
        "causal-conv1d",
        "causal_conv1d_cuda",
        convolution_calls,
        convolution_errors,
        convolution_timed,
        "import causal_conv1d\n"
        "y = causal_conv1d.causal_conv1d_fn(x, x.detach()[0, :, :4], activation='silu')",
        is_small=False,
    ),
    Package(
        "torch-discounted-cumsum",
        "torch_discounted_cumsum_cuda",
        cumsum_calls,
        cumsum_errors,
        cumsum_timed,
        "import torch_discounted_cumsum\n"
        "y = torch_discounted_cumsum.discounted_cumsum_right(x[0], 0.9)",
    ),
    Package(
        "torchsort",
        "torchsort.isotonic_cuda",
        isotonic_calls,
        isotonic_errors,
        isotonic_timed,
        "import torchsort\ny = torchsort.soft_rank(x[0])",
    ),
    Package(
        "torch-linear-assignment",
        "torch_linear_assignment._backend",
        assignment_calls,
        assignment_errors,
        assignment_timed,
        "import torch_linear_assignment\n"
        "y = x[..., 0] * torch_linear_assignment.batch_linear_assignment(x.detach())",
    ),
    Package(
        "spatial-correlation-sampler",
        "spatial_correlation_sampler_backend",
        correlation_calls,
        correlation_errors,
        correlation_timed,
        "from spatial_correlation_sampler import spatial_correlation_sample\n"
        "y = spatial_correlation_sample(x[None], 2 * x[None], patch_size=3)",
    ),
]
