from collections.abc import Iterator
from typing import NamedTuple

from corpus.proof.calls import ANY_MESSAGE, Call, Inputs, Project, variants

Pair = tuple[int, int]


class Sampling(NamedTuple):
    image: tuple[int, int, int, int]
    kernel: Pair = (1, 1)
    patch: Pair = (1, 1)
    padding: Pair = (0, 0)
    dilation: Pair = (1, 1)
    patch_dilation: Pair = (1, 1)
    stride: Pair = (1, 1)

    def numbers(self) -> list[int]:
        return [number for pair in self[1:] for number in pair]

    def output_shape(self) -> tuple[int, ...]:
        axes = zip(
            self.image[2:], self.kernel, self.padding, self.dilation, self.stride, strict=True
        )
        sizes = [(n + 2 * pad - (k - 1) * gap - 1) // step + 1 for n, k, pad, gap, step in axes]
        return (self.image[0], *self.patch, *sizes)


SAMPLINGS = [
    Sampling((1, 1, 1, 1)),
    Sampling((2, 3, 5, 6), patch=(3, 3)),
    Sampling((2, 2, 7, 6), (3, 2), (3, 5), padding=(2, 1), stride=(2, 1)),
    Sampling((3, 4, 8, 9), (2, 3), (2, 4), (1, 3), (3, 2), patch_dilation=(2, 3), stride=(1, 3)),
    Sampling((0, 2, 3, 3)),
    Sampling((2, 0, 3, 3)),
]


def calls() -> Iterator[Call]:
    for inputs, sampling in variants(["float32", "float64"], SAMPLINGS):
        images = [inputs.tensor(*sampling.image) for _ in range(2)]
        gradient = inputs.tensor(*sampling.output_shape())
        yield Call("forward", inputs.label, [*images, *sampling.numbers()])
        yield Call("backward", inputs.label, [*images, gradient, *sampling.numbers()])

    tensor = Inputs("errors").tensor
    image = tensor(1, 1, 2, 2)
    plain = Sampling(image.shape).numbers()
    too_wide = Sampling(image.shape, kernel=(5, 1)).numbers()
    yield Call("forward", "rank", [tensor(2, 2, 2), image, *plain], raises=ANY_MESSAGE)
    yield Call("forward", "kernel too wide", [image, image, *too_wide], raises=ANY_MESSAGE)
    yield Call("forward", "too few", [image, image], raises="incompatible function arguments")
    yield Call("backward", "rank", [image, image, image, *plain], raises=ANY_MESSAGE)


PROJECT = Project(
    "spatial_correlation_sampler_backend",
    ["Correlation_Module/correlation.cpp", "Correlation_Module/correlation_sampler.cpp"],
    calls,
    flags=["-fopenmp"],
)
