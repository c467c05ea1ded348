"""Runs beside a port: its modules among Paddle's own layers, optimizers and savers."""

import sys

import numpy as np
import paddle
from opferry_runtime import nn


class Native(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.ours = nn.Sequential(
            *(nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU(True), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Dropout(0.1), paddle.nn.Linear(16, 4), nn.LayerNorm(4)),
            *(nn.TransformerEncoderLayer(4, 2, 8), nn.Linear(4, 1)),
        )

    def forward(self, x):
        return self.ours(x)


def main(folder):
    paddle.seed(0)
    net, x = Native(), paddle.randn([6, 1, 4, 4])
    optimizer, losses = paddle.optimizer.Adam(0.02, parameters=net.ours.parameters()), []
    for _ in range(30):
        losses.append((net(x) - 2).square().mean())
        losses[-1].backward()
        optimizer.step()
        optimizer.clear_grad()
    assert losses[-1] < losses[0] / 4
    net.eval()
    expected = net(x).numpy()

    def assert_same(model, input=x):
        np.testing.assert_allclose(model(input).numpy(), expected, rtol=1e-4)

    paddle.save(net.state_dict(), f"{folder}/weights")
    by_paddle, by_us = Native().eval(), Native().eval()
    by_paddle.set_state_dict(paddle.load(f"{folder}/weights"))
    by_us.ours.load_state_dict(net.ours.state_dict())
    assert_same(by_paddle.to(dtype="float64"), x.double())
    assert_same(by_us.ours.double(), x.double())

    paddle.jit.save(net, f"{folder}/model", [paddle.static.InputSpec(x.shape)])
    assert_same(paddle.jit.load(f"{folder}/model"))


main(*sys.argv[1:])
