"""A converted module's functions take, return and raise what they did under pybind11."""

import gc
import threading
import weakref

import numpy as np
import pytest
import torch
import tvm_ffi

from ffi.errors import raised, raises

X = torch.arange(6.0).reshape(2, 3)

CALLS = """
affine(X) | affine(X, 3) | affine(X, shift=X[0], scale=0.5) | affine(x=X.t(), negate=True)
affine(X.double(), 1, None) | affine(X[:0]) | affine(X.clone().requires_grad_())
affine() | affine(X, 1, None, True) | affine(X, x=X) | affine(X, size=1) | affine(None)
affine(1.5) | affine(X, "2") | affine(X, None) | affine(X[0]) | affine(X.int())
affine(X, 1, X.t()) | affine(X, torch.tensor(3.0)) | affine(X, np.float32(3))
small(127) | small(128) | small(-128) | small(True) | small(1.0) | small(np.int16(5)) | small("1")
small(torch.tensor(4)) | small(None) | small(2**70)
unsigned64(2**64 - 1) | unsigned64(-1) | unsigned64(2**64)
real(1) | real(0.1) | real(None) | exact_real(1.0) | exact_real(np.float32(1))
flag(True) | flag(0) | flag(None) | flag(np.bool_(True)) | flag("yes") | flag([])
text() | text("été") | text(text=b"raw") | text(1)
sizes([1, 2]) | sizes((3,)) | sizes(X.shape) | sizes([]) | sizes([1.5]) | sizes(3) | shape(X)
swap((1, "a")) | swap([1, "a"]) | swap((1,)) | swap(("a", 1))
three([1, 2, 3]) | three([1, 2]) | nested([[1], None, ()]) | nested([1]) | nested("ab")
dtype(X.bfloat16()) | dtype(X > 0) | device(X) | nothing() | nothing(1)
kind_of(1.0) | kind_of(np.float32(1)) | kind_of(X) | kind_of("1")
rows(X) | reversed([X, X[0]]) | reversed((X,)) | reversed([]) | reversed([X, 1])
is_same(X, X) | is_same(X, X.view(2, 3)) | resize(X, [2, 3])
ops.cast(X, torch.float16) | ops.cast(X, 1) | ops.ones(2, torch.device("cpu")) | ops.item(X[1, 1])
ops.contiguous(X.t()) | ops.clone(X.t()) | ops.sum(X, [0], True) | ops.pad(X, [1, 0])
ops.clone(X[0, 0]) | ops.clone(torch.zeros((1,) * 7 + (2,))) | ops.cast(X, torch.complex64)
ops.ends(X.int())
LIMIT | __doc__ | ops.__doc__ | affine.__name__ | affine.__doc__.endswith("Scales and shifts.\\n")
"""
FAILURES = "check value type index missing invalid range overflow memory python other"


def plain(value):
    if isinstance(value, torch.Tensor):
        return type(value), value.dtype, value.shape, value.stride(), value.tolist()
    if isinstance(value, list | tuple):
        return type(value), [plain(item) for item in value]
    return type(value), value


def outcome(module, call):
    try:
        return plain(eval(f"module.{call}", {"module": module, "X": X, "torch": torch, "np": np}))
    except Exception as error:
        return type(error)


@pytest.mark.parametrize(
    "call", [call for line in CALLS.strip().splitlines() for call in line.split(" | ")]
)
def test_a_call_ends_as_the_originals(sample, original, call):
    expected = outcome(original, call)
    assert expected not in (AttributeError, NameError, SyntaxError)
    assert outcome(sample, call) == expected


@pytest.mark.parametrize("kind", FAILURES.split())
def test_an_error_has_the_originals_type_and_text(sample, original, kind):
    errors = [raised(module.fail, kind) for module in (original, sample)]
    assert len({(type(error), str(error)) for error in errors}) == 1


def test_a_scalar_keeps_its_kind(sample):
    """PyTorch's own modules cannot take one."""
    assert [repr(sample.scalar(value)) for value in (True, 3, 2.5)] == ["True", "3", "2.5"]
    raises(TypeError, "", sample.scalar, "1")


def test_an_overload_that_needs_no_conversion_comes_first(sample):
    assert [sample.kind_of(value) for value in (1, 1.0)] == ["integer", "real"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.affine(X, "2"), "scale cannot be this str"),
        (lambda m: m.affine(scale=1), "x is missing"),
        (lambda m: m.affine(X, size=1), "the keyword size is unknown"),
        (lambda m: m.small(300), "arg0 cannot be this int"),
    ],
)
def test_a_refusal_names_its_cause(sample, call, cause):
    with pytest.raises(TypeError, match=f"incompatible function arguments: {cause}"):
        call(sample)


def test_an_argument_comes_back_as_itself(sample):
    other = X.clone()
    assert sample.same(X) is X
    assert sample.ops.contiguous(X) is X
    assert [id(item) for item in sample.reversed([X, other])] == [id(other), id(X)]


def watched_tensor():
    """A tensor, and what says whether its memory is still alive."""
    array = np.arange(6.0).reshape(2, 3).copy()
    return torch.from_numpy(array), weakref.ref(array)


def test_a_view_keeps_its_argument_alive_and_no_longer(sample):
    x, memory = watched_tensor()
    row = sample.rows(x)[1]
    row[0] = -1
    assert x[1, 0] == -1
    del x
    sample.same(X)  # It must not take over the tensor that stood for x.
    assert memory() is not None
    assert row.tolist() == [-1, 4, 5]
    del row
    assert memory() is None


def test_a_kept_argument_outlives_the_callers_array(sample):
    x, memory = watched_tensor()
    sample.remember(x)
    x.data = torch.zeros(1, dtype=x.dtype)
    del x
    assert sample.recall(X).tolist() == [[0, 1, 2], [3, 4, 5]]
    sample.remember(None)
    assert memory() is None


def test_nothing_of_one_call_shows_in_the_next(sample):
    shapes = [(2,) * rank for rank in (8, 0, 3, 7, 1)] + [(3, 0)]
    arrays = [make(shape) for shape in shapes for make in (torch.ones, np.ones, torch.zeros)]
    for given in (arrays, arrays[::-1], arrays[1:] * 2):
        assert [*map(id, sample.reversed(given))] == [*map(id, given[::-1])]
        for array in given:
            assert sample.shape(array) == array.shape
            assert sample.ops.clone(array).tolist() == array.tolist()


def test_assigning_to_a_parameter_changes_no_other_and_no_later_call(sample, original):
    for arguments in [(X, X + 1, X + 2), (X, None, X), (X, X, X)] * 2:
        expected, actual = original.reassign(*arguments), sample.reassign(*arguments)
        assert repr(actual) == repr(expected)
        assert actual[0] is arguments[0]
        assert actual[3] is arguments[2]


def test_a_parameter_that_was_assigned_to_keeps_nothing_alive(sample):
    x, memory = watched_tensor()
    sample.reassign(x, None, X)
    del x
    assert memory() is None


def test_a_call_that_fails_lets_go_of_its_arguments(sample):
    x, memory = watched_tensor()
    raises(RuntimeError, "", sample.affine, x[0])
    raises(TypeError, "", sample.affine, x, "2")
    del x
    gc.collect()
    assert memory() is None


def test_a_result_survives_a_resize_of_the_tensor_that_the_module_keeps(sample):
    sample.remember_copy(X)
    result = sample.recall(X)
    sample.grow_remembered()
    sample.ops.zeros_like(X)  # It would get the freed block.
    assert torch.equal(result, X)


def test_the_callers_array_cannot_be_resized(sample):
    with pytest.raises(NotImplementedError, match="caller's array cannot be changed in place"):
        sample.resize(X.clone(), [6])


@pytest.mark.parametrize(
    ("array", "error", "cause"),
    [
        (np.arange(3.0)[::-1], ValueError, "negative strides"),
        (np.broadcast_to(1.0, 3), BufferError, "readonly"),
        (torch.zeros(2, dtype=torch.float8_e8m0fnu), NotImplementedError, "float8_e8m0fnu"),
        (torch.zeros(2, device="meta"), Exception, "meta"),
    ],
)
def test_an_array_that_cannot_be_a_tensor_is_refused(sample, array, error, cause):
    with pytest.raises(error, match=cause):
        sample.ops.clone(array)


def test_a_call_guard_lets_other_threads_run(sample):
    flags = np.zeros(2, np.int32)

    def answer():
        while flags[0] == 0:
            pass
        flags[1] = 1

    thread = threading.Thread(target=answer, daemon=True)
    thread.start()
    assert sample.wait_for_flag(flags)


def test_determinism_follows_pytorch_until_the_modules_switch_is_set(sample):
    def states():
        return sample.is_deterministic(), sample.are_deterministic_algorithms_enabled()

    assert states() == (False, False)
    try:
        torch.use_deterministic_algorithms(True)
        assert states() == (True, True)
        sample.use_deterministic_algorithms(False)
        assert states() == (False, False)
        torch.use_deterministic_algorithms(False)
        sample.use_deterministic_algorithms(True)
        assert states() == (True, True)
        assert not torch.are_deterministic_algorithms_enabled()
    finally:
        torch.use_deterministic_algorithms(False)
        sample.use_deterministic_algorithms(None)
    assert states() == (False, False)


def test_tvm_ffi_loads_the_same_library(sample_library):
    module = tvm_ffi.load_module(str(sample_library))
    assert torch.equal(module.affine(X), 2 * X)
    assert torch.equal(module.affine(X, 1, X[0]), X + X[0])
    assert np.from_dlpack(module["ops.sum"](X.numpy(), [0], False)).tolist() == [3, 5, 7]
    assert [module.kind_of(value) for value in (1, 1.0)] == ["integer", "real"]
    raises(ValueError, "a value", module.fail, "value")
    raises(TypeError, "x cannot be this int", module.affine, 1)
    raises(TypeError, "it was given 0", module.affine)
    raises(RuntimeError, "caller's array", module.resize, X.clone(), [6])
    assert not module.implements_function("absent")
