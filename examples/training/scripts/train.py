"""Learns a moving average of noise, and prints the loss of each step."""

import numpy as np
import torch
from smoothing import Smoothing

# NumPy draws every number, so that both frameworks start from the same ones.
random = np.random.default_rng(0)


def draw(*shape: int, scale: float = 1.0) -> torch.Tensor:
    return torch.tensor(random.normal(0, scale, shape).astype("float32"))


class Model(torch.nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.spread = torch.nn.Parameter(draw(1, channels, scale=0.5))
        self.smoothing = Smoothing(channels)
        self.gather = torch.nn.Parameter(draw(channels, 1, scale=0.1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.tanh(self.smoothing(x @ self.spread)) @ self.gather


model = Model(channels=8)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(200):
    x = draw(16, 32, 1)
    target = (x[:, 2:] + x[:, 1:-1] + x[:, :-2]) / 3
    loss = torch.nn.functional.mse_loss(model(x)[:, 2:], target)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(loss.item())
