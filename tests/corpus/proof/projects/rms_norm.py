from collections.abc import Iterator

from corpus.proof.calls import ANY_MESSAGE, Call, Inputs, Project, variants

SHAPES = [(4, 9), (1, 1), (3, 1), (1, 70), (0, 3), (3, 0)]


def calls() -> Iterator[Call]:
    for inputs, (rows, columns) in variants(["float32", "float64"], SHAPES):
        x, weight = inputs.tensor(rows, columns), inputs.tensor(columns)
        yield Call("forward", inputs.label, [x, weight])
        yield Call("forward", f"{inputs.label}, keywords", [x], {"epsilon": 0.5, "weight": weight})

    tensor = Inputs("errors").tensor
    for label, arguments, message in [
        ("rank", [tensor(2, 3, 4), tensor(4)], "x must have 2 dimensions, not 3"),
        ("length", [tensor(2, 3), tensor(2)], "one value for each column"),
        ("mixed dtypes", [tensor(2, 3), tensor(3, dtype="float64")], "the same dtype"),
        ("int32", [tensor(2, 3, dtype="int32"), tensor(3, dtype="int32")], ANY_MESSAGE),
        ("no tensor", [[1.0], tensor(1)], "incompatible function arguments"),
    ]:
        yield Call("forward", label, arguments, raises=message)


PROJECT = Project("rms_norm", ["csrc/rms_norm.cpp"], calls)
