from collections.abc import Iterator

from corpus.proof.calls import ANY_MESSAGE, Call
from scoreboard.calls.draw import DENSE, Draw, draws
from scoreboard.results import CpuCode


def calls() -> Iterator[Call]:
    for draw in draws(["float32"], DENSE):
        x = draw.uniform(-20, 20, 3, 4, 5)
        for symmetric in (False, True):
            yield draw.call("fixed_point_quantize_nearest_mask", x, 6, 2, symmetric)
            for clamp in (False, True):
                yield draw.call("fixed_point_quantize_nearest", x, 6, 2, clamp, symmetric)
        for dim in (-1, 0, 1, 2):
            yield draw.call("block_quantize_nearest", x, 5, dim)
        for mantissa, exponent in [(2, 5), (3, 3), (7, 8)]:
            yield draw.call("float_quantize_nearest", x, mantissa, exponent)
    sliced, doubles = Draw("float32", "sliced"), Draw("float64", "contiguous")
    yield sliced.call("block_quantize_nearest", sliced.normal(3, 4), 5, 0, raises="contiguous")
    yield doubles.call("float_quantize_nearest", doubles.normal(3), 2, 5, raises=ANY_MESSAGE)


_FOLDER = "qtorch/quant/quant_cpu"
_STOCHASTIC = [
    "block_quantize_stochastic",
    "fixed_point_quantize_stochastic",
    "fixed_point_quantize_stochastic_mask",
    "float_quantize_stochastic",
]
CODE = CpuCode(
    [[f"{_FOLDER}/{name}.cpp"] for name in ("quant_cpu", "bit_helper", "sim_helper")],
    calls,
    module="quant_cpu",
    not_compared=dict.fromkeys(_STOCHASTIC, "not compared, since the result is random"),
)
