"""The entry points of csrc/cpu/. The registered operators wrap them in autograd."""

from collections.abc import Iterator

import numpy as np

from corpus.proof.calls import Call
from scoreboard.calls.draw import FLOATS, STRIDED, dense, draws
from scoreboard.results import CpuCode

EDGES, KERNELS = 7, 20


def calls() -> Iterator[Call]:
    for draw in draws(FLOATS, STRIDED):
        pseudo = draw.uniform(0, 1, EDGES, 2)
        # The strides of these two are ignored.
        splines = dense(np.array([5, 4], "int64")), dense(np.array([1, 0], "uint8"))
        for degree in (1, 2, 3):
            gradient = draw.normal(EDGES, (degree + 1) ** 2)
            yield draw.call("spline_basis_fw_cpu", pseudo, *splines, degree)
            yield draw.call("spline_basis_bw_cpu", gradient, pseudo, *splines, degree)
        yield draw.call("spline_basis_fw_cpu", pseudo, *splines, 4, raises="degree")

        x, weight, out = draw.normal(EDGES, 3), draw.normal(KERNELS, 3, 5), draw.normal(EDGES, 5)
        basis, index = draw.normal(EDGES, 4), draw.below(KERNELS, EDGES, 4)
        yield draw.call("spline_weighting_fw_cpu", x, weight, basis, index)
        yield draw.call("spline_weighting_fw_cpu", out, weight, basis, index, raises="mismatch")
        yield draw.call("spline_weighting_bw_x_cpu", out, weight, basis, index)
        yield draw.call("spline_weighting_bw_weight_cpu", out, x, basis, index, KERNELS)
        yield draw.call("spline_weighting_bw_basis_cpu", out, x, weight, index)


CODE = CpuCode([["csrc/cpu/basis_cpu.cpp", "csrc/cpu/weighting_cpu.cpp"]], calls, bind=True)
