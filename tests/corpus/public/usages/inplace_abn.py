"""Calls of inplace-abn: its layers, and the function that they call."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from corpus.public.cases import Case, Input, Usage
from corpus.public.usages.draw import Draw, whole


def cases() -> Iterator[Case]:
    activations = ["leaky_relu", "elu", "identity"]
    settings = [{}, {"affine": False}, {"momentum": None}, {"track_running_stats": False}]
    draw = Draw("float32", transposed=False)
    for layer in ("ABN()", "InPlaceABN()", "InPlaceABNSync()"):
        for activation, options in itertools.product(activations, settings):
            options = {**options, "num_features": 3, "activation": activation}
            yield Case(layer, [_written(draw, 4, 3, 2, 5)], {**options, "activation_param": 0.5})
        yield Case(layer, [_written(draw, 1, 3)], {"num_features": 3}, raises=True)
    yield Case("ABN()", [draw.real(4, 3)], {"num_features": 3, "activation": "relu"})

    for dtype, activation in itertools.product(["float32", "float64"], activations):
        draw = Draw(dtype, transposed=False)
        for shape, training in itertools.product(
            [(6, 3), (4, 3, 5), (2, 3, 2, 2, 3)], [True, False]
        ):
            affine = whole([1.5, -0.75, 1], dtype), draw.real(3)
            running = draw.real(3, grad=False), draw.real(3, low=0.5, high=2, grad=False)
            options = {"training": training, "activation": activation, "activation_param": 0.5}
            for weight, bias in [(replace(affine[0], grad=True), affine[1]), (None, None)]:
                arguments = [_written(draw, *shape), weight, bias, *running]
                yield Case("functions.inplace_abn", arguments, options)
        leaf = [draw.real(6, 3), None, None, *running]
        yield Case("functions.inplace_abn", leaf, {"activation": "tanh"}, raises=True)
        yield Case("functions.inplace_abn", [_written(draw, 6, 4), *leaf[1:]], raises=True)


def _written(draw: Draw, *shape: int) -> Input:
    return replace(draw.real(*shape), computed=True)


_SOURCES = ["src/inplace_abn.cpp", "src/inplace_abn_cpu.cpp", "src/utils.cpp"]
USAGE = Usage("inplace_abn", ".", {"inplace_abn/_backend": [_SOURCES]}, cases, flags=["-Iinclude"])
