"""Operators and bound classes do what they did under PyTorch, and serve the other callers too."""

import ctypes
import gc
import importlib.util
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import paddle
import pytest
import torch
import tvm_ffi

from ffi.errors import raises
from ffi.test_module import plain
from rules.harness.building import WORK, build_original, locked
from support import convert, import_module, run, tvm_ffi_framework
from support.installing import pip_install, without_torch

PROJECT = Path(__file__).with_name("registered")

OPERATOR_CALLS = """
shifted(X) | shifted(X, 2) | shifted(X.t(), more=X[:, 0], negate=True) | shifted(x=X, by=0.5)
shifted.default(X, 1, None) | shifted() | shifted(X, 1, None, True) | shifted(X, x=X)
shifted(X, size=1) | shifted(X, "2") | shifted(1.5) | shifted(X, 1, X.t())
offsets(N) | offsets(N.long()) | offsets(-N) | offsets(N[:0])
scale_(X), X | scale_(X, by=0.5) is X | scale_(N, 0.5) | fill(X[0], X[1]), X | fill(N, out=X), X
present([None, X], (N,)) | present([], [X])[0] is X | present([1], [])
backend([X, N]) | backend([])
gpu_only(X) | describe() | describe(5, [1]) | describe((1, 2), text="é", limit=2, flags=[])
describe(sizes=[1.5]) | ones(2) | ones(1, torch.half, torch.device("cpu"))
ones(1, None) | ones(1.5)
inferred(X, [-1], None) | inferred(X, _1=[6], _2=2) | inferred(X)
laid_out(X.t()) | laid_out(X.t(), torch.preserve_format, torch.strided) | laid_out(X, "x")
seeded() | kind(1) | kind("a") | kind(value="a") | kind("") | kind.text("a") | kind.text(1)
kind([])
"""
CLASS_CALLS = """
Options().block | Options(3).name | Options(name="n", block=1) | Options("3") | Options(1, 2)
Options.__doc__, Options.__name__, Plan.LIMIT, DEFAULTS.block
Options(1) == Options(1), Options(1) != Options(2) | hash(Options())
setattr(o, "block", 5), o.block | setattr(o, "name", "x") | setattr(o, "block", "x")
setattr(o, "other", 1) | Options.__eq__(p, o)
p.blocks() | Plan(N, block=3).blocks() | Plan(N, 3) | Plan(N, block=0) | Plan(4).lengths | Plan()
p.grow() is p, p.grow(by=2).items, len(p) | setattr(p, "limit", 4), p.limit
setattr(p, "pointer", o)
setattr(p, "only_set", 2), p.limit | p.only_set | p.format
N.add_(1), p.lengths | setattr(p, "lengths", X), p.lengths | p.lengths.zero_(), N
setattr(p.options, "block", 1), p.blocks() | p.options is p.options is p.pointer
setattr(p, "options", o), setattr(o, "block", 1), p.options.block | Plan(N, block=6).options.block
Plan(N, block=6).pointer.block | [each.block for each in p.copies]
by_value(o).block, o.block, o.name | by_value().block, by_value().block | by_value(None)
by_reference(o), o.block | by_reference(p) | by_reference(1) | by_pointer(o), by_pointer(None)
[each.block for each in several([o, Options(2)], Options(3))], o.name | several([p], None)
keep(p), keep(None) is p | keep(Plan(2)), keep(None).lengths
Shape().corners(), Square().corners(), Square().tag, isinstance(Square(), Tagged)
type(make(True)).__name__, make(True).tag, make(False) | (s := Square()) is as_tagged(s)
as_tagged(Shape()) | Tagged() | Plan.Hidden() | issubclass(Plan.Hidden, Shape) | unbound()
type("Mine", (Options,), {"twice": lambda self: 2 * self.block})(4).twice()
by_pointer(type("Mine", (Options,), {})(4))
"""


def each_call(calls):
    listed = [call for line in calls.strip().splitlines() for call in line.split(" | ")]
    return pytest.mark.parametrize("call", listed)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("registered")
    output = convert(PROJECT, scratch / "converted", "--target", "tvm-ffi").output
    pip_install(output, scratch / "site", env={"CFLAGS": "-O0 -g0"})
    return scratch / "site"


@pytest.fixture(scope="module")
def port(site):
    """Other tests may have imported another copy of the runtime, which is set aside meanwhile."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in sys.modules if name.startswith("opferry_runtime")]:
            patch.delitem(sys.modules, name)
        patch.syspath_prepend(site)
        module = import_module(tvm_ffi_framework(), next(site.glob("registered.*.so")))
        assert hasattr(torch.ops.registered, "shifted"), "the import alone should register it"
        ops = importlib.import_module("opferry_runtime.ffi_ops").ops.registered
        for name in [name for name in sys.modules if name.startswith("opferry_runtime")]:
            del sys.modules[name]
    return SimpleNamespace(module=module, ops=ops)


@pytest.fixture(scope="module")
def unconverted():
    source = "".join((PROJECT / name).read_text() for name in ("classes.cpp", "operators.cpp"))
    with locked(WORK / "tvm-ffi-registered") as folder:
        assert build_original(source, folder / "torch") == {}
        # pybind11 keeps modules by their names, and the sample's original is `examples` too.
        spec = importlib.util.spec_from_file_location(
            "other.examples", folder / "torch/examples.so"
        )
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def outcome(call, scope, module=None):
    names = {name: getattr(scope, name) for name in dir(scope) if not name.startswith("_")}
    names |= {"X": torch.arange(6.0).reshape(2, 3), "N": torch.tensor([3, 0, 5]).int()}
    if module:
        names |= {"o": module.Options(), "p": module.Plan(names["N"])}
    try:
        result = eval(call, {"torch": torch, **names})
    except Exception as error:
        return type(error)
    return repr(result) if module and isinstance(result, module.Options) else plain(result)


def in_pytorch(space, ops):
    return SimpleNamespace(
        **{name: getattr(space, name) for name in dir(ops) if name != "from_python"}
    )


@each_call(OPERATOR_CALLS)
def test_an_operator_ends_as_the_originals(port, unconverted, call):
    expected = outcome(call, in_pytorch(torch.ops.examples, port.ops))
    assert expected not in (AttributeError, NameError, SyntaxError)
    assert outcome(call, in_pytorch(torch.ops.registered, port.ops)) == expected
    assert outcome(call, port.ops) == expected


@each_call(CLASS_CALLS)
def test_a_class_behaves_as_the_originals(port, unconverted, call):
    expected = outcome(call, unconverted, unconverted)
    assert expected not in (NameError, SyntaxError)
    assert outcome(call, port.module, port.module) == expected


def test_an_inferred_schema_is_pytorchs(port, unconverted):
    ours, theirs = (
        each.inferred.default._schema for each in (torch.ops.registered, torch.ops.examples)
    )
    assert [str(each.type) for each in (*ours.arguments, *ours.returns)] == [
        str(each.type) for each in (*theirs.arguments, *theirs.returns)
    ]


@pytest.mark.parametrize("make", [paddle.to_tensor, np.array], ids=["paddle", "numpy"])
def test_other_callers_get_their_own_arrays(port, make):
    lengths = make([3, 0, 5])
    starts, longest = port.ops.offsets(lengths)
    assert (type(starts), starts.tolist(), longest) == (type(lengths), [0, 3, 3, 8], 5)
    assert port.ops.scale_(lengths) is lengths
    assert port.module.Plan(lengths, block=4).blocks().tolist() == [2, 0, 3]


class OnGpu:
    """Host memory that DLPack describes as a GPU's. The kernels that get it never read it."""

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, **options):

        capsule = np.zeros(4).__dlpack__()
        address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )(capsule, b"dltensor")
        ctypes.c_int32.from_address(address + ctypes.sizeof(ctypes.c_void_p)).value = 2
        return capsule


def test_any_tensor_on_a_gpu_chooses_the_cuda_kernel(port):
    assert port.ops.backend([np.ones(1), OnGpu()]) == "cuda"
    assert port.ops.gpu_only(OnGpu()) == 4
    raises(NotImplementedError, "with CUDA tensors. It serves: CPU", port.ops.offsets, OnGpu())


def test_a_misfit_names_the_parameter_and_the_schema(port):
    text = "by cannot be this str. Declaration: registered::shifted(Tensor x"
    raises(RuntimeError, text, port.ops.shifted, np.ones(1), "2")
    raises(RuntimeError, "generator cannot be this", port.ops.seeded, torch.Generator())
    raises(AttributeError, "'absent'", getattr, port.ops, "absent")


def test_pytorchs_python_can_add_a_schema_a_gradient_and_a_fake_kernel(port):
    torch.library.define("registered::from_python", "(Tensor x, int by=3) -> Tensor")
    torch.library.register_fake("registered::from_python", lambda x, by=3: torch.empty_like(x))
    torch.library.register_autograd("registered::from_python", lambda _, grad: (3 * grad, None))
    x = torch.ones(2, requires_grad=True)
    y = torch.ops.registered.from_python(x)
    y.sum().backward()
    assert (y.tolist(), x.grad.tolist()) == ([3, 3], [3, 3])
    assert torch.ops.registered.from_python(x.to("meta")).is_meta


def test_an_object_lives_as_long_as_anything_refers_to_it(port):
    plan_type = port.module.Plan
    gc.collect()
    before = plan_type.living()
    options = plan_type(np.array([1]), block=7).options
    port.module.keep(plan_type(np.array([5, 6])))
    assert (plan_type.living() - before, options.block) == (2, 7)
    del options
    assert port.module.keep(None).lengths.tolist() == [5, 6]
    assert plan_type.living() == before


def test_an_object_that_was_never_constructed_is_refused(port):
    empty = port.module.Options.__new__(port.module.Options)
    raises(TypeError, "cannot be this Options", getattr, empty, "block")


def test_tvm_ffi_loads_the_classes_too(port, site):
    loaded = tvm_ffi.load_module(str(next(site.glob("registered.*.so"))))
    plan = loaded["Plan.__init__"](5)
    assert loaded["Plan.__len__"](loaded["Plan.grow"](plan, 2)) == 5


def python(code, env):
    return run([sys.executable, "-P", "-c", textwrap.dedent(code)], env=env)


def test_operators_need_no_pytorch_and_no_import_of_the_module(site):
    code = f"""
        import numpy
        from opferry_runtime.ffi_ops import load_library, ops
        load_library({str(next(site.glob("registered.*.so")))!r})
        print(repr(ops.registered.ones(2)))
    """
    assert python(code, without_torch(site)).stdout == "array([1, 1])\n"


def test_a_second_definition_is_reported_and_a_late_pytorch_is_served(site, tmp_path):
    library = next(site.glob("registered.*.so"))
    (tmp_path / "copy.so").write_bytes(library.read_bytes())
    code = f"""
        import ctypes, registered
        ctypes.CDLL({str(tmp_path / "copy.so")!r})
        import torch
        from opferry_runtime import ffi_ops
        ffi_ops.synchronize()
        print(torch.ops.registered.ones(2))
    """
    result = python(code, {"PYTHONPATH": str(site)})
    assert result.stdout == "tensor([1, 1])\n"
    assert "the operator registered::ones is already defined" in result.stderr
