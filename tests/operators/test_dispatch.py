"""Registered operators take the same calls as under PyTorch, and run the same kernels."""

import warnings

import numpy as np
import pytest

CALLS = [
    "ops.kinds.describe(2**62 + 1)",
    "ops.kinds.describe(np.int32(1), 2, False, (4, 5), mode='m', limit=-(2**40), dims=None)",
    "ops.kinds.describe(pair=6, n=True, value=0.5, dims=[])",
    "ops.kinds.describe.default(1, flag=0)",
    "ops.kinds.inspect(x.t(), [x, x[0]], [None, x], fw.float64)",
    "ops.kinds.inspect(None, (x,), [None])",
    "ops.kinds.pick(x), ops.kinds.pick(1), ops.kinds.pick.number(1)",
    "sorted(ops.kinds.pick.overloads()), hasattr(ops.kinds, 'absent'), hasattr(ops.absent, 'op')",
    "ops.kinds.specific(x)",
    "ops.kinds.make(2, 'cpu'), ops.kinds.make(1, x.device)",
    "ops.kinds.elsewhere(x.t())",
    "ops.kinds.fill_(x, 2) is x, x",
    "ops.kinds.clear(x[:, 1]), x",
    "ops.old.twice(x, None), ops.old.twice(x, _1=3), ops.old.version()",
    "list(ops.old.rows({'b': x, 'a': x[0]}).items())",
    "ops.stable.filled(x), ops.stable.filled(value=1, x=x)",
    "ops.layered.scale(x), module.scale(x, 3.0)",
    "[total := module.Total(start=x), total.add(x), total.sum][2]",
]
REFUSED = [
    ("ops.kinds.describe()", RuntimeError),
    ("ops.kinds.describe(1.5)", RuntimeError),
    ("ops.kinds.describe(2**63)", RuntimeError),
    ("ops.kinds.describe(1, 'text')", RuntimeError),
    ("ops.kinds.describe(1, 2, True, 3, 'keyword only')", RuntimeError),
    ("ops.kinds.describe(1, n=1)", RuntimeError),
    ("ops.kinds.describe(1, absent=1)", RuntimeError),
    ("ops.kinds.pick('text')", RuntimeError),
    ("ops.kinds.pick.absent", AttributeError),
    ("ops.kinds.gpu_only(x)", NotImplementedError),
    ("ops.kinds.fail(x)", IndexError),
    ("ops.load_library('/absent.so')", OSError),
]


def evaluate(side, call):
    names = {"ops": side.ops, "module": side.module, "fw": side.framework, "np": np}
    return eval(call, {**names, "x": side.tensor(2, 3)})


@pytest.mark.parametrize("call", CALLS)
def test_a_call(agree, call):
    agree(lambda side: evaluate(side, call))


@pytest.mark.parametrize(("call", "error"), REFUSED)
def test_a_wrong_call(original, converted, call, error):
    for side in (original, converted):
        with pytest.raises(error):
            evaluate(side, call)


@pytest.mark.parametrize("call", ["ops.layered.scale", "module.scale"])
def test_the_autograd_kernel_runs_above_the_devices(agree, call):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        evaluate(side, call)(x, 3.0).sum().backward()
        return side.grad(x)

    assert agree(scenario)[1] == [[3.0] * 3] * 2


def test_the_autocast_kernel_runs_above_autograd(original, converted):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        y = side.ops.layered.scale(x, 1.1)
        return side.plain((y, side.framework.autograd.grad(y, x, y.detach())[0]))

    with original.framework.autocast("cpu"):
        expected = scenario(original)
    # auto_cast() declines to start on Paddle's CPU build, so its state is set directly.
    tracer = converted.framework.base.framework._dygraph_tracer()
    levels, dtype = converted.framework.base.core.AmpLevel, tracer._amp_dtype
    tracer._amp_level, tracer._amp_dtype = levels.O1, "bfloat16"
    try:
        assert scenario(converted) == expected
    finally:
        tracer._amp_level, tracer._amp_dtype = levels.O0, dtype
    assert (expected[0][0], expected[1][0]) == ("bfloat16", "float32")


def test_a_gradient_that_nothing_records_is_warned_of(converted):
    x = converted.tensor(3, grad=True)
    with pytest.warns(UserWarning, match="old::twice was given a tensor that needs a gradient"):
        converted.ops.old.twice(x, None)
    with warnings.catch_warnings(action="error"):
        converted.ops.layered.exp(x), converted.ops.layered.scale(x), converted.ops.kinds.pick(x)
        with converted.framework.no_grad():
            converted.ops.old.twice(x, None)


def test_an_operator_that_python_defines(agree):
    def scenario(side):
        tensor = side.framework.Tensor

        @side.library.custom_op("python::power", mutates_args=())
        def power(x: tensor, n: int = 2, *, shift: float = 0.5) -> tensor:
            return x**n + shift

        def setup_context(ctx, inputs, keyword_only_inputs, output):
            ctx.save_for_backward(inputs[0])
            ctx.n = inputs[1]

        def backward(ctx, grad):
            return grad * ctx.n * ctx.saved_tensors[0] ** (ctx.n - 1) + 100, None

        power.register_autograd(backward, setup_context=setup_context)
        power.register_fake(lambda x, n=2, *, shift=0.5: x)
        x = side.tensor(3, grad=True)
        (power(x) + side.ops.python.power(x, 3, shift=1.0)).sum().backward()
        return power(x.detach()), side.grad(x)

    agree(scenario)


def test_python_adds_to_an_operator_of_cpp(agree):
    def scenario(side):
        side.library.define("python::late", "(Tensor x) -> Tensor")
        side.library.impl("python::late", "cpu")(lambda x: side.ops.layered.scale(x, 2.0))
        side.library.register_autograd("stable::filled", lambda ctx, grad, _: (grad * 9, None))
        x = side.tensor(3, grad=True)
        side.ops.stable.filled(x, 1.0)[0].sum().backward()
        return side.ops.python.late(x.detach()), side.grad(x)

    agree(scenario)


def test_a_later_kernel_replaces_one_that_cpp_has_called(agree):
    def scenario(side):
        x, ops = side.tensor(2), side.ops.kinds
        before = ops.replaced(x), ops.calls_replaced(x)
        side.library.impl("kinds::replaced", "cpu")(lambda x: 2)
        return *before, ops.replaced(x), ops.calls_replaced(x)

    assert agree(scenario) == (1, 1, 2, 2)


@pytest.mark.parametrize("schema", ["(Tensor x)", "(Tensor x y) -> ()", "(int n=one) -> ()", ""])
def test_a_malformed_schema_is_named(converted, schema):
    with pytest.raises(RuntimeError, match="cannot read the schema 'python::bad"):
        converted.library.define("python::bad", schema)
