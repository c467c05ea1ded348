"""Distributions of one real number whose cdf can be inverted."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import paddle
from paddle import Tensor

from . import constraints
from .distribution import Distribution, Shape
from .utils import clamped, constant_like, floating

LOG_ROOT_OF_TAU = math.log(math.tau) / 2
EULER = 0.5772156649015329


class _LocationAndScale(Distribution):
    """A subclass describes the member with location 0 and scale 1."""

    arg_constraints: ClassVar = {"loc": constraints.real, "scale": constraints.positive}
    support, has_rsample = constraints.real, True
    _MEAN, _VARIANCE, _ENTROPY = 0.0, 1.0, 0.0

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self.loc, self.scale = floating(loc, scale)
        super().__init__(self.loc.shape, validate_args=validate_args)

    def _log_density(self, standard: Tensor) -> Tensor:
        raise NotImplementedError

    def _cdf(self, standard: Tensor) -> Tensor:
        raise NotImplementedError

    def _quantile(self, share: Tensor) -> Tensor:
        raise NotImplementedError

    def _standardized(self, value: Tensor) -> Tensor:
        return (self._taken(value, self.loc) - self.loc) / self.scale

    @property
    def mean(self) -> Tensor:
        return self.loc + self.scale * self._MEAN if self._MEAN else self.loc

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return self.scale.square() * self._VARIANCE

    @property
    def stddev(self) -> Tensor:
        return self.scale if self._VARIANCE == 1 else self.scale * math.sqrt(self._VARIANCE)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self._uniform(sample_shape, self.loc))

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_density(self._standardized(value)) - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        return self._cdf(self._standardized(value))

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * self._quantile(value)

    def entropy(self) -> Tensor:
        return self.scale.log() + self._ENTROPY


class Normal(_LocationAndScale):
    _ENTROPY = 0.5 + LOG_ROOT_OF_TAU

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.loc + self.scale * self._normal(sample_shape, self.loc)

    def _log_density(self, standard: Tensor) -> Tensor:
        return standard.square() * -0.5 - LOG_ROOT_OF_TAU

    def _cdf(self, standard: Tensor) -> Tensor:
        return (paddle.erf(standard / math.sqrt(2)) + 1) / 2

    def _quantile(self, share: Tensor) -> Tensor:
        return paddle.erfinv(share * 2 - 1) * math.sqrt(2)


class Laplace(_LocationAndScale):
    _VARIANCE, _ENTROPY = 2.0, 1 + math.log(2)

    def _log_density(self, standard: Tensor) -> Tensor:
        return -standard.abs() - math.log(2)

    def _cdf(self, standard: Tensor) -> Tensor:
        return 0.5 - standard.detach().sign() * paddle.expm1(-standard.abs()) / 2

    def _quantile(self, share: Tensor) -> Tensor:
        centred = share - 0.5
        return -centred.detach().sign() * paddle.log1p(centred.abs() * -2)


class Cauchy(_LocationAndScale):
    _ENTROPY = math.log(4 * math.pi)

    @property
    def mean(self) -> Tensor:
        return constant_like(self.loc, math.nan)

    @property
    def variance(self) -> Tensor:
        return constant_like(self.loc, math.inf)

    stddev = variance

    def _log_density(self, standard: Tensor) -> Tensor:
        return -standard.square().log1p() - math.log(math.pi)

    def _cdf(self, standard: Tensor) -> Tensor:
        return standard.atan() / math.pi + 0.5

    def _quantile(self, share: Tensor) -> Tensor:
        return paddle.tan((share - 0.5) * math.pi)


class Gumbel(_LocationAndScale):
    _MEAN, _VARIANCE, _ENTROPY = EULER, math.pi**2 / 6, 1 + EULER

    def _log_density(self, standard: Tensor) -> Tensor:
        return -standard - (-standard).exp()

    def _cdf(self, standard: Tensor) -> Tensor:
        return (-(-standard).exp()).exp()

    def _quantile(self, share: Tensor) -> Tensor:
        return -(-share.log()).log()


class Uniform(Distribution):
    has_rsample = True

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        self.low, self.high = floating(low, high)
        super().__init__(self.low.shape, validate_args=validate_args)

    @property
    def arg_constraints(self) -> dict[str, constraints.Constraint]:
        return {"low": constraints.less_than(self.high), "high": constraints.greater_than(self.low)}

    @property
    def support(self) -> constraints.Constraint:
        return constraints.interval(self.low, self.high)

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def mode(self) -> Tensor:
        return self.high * math.nan

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low).square() / 12

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self._uniform(sample_shape, self.low))

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._taken(value, self.low)
        is_inside = constraints.half_open_interval(self.low, self.high).check(value)
        return is_inside.astype(self.low.dtype).detach().log() - self.entropy()

    def cdf(self, value: Tensor) -> Tensor:
        return clamped((self._taken(value, self.low) - self.low) / (self.high - self.low), 0.0, 1.0)

    def icdf(self, value: Tensor) -> Tensor:
        return self.low + value * (self.high - self.low)

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()


class Exponential(Distribution):
    arg_constraints: ClassVar = {"rate": constraints.positive}
    support, has_rsample = constraints.nonnegative, True

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        (self.rate,) = floating(rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.rate.reciprocal()

    @property
    def mode(self) -> Tensor:
        return constant_like(self.rate, 0)

    @property
    def variance(self) -> Tensor:
        return self.mean.square()

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self._uniform(sample_shape, self.rate))

    def log_prob(self, value: Tensor) -> Tensor:
        return self.rate.log() - self.rate * self._taken(value, self.rate)

    def cdf(self, value: Tensor) -> Tensor:
        return -paddle.expm1(-self.rate * self._taken(value, self.rate))

    def icdf(self, value: Tensor) -> Tensor:
        return -paddle.log1p(-value) / self.rate

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()
