"""`torch.testing.assert_close` and the gradient checks, so that a package's own tests can run."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from ._operands import COMPLEXES, HALVES, Operation, cast, count, is_differentiable, requires_grad
from ._writing import write

# rtol and atol
_TOLERANCES = {
    paddle.float16: (1e-3, 1e-5),
    paddle.bfloat16: (1.6e-2, 1e-5),
    paddle.float32: (1.3e-6, 1e-5),
    paddle.float64: (1e-7, 1e-7),
    paddle.complex64: (1.3e-6, 1e-5),
    paddle.complex128: (1e-7, 1e-7),
}


def _array(tensor: Tensor) -> Any:
    return (cast(tensor, paddle.float32) if tensor.dtype in HALVES else tensor).numpy()


def _pairs(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    both = (actual, expected)
    if all(isinstance(each, Mapping) for each in both):
        if actual.keys() != expected.keys():
            raise AssertionError(f"The keys do not match: {set(actual) ^ set(expected)}")
        for key in actual:
            yield from _pairs(actual[key], expected[key])
    elif all(isinstance(each, Sequence) and not isinstance(each, str) for each in both):
        if len(actual) != len(expected):
            raise AssertionError(f"The lengths do not match: {len(actual)} != {len(expected)}")
        for pair in zip(actual, expected):
            yield from _pairs(*pair)
    elif all(isinstance(each, numbers.Number) for each in both):
        dtype = np.result_type(*both)
        yield from _pairs(np.asarray(actual, dtype), np.asarray(expected, dtype))
    elif all(isinstance(each, np.ndarray) for each in both):
        yield paddle.to_tensor(actual, place="cpu"), paddle.to_tensor(expected, place="cpu")
    elif all(isinstance(each, Tensor) for each in both):
        yield actual, expected
    elif actual is not None or expected is not None:
        raise TypeError(f"a {type(actual).__name__} and a {type(expected).__name__} do not compare")


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    if (rtol is None) != (atol is None):
        raise ValueError("both 'rtol' and 'atol' must be either specified or omitted")
    checked = {"shape": True, "device": check_device, "dtype": check_dtype, "strides": check_stride}
    try:
        for a, b in _pairs(actual, expected):
            for name in filter(checked.__getitem__, checked):
                if (one := getattr(a, name)) != (other := getattr(b, name)):
                    raise AssertionError(f"The values for '{name}' do not match: {one} != {other}.")
            defaults = map(max, *(_TOLERANCES.get(each.dtype, (0, 0)) for each in (a, b)))
            relative, absolute = defaults if rtol is None or atol is None else (rtol, atol)
            _compare(_array(a), _array(b), relative, absolute, equal_nan)
    except AssertionError as error:
        if msg is None:
            raise
        raise AssertionError(msg if isinstance(msg, str) else msg(str(error))) from None


def _compare(a: Any, b: Any, rtol: float, atol: float, equal_nan: bool) -> None:
    wrong = ~np.isclose(a, b, rtol, atol, equal_nan) if rtol or atol or equal_nan else a != b
    if np.any(wrong):
        with np.errstate(invalid="ignore"):
            errors = np.where(wrong, np.abs(a.astype(complex) - b), 0)
        worst = tuple(map(int, np.unravel_index(np.argmax(errors), np.shape(errors))))
        raise AssertionError(
            "Tensor-likes are not close!\n"
            f"Mismatched elements: {np.sum(wrong)} / {np.size(wrong)}\n"
            f"Greatest absolute difference: {errors[worst]} at index {worst}"
            f" (rtol {rtol}, atol {atol})"
        )


class GradcheckError(RuntimeError):
    pass


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def _differentiable(outputs: Any) -> list[Tensor]:
    tensors = [each for each in _as_tuple(outputs) if isinstance(each, Tensor)]
    return [each for each in tensors if is_differentiable(each.dtype)]


def _reals(tensors: Sequence[Tensor]) -> Any:
    """All the elements in one row; a complex one takes two places."""
    rows = [np.asarray(_array(each)).reshape(-1) for each in tensors]
    rows = [row.astype(complex).view(float) if np.iscomplexobj(row) else row for row in rows]
    return np.concatenate([np.zeros(0), *rows])


def _unit_steps(tensor: Tensor) -> Iterator[Tensor]:
    """One for each place of `_reals`."""
    for index in range(count(tensor)):
        for unit in (1, 1j) if tensor.dtype in COMPLEXES else (1,):
            step = np.zeros(count(tensor), type(unit * 1.0))
            step[index] = unit
            exact = paddle.to_tensor(step.reshape(tensor.shape), place=tensor.place)
            yield cast(exact, tensor.dtype)


def _numerical(evaluate: Callable[[], Any], x: Tensor, eps: float) -> Any:
    """The input itself is changed, since the function may reach it by another way."""
    alias, original = x.detach(), x.detach().clone()
    columns = []
    try:
        for step in _unit_steps(x):
            write(alias, original + step * eps)
            above = evaluate()
            write(alias, original - step * eps)
            columns.append((above - evaluate()) / (2 * eps))
    finally:
        write(alias, original)
    return np.array(columns).T


def _analytical(outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> Any:
    rows = []
    for output in outputs:
        for step in _unit_steps(output):
            found = paddle.grad(output, inputs, step, retain_graph=True, allow_unused=True)
            found = [paddle.zeros_like(x) if g is None else g for g, x in zip(found, inputs)]
            if [each.shape for each in found] != [x.shape for x in inputs]:
                raise GradcheckError("a gradient does not have the shape of its input")
            rows.append(_reals(found))
    return np.array(rows)


def _check(
    func: Operation, args: tuple[Any, ...], eps: float, atol: float, rtol: float, nondet_tol: float
) -> None:
    inputs = list({id(each): each for each in args if requires_grad(each)}.values())
    if not inputs:
        raise ValueError("gradcheck expects at least one input tensor to require gradient")
    outputs = _differentiable(func(*args))
    # Outputs that are marked as not differentiable are passed over, unless all of them are.
    chosen = [index for index, each in enumerate(outputs) if requires_grad(each)]
    linked = [outputs[index] for index in chosen]
    analytical, again = _analytical(linked, inputs), _analytical(linked, inputs)
    if np.any(np.abs(analytical - again) > nondet_tol):
        raise GradcheckError("backward is not reentrant: two runs gave different gradients")

    def evaluate() -> Any:
        results = _differentiable(func(*args))
        return _reals([results[index] for index in chosen] if chosen else results)

    blocks = [_numerical(evaluate, x, eps) for x in inputs if count(x)]
    numerical = np.concatenate(blocks, axis=1) if blocks else np.zeros(0)
    if numerical.size and not np.allclose(analytical if chosen else 0, numerical, rtol, atol):
        raise GradcheckError(f"Jacobian mismatch,\nnumerical:{numerical}\nanalytical:{analytical}")


def gradcheck(
    func: Operation,
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    fast_mode: bool = False,
    **modes: bool | None,
) -> bool:
    """Compares whole Jacobians, by central differences. The three flags change nothing."""
    if modes.pop("check_forward_ad", False):
        warnings.warn("Paddle has no forward mode, so only backward is checked", stacklevel=2)
    for name, is_asked in modes.items():
        if bool(is_asked) != (name == "check_backward_ad"):
            raise NotImplementedError(f"gradcheck on Paddle cannot do {name}={is_asked}")
    try:
        _check(func, _as_tuple(inputs), eps, atol, rtol, nondet_tol)
    except GradcheckError:
        if raise_exception:
            raise
        return False
    return True


def gradgradcheck(
    func: Operation,
    inputs: Any,
    grad_outputs: Any = None,
    *,
    gen_non_contig_grad_outputs: bool = False,
    **options: Any,
) -> bool:
    args = _as_tuple(inputs)
    if grad_outputs is None:
        outputs = list(filter(requires_grad, _differentiable(func(*args))))
        grad_outputs = list(map(_random_like, outputs))

    def first_derivatives(*values: Any) -> tuple[Tensor, ...]:
        own, seeds = values[: len(args)], values[len(args) :]
        outputs = list(filter(requires_grad, _differentiable(func(*own))))
        variables = list(filter(requires_grad, own))
        found = paddle.grad(outputs, variables, list(seeds), create_graph=True, allow_unused=True)
        return tuple(each for each in found if each is not None)

    return gradcheck(first_derivatives, args + _as_tuple(grad_outputs), **options)


def _random_like(tensor: Tensor) -> Tensor:
    def draw() -> Tensor:
        return paddle.rand(tensor.shape, paddle.float64, device=tensor.place) * 2 - 1

    value = paddle.complex(draw(), draw()) if tensor.dtype in COMPLEXES else draw()
    return cast(value, tensor.dtype).requires_grad_()
