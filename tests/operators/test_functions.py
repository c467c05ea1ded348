"""C++ autograd functions give PyTorch's gradients."""

import gc
import weakref

import numpy as np
import pytest

# Paddle reports whatever a backward throws as one of these, with the message in its own.
BACKWARD_ERRORS = (RuntimeError, OSError)


def weighted(side, y):
    """A loss whose gradient differs from element to element."""
    return (y * (side.tensor(*y.shape).to(y.dtype) + 1)).sum()


@pytest.mark.parametrize("wanted", ["x", "w", "b", "xb", "xwb", ""])
def test_saved_tensors_and_values_reach_backward(agree, wanted):
    def scenario(side):
        x = side.tensor(2, 3, grad="x" in wanted)
        w = side.tensor(3, grad="w" in wanted, dtype="float64")
        b = side.tensor(2, 1, grad="b" in wanted)
        y = side.module.affine(x, 1.5, weight=w, bias=b)
        if wanted:
            weighted(side, y).backward()
        return y, side.grad(x), side.grad(w), side.grad(b)

    assert [grad is not None for grad in agree(scenario)[1:]] == [c in wanted for c in "xwb"]


def test_an_absent_argument_and_a_strided_input(agree):
    def scenario(side):
        x = side.tensor(3, 2, grad=True)
        weighted(side, side.module.affine(x.t(), 2.0, x.t())).backward()
        return side.grad(x)

    agree(scenario)


def test_no_elements(agree):
    def scenario(side):
        x, w = side.tensor(0, 3, grad=True), side.tensor(3, grad=True)
        (side.module.affine(x, 2.0, w).sum() + w.sum()).backward()
        return side.grad(w)

    agree(scenario)


@pytest.mark.parametrize("materialize", [True, False])
@pytest.mark.parametrize("used", [0, 3])
def test_outputs_that_get_no_gradient(agree, materialize, used):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        outputs = side.module.outputs(x, materialize)
        outputs[used].sum().backward()
        return outputs, side.grad(x), x.is_leaf

    outputs, _, _ = agree(scenario)
    assert [wants for _, _, wants in outputs] == [True, False, False, True]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_dirty_input_takes_the_new_history(agree, has_history):
    def scenario(side):
        start, x = side.tensor(2, 3, grad=has_history), side.tensor(2, 3, grad=True)
        out = start * 2
        side.module.accumulate(out, x)
        weighted(side, out).backward()
        return out, side.grad(start), side.grad(x)

    agree(scenario)


@pytest.mark.parametrize("is_registered", [True, False], ids=["operator", "function"])
def test_a_dirty_input_that_a_factory_made_takes_the_new_history(agree, is_registered):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        out = side.framework.zeros_like(x)  # Paddle gives it no autograd state until it is asked.
        (side.ops.layered if is_registered else side.module).accumulate(out, x)
        weighted(side, out).backward()
        return out, side.grad(x)

    agree(scenario)


def test_a_leaf_cannot_be_dirty(original, converted):
    for side in (original, converted):
        with pytest.raises(RuntimeError, match="leaf Variable"):
            side.module.accumulate(side.tensor(2, grad=True), side.tensor(2))


@pytest.mark.parametrize("answer", ["both", "spare"])
def test_one_tensor_as_two_gradients_is_not_added_to_twice(agree, answer):
    def scenario(side):
        a, b = side.tensor(2, 3, grad=True), side.tensor(2, 3, grad=True)
        for _ in range(2):
            middle = a * 1
            (weighted(side, side.module.sum([middle, b], answer)) + (middle * 7).sum()).backward()
        return side.grad(a), side.grad(b)

    agree(scenario)


def test_an_absent_gradient(agree, converted):
    def scenario(side, through=lambda a: a):
        a, b = side.tensor(2, 3, grad=True), side.tensor(2, 3, grad=True)
        side.module.sum([through(a), b], "second only").sum().backward()
        return side.grad(a), side.grad(b)

    assert agree(scenario)[0] is None
    # Behind one of Paddle's own operators it has to be zeros.
    assert not scenario(converted, lambda a: a * 2)[0].numpy().any()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("too few", "incorrect number of gradients"),
        ("for the string", "position 3"),
        ("wrong shape", "invalid gradient"),
    ],
)
def test_a_wrong_answer_of_backward_is_refused(original, converted, answer, message):
    for side in (original, converted):
        y = side.module.sum([side.tensor(2, 3, grad=True), side.tensor(2, 3)], answer)
        with pytest.raises(BACKWARD_ERRORS, match=message):
            y.sum().backward()


def test_a_saved_tensor_that_changes_is_noticed(original, converted):
    for side in (original, converted):
        y = side.ops.layered.exp(side.tensor(3, grad=True))
        y.add_(side.tensor(3))
        with pytest.raises(BACKWARD_ERRORS, match="modified by an inplace operation"):
            y.sum().backward()


def test_a_write_that_cpp_announces_is_noticed(original, converted):
    for side in (original, converted):
        y = side.ops.layered.exp(side.tensor(3, grad=True))
        side.module.touch(y)
        with pytest.raises(BACKWARD_ERRORS, match="modified by an inplace operation"):
            y.sum().backward()


def test_cpp_decides_which_leaves_get_a_gradient(agree):
    def scenario(side):
        made, asked, frozen = side.module.parameter(), side.tensor(3), side.tensor(3, grad=True)
        side.module.require(asked, True)
        side.module.require(frozen, False)
        product = made * asked * frozen
        with pytest.raises(RuntimeError, match="leaf"):
            side.module.require(product, False)
        product.sum().backward()
        return side.grad(made), side.grad(asked), side.grad(frozen)

    assert [grad is not None for grad in agree(scenario)] == [True, True, False]


def test_nothing_is_recorded_with_gradients_off(agree):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        with side.framework.no_grad():
            quiet = side.ops.layered.exp(x), side.module.outputs(x, True)[0]
        return quiet, side.module.guarded(x), side.ops.layered.exp(x)

    assert agree(scenario)[2][2]


def test_copies_and_views_around_a_function_pass_gradients_on(agree):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        y = side.module.around(x)
        weighted(side, y).backward()
        return y, side.grad(x)

    agree(scenario)


def test_a_graph_can_be_kept_for_grad(agree):
    def scenario(side):
        x = side.tensor(3, grad=True)
        y = side.ops.layered.exp(x).sum()
        return [side.framework.autograd.grad(y, x, retain_graph=True)[0] for _ in range(2)]

    agree(scenario)


def test_what_paddle_cannot_do_is_an_error(converted):
    x = converted.tensor(3, grad=True)
    y = converted.ops.layered.exp(x).sum()
    with pytest.raises(BACKWARD_ERRORS, match="create_graph"):
        converted.framework.grad(y, x, create_graph=True)
    assert converted.framework.is_grad_enabled()
    kept = converted.ops.layered.exp(x).sum()
    kept.backward(retain_graph=True)
    for used in (y, kept):
        with pytest.raises(Exception, match="only once"):
            used.backward()


def test_a_saved_tensor_is_freed_with_its_graph(converted):
    values = np.ones(3, np.float32)
    alive = weakref.ref(values)
    weight = converted.framework.from_dlpack(values)
    y = converted.module.affine(converted.tensor(3, grad=True), 1.0, weight)
    del values, weight
    gc.collect()
    assert alive() is not None
    del y
    assert alive() is None
