from collections.abc import Iterator

from corpus.proof.calls import ANY_MESSAGE, Call, Inputs, Project, variants

# The batch is unrolled by four, so these lie on both sides of that.
SHAPES = [(1, 1), (1, 6), (3, 5), (4, 2), (9, 33), (5, 1), (0, 4), (2, 0)]


def calls() -> Iterator[Call]:
    for function in ("discounted_cumsum_left_cpu", "discounted_cumsum_right_cpu"):
        for inputs, (batch, length) in variants(["float32", "float64"], SHAPES):
            yield Call(function, inputs.label, [inputs.tensor(batch, length), inputs.tensor(batch)])
        yield from errors(function)


def errors(function: str) -> Iterator[Call]:
    tensor = Inputs(function).tensor
    for label, arguments, message in [
        ("rank of x", [tensor(3), tensor(3)], "Input must be 2-dimensional"),
        ("rank of gamma", [tensor(3, 2), tensor(3, 1)], "Gamma must be 1-dimensional"),
        ("scalar gamma", [tensor(3, 2), tensor()], "Gamma must be 1-dimensional"),
        ("length of gamma", [tensor(3, 2), tensor(2)], "Gamma dimensions must be compatible"),
        ("mixed dtypes", [tensor(3, 2), tensor(3, dtype="float64")], "data types must match"),
        ("no tensor", [tensor(3, 2), 0.9], "incompatible function arguments"),
        ("None", [None, tensor(3)], "incompatible function arguments"),
    ]:
        yield Call(function, label, arguments, raises=message)
    for dtype in ("float16", "int64", "bool"):
        arguments = [tensor(3, 2, dtype=dtype), tensor(3, dtype=dtype)]
        yield Call(function, dtype, arguments, raises=ANY_MESSAGE)


PROJECT = Project(
    "torch_discounted_cumsum_cpu",
    ["torch_discounted_cumsum/discounted_cumsum_cpu.cpp"],
    calls,
    gpu_modules={
        "torch_discounted_cumsum_cuda": Call(
            "discounted_cumsum_left_cuda",
            "on the CPU",
            [Inputs("x").tensor(2, 3), Inputs("gamma").tensor(2)],
            raises="Input must be a CUDA tensor",
        )
    },
)
