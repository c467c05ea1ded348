from collections.abc import Iterator

from corpus.proof.calls import ANY_MESSAGE, Call, Inputs, Project, variants

SHAPES = [(1, 1), (1, 8), (4, 2), (3, 40), (6, 1), (0, 3), (2, 0)]
ARITY = {"isotonic_l2": 1, "isotonic_kl": 2, "isotonic_l2_backward": 3, "isotonic_kl_backward": 3}


def calls() -> Iterator[Call]:
    for function, arity in ARITY.items():
        for inputs, shape in variants(["float16", "float32", "float64"], SHAPES):
            arguments = [inputs.tensor(*shape) for _ in range(arity)]
            if function.endswith("backward"):
                # The gradient is shared within each run of equal values of the solution.
                arguments[1] = inputs.tensor(*shape, decimals=0)
            yield Call(function, inputs.label, arguments)
        yield from errors(function, arity)


def errors(function: str, arity: int) -> Iterator[Call]:
    tensor = Inputs(function).tensor
    for label, argument, message in [
        ("one dimension", tensor(4), ANY_MESSAGE),
        ("three dimensions", tensor(2, 3, 4), ANY_MESSAGE),
        ("int32", tensor(2, 3, dtype="int32"), ANY_MESSAGE),
        ("no tensor", 1.5, "incompatible function arguments"),
    ]:
        yield Call(function, label, [argument] * arity, raises=message)
    if arity > 1:
        arguments = [*[tensor(2, 3)] * (arity - 1), tensor(2, 3, dtype="float64")]
        yield Call(function, "mixed dtypes", arguments, raises=ANY_MESSAGE)


PROJECT = Project(
    "torchsort.isotonic_cpu",
    ["torchsort/isotonic_cpu.cpp"],
    calls,
    flags=["-fopenmp", "-ffast-math"],
    gpu_modules={
        "torchsort.isotonic_cuda": Call(
            "isotonic_l2", "on the CPU", [Inputs("cpu").tensor(2, 3)], raises="CUDA"
        )
    },
)
