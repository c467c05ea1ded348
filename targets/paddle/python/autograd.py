"""`torch.autograd.Function` over `paddle.autograd.PyLayer`, and the calls that run a backward pass.

`forward` runs on its own, without gradients. A PyLayer then ties its differentiable outputs to the
inputs that need a gradient, and sees nothing else, which keeps clear of all that it does otherwise
than PyTorch with other arguments and results.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import paddle
from paddle import Tensor

from ._graph import TENSORS, eager_only, mode, opaque, rewriting, rewritten
from ._operands import Operation, cast, count, dense, is_differentiable, requires_grad
from ._writing import write

Gradients = Sequence[Any]  # Each a tensor or None.


class _Node(paddle.autograd.PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(node: Any, link: _Link, *inputs: Tensor) -> tuple[Tensor, ...]:
        node.link = link
        node.set_materialize_grads(False)
        outputs, link.outputs = link.outputs, ()
        return tuple(_alias(output, inputs) for output in outputs)

    @staticmethod
    def backward(node: Any, *gradients: Any) -> tuple[Any, ...]:
        return tuple(map(_conform, node.link.backward(gradients), node.link.inputs))


def _alias(output: Tensor, inputs: Sequence[Tensor]) -> Tensor:
    """PyLayer takes an input that is returned, even detached, for one that was written to."""
    if not any(map(output._is_shared_underline_tensor_with, inputs)):
        return output.detach()
    if output.ndim == 0 or count(output) == 0:
        return output.clone()
    return paddle.as_strided(output, output.shape, output.strides, output.offset)


class _Description:
    """Enough of a tensor to make and to check its gradient."""

    def __init__(self, tensor: Tensor) -> None:
        self.shape, self.dtype, self.place = list(tensor.shape), tensor.dtype, tensor.place
        self.is_leaf = tensor.is_leaf

    def zeros(self) -> Tensor:
        return paddle.zeros(self.shape, self.dtype, device=self.place)


class _Link:
    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], backward: Operation):
        self.inputs = list(map(_Description, inputs))
        self.outputs = outputs
        self.backward = backward


def attach(
    inputs: Sequence[Tensor], outputs: Sequence[Tensor], backward: Callable[[Gradients], Gradients]
) -> list[Tensor]:
    """Aliases of `outputs`, from whose gradients `backward` works out those of `inputs`."""
    link = _Link(inputs, outputs, backward)
    results = _Node.apply(link, *inputs)
    results = [results] if isinstance(results, Tensor) else list(results)
    guard = functools.partial(_refuse_if_spent, weakref.ref(link))
    for result in results:
        result.register_hook(guard)
    return results


def _refuse_if_spent(link: Callable[[], object], gradient: object) -> None:
    """A PyLayer lets go of its state in `backward()`, and crashes if it is run again."""
    if link() is None:
        raise RuntimeError(
            "Paddle cannot run backward() through a custom function twice, even with retain_graph;"
            " add the losses up, or use paddle.grad"
        )


def _conform(gradient: Any, wanted: _Description) -> Any:
    if gradient is None:  # Paddle's own nodes read an absent gradient as if it were there.
        return None if wanted.is_leaf else wanted.zeros()
    if not isinstance(gradient, Tensor):
        raise TypeError(f"backward returned a {type(gradient).__name__} for a gradient")
    if gradient.shape != wanted.shape:
        gradient = _sum_to(gradient, wanted.shape)
    # Paddle adds to it in place, and it may be a saved tensor or another input's gradient.
    return gradient.clone() if gradient.dtype == wanted.dtype else cast(gradient, wanted.dtype)


def _sum_to(gradient: Tensor, shape: list[int]) -> Tensor:
    padded = [1] * (gradient.ndim - len(shape)) + shape
    if len(padded) != gradient.ndim or any(
        want not in (1, have) for want, have in zip(padded, gradient.shape)
    ):
        raise RuntimeError(
            f"backward returned a gradient of shape {list(gradient.shape)} for an input of {shape}"
        )
    axes = [axis for axis, size in enumerate(gradient.shape) if padded[axis] != size]
    return (gradient.sum(axes, keepdim=True) if axes else gradient).reshape(shape)


def _position(value: object, among: Sequence[object]) -> int | None:
    return next((index for index, each in enumerate(among) if each is value), None)


class FunctionCtx:
    needs_input_grad: tuple[bool, ...] = ()
    materialize_grads = True
    _saved: tuple[Any, ...] = ()
    _versions: tuple[int, ...] = ()
    _dirty: tuple[Tensor, ...] = ()
    _non_differentiable: tuple[Tensor, ...] = ()

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        for each in tensors:
            if each is not None and not isinstance(each, TENSORS):
                raise TypeError(f"save_for_backward takes tensors, not {type(each).__name__}")
        self._saved = tensors

    def save_for_forward(self, *tensors: Tensor | None) -> None:
        """Only forward-mode differentiation would read them, and Paddle has none."""

    def mark_dirty(self, *args: Tensor) -> None:
        self._dirty = args

    def mark_non_differentiable(self, *args: Tensor) -> None:
        self._non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        self.materialize_grads = value

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        if self._versions and self._versions != _versions(self._saved):
            raise RuntimeError("a tensor that was saved for backward has been modified in place")
        return self._saved

    saved_variables = saved_tensors


def _versions(tensors: Sequence[Any]) -> tuple[int, ...]:
    return tuple(-1 if each is None else each.inplace_version for each in tensors)


class _Call:
    """What the backward pass needs of one application of a function."""

    def __init__(self, function: type[Function], ctx: FunctionCtx, results: Sequence[Any]) -> None:
        self.function, self.ctx = function, ctx
        self.results = [
            _Description(each) if isinstance(each, Tensor) else None for each in results
        ]
        self.differentiable = [
            index
            for index, each in enumerate(results)
            if isinstance(each, Tensor)
            and is_differentiable(each.dtype)
            and _position(each, ctx._non_differentiable) is None
        ]
        self.is_tensor: list[bool] = []
        self.kept: tuple[list[Tensor], list[Tensor]] | None = None

    def record(self, args: Sequence[Any], results: list[Any]) -> None:
        """Puts in `results` the tensors that are part of the graph."""
        ctx = self.ctx
        self.is_tensor = [isinstance(each, Tensor) for each in args]
        # An input that was overwritten is stood in for by its old place in the graph.
        inputs = [
            each if _position(each, ctx._dirty) is None else _stand_in(each)
            for each, is_needed in zip(args, ctx.needs_input_grad)
            if is_needed
        ]
        outputs = [results[index] for index in self.differentiable]
        for index, output in zip(self.differentiable, attach(inputs, outputs, self.backward)):
            is_dirty = _position(results[index], ctx._dirty) is not None
            results[index] = write(results[index], output) if is_dirty else output

        # The context must not hold what holds it: the collector cannot see through Paddle's graph.
        ctx._saved = tuple(
            each if _position(each, ctx._dirty) is None else each.detach() for each in ctx._saved
        )
        ctx._dirty = ctx._non_differentiable = ()
        ctx._versions = _versions(ctx._saved)
        held = [*ctx._saved, *vars(ctx).values()]
        if any(self._output_for(each, outputs) is not None for each in held):
            self.kept = inputs, [each.detach() for each in outputs]

    @staticmethod
    def _output_for(value: object, outputs: Sequence[Tensor]) -> int | None:
        if not isinstance(value, Tensor) or requires_grad(value) or count(value) == 0:
            return None
        layouts = [(each.data_ptr(), each.shape, each.strides) for each in outputs]
        own = value.data_ptr(), value.shape, value.strides
        return layouts.index(own) if own in layouts else None

    def _differentiable_context(self) -> FunctionCtx:
        """For a second derivative, the outputs that the context holds must lead to the inputs."""
        if self.kept is None:
            return self.ctx
        inputs, outputs = self.kept
        linked = attach(inputs, outputs, self.backward)

        def relinked(value: Any) -> Any:
            index = self._output_for(value, outputs)
            return value if index is None else linked[index]

        ctx = FunctionCtx()
        vars(ctx).update({name: relinked(value) for name, value in vars(self.ctx).items()})
        ctx._saved, ctx._versions = tuple(map(relinked, self.ctx.saved_tensors)), ()
        return ctx

    def backward(self, gradients: Gradients) -> Gradients:
        ctx = self._differentiable_context() if paddle.is_grad_enabled() else self.ctx
        given = dict(zip(self.differentiable, gradients))
        incoming = [given.get(index) for index in range(len(self.results))]
        if ctx.materialize_grads:
            incoming = [
                result.zeros() if gradient is None and result else gradient
                for gradient, result in zip(incoming, self.results)
            ]
        returned = self.function.backward(ctx, *incoming)
        returned = returned if isinstance(returned, tuple) else (returned,)
        expected, name = len(self.is_tensor), self.function.__name__
        if len(returned) < expected or any(each is not None for each in returned[expected:]):
            raise RuntimeError(
                f"{name}.backward returned {len(returned)} gradients, not {expected}"
            )
        for index, (gradient, is_tensor) in enumerate(zip(returned, self.is_tensor)):
            if gradient is not None and not is_tensor:
                raise RuntimeError(
                    f"{name}.backward returned a gradient for non-tensor {index + 1}"
                )
        return [each for each, is_needed in zip(returned, ctx.needs_input_grad) if is_needed]


def _stand_in(tensor: Tensor) -> Tensor:
    if tensor.is_leaf:
        raise RuntimeError("a leaf tensor that requires grad is used in an in-place operation")
    return attach([tensor], [tensor], lambda gradients: gradients)[0]


class Function:
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        rewriting.serve_module_of(cls)

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("a subclass of Function must implement forward")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> Any:
        raise NotImplementedError("setup_context is not implemented")

    @classmethod
    def backward(cls, ctx: Any, *grad_outputs: Any) -> Any:
        return cls.vjp(ctx, *grad_outputs)

    @staticmethod
    def vjp(ctx: Any, *grad_outputs: Any) -> Any:
        raise NotImplementedError("a subclass of Function must implement backward")

    @classmethod
    @opaque
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        has_setup = cls.setup_context is not Function.setup_context
        if has_setup:
            bound = inspect.signature(cls.forward).bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        if kwargs:
            raise TypeError("apply() takes no keyword arguments")
        ctx = FunctionCtx()
        if mode._dygraph_tracer_ is None:
            from ._graph import functions

            return functions.apply(cls, ctx, args, has_setup)
        ctx.needs_input_grad = tuple(map(requires_grad, args))
        is_recorded = paddle.is_grad_enabled() and any(ctx.needs_input_grad)
        with paddle.no_grad():
            returned = cls.forward(*args) if has_setup else cls.forward(ctx, *args)
            if has_setup:
                cls.setup_context(ctx, args, returned)

        results = list(returned) if isinstance(returned, tuple) else [returned]
        if any(_position(each, results) is None for each in ctx._dirty):
            raise RuntimeError("a tensor that is marked dirty must also be returned")
        call = _Call(cls, ctx, results)
        for index, each in enumerate(results):
            is_linked = is_recorded and index in call.differentiable
            is_free = isinstance(each, Tensor) and _position(each, ctx._dirty) is None
            if is_free and not is_linked and not each.stop_gradient:
                results[index] = each.detach()
        if is_recorded and call.differentiable:
            call.record(args, results)
        if not isinstance(returned, tuple):
            return results[0]
        return tuple(results)


def once_differentiable(fn: Operation) -> Operation:
    @functools.wraps(fn)
    def backward(ctx: FunctionCtx, *gradients: Any) -> Any:
        if mode._dygraph_tracer_ is None:
            return rewritten(fn)(ctx, *gradients)
        with paddle.no_grad():
            returned = fn(ctx, *gradients)
        sources = [each for each in (*gradients, *ctx._saved) if requires_grad(each)]
        if not paddle.is_grad_enabled() or not sources:
            return returned
        results = returned if isinstance(returned, tuple) else (returned,)
        return tuple(
            attach(sources, [each], _refuse_twice)[0] if isinstance(each, Tensor) else each
            for each in results
        )

    return opaque(backward)


def _refuse_twice(gradients: Gradients) -> Gradients:
    raise RuntimeError("a function that is marked @once_differentiable is differentiated twice")


def _listed(value: Any) -> list[Any]:
    return [value] if value is None or isinstance(value, Tensor) else list(value)


def _seeds(outputs: list[Tensor], given: Any) -> list[Tensor]:
    """Where PyTorch refuses, Paddle does nothing, or starts from ones."""
    seeds = [None] * len(outputs) if given is None else _listed(given)
    for index, (output, seed) in enumerate(zip(outputs, seeds)):
        if not requires_grad(output):
            raise RuntimeError(f"element {index} of the tensors does not require grad")
        if seed is None and count(output) != 1:
            raise RuntimeError("grad can be implicitly created only for scalar outputs")
    return [
        paddle.ones_like(output) if seed is None else dense(cast(seed, output.dtype))
        for output, seed in zip(outputs, seeds)
    ]


_WRONG_IN_PARTS = (
    *("batch_norm", "instance_norm", "layer_norm", "group_norm"),
    *("slice", "maximum", "minimum", "pow"),
)


@contextlib.contextmanager
def _decomposed(is_wanted: bool) -> Iterator[None]:
    """Many of Paddle's gradients have one of their own only when it makes them of simpler parts."""
    core = paddle.base.core
    before = core._is_eager_prim_enabled()
    if is_wanted:
        core._set_prim_backward_blacklist(*(f"{name}_grad" for name in _WRONG_IN_PARTS))
    core.set_prim_eager_enabled(before or bool(is_wanted))
    try:
        yield
    finally:
        core.set_prim_eager_enabled(before)


@eager_only("a graph runs no backward pass of its own")
def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    *,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    outputs, inputs = _listed(outputs), _listed(inputs)
    if not all(map(requires_grad, inputs)):
        raise RuntimeError("one of the differentiated tensors does not require grad")
    seeds = _seeds(outputs, grad_outputs)
    with _decomposed(create_graph):
        found = paddle.grad(outputs, inputs, seeds, retain_graph, create_graph, allow_unused=True)
    if materialize_grads:
        found = [paddle.zeros_like(x) if each is None else each for each, x in zip(found, inputs)]
    if not allow_unused and any(each is None for each in found):
        raise RuntimeError("one of the differentiated tensors was not used in the graph")
    return tuple(found)


@eager_only("a graph runs no backward pass of its own")
def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Any = None,
) -> None:
    outputs = _listed(tensors)
    if create_graph:
        raise NotImplementedError("on Paddle, only grad() can create a graph")
    if inputs is None:
        paddle.autograd.backward(outputs, _seeds(outputs, grad_tensors), bool(retain_graph))
        return
    inputs = _listed(inputs)
    for x, each in zip(
        inputs, grad(outputs, inputs, grad_tensors, retain_graph, allow_unused=True)
    ):
        if each is not None:
            x.grad = each if x.grad is None else x.grad.detach() + each


def backward_method(receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(receiver, TENSORS):
        return receiver.backward(*args, **kwargs)
    if "gradient" in kwargs:
        kwargs["grad_tensors"] = kwargs.pop("gradient")
    return backward(receiver, *args, **kwargs)


def clear_gradient(tensor: Tensor) -> None:
    """A gradient that converted code has kept is another tensor on that memory, and stays."""
    if tensor.grad is not None:
        tensor.clear_gradient(False)


class _Gradient:
    def __init__(self, tensor: Tensor) -> None:
        vars(self)["tensor"] = tensor

    def __delattr__(self, name: str) -> None:
        setattr(vars(self)["tensor"], name, None)


def deletable(value: Any) -> Any:
    """`del deletable(x).grad`: on one of Paddle's tensors, `del x.grad` crashes."""
    return _Gradient(value) if isinstance(value, Tensor) else value
