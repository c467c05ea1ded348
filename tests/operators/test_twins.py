"""exported/, converted, in graphs: to_static, jit.save and Paddle Inference against eager calls."""

import importlib
import shutil
import types
from pathlib import Path

import numpy as np
import paddle
import pytest
from paddle.static import InputSpec

from support import build_module, convert, import_module, paddle_framework
from support.serving import serve

ROWS = InputSpec([None, 4], "float32")


def keep_rows(ctx, inputs, output):
    ctx.save_for_backward(inputs[0], output[1])


def rows_backward(ctx, gradient, _):
    x, numbers = ctx.saved_tensors
    return paddle.scatter(paddle.zeros_like(x), numbers, gradient), None


@pytest.fixture(scope="module")
def lib(converted, tmp_path_factory):
    """It shares the process, and the runtime, with the libraries of `converted`."""
    folder = tmp_path_factory.mktemp("exported")
    source = shutil.copytree(Path(__file__).with_name("exported"), folder / "in")
    conversion = convert(source, folder / "out")
    sources, runtime = [conversion.output / "exported.cpp"], [conversion.runtime]
    path = build_module(paddle_framework(), "exported", sources, folder, include_dirs=runtime)
    module = import_module(paddle_framework(), path)
    converted.library.impl("exported::in_python", "cpu", lambda x: x * 5)
    converted.library.register_autograd(
        "exported::rows_below", rows_backward, setup_context=keep_rows
    )
    custom = converted.library.custom_op("exported::spread", spread, mutates_args=())
    custom.register_autograd(lambda ctx, gradient: gradient * 11)
    return types.SimpleNamespace(
        path=path,
        module=module,
        ops=converted.ops.exported,
        library=converted.library,
        creation=importlib.import_module("opferry_runtime.creation"),
        Doubled=doubled_function(importlib.import_module("opferry_runtime.autograd").Function),
        twins=importlib.import_module("opferry_runtime.twins"),
    )


class Model(paddle.nn.Layer):
    def __init__(self, lib, body):
        super().__init__()
        self.shift = self.create_parameter([4])
        self.shift.set_value(np.float32([0.5, -1, 2, 0.25]))
        self.conv = paddle.nn.Conv2D(1, 16, 1)
        self.conv.weight.set_value(np.arange(16, dtype="float32").reshape(16, 1, 1, 1))
        self.lib, self.body = lib, body

    def forward(self, x):
        return self.body(self.lib, self, x)


def rows(count, first=None):
    values = np.random.default_rng(count).normal(size=(count, 4)).astype("float32")
    values[0, 0] = -1 if first is None else first
    return values


def listed(result):
    return [each.numpy() for each in paddle.utils.flatten(result)]


def assert_same(actual, expected):
    assert not isinstance(actual, str), actual
    for found, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, strict=True)


def static(model, spec=ROWS):
    return paddle.jit.to_static(model, input_spec=[spec], full_graph=True)


def graph_of(function, spec=ROWS):
    def call(x):
        return function(x)

    return static(call, spec)


def shapes(function, spec=ROWS):
    """Those that the graph declares."""
    program = graph_of(function, spec).concrete_program  # Its values end with it.
    return [each.shape for each in paddle.utils.flatten(program.outputs)]


def written(double_into, x):
    out, spare = paddle.zeros_like(x), paddle.zeros_like(x)
    before = out + 1
    double_into(x, out=out)
    return out, spare + before


def into_converted_zeros(lib, _, x):
    out = lib.creation.zeros((x.shape[0] - 1, 4))
    lib.module.double_into(x[1:], out)
    return out


def in_a_loop(lib, model, x):
    done = paddle.zeros([], "int64")
    while done < x.shape[0]:
        x = lib.ops.affine(x, model.shift, 0.5)
        done += 1
    return x


def mixed(lib, _, x):
    sizes, text = [1, x.shape[0]], 'a "b\\ c'
    return lib.ops.mixed([x, x + 1], sizes, text, True, paddle.float64, 0.1, 3 << 40)


def overload(lib, _, x):
    return lib.module.affine(x, x.shape[0] - 1)


def spread(x: paddle.Tensor) -> paddle.Tensor:
    return x * x.shape[0]


def wrapped(lib, model, x):
    """As most packages do: a function in Python, with C++ in both of its halves."""
    return lib.Doubled.apply(x * model.shift, lib)


def doubled_function(function_class):
    class Doubled(function_class):
        @staticmethod
        def forward(ctx, x, lib):
            ctx.lib = lib
            ctx.save_for_backward(x)
            out = paddle.zeros_like(x)
            lib.module.double_into(x, out)
            return out

        @staticmethod
        def backward(ctx, gradient):
            (x,) = ctx.saved_tensors
            return ctx.lib.module.affine(gradient, factor=7.0) + ctx.lib.ops.affine(x), None

    return Doubled


def views(lib, _, x):
    same, nothing, transposed = lib.module.views(x * 2)
    assert nothing is None
    return same + 1, transposed.exp()


SERVED = {
    "autograd kernel": lambda lib, m, x: lib.ops.affine(x, m.shift, 0.1),
    "defaults": lambda lib, m, x: lib.ops.affine.default(x),
    "every argument": mixed,
    "size from data": lambda lib, m, x: lib.ops.rows_below(x, 0.0),
    "no rows": lambda lib, m, x: lib.ops.rows_below(x, -9.0),
    "declared write": lambda lib, m, x: written(lib.ops.double_into, x),
    "kernel in Python": lambda lib, m, x: lib.ops.in_python(x),
    "custom_op": lambda lib, m, x: lib.ops.spread(x),
    "only a parameter": lambda lib, m, x: x + lib.ops.affine(m.shift, None, 2.0),
    "after a convolution": lambda lib, m, x: lib.ops.affine(m.conv(x.reshape([-1, 1, 2, 2]))),
    "function": lambda lib, m, x: lib.module.affine(x, shift=m.shift),
    "overload": overload,
    "without the GIL": lambda lib, m, x: lib.module.rows_below(x, 0.0),
    "undeclared write": lambda lib, m, x: written(lib.module.double_into, x),
    "write to converted zeros": into_converted_zeros,
    "in a loop": in_a_loop,
    "views": views,
    "autograd function in Python": wrapped,
    "submodule": lambda lib, m, x: lib.module.inner.copy_of(x) * lib.module.version(),
}
SEVEN = {
    "Meta kernel": lambda lib, m, x: lib.ops.picky_with_meta(x),
    "sly size": lambda lib, m, x: lib.module.sly_size(x),
    "sly write": lambda lib, m, x: lib.module.sly_write(x),
}
RANDOM = {
    "twice": lambda lib, m, x: lib.module.noise(x) - lib.module.noise(x),
    "from a parameter": lambda lib, m, x: x * 0 + lib.module.noise(m.shift),
    "from nothing": lambda lib, m, x: x * 0 + lib.module.draw(4),
}


@pytest.fixture(scope="module")
def served(lib, converted, tmp_path_factory):
    """For each model, itself and what Paddle Inference gave at two batch sizes."""
    folder = tmp_path_factory.mktemp("models")
    models, feeds = {}, {}
    for name, body in {**SERVED, **SEVEN, **RANDOM}.items():
        models[name] = Model(lib, body)
        paddle.jit.save(static(Model(lib, body)), str(folder / name))
        feeds[folder / name] = [[rows(count, 7 if name in SEVEN else None)] for count in (2, 37)]
    # The second library's kernel stands in front of the first's.
    modules = {"exported": lib.path, "functions": Path(converted.module.__file__)}
    results = serve(feeds, modules=modules)
    return {name: (model, results[folder / name]) for name, model in models.items()}


@pytest.mark.filterwarnings("ignore:.*passes none back")
@pytest.mark.parametrize("name", [*SERVED, "Meta kernel"])
def test_inference_gives_the_eager_result(served, name):
    model, results = served[name]
    for count, result in zip((2, 37), results, strict=True):
        x = paddle.to_tensor(rows(count, 7 if name in SEVEN else None))
        assert_same(result, listed(model(x)))


@pytest.mark.parametrize("name", RANDOM)
def test_a_random_result_is_neither_merged_nor_frozen(served, name):
    (first,), (second,) = served[name][1]
    assert first.any()
    assert (first[0] != second[0]).any()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sly size", "sly_size failed in the graph: Its result 0 is Float[3], but was exported as"),
        ("sly write", "sly_write failed in the graph: It wrote to its tensor 0"),
    ],
)
def test_what_the_trials_missed_is_an_error_when_it_happens(served, name, message):
    assert message in served[name][1][0]


def test_a_library_serves_without_being_imported_and_a_missing_one_is_named(
    lib, converted, tmp_path
):
    bodies = {name: SERVED[name] for name in ("submodule", "function", "defaults")}
    bodies["missing"] = lambda lib, m, x: converted.module.scale(x, 2.0)
    for name, body in bodies.items():
        paddle.jit.save(static(Model(lib, body)), str(tmp_path / name))
    results = serve({tmp_path / name: [[rows(2)]] for name in bodies}, [lib.path])
    assert "The model calls functions.scale, but no library" in results.pop(tmp_path / "missing")[0]
    for path, (result,) in results.items():
        assert_same(result, listed(Model(lib, bodies[path.name])(paddle.to_tensor(rows(2)))))


def test_only_sizes_that_never_vary_are_static(lib):
    fixed = InputSpec([6, 4], "float32")
    assert shapes(lib.ops.affine) == [[-1, 4]]
    assert shapes(lib.ops.affine, fixed) == [[6, 4]]
    assert shapes(lib.module.blocks) == [[-1]]
    for limit in (-5000.0, -100.0, 0.5, 100.0):
        assert shapes(lambda x, at=limit: lib.ops.rows_below(x, at), fixed) == [[-1, 4], [-1]]


def test_stated_results_serve_where_trials_fail(lib):
    for function in (lib.ops.picky, lib.module.picky):
        with pytest.raises(RuntimeError, match=r"picky cannot be .*start with 7.*twins\.describe"):
            shapes(function)

    def fake(x):
        return paddle.empty([lib.library.get_ctx().new_dynamic_size(), x.shape[1] // 2], x.dtype)

    lib.library.register_fake("exported::picky", fake)
    lib.twins.describe(lib.module.picky, fake, writes=())
    x = paddle.to_tensor(rows(3, 7))
    for function in (lib.ops.picky, lib.module.picky):
        assert shapes(function, InputSpec([3, 4], "float32")) == [[-1, 2]]
        assert_same(listed(graph_of(function)(x)), [rows(3, 7)[:, :2]])


def into_viewed(lib, x):
    out = paddle.zeros_like(x)
    view = out.reshape([-1])
    lib.ops.double_into(x, out)
    return view


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda lib, x: lib.module.count(x), "exported.count cannot .* the int that it returns"),
        (lambda lib, x: lib.module.crash(x), "exported.crash cannot .*it crashed"),
        (lambda lib, x: lib.module.by_name(x, {}), "by_name cannot .* its dict argument"),
        (lambda lib, x: lib.module.rank_varies(x), "rank_varies cannot .* depend on its input"),
        (lambda lib, x: lib.ops.calls_python(x), "calls_python cannot .* exported::in_python"),
        (lambda lib, x: lib.module.double_into(x * 2, x), "double_into cannot .* is an input"),
        (lambda lib, x: lib.ops.double_into(x, (x * 2).flip(0)), "double_into cannot .* a view"),
        (into_viewed, "double_into cannot .* pd_op.reshape may have taken a view"),
    ],
)
def test_what_cannot_be_exported_is_refused_by_name(lib, body, message):
    with pytest.raises(RuntimeError, match=message):
        shapes(lambda x: body(lib, x))


def test_a_write_from_inside_a_branch_is_refused(lib):
    def model(x):
        out = paddle.zeros_like(x)
        if x.sum() > 0:
            lib.ops.double_into(x, out)
        return out

    with pytest.raises(lib.twins.ExportError, match="made outside the branch"):
        static(model)(paddle.to_tensor(rows(2)))


def test_one_error_serves_for_python_and_for_cpp(lib):
    assert lib.twins.ExportError is importlib.import_module("opferry_runtime._graph").ExportError


def gradients(model, x):
    model.clear_gradients()
    x = paddle.to_tensor(x, stop_gradient=False)
    (model(x) ** 2).sum().backward()
    return [x.grad.numpy(), model.shift.grad.numpy()]


@pytest.mark.parametrize("full_graph", [True, False])
@pytest.mark.parametrize(
    "body",
    [
        lambda lib, m, x: lib.ops.affine(lib.ops.affine(x.tanh(), m.shift, 0.5), None, 3.0),
        lambda lib, m, x: lib.ops.affine(x.detach(), m.shift) * x + lib.module.affine(x),
        lambda lib, m, x: lib.ops.rows_below(x * m.shift, 0.0)[0],
        lambda lib, m, x: lib.ops.spread(x * m.shift),
        wrapped,
    ],
)
def test_training_gives_the_eager_gradients(lib, body, full_graph):
    eager = Model(lib, body)
    graph = paddle.jit.to_static(Model(lib, body), input_spec=[ROWS], full_graph=full_graph)
    for count in (2, 5):
        assert_same(gradients(graph, rows(count)), gradients(eager, rows(count)))


def test_the_gradient_of_a_random_operator_is_refused(lib):
    model = static(Model(lib, lambda lib, m, x: lib.ops.noisy(x * m.shift)))
    with pytest.raises(Exception, match=r"gradient of exported::noisy .* another result"):
        gradients(model, rows(2))
