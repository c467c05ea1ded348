"""Triton's kernels in the shapes that libraries have them. Prints what each gives."""

import json
import sys

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

TRITON_TYPES = {torch.float16: tl.float16, torch.float32: tl.float32, torch.float64: tl.float64}


@triton.jit
def sigmoid(x):
    return 1 / (1 + tl.exp(-x))


@triton.heuristics({"HAS_GRADIENT": lambda named: named["gradient"] is not None})
@triton.jit(do_not_specialize=["width"])
def silu_rows(x, gradient, out, stride, width, HAS_GRADIENT: tl.constexpr, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(x + row * stride + columns, mask=columns < width)
    result = values * sigmoid(values)
    if HAS_GRADIENT:
        result = result + sigmoid(values) * (1 - result)
        result *= tl.load(gradient + row * width + columns, mask=columns < width)
    tl.store(out + row * width + columns, result, mask=columns < width)


def launch_silu(x, gradient=None):
    out = x.new_empty(x.shape)
    silu_rows[x.shape[:1]](x, gradient, out, x.stride(0), x.size(1), BLOCK=8)
    return out


class Silu(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return launch_silu(x)

    @staticmethod
    def backward(ctx, gradient):
        return launch_silu(*ctx.saved_tensors, gradient.contiguous())


@torch.library.custom_op("kernels::silu", mutates_args=())
def silu_operator(x: torch.Tensor) -> torch.Tensor:
    return launch_silu(x)


silu_operator.register_autograd(
    lambda ctx, gradient: launch_silu(*ctx.saved_tensors, gradient.contiguous()),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)


@triton.jit
def add_pair(pair, out, TYPE: tl.constexpr, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.load(pair[0] + places).to(TYPE) + tl.load(pair[1] + places).to(TYPE)
    tl.atomic_add(out + places, total)


@triton.jit
def double_tile(tiles):
    tiles.store([0, 0], 2 * tiles.load([0, 0]))


def with_gradient(function):
    x = torch.linspace(-2, 2, 24).view(3, 8).requires_grad_()
    y = function(x[:, 2:7])
    (y * y).sum().backward()
    return [y.tolist(), x.grad.tolist()]


def tuned_sum():
    sizes = [int(each) for each in sys.argv[1:]]
    configs = [triton.Config({"BLOCK": size}) for size in sizes]
    kernel = triton.autotune(configs, key=[], reset_to_zero=["out"])(add_pair)
    out, whole = torch.zeros(8, dtype=torch.float64), torch.arange(16)
    pair = whole[8:], whole[:8].half()
    kernel[lambda named: (8 // named["BLOCK"],)](pair, out=out, TYPE=TRITON_TYPES[out.dtype])
    return out.tolist()


def doubled_tile():
    x = torch.arange(32.0).view(4, 8)
    double_tile[(1,)](TensorDescriptor.from_tensor(x, [2, 4]))
    return x.tolist()


if __name__ == "__main__":
    results = {
        "function": with_gradient(Silu.apply),
        "operator": with_gradient(silu_operator),
        "autotuned": tuned_sum(),
        "descriptor": doubled_tile(),
    }
    print(json.dumps(results))
