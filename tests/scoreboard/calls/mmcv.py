"""The functions of pybind.cpp that have a CPU implementation."""

import itertools
from collections.abc import Iterator

import numpy as np

from corpus.proof.calls import Call
from scoreboard.calls.draw import DENSE, FLOATS, STRIDED, Draw, dense, draws
from scoreboard.results import CpuCode

BOTH = (False, True)


def calls() -> Iterator[Call]:
    for draw in draws(["float32"], STRIDED):
        yield from upright_boxes(draw)
        yield from masks(draw)
    for draw in draws(["float32"], DENSE):
        yield from rotated_boxes(draw)
        yield from point_clouds(draw)
        yield from text_regions(draw)
    for draw in draws(FLOATS, DENSE):
        yield from alignments(draw)
        yield from rotated_filters(draw)
        yield from convolutions(draw)
        yield from modulated_convolutions(draw)


def corners(draw: Draw, count: int) -> np.ndarray:
    """Rows of x1, y1, x2, y2."""
    first = draw.random.uniform(0, 4, (count, 2))
    return np.hstack([first, first + draw.random.uniform(1, 4, (count, 2))])


def centres(draw: Draw, count: int) -> np.ndarray:
    """Rows of x, y, width, height, angle."""
    return draw.random.uniform([2, 2, 1, 1, -1], [5, 5, 4, 4, 1], (count, 5))


def upright_boxes(draw: Draw) -> Iterator[Call]:
    boxes, others = draw.of(corners(draw, 12)), draw.of(corners(draw, 12))
    scores = draw.uniform(0, 1, 12)
    for mode, aligned, offset in itertools.product((0, 1), BOTH, (0, 1)):
        out = draw.zeros(12) if aligned else draw.zeros(12, 12)
        yield draw.call("bbox_overlaps", boxes, others, out, mode, aligned, offset)
    for offset in (0, 1):
        yield draw.call("nms", boxes, scores, 0.3, offset)
    yield draw.call("nms", draw.normal(0, 4), draw.normal(0), 0.3, 0)
    for method in (0, 1, 2):
        yield draw.call("softnms", boxes, scores, draw.zeros(12, 5), 0.3, 0.5, 0.05, method, 0)
    scored = np.hstack([corners(draw, 12), draw.random.uniform(0, 1, (12, 1))])
    yield draw.call("nms_match", draw.of(scored), 0.3)


def masks(draw: Draw) -> Iterator[Call]:
    for kind in (0, 1):
        geometry = kind, 2, 3, 4, 3, 3, 1, 1
        mask, out = (2, 9, 3, 4), (2, 12, 3, 4)
        if draw.layout in DENSE:
            yield draw.call("psamask_forward", draw.normal(*mask), draw.zeros(*out), *geometry)
            yield draw.call("psamask_backward", draw.normal(*out), draw.zeros(*mask), *geometry)
        else:
            arguments = draw.normal(*mask), draw.zeros(*out), *geometry
            yield draw.call("psamask_forward", *arguments, raises="view")


def rotated_boxes(draw: Draw) -> Iterator[Call]:
    rotated = [draw.of(centres(draw, 9)) for _ in range(2)]
    quadri = [draw.of(corners(draw, 9)[:, [0, 1, 2, 1, 2, 3, 0, 3]]) for _ in range(2)]
    for mode, aligned in itertools.product((0, 1), BOTH):
        out = draw.zeros(9 if aligned else 81)
        yield draw.call("box_iou_rotated", *rotated, out, mode, aligned)
        yield draw.call("box_iou_quadri", *quadri, out, mode, aligned)
    scores, unused = draw.uniform(0, 1, 9), draw.zeros(1)
    yield draw.call("nms_rotated", rotated[0], scores, unused, unused, unused, 0.2, 0)
    yield draw.call("nms_quadri", quadri[0], scores, unused, unused, 0.2, 0)


def point_clouds(draw: Draw) -> Iterator[Call]:
    boxes, inside = draw.uniform(1, 3, 4, 7), draw.zeros(4, 30, dtype="int32")
    yield draw.call("points_in_boxes_cpu_forward", boxes, draw.uniform(1, 4, 30, 3), inside)
    grid = draw.uniform(-0.5, 4.5, 40, 4), draw.of([2, 2, 1]), draw.of([0, 0, 0, 4, 4, 4])
    yield draw.call("dynamic_voxelize_forward", *grid, draw.zeros(40, 3, dtype="int32"), 3)
    voxels = draw.zeros(10, 3, 4), draw.zeros(10, 3, dtype="int32"), draw.zeros(10, dtype="int32")
    count = draw.zeros(1, dtype="int64")
    yield draw.call("hard_voxelize_forward", *grid, *voxels, count, 3, 10, 3, True)


def text_regions(draw: Draw) -> Iterator[Call]:
    labels = draw.of(draw.random.choice([0, 0, 0, 0, 1, 2], (8, 9)), "int32")
    yield draw.call("contour_expand", draw.below(2, 3, 8, 9, dtype="uint8"), labels, 2, 3)
    mask, contour = draw.below(2, 8, 9, dtype="bool"), draw.below(2, 8, 9, dtype="uint8")
    score, embedding = draw.uniform(0, 1, 8, 9), draw.normal(8, 9, 4)
    yield draw.call("pixel_group", score, mask, embedding, labels, contour, 3, 2.0)


def alignments(draw: Draw) -> Iterator[Call]:
    images, pooled = (2, 3, 8, 9), (4, 3, 2, 3)
    batch = [[0], [1], [1], [0]]
    upright, rotated, curves = (
        draw.of(np.hstack([batch, regions]))
        for regions in (corners(draw, 4), centres(draw, 4), draw.random.uniform(0, 7, (4, 16)))
    )
    x, gradient = draw.normal(*images), draw.normal(*pooled)
    out, x_gradient = draw.zeros(*pooled), draw.zeros(*images)
    maxima = draw.uniform(0, 7, *pooled), draw.uniform(0, 7, *pooled)
    for samples, aligned, variant in itertools.product((0, 2), BOTH, (0, 1)):
        grid = 2, 3, 0.75, samples
        yield draw.call("roi_align_forward", x, upright, out, out, out, *grid, variant, aligned)
        yield draw.call(
            "roi_align_backward", gradient, upright, *maxima, x_gradient, *grid, variant, aligned
        )
        options = *grid, aligned, bool(variant)
        yield draw.call("roi_align_rotated_forward", x, rotated, out, *options)
        yield draw.call("roi_align_rotated_backward", gradient, rotated, x_gradient, *options)
        if variant:
            yield draw.call("bezier_align_forward", x, curves, out, *grid, aligned)
            yield draw.call("bezier_align_backward", gradient, curves, x_gradient, *grid, aligned)
    boxes = draw.of(centres(draw, 2 * 8 * 9).reshape(2, 8, 9, 5))
    for direction, points in itertools.product(("forward", "backward"), (1, 5)):
        yield draw.call(f"rotated_feature_align_{direction}", x, boxes, x_gradient, 0.75, points)


def rotated_filters(draw: Draw) -> Iterator[Call]:
    orders = np.stack([draw.random.permutation(18) + 1 for _ in range(4)], axis=1)
    indices = dense(orders.reshape(2, 3, 3, 4).astype("int32"))
    one, turned = (2, 3, 2, 3, 3), (8, 6, 3, 3)
    yield draw.call(
        "active_rotated_filter_forward", draw.normal(*one), indices, draw.zeros(*turned)
    )
    yield draw.call(
        "active_rotated_filter_backward", draw.normal(*turned), indices, draw.zeros(*one)
    )


# A kernel of 3 by 3, with a stride, padding and dilation of 1, keeps the shape of these images.
IMAGES = (2, 4, 4, 5)
KERNEL = (3, 3, 1, 1, 1, 1, 1, 1)


def convolutions(draw: Draw) -> Iterator[Call]:
    x, gradient, offset = draw.halves(*IMAGES), draw.halves(*IMAGES), draw.halves(2, 18, 4, 5)
    out, scratch = draw.zeros(*IMAGES), draw.zeros(0)
    for groups, step in itertools.product((1, 2), (1, 2)):
        weight, shape = draw.halves(4, 4 // groups, 3, 3), (*KERNEL, groups, 1)
        forward = x, weight, offset, out, scratch, scratch
        yield draw.call("deform_conv_forward", *forward, *shape, step)
        backward = x, offset, gradient, out, draw.zeros(*offset.shape), weight, scratch
        yield draw.call("deform_conv_backward_input", *backward, *shape, step)
        backward = x, offset, gradient, draw.zeros(*weight.shape), scratch, scratch
        yield draw.call("deform_conv_backward_parameters", *backward, *shape, 0.5, step)
    yield draw.call("deform_conv_forward", *forward, 2, *shape[1:], 1, raises="kernel size")


def modulated_convolutions(draw: Draw) -> Iterator[Call]:
    x, bias, scratch = draw.halves(*IMAGES), draw.halves(4), draw.zeros(0)
    offset, mask = draw.halves(2, 18, 4, 5), draw.halves(2, 9, 4, 5)
    for groups, with_bias in itertools.product((1, 2), BOTH):
        weight, shape = draw.halves(4, 4 // groups, 3, 3), (*KERNEL, groups, 1, with_bias)
        inputs = x, weight, bias, scratch, offset, mask
        out = draw.zeros(*IMAGES)
        yield draw.call("modulated_deform_conv_forward", *inputs, out, scratch, *shape)
        gradients = [draw.zeros(*each.shape) for each in (x, weight, bias, offset, mask)]
        backward = *inputs, scratch, *gradients, draw.halves(*IMAGES)
        yield draw.call("modulated_deform_conv_backward", *backward, *shape)


# Files in different units define the same names.
_UNITS = [
    "active_rotated_filter bbox_overlaps bezier_align box_iou_quadri box_iou_rotated deform_conv "
    "modulated_deform_conv nms nms_quadri nms_rotated pixel_group psamask roi_align "
    "roi_align_rotated rotated_feature_align voxelization cpu/points_in_boxes contour_expand",
    "cpu/active_rotated_filter cpu/bbox_overlaps_cpu cpu/box_iou_quadri cpu/box_iou_rotated "
    "cpu/deform_conv cpu/modulated_deform_conv cpu/nms cpu/nms_quadri cpu/nms_rotated "
    "cpu/pixel_group cpu/voxelization cpu/bezier_align cpu/psamask",
    "cpu/roi_align",
    "cpu/rotated_feature_align",
    "cpu/roi_align_rotated",
]
CODE = CpuCode(
    [[f"mmcv/ops/csrc/pytorch/{name}.cpp" for name in unit.split()] for unit in _UNITS],
    calls,
    module="_ext",
    bind=True,
    flags=["-Immcv/ops/csrc/common"],
)
