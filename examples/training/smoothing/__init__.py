"""A layer that learns how long each channel remembers."""

from pathlib import Path

import torch

torch.ops.load_library(str(Path(__file__).with_name("_ops.so")))


class Smoothing(torch.nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.logits = torch.nn.Parameter(torch.linspace(-1.0, 1.0, channels))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.smoothing.smooth(x, torch.sigmoid(self.logits))
