"""The packages that are compared through their Python API."""

import itertools
from collections.abc import Iterator

import numpy as np

from corpus.public.cases import Case, Input, Usage

# Each dtype in which gradients are compared, dense and not.
FORMS = list(itertools.product(["float32", "float64"], [False, True]))


class Draw:
    def __init__(self, dtype: str, transposed: bool) -> None:
        self.dtype, self.transposed = dtype, transposed
        self.random = np.random.default_rng(0)

    def real(self, *shape: int, low: float = -2, high: float = 2, grad: bool = True) -> Input:
        values = self.random.uniform(low, high, shape)
        if self.dtype.startswith("int"):
            values, grad = (values * 4).round(), False
        return Input(values, self.dtype, grad, self.transposed and len(shape) > 1)

    def below(self, limit: int, *shape: int) -> Input:
        return whole(self.random.integers(0, limit, shape))


def whole(values: object, dtype: str = "int64") -> Input:
    return Input(np.array(values), dtype)


def discounted_cumsum() -> Iterator[Case]:
    for form, side in itertools.product(FORMS, ["left", "right"]):
        draw, function = Draw(*form), f"discounted_cumsum_{side}"
        for x_grad, gamma_grad in [(True, True), (True, False), (False, True), (False, False)]:
            gamma = draw.real(3, low=0.1, high=1, grad=gamma_grad)
            yield Case(function, [draw.real(3, 9, grad=x_grad), gamma])
        yield Case(function, [draw.real(1, 9)], {"gamma": 0.9})
        yield Case(function, [draw.real(1, 9), draw.real(low=0.1, high=1)])
        yield Case(function, [draw.real(9), 0.9], raises=True)


def torchsort() -> Iterator[Case]:
    for form, function in itertools.product(FORMS, ["soft_rank", "soft_sort"]):
        draw = Draw(*form)
        yield Case(function, [draw.real(4, 7, grad=False)])
        for kind, strength in itertools.product(["l2", "kl"], [0.1, 1.0, 10.0]):
            options = {"regularization": kind, "regularization_strength": strength}
            yield Case(function, [draw.real(4, 7)], options)
        yield Case(function, [draw.real(7)], raises=True)


def correlation() -> Iterator[Case]:
    settings = [
        {},
        {"kernel_size": 3, "patch_size": 3, "padding": 1},
        {"kernel_size": (1, 3), "patch_size": (3, 5), "stride": 2, "dilation": 2},
        {"patch_size": 3, "dilation_patch": (2, 1)},
    ]
    for form, options in itertools.product(FORMS, settings):
        draw = Draw(*form)
        images = draw.real(2, 3, 8, 9), draw.real(2, 3, 8, 9)
        yield Case("spatial_correlation_sample", images, options)
        yield Case(
            "SpatialCorrelationSampler()", [images[0], draw.real(2, 3, 8, 9, grad=False)], options
        )


def spline_conv() -> Iterator[Case]:
    splines = whole([5, 4]), whole([1, 0], "uint8")
    for form in [*FORMS, ("bfloat16", False)]:
        draw = Draw(*form)
        pseudo, weight = draw.real(11, 2, low=0, high=1), draw.real(20, 3, 5)
        for degree in (1, 2, 3):
            yield Case("spline_basis", [pseudo, *splines, degree])
            graph = [draw.real(6, 3), draw.below(6, 2, 11), pseudo, weight, *splines, degree]
            yield Case("spline_conv", graph, {"norm": False})
            if form in FORMS:
                root = {"root_weight": draw.real(3, 5), "bias": draw.real(5)}
                yield Case("spline_conv", graph, root)
        yield Case("spline_basis", [pseudo, *splines, 4], raises=True)
        for wanted in itertools.product([True, False], repeat=3):
            shapes = zip([(11, 3), (20, 3, 5), (11, 4)], wanted, strict=True)
            inputs = [draw.real(*shape, grad=grad) for shape, grad in shapes]
            yield Case("spline_weighting", [*inputs, draw.below(20, 11, 4)])


def scatter() -> Iterator[Case]:
    for form in [
        *FORMS,
        ("float16", False),
        ("bfloat16", False),
        ("int32", True),
        ("int64", False),
    ]:
        draw = Draw(*form)
        dense, grad = Draw(draw.dtype, transposed=False), form in FORMS
        source, rows = draw.real(2, 6, 3, grad=grad), draw.real(4, 3, grad=grad)
        flat, full = draw.below(4, 6), draw.below(4, 2, 6, 3)
        ordered, pointers = whole([[0, 0, 1, 3, 3, 3]] * 2), whole([[0, 2, 2, 5, 6]])
        for options in [{}, {"dim_size": 5}, {"out": dense.real(2, 4, 3, grad=False)}]:
            for reduce in ("sum", "add", "mul", "mean", "min", "max"):
                yield Case(f"scatter_{reduce}", [source, flat, 1], options)
                yield Case("scatter", [source, full, -2], {**options, "reduce": reduce})
                if reduce != "mul":
                    yield Case(f"segment_{reduce}_coo", [source, ordered], options)
                    yield Case("segment_coo", [source, ordered], {**options, "reduce": reduce})
                if reduce != "mul" and "dim_size" not in options:
                    yield Case(f"segment_{reduce}_csr", [source, pointers], options)
                    yield Case("segment_csr", [source, pointers], {**options, "reduce": reduce})
        for options in [{}, {"out": dense.real(6, 3, grad=False)}]:
            yield Case("gather_coo", [rows, whole(ordered.values[0])], options)
            yield Case("gather_csr", [rows, whole(pointers.values[0])], options)
        for function in (
            "scatter_std",
            "scatter_softmax",
            "scatter_log_softmax",
            "scatter_logsumexp",
        ):
            if grad:
                yield Case(function, [source, whole([0, 1, 0, 1, 2, 2]), 1])
                yield Case(function, [source, whole(full.values % 2), 1], {"dim_size": 2})
        for reduce in ("sum", "mul", "max"):
            nothing = [draw.real(0, 3, grad=grad), draw.below(1, 0), 0]
            yield Case("scatter", nothing, {"dim_size": 2, "reduce": reduce})
        yield Case("scatter", [source, flat, 1], {"reduce": "median"}, raises=True)
        yield Case("scatter_max", [source, draw.below(4, 5), 1], raises=True)
        strided = Draw(draw.dtype, transposed=True).real(2, 4, 3, grad=False)
        yield Case("scatter_max", [source, flat, 1, strided], raises=True)


def _libraries(package: str, names: list[str]) -> dict[str, list[str]]:
    parts = {name: [f"csrc/{name}.cpp", f"csrc/cpu/{name}_cpu.cpp"] for name in names}
    return {f"{package}/_{k}_cpu": v for k, v in {**parts, "version": ["csrc/version.cpp"]}.items()}


USAGES = {
    "torch-discounted-cumsum": Usage(
        "torch_discounted_cumsum",
        ".",
        {"torch_discounted_cumsum_cpu": ["torch_discounted_cumsum/discounted_cumsum_cpu.cpp"]},
        discounted_cumsum,
        tests=["tests/test.py"],
        tests_are_slow=True,
        tests_not_run={"test_precision": "needs a GPU", "test_speed": "needs a GPU"},
    ),
    "torchsort": Usage(
        "torchsort",
        ".",
        {"torchsort/isotonic_cpu": ["torchsort/isotonic_cpu.cpp"]},
        torchsort,
        tests=["tests/test_ops.py"],
        tests_not_run={
            "test_vs_original": "needs fast_soft_sort, which is not on PyPI",
            "test_half": "needs a GPU",
        },
        absent_modules={"fast_soft_sort/pytorch_ops.py": "soft_rank = soft_sort = None"},
    ),
    "spatial-correlation-sampler": Usage(
        "spatial_correlation_sampler",
        "Correlation_Module",
        {
            "spatial_correlation_sampler_backend": [
                "Correlation_Module/correlation.cpp",
                "Correlation_Module/correlation_sampler.cpp",
            ]
        },
        correlation,
    ),
    "torch-spline-conv": Usage(
        "torch_spline_conv",
        ".",
        _libraries("torch_spline_conv", ["basis", "weighting"]),
        spline_conv,
    ),
    "torch-scatter": Usage(
        "torch_scatter",
        ".",
        _libraries("torch_scatter", ["scatter", "segment_coo", "segment_csr"]),
        scatter,
    ),
}
