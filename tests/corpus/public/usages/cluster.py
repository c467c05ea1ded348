"""Calls of torch-cluster. Its random functions get graphs that leave them no choice."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw, graph_libraries, whole


def cases() -> Iterator[Case]:
    for form in FORMS:
        yield from point_clouds(Draw(*form))
    for form in [
        *FORMS,
        ("float16", False),
        ("bfloat16", False),
        ("int32", False),
        ("int64", True),
    ]:
        draw = Draw(*form)
        points, size = draw.real(12, 3, grad=False), draw.real(3, low=0.5, high=1, grad=False)
        yield Case("grid_cluster", [points, size])
        yield Case(
            "grid_cluster", [points, size, whole([-9] * 3, form[0]), whole([9] * 3, form[0])]
        )
        yield Case("grid_cluster", [points, draw.real(2, grad=False)], raises=True)
        yield Case("graclus_cluster", [*_PAIRS, draw.real(7, low=0.5, high=2, grad=False)])
    yield Case("graclus_cluster", _PAIRS, {"num_nodes": 8})

    cycle = whole([2, 0, 3, 1]), whole([3, 1, 0, 2])
    for options in [{}, {"p": 0.5, "q": 2}, {"return_edge_indices": True, "num_nodes": 5}]:
        yield Case("random_walk", [*cycle, whole([0, 3, 3]), 6], options)
    for size in (0.5, 1.0, 3):
        yield Case("neighbor_sampler", [whole([3, 0, 1]), whole([0, 1, 1, 2, 3]), size])


def point_clouds(draw: Draw) -> Iterator[Case]:
    x, y, line = draw.real(12, 3), draw.real(5, 3, grad=False), draw.real(12, grad=False)
    x_batch, y_batch = whole([0] * 5 + [1] * 7), whole([0, 0, 1, 1, 1])
    for batches in [{}, {"batch_x": x_batch, "batch_y": y_batch}]:
        yield Case("knn", [x, y, 2], batches)
        yield Case("radius", [x, y, 2.0], batches)
        yield Case("radius", [x, y, 3.0], {**batches, "max_num_neighbors": 2})
        yield Case("nearest", [x, y], batches)
    flows = ["source_to_target", "target_to_source"]
    for batch, loop, flow in itertools.product([None, x_batch], [True, False], flows):
        yield Case("knn_graph", [x, 3, batch, loop], {"flow": flow})
        yield Case("radius_graph", [x, 2.0, batch, loop], {"flow": flow})
    for options in [{}, {"batch": x_batch}, {"ptr": [0, 5, 12]}, {"ptr": whole([0, 5, 12])}]:
        for ratio in (None, 0.3, whole(0.8, draw.dtype)):
            yield Case("fps", [x], {**options, "ratio": ratio, "random_start": False})
    yield Case("knn", [line, line, 2])
    yield Case("radius", [draw.real(0, 3), y, 1.0])
    yield Case("knn", [x, y, 2], {"cosine": True}, raises=True)
    yield Case("nearest", [x, y, x_batch, whole([1, 0, 1, 1, 1])], raises=True)
    yield Case("nearest", [x, y, x_batch, whole([0] * 5)], raises=True)


# Three pairs of nodes, and one with a loop.
_PAIRS = whole([4, 0, 1, 3, 2, 5, 6]), whole([1, 3, 4, 0, 5, 2, 6])
_OPERATORS = ["fps", "graclus", "grid", "knn", "radius", "rw", "sampler"]
_LIBRARIES = graph_libraries("torch_cluster", _OPERATORS)
USAGE = Usage(
    "torch_cluster",
    ".",
    {**_LIBRARIES, "torch_cluster/_nearest_cpu": [["csrc/nearest.cpp"]]},
    cases,
    flags=["-Icsrc"],
)
