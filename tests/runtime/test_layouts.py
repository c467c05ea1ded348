"""Views, copies and writes agree with PyTorch's on seeded random sizes, strides and arguments."""

import math
import random
import sys

import pytest

STORAGE = 4096
TRIALS = 1500


def random_layout(rng, sizes=None):
    """Permuted dimensions that may have gaps, or a stride of 0."""
    if sizes is None:
        sizes = [rng.choices([0, 1, 2, 3, 4], [1, 8, 8, 6, 4])[0] for _ in range(rng.randint(0, 4))]
    order = list(reversed(range(len(sizes))))
    if rng.random() < 0.6:
        rng.shuffle(order)
    strides, step = [0] * len(sizes), 1
    for dim in order:
        step *= rng.choices([1, 2], [6, 1])[0]
        strides[dim] = rng.choices([step, 0], [12, 1])[0]
        step *= max(sizes[dim], 1)
    return sizes, strides, rng.randint(0, 5)


def any_dim(rng, sizes):
    return rng.randint(-len(sizes) - 1, len(sizes))


def regrouped(rng, sizes):
    factors = [part for size in sizes for part in ([2, 2] if size == 4 else [size])]
    if rng.random() < 0.3:
        rng.shuffle(factors)
    shape = []
    while factors:
        taken = rng.randint(0, 2)
        shape.append(math.prod(factors[:taken]))
        del factors[:taken]
    if shape and rng.random() < 0.3:
        shape[rng.randrange(len(shape))] = -1
    return shape[:9]  # Paddle's limit


def widened(rng, sizes):
    front = [rng.randint(0, 2) for _ in range(rng.randint(0, 2))]
    return front + [rng.choice([size, size, -1, 3]) for size in sizes]


ARGUMENTS = {
    "view": lambda rng, sizes: [regrouped(rng, sizes)],
    "reshape": lambda rng, sizes: [regrouped(rng, sizes)],
    "expand": lambda rng, sizes: [widened(rng, sizes)],
    "flatten": lambda rng, sizes: [any_dim(rng, sizes), any_dim(rng, sizes)],
    "transpose": lambda rng, sizes: [any_dim(rng, sizes), any_dim(rng, sizes)],
    "narrow": lambda rng, sizes: [any_dim(rng, sizes), rng.randint(-3, 3), rng.randint(-1, 2)],
    "select": lambda rng, sizes: [any_dim(rng, sizes), rng.randint(-3, 3)],
    "chunk": lambda rng, sizes: [rng.randint(0, 4), any_dim(rng, sizes)],
    "squeeze": lambda rng, sizes: [any_dim(rng, sizes)],
    "unsqueeze": lambda rng, sizes: [any_dim(rng, sizes)],
    "contiguous": lambda rng, sizes: [],
    "clone": lambda rng, sizes: [],
    "long": lambda rng, sizes: [],
    "fill_": lambda rng, sizes: [-1.0],
}


class Original:
    """PyTorch behind the interface of module.cpp."""

    def __getattr__(self, name):
        return lambda tensor, *arguments: getattr(tensor, name)(*arguments)

    def arange(self, count):
        import torch

        return torch.arange(count, dtype=torch.float32)

    def describe(self, x):
        values = x.double().flatten().tolist()
        return tuple(x.shape), x.stride(), x.storage_offset(), x.is_contiguous(), values


def outcome(side, name, layouts, arguments=()):
    storages = [side.arange(STORAGE) for _ in layouts]
    tensors = [side.as_strided(s, *layout) for s, layout in zip(storages, layouts, strict=True)]
    try:
        result = getattr(side, name)(*tensors, *arguments)
    except (IndexError, RuntimeError) as error:
        return type(error)
    results = list(result) if isinstance(result, list | tuple) else [result]
    written = storages[:1] if name.endswith("_") else []
    return [side.describe(tensor) for tensor in results + written]


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_call_on_one_tensor(runtime, name):
    rng, returned = random.Random(name), 0
    for _ in range(TRIALS):
        layout = random_layout(rng)
        call = (name, [layout], ARGUMENTS[name](rng, layout[0]))
        expected = outcome(Original(), *call)
        assert outcome(runtime, *call) == expected, call
        returned += isinstance(expected, list)
    assert returned > TRIALS / 10


def test_copy_between_two_layouts(runtime):
    rng = random.Random(0)
    for _ in range(TRIALS):
        layout = random_layout(rng)
        kept = layout[0][rng.randint(0, len(layout[0])) :]
        source = random_layout(rng, [rng.choices([size, 1, 2], [8, 3, 1])[0] for size in kept])
        call = ("copy_", [layout, source])
        assert outcome(runtime, *call) == outcome(Original(), *call), call


@pytest.mark.parametrize("dtype", ["uint8", "bfloat16", "uint32", "float64", "complex128"])
def test_the_gpu_path_writes_what_the_host_loops_write(runtime, dtype):
    def after(call, layouts, *arguments):
        element = getattr(sys.modules["paddle"], dtype)
        storages = [runtime.cast(runtime.arange(STORAGE), element) for _ in layouts]
        call(
            *(runtime.as_strided(s, *at) for s, at in zip(storages, layouts, strict=True)),
            *arguments,
        )
        return [runtime.describe(storage) for storage in storages]

    rng = random.Random(dtype)
    for _ in range(TRIALS // 10):
        to = random_layout(rng)
        if 0 in to[0] or 0 in to[1]:
            continue
        both = [to, random_layout(rng, to[0])]
        assert after(runtime.seam_copy, both) == after(runtime.copy_, both), both
        assert after(runtime.seam_fill, [to], 3.5) == after(runtime.fill_, [to], 3.5), to
    runs = [([5], [1], 3), ([5], [1], 20)]
    assert after(runtime.seam_transfer, runs) == after(runtime.copy_, runs)
