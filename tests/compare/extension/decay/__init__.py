import torch

from . import _C

_library = torch.library.Library("decay", "DEF")
_library.define("halve(Tensor x) -> Tensor")
_library.impl("halve", lambda x: x / 2, "CPU")


class Sweep(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, decay):
        ctx.decay = decay
        return _C.forward(x, decay)

    @staticmethod
    def backward(ctx, gradient):
        return _C.backward(gradient, ctx.decay), None


def average(x, decay=0.5):
    if decay < 0:
        raise ValueError("the decay must not be negative")
    return Sweep.apply(x, decay) * (1 - decay)


def halved_in_place(x):
    _C.sweep_into(x, torch.ops.decay.halve(x), 0.0, False)
