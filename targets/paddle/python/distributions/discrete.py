"""Distributions of classes and of counts."""

from __future__ import annotations

import functools
import math
from typing import Any, ClassVar

import paddle
from paddle import Tensor

from .. import indexing, random_numbers
from .._operands import cast, expanded
from ..attributes import Size
from . import constraints
from .distribution import Distribution, Shape
from .utils import (
    clamped,
    constant_like,
    floating,
    logits_to_probs,
    normalized,
    probs_to_logits,
    softplus,
    times_log,
    weighted,
)


class _ByChances(Distribution):
    """It is given either `probs` or `logits`, and works out the other when that is asked for."""

    _is_binary = True

    def _take(self, probs: Any, logits: Any) -> tuple[str, Any]:
        if (probs is None) == (logits is None):
            raise ValueError("give either probs or logits")
        self._given = "logits" if probs is None else "probs"
        return self._given, logits if probs is None else probs

    @functools.cached_property
    def probs(self) -> Tensor:
        with paddle.enable_grad():
            return logits_to_probs(self.logits, self._is_binary)

    @functools.cached_property
    def logits(self) -> Tensor:
        with paddle.enable_grad():
            return probs_to_logits(self.probs, self._is_binary)

    @property
    def _param(self) -> Tensor:
        return getattr(self, self._given)

    @property
    def param_shape(self) -> Size:
        return Size(self._param.shape)

    def _counting(self, end: int, dtype: Any) -> Tensor:
        return paddle.arange(end, dtype=dtype, device=self._param.place)


class _ByTrials(_ByChances):
    arg_constraints: ClassVar = {"probs": constraints.unit_interval, "logits": constraints.real}

    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        name, value = self._take(probs, logits)
        setattr(self, name, *floating(value))
        super().__init__(self._param.shape, validate_args=validate_args)

    def _log_chance(self, successes: Tensor, trials: Any) -> Tensor:
        """Of one order of so many successes among the trials."""
        hit, miss = -softplus(-self.logits), -softplus(self.logits)
        return weighted(successes, hit) + weighted(trials - successes, miss)


class Bernoulli(_ByTrials):
    support, has_enumerate_support = constraints.boolean, True

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def mode(self) -> Tensor:
        likelier = cast(self.probs > 0.5, self.probs.dtype)
        return paddle.where(self.probs == 0.5, constant_like(likelier, math.nan), likelier).detach()

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return cast(self._uniform(sample_shape, self.probs) < self.probs, self.probs.dtype).detach()

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_chance(self._taken(value, self._param), 1)

    def entropy(self) -> Tensor:
        return -self._log_chance(self.probs, 1)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(self._counting(2, self._param.dtype), expand)


class Geometric(_ByTrials):
    support = constraints.nonnegative_integer

    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        super().__init__(probs, logits, validate_args)
        if self._validate_args and probs is not None:
            self._check("probs", self.probs, constraints.positive)

    @property
    def mean(self) -> Tensor:
        return 1 / self.probs - 1

    @property
    def mode(self) -> Tensor:
        return constant_like(self.probs, 0)

    @property
    def variance(self) -> Tensor:
        return self.mean / self.probs

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        chance = self.probs.detach()
        return (self._uniform(sample_shape, chance).log() / (-chance).log1p()).floor()

    def log_prob(self, value: Tensor) -> Tensor:
        return times_log(self._taken(value, self._param), 1 - self.probs) + self.probs.log()

    def entropy(self) -> Tensor:
        return -self._log_chance(self.probs, 1) / self.probs


class Binomial(_ByTrials):
    arg_constraints: ClassVar = {
        "total_count": constraints.nonnegative_integer,
        **_ByTrials.arg_constraints,
    }
    has_enumerate_support = True

    def __init__(
        self,
        total_count: Any = 1,
        probs: Any = None,
        logits: Any = None,
        validate_args: bool | None = None,
    ) -> None:
        name, value = self._take(probs, logits)
        value, self.total_count = floating(value, total_count)
        super().__init__(**{name: value}, validate_args=validate_args)

    @property
    def support(self) -> constraints.Constraint:
        return constraints.integer_interval(0, self.total_count)

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def mode(self) -> Tensor:
        return paddle.minimum(((self.total_count + 1) * self.probs).floor(), self.total_count)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        trials, chance = (
            expanded(e.detach(), shape).clone() for e in (self.total_count, self.probs)
        )
        return cast(paddle.binomial(trials, chance), chance.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        value, trials = self._taken(value, self._param), self.total_count
        orders = (trials + 1).lgamma() - (value + 1).lgamma() - (trials - value + 1).lgamma()
        return orders + self._log_chance(value, trials)

    def entropy(self) -> Tensor:
        logarithms = self.log_prob(self.enumerate_support(False))
        return -(logarithms.exp() * logarithms).sum(0)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        most = self.total_count.max().item()
        if self.total_count.min().item() != most:
            raise NotImplementedError("the members of the batch differ in their total_count")
        return self._enumerated(self._counting(int(most) + 1, self._param.dtype), expand)


class Poisson(Distribution):
    arg_constraints: ClassVar = {"rate": constraints.nonnegative}
    support = constraints.nonnegative_integer

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        (self.rate,) = floating(rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.rate

    variance = mean

    @property
    def mode(self) -> Tensor:
        return self.rate.floor()

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return random_numbers.poisson(expanded(self.rate, self._extended_shape(sample_shape)))

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._taken(value, self.rate)
        return times_log(value, self.rate) - self.rate - (value + 1).lgamma()


class OverClasses(_ByChances):
    arg_constraints: ClassVar = {"probs": constraints.simplex, "logits": constraints.real_vector}
    _is_binary, _event_is_vector = False, True

    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        name, value = self._take(probs, logits)
        if value.ndim < 1:
            raise ValueError(f"{name} needs at least one dimension")
        (value,) = floating(value)
        setattr(
            self, name, normalized(value) if probs is None else value / value.sum(-1, keepdim=True)
        )
        *batch, self._num_events = value.shape
        super().__init__(batch, [self._num_events] * self._event_is_vector, validate_args)

    def _classes(self, sample_shape: Shape) -> Tensor:
        shape = [*sample_shape, *self.batch_shape]
        if 0 in shape:
            return paddle.empty(shape, paddle.int64, device=self._param.place)
        rows = self.probs.detach().reshape([-1, self._num_events])
        drawn = random_numbers.multinomial(rows, math.prod(sample_shape), True)
        return drawn.T.clone().reshape(shape)

    def _marked(self, classes: Tensor) -> Tensor:
        return cast(indexing.one_hot(classes, self._num_events), self._param.dtype)

    def _log_chance(self, classes: Tensor) -> Tensor:
        shape = paddle.broadcast_shape(classes.shape, list(self.batch_shape))
        logits = expanded(self.logits, [*shape, self._num_events])
        picks = expanded(cast(classes, paddle.int64), shape).unsqueeze(-1)
        return indexing.gather(logits, -1, picks).squeeze(-1)

    def entropy(self) -> Tensor:
        finite = clamped(self.logits, paddle.finfo(self._param.dtype).min, 0.0)
        return -(finite * self.probs).sum(-1)


class Categorical(OverClasses):
    has_enumerate_support, _event_is_vector = True, False

    @property
    def support(self) -> constraints.Constraint:
        return constraints.integer_interval(0, self._num_events - 1)

    @property
    def mean(self) -> Tensor:
        return constant_like(self._param[..., 0], math.nan)

    variance = mean

    @property
    def mode(self) -> Tensor:
        return self.probs.detach().argmax(-1)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._classes(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        return self._log_chance(value)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(self._counting(self._num_events, paddle.int64), expand)


class OneHotCategorical(OverClasses):
    support, has_enumerate_support = constraints.one_hot, True

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def mode(self) -> Tensor:
        return self._marked(self.probs.detach().argmax(-1))

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._marked(self._classes(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_chance(self._taken(value, self._param).detach().argmax(-1))

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._enumerated(
            self._marked(self._counting(self._num_events, paddle.int64)), expand
        )


class OneHotCategoricalStraightThrough(OneHotCategorical):
    has_rsample = True

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.sample(sample_shape) + (self.probs - self.probs.detach())


class Multinomial(OverClasses):
    def __init__(
        self,
        total_count: int = 1,
        probs: Any = None,
        logits: Any = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("total_count must be one integer for the whole batch")
        self.total_count = total_count
        super().__init__(probs, logits, validate_args)

    @property
    def support(self) -> constraints.Constraint:
        return constraints.counts_up_to(self.total_count)

    @property
    def mean(self) -> Tensor:
        return self.probs * self.total_count

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        classes = paddle.moveaxis(self._classes([self.total_count, *sample_shape]), 0, -1).clone()
        dtype, place = self._param.dtype, self._param.place
        counts = paddle.zeros(list(self._extended_shape(sample_shape)), dtype, device=place)
        return indexing.scatter_add(counts, -1, classes, paddle.ones_like(classes, dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._taken(value, self._param)
        orders = (value.sum(-1) + 1).lgamma() - (value + 1).lgamma().sum(-1)
        return orders + weighted(value, self.logits).sum(-1)

    def entropy(self) -> Tensor:
        trials, each = self.total_count, Binomial(self.total_count, self.probs, validate_args=False)
        counts = each.enumerate_support(False)
        repeats = (each.log_prob(counts).exp() * (counts + 1).lgamma()).sum([0, -1])
        return super().entropy() * trials - math.lgamma(trials + 1) + repeats
