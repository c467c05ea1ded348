"""Calls each function of the toolkit, at its top level, as many scripts do."""

import argparse
import contextlib

import torch
from toolkit import functions as f
from toolkit.layers import Network

parser = argparse.ArgumentParser()
parser.add_argument("--offset", type=float)
parser.add_argument("--checkpoint")
options = parser.parse_args()


def loss_of(prediction):
    return (prediction - options.offset).square().mean()


torch.manual_seed(0)
x = torch.randn(4, 6)
for _ in range(50):
    f.outermost(x)
f.reduce(x, f.Mode.MEAN, dtype=torch.float64)
f.overwrite(torch.zeros(6, 4).T, x)
f.clipped(x, f.Range(-0.5, 1.0))
whole = x.clone()
f.shift_then_sum(whole[1], whole)
f.row_step(x[::2])
for function in (f.stats, f.pair, f.column, f.first_row, f.total, f.halved, f.doubled, f.negated):
    function(x)
for function in (f.stopped, f.cube):
    function(x.clone().requires_grad_())
with contextlib.suppress(ValueError):
    f.checked(x[0])
with contextlib.suppress(RuntimeError):
    f.product(x, x)
for function in (f.noisy, f.seeded, f.ticketed):
    function(x)
f.applied(x, lambda x: x)
f.saved(x, options.checkpoint)

network = Network(6)
for name, tensor in network.state_dict().items():
    if not name.endswith(("table", "tracked")):
        tensor.uniform_(0.5, 1.5)
for block in network.blocks:
    block.layers.eval()  # Paddle's own batch norm keeps another running variance.
for _ in range(2):
    loss_of(network(torch.randn(5, 6))).backward()
network.eval().double()(x.double())
