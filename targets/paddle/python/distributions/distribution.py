"""The base class of distributions."""

from __future__ import annotations

import copy
import functools
from collections.abc import Sequence
from typing import Any, TypeVar

import paddle
from paddle import Tensor

from .. import random_numbers
from .._graph import ExportError, mode
from .._operands import broadcast_shapes, cast, count, expanded, is_differentiable
from ..attributes import Size
from .constraints import Constraint

Shape = Sequence[int]
Kind = TypeVar("Kind")


class Distribution:
    has_rsample = has_enumerate_support = False
    _validate_args = __debug__
    # The attributes that `expand` changes, each with how many of its dimensions are one event's.
    _batched: dict[str, int] | None = None

    def __init__(
        self, batch_shape: Shape = (), event_shape: Shape = (), validate_args: bool | None = None
    ) -> None:
        self._batch_shape, self._event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args
        for name, constraint in self._parameters().items() if self._validate_args else ():
            self._check(name, getattr(self, name), constraint)

    def __new__(cls: type[Kind], *args: Any, **kwargs: Any) -> Kind:
        if mode._dygraph_tracer_ is None:
            raise ExportError(f"{cls.__name__} cannot be exported: no distribution can")
        return object.__new__(cls)

    functools.update_wrapper(__new__, __init__, assigned=())  # The class keeps its signature.

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        if value not in (True, False):
            raise ValueError(f"expected True or False, not {value!r}")
        Distribution._validate_args = value

    def _parameters(self) -> dict[str, Constraint]:
        """Those that were given, and not the ones that follow from them."""
        declared = getattr(self, "arg_constraints", {})
        return {name: each for name, each in declared.items() if name in vars(self)}

    def _check(self, name: str, value: Tensor, constraint: Constraint) -> None:
        if count(value) and not constraint.check(value).all().item():
            raise ValueError(
                f"the {name} of {type(self).__name__} must be among {constraint}: {value}"
            )

    def _validate_sample(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise ValueError(f"a value must be a tensor, not {type(value).__name__}")
        own, event = self._extended_shape(), self._event_shape
        is_event = Size(value.shape)[max(value.ndim - len(event), 0) :] == event
        if not is_event or any(
            1 not in (a, b) and a != b for a, b in zip(value.shape[::-1], own[::-1])
        ):
            raise ValueError(
                f"a value of {list(value.shape)} does not fit a distribution of {list(own)}"
            )
        if (support := getattr(self, "support", None)) is not None:
            self._check("value", value, support)

    def _taken(self, value: Any, like: Tensor) -> Any:
        """A value that has been checked, and that Paddle can combine with a parameter."""
        if self._validate_args:
            self._validate_sample(value)
        is_whole = isinstance(value, Tensor) and not is_differentiable(value.dtype)
        return cast(value, like.dtype) if is_whole else value

    @property
    def batch_shape(self) -> Size:
        return self._batch_shape

    @property
    def event_shape(self) -> Size:
        return self._event_shape

    def _extended_shape(self, sample_shape: Shape = ()) -> Size:
        return Size((*sample_shape, *self._batch_shape, *self._event_shape))

    def _uniform(self, sample_shape: Shape, like: Tensor) -> Tensor:
        """Never 0 and never 1, so that logarithms stay finite."""
        shape, limits = self._extended_shape(sample_shape), paddle.finfo(like.dtype)
        drawn = random_numbers.rand(shape, dtype=like.dtype, device=like.place)
        return drawn.clip(limits.eps / 2, 1 - limits.eps / 2)

    def _normal(self, sample_shape: Shape, like: Tensor) -> Tensor:
        shape = self._extended_shape(sample_shape)
        return random_numbers.randn(shape, dtype=like.dtype, device=like.place)

    def expand(self, batch_shape: Shape, _instance: Any = None) -> Any:
        if broadcast_shapes(self._batch_shape, batch_shape) != list(batch_shape):
            raise RuntimeError(f"a batch of {self._batch_shape} cannot become {batch_shape}")
        twin = copy.copy(self) if _instance is None else _instance
        vars(twin).update(vars(self), _batch_shape=Size(batch_shape))
        rule = self._batched or {name: each.event_dim for name, each in self._parameters().items()}
        for name in rule.keys() & vars(self):
            part = vars(self)[name]
            is_tensor = isinstance(part, Tensor)
            own = part.shape if is_tensor else part.batch_shape
            shape = [*batch_shape, *own[len(own) - rule[name] :]]
            setattr(twin, name, expanded(part, shape) if is_tensor else part.expand(shape))
        return twin

    def _lacks(self, what: str) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no {what}")

    @property
    def mean(self) -> Any:
        return self._lacks("mean")

    @property
    def mode(self) -> Any:
        return self._lacks("mode")

    @property
    def variance(self) -> Any:
        return self._lacks("variance")

    @property
    def stddev(self) -> Any:
        return self.variance.sqrt()

    def sample(self, sample_shape: Shape = ()) -> Any:
        with paddle.no_grad():
            return self.rsample(sample_shape)

    def sample_n(self, n: int) -> Any:
        return self.sample((n,))

    def rsample(self, sample_shape: Shape = ()) -> Any:
        return self._lacks("rsample")

    def log_prob(self, value: Tensor) -> Any:
        return self._lacks("log_prob")

    def cdf(self, value: Tensor) -> Any:
        return self._lacks("cdf")

    def icdf(self, value: Tensor) -> Any:
        return self._lacks("icdf")

    def entropy(self) -> Any:
        return self._lacks("entropy")

    def perplexity(self) -> Any:
        return self.entropy().exp()

    def enumerate_support(self, expand: bool = True) -> Any:
        return self._lacks("enumerate_support")

    def _enumerated(self, values: Tensor, expand: bool) -> Tensor:
        """`values` has one event in each row."""
        rows, batch = values.shape[0], self._batch_shape
        column = values.reshape([rows, *[1] * len(batch), *self._event_shape])
        return expanded(column, self._extended_shape([rows])) if expand else column

    def __repr__(self) -> str:
        given = {name: vars(self)[name] for name in self._parameters()}
        shown = (f"{k}: {v.item() if count(v) == 1 else Size(v.shape)}" for k, v in given.items())
        return f"{type(self).__name__}({', '.join(shown)})"
