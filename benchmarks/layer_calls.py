"""Converted layer functions on tiny tensors, against Paddle's own. Fails if a target is missed."""

import functools
import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddle

from measuring import print_heading, print_row
from support import convert

ROUNDS, REPEATS = 15, 100
MAX_RATIO = 2


def uses(needs_gradient: bool) -> dict[str, Callable[[Any], object]]:
    x = paddle.randn([4, 4]).requires_grad_(needs_gradient)
    image = paddle.randn([1, 4, 4, 4]).requires_grad_(needs_gradient)
    v, mean, variance = (paddle.ones([4]) for _ in range(3))
    kernels, classes = paddle.randn([4, 4, 3, 3]), paddle.arange(4)
    return {
        "linear": lambda F: F.linear(x, x, v),
        "conv2d": lambda F: F.conv2d(image, kernels, v),
        "relu": lambda F: F.relu(x),
        "leaky_relu": lambda F: F.leaky_relu(x),
        "gelu": lambda F: F.gelu(x),
        "dropout": lambda F: F.dropout(x),
        "batch_norm": lambda F: F.batch_norm(image, mean, variance, v, v, True),
        "layer_norm": lambda F: F.layer_norm(x, [4], v, v),
        "max_pool2d": lambda F: F.max_pool2d(image, 2),
        "avg_pool2d": lambda F: F.avg_pool2d(image, 2),
        "embedding": lambda F: F.embedding(classes, x),
        "pad": lambda F: F.pad(image, [1, 1, 1, 1]),
        "interpolate": lambda F: F.interpolate(image, scale_factor=2),
        "scaled_dot_product_attention": lambda F: F.scaled_dot_product_attention(*[image] * 3),
        "cross_entropy": lambda F: F.cross_entropy(x, classes),
        "mse_loss": lambda F: F.mse_loss(x, x),
    }


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    for _ in range(REPEATS):
        call()
    return time.process_time() - start


def main(folder: Path) -> int:
    (source := folder / "source").mkdir()
    (source / "layers.py").write_text("import torch.nn.functional as F\n\nF.relu\n")
    sys.path.insert(0, str(convert(source, folder / "port").output))
    sides = importlib.import_module("layers").F, paddle.nn.functional

    def ratio(use: Callable[[Any], object]) -> float:
        ours, paddles = (functools.partial(use, side) for side in sides)
        return statistics.median(seconds(ours) / seconds(paddles) for _ in range(ROUNDS))

    print_heading("Function", "Times Paddle's own", "The same, recording a gradient")
    worst, recorded = 0.0, uses(True)
    for name, use in uses(False).items():
        ratios = ratio(use), ratio(recorded[name])
        print_row(f"`{name}`", *(f"{each:.1f}" for each in ratios))
        worst = max(worst, *ratios)
    return int(worst > MAX_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
