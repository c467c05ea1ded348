"""The kernels as functions of tensors. Outputs start poisoned, except in the benchmarks."""

import contextlib
import ctypes
import math

import torch

from kernels.harness.checks import poisoned
from kernels.harness.library import call

new_output = poisoned
_RoomFor = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.POINTER(ctypes.c_void_p))


def _around(shape, first, last):
    return math.prod(shape[:first]), math.prod(shape[last + 1 :])


def index_add_(out, dim, index, source, alpha=1.0, first_bad=None, any_order=False):
    outer, width = _around(out.shape, dim, dim)
    sizes = outer, out.shape[dim], len(index), width
    call(
        "index_add", out, source, out.dtype, index, index.dtype, *sizes, alpha, first_bad, any_order
    )
    return out


def scatter_add_(out, dim, index, source, first_bad=None):
    layout = torch.tensor([out.shape, index.shape, index.stride()])
    arrays = out, source, out.dtype, index, index.dtype
    call("scatter_add", *arrays, layout, out.dim(), dim, first_bad)
    return out


def index_put_(out, dim, indices, values, first_bad=None):
    """Each row of `indices` serves one dimension, from `dim` on."""
    outer, width = _around(out.shape, dim, dim + len(indices) - 1)
    sizes = torch.tensor(out.shape[dim : dim + len(indices)])
    arrays = out, values, out.dtype, indices, indices.dtype, sizes
    call("index_put", *arrays, len(indices), outer, indices.shape[1], width, first_bad)
    return out


def _statistic(x):
    return new_output(x.shape[:1], torch.promote_types(x.dtype, torch.float32))


def layer_norm(x, weight, bias, epsilon=1e-5):
    """y, mean, rstd and variance."""
    results = new_output(x.shape, x.dtype), _statistic(x), _statistic(x), _statistic(x)
    parameter = next(each for each in (weight, bias, x) if each is not None)
    call("layer_norm", *x.shape, x.dtype, parameter.dtype, x, weight, bias, epsilon, *results)
    return results


def layer_norm_backward(dy, x, weight, mean, rstd, wanted=(True, True, True)):
    dtype = x.dtype if weight is None else weight.dtype
    kinds = (x.shape, x.dtype), (x.shape[1:], dtype), (x.shape[1:], dtype)
    results = [new_output(*kind) if on else None for kind, on in zip(kinds, wanted, strict=True)]
    call("layer_norm_backward", *x.shape, x.dtype, dtype, dy, x, weight, mean, rstd, *results)
    return results


def _unique_results(x, room, index_dtype):
    indices = (new_output((size,), index_dtype) for size in (room, len(x), room))
    return [new_output((room, *x.shape[1:]), x.dtype), *indices]


def unique(x, index_dtype=torch.int64):
    """Values, first positions, inverse and counts, along dimension 0."""
    results = []

    @_RoomFor
    def room_for(distinct, addresses):
        results.extend(_unique_results(x, distinct, index_dtype))
        for position, result in enumerate(results):
            addresses[position] = result.data_ptr()

    callback = ctypes.cast(room_for, ctypes.c_void_p).value
    call("unique", x, x.dtype, len(x), math.prod(x.shape[1:]), index_dtype, callback)
    return results


def unique_padded(x, index_dtype=torch.int64):
    results = [*_unique_results(x, len(x), index_dtype), new_output((), torch.int64)]
    call("unique_padded", x, x.dtype, len(x), math.prod(x.shape[1:]), index_dtype, *results)
    return results


def graph_reindex(centres, neighbours, counts, padded=False):
    """Sources, destinations and nodes; if `padded`, their number too."""
    sizes = len(neighbours), len(neighbours), len(centres) + len(neighbours)
    results = [new_output((size,), centres.dtype) for size in sizes]
    found = new_output((), torch.int64) if padded else torch.tensor(-1)
    inputs = centres, len(centres), neighbours, len(neighbours), counts, len(counts) // len(centres)
    call("graph_reindex", *inputs, centres.dtype, *results, padded, found)
    return [*results, found] if padded else [*results[:2], results[2][: found.item()]]


def llm_int8_linear(x, weight, scale, bias, threshold=6.0):
    y = new_output((len(x), len(weight)), x.dtype)
    call("llm_int8_linear", x, x.dtype, weight, scale, bias, len(x), *weight.shape, threshold, y)
    return y


def c_concat_reorder(gathered):
    ranks, rows, width = gathered.shape
    out = new_output((rows, ranks * width), gathered.dtype)
    call("c_concat_reorder", ranks, gathered, rows, width, gathered.dtype, out)
    return out


def c_split_slice(x, rank, ranks):
    out = new_output((len(x), x.shape[1] // ranks), x.dtype)
    call("c_split_slice", rank, ranks, x, *out.shape, x.dtype, out)
    return out


@contextlib.contextmanager
def ring(number, rank, ranks, token=None, milliseconds=120_000):
    text = None if token is None else torch.tensor([*token.encode(), 0], dtype=torch.uint8)
    call("register_ring", number, rank, ranks, text, milliseconds)
    try:
        yield number, rank, ranks
    finally:
        call("forget_ring", number)
