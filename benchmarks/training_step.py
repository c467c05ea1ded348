"""A converted training step against the same model written for Paddle by hand."""

import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import nn

from measuring import print_heading, print_row
from support import ROOT, convert

ROUNDS = 21
MAX_RATIO = 1.1
# The width of a model and the size of a batch. The first pair shows the cost of each call.
SIZES = {"resnet": [(8, 16), (32, 32)], "transformer": [(16, 16), (128, 32)]}
SIZES["lstm"] = SIZES["transformer"]
STEP = """\
import torch
import torch.nn.functional as F

OPTIMIZERS = {
    "resnet": lambda weights: torch.optim.SGD(weights, lr=0.01, momentum=0.9),
    "transformer": torch.optim.AdamW,
    "lstm": torch.optim.Adam,
}

def step(model, optimizer, inputs, labels):
    optimizer.zero_grad()
    logits = model(inputs)
    F.cross_entropy(logits.reshape(-1, logits.size(-1)), labels.reshape(-1)).backward()
    optimizer.step()
"""


def normalized_convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
    convolution = nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False)
    return nn.Sequential(convolution, nn.BatchNorm2D(outputs))


class Block(nn.Layer):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = normalized_convolution(inputs, outputs, 3, stride)
        self.second = normalized_convolution(outputs, outputs, 3)
        self.shortcut = normalized_convolution(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, x: Any) -> Any:
        out = self.second(F.relu(self.first(x)))
        return F.relu(out + (x if self.shortcut is None else self.shortcut(x)))


def resnet(width: int) -> Any:
    stem = normalized_convolution(3, width, 3), nn.ReLU(), nn.MaxPool2D(2)
    blocks = Block(width, width, 1), Block(width, 2 * width, 2)
    head = nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(2 * width, 10)
    return nn.Sequential(*stem, *blocks, *head)


class Transformer(nn.Layer):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(20, width), nn.Linear(width, 20)
        self.positions = self.create_parameter([12, width])
        layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0.0)
        self.encoder = nn.TransformerEncoder(layer, 2, nn.LayerNorm(width))
        self.mask = paddle.triu(paddle.full([12, 12], float("-inf")), 1)

    def forward(self, tokens: Any) -> Any:
        length = tokens.shape[1]
        hidden = self.embedding(tokens) + self.positions[:length]
        return self.head(self.encoder(hidden, self.mask[:length, :length]))


class Lstm(nn.Layer):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(20, width, padding_idx=0), nn.Linear(width, 20)
        self.lstm = nn.LSTM(width, width, 2)

    def forward(self, tokens: Any) -> Any:
        return self.head(self.lstm(self.embedding(tokens))[0])


BY_HAND: dict[str, tuple[str, Any, Any]] = {
    "resnet": ("ResNet", resnet, paddle.optimizer.Momentum),
    "transformer": ("Transformer", Transformer, paddle.optimizer.AdamW),
    "lstm": ("Lstm", Lstm, paddle.optimizer.Adam),
}


def steps(name: str, width: int, batch: int) -> list[Callable[[], None]]:
    """The converted step, and the one by hand."""
    kind, make_model, make_optimizer = BY_HAND[name]
    is_image = name == "resnet"
    labels = paddle.randint(0, 10, [batch] if is_image else [batch, 12])
    inputs = paddle.randn([batch, 3, 12, 12]) if is_image else labels
    port = importlib.import_module("step")
    ported = getattr(importlib.import_module(name), kind)(width=width)
    ported_optimizer = port.OPTIMIZERS[name](ported.parameters())
    model = make_model(width)
    optimizer = make_optimizer(parameters=model.parameters())

    def by_hand() -> None:
        optimizer.clear_grad()
        logits = model(inputs)
        F.cross_entropy(logits.reshape([-1, logits.shape[-1]]), labels.reshape([-1])).backward()
        optimizer.step()

    return [lambda: port.step(ported, ported_optimizer, inputs, labels), by_hand]


def milliseconds(step: Callable[[], None]) -> float:
    start = time.process_time()
    step()
    return (time.process_time() - start) * 1e3


def main(folder: Path) -> int:
    (source := folder / "source").mkdir()
    (source / "step.py").write_text(STEP)
    for name in BY_HAND:
        (source / f"{name}.py").write_bytes(
            (ROOT / "test_corpus/models" / f"{name}.py").read_bytes()
        )
    sys.path.insert(0, str(convert(source, folder / "port").output))
    print_heading("Model", "Width", "Batch", "Converted, ms", "By hand, ms", "Ratio")
    ratios = []
    for name, sizes in SIZES.items():
        for width, batch in sizes:
            pair = steps(name, width, batch)
            rounds = [list(map(milliseconds, pair)) for _ in range(ROUNDS)]
            ratios.append(statistics.median(first / second for first, second in rounds))
            times = (f"{statistics.median(each):.1f}" for each in zip(*rounds, strict=True))
            print_row(name, width, batch, *times, f"{ratios[-1]:.2f}")
    return int(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
