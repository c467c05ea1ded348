import collections
import enum
import itertools
from dataclasses import dataclass

import torch

Range = collections.namedtuple("Range", "low high")
_tickets = itertools.count()


class Mode(enum.Enum):
    SUM = 1
    MEAN = 2


@dataclass
class Stats:
    low: torch.Tensor
    high: float


def scale(x, by=2.0):
    return x * by


def shifted(x):
    return scale(x, by=3.0) + 1


def outermost(x):
    return {"shifted": shifted(x), "rows": x.shape[0]}


def reduce(x, mode, dtype=torch.float32):
    return (x.sum(0) if mode is Mode.SUM else x.mean(0)).to(dtype)


def stats(x):
    return Stats(x.min(), x.max().item())


def clipped(x, to):
    return x.clip(to.low, to.high)


def pair(x):
    return x + 1, x - 1


def column(x):
    return x.sum(1, keepdim=True)


def first_row(x):
    return x[0]


def overwrite(target, source):
    target[...] = source


def shift_then_sum(part, whole):
    part[...] = 7.0
    return whole.sum()


def row_step(x):
    return x.stride(0)


def checked(x):
    if x.dim() != 2:
        raise ValueError("x must be a matrix")
    return x * 1


def product(x, y):
    return x @ y


def stopped(x):
    return x.detach() * x


def total(x):
    return x.sum()


def halved(x):
    return x / 2


def doubled(x):
    return x * 2


def negated(x):
    return -x


def noisy(x):
    return scale(x, 5.0) + torch.rand_like(x)


def seeded(x):
    return x + torch.rand(x.shape, generator=torch.Generator().manual_seed(0))


def ticketed(x):
    return x + next(_tickets)


def applied(x, function):
    return function(x)


def saved(x, path):
    torch.save(x, path)


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x * x

    @staticmethod
    def backward(ctx, gradient):
        return slope(*ctx.saved_tensors) * gradient


def slope(x):
    return 3 * x * x


cube = Cube.apply
