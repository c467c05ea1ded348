"""The gamma distribution, and those whose samples are made of its samples."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import paddle
from paddle import Tensor

from .._operands import cast, expanded, needs_gradient
from . import constraints
from .distribution import Distribution, Shape
from .utils import constant_like, floating, times_log


def _standard_gamma(concentration: Tensor) -> Tensor:
    """Its gradient keeps each sample at its quantile (Figurnov, Mohamed and Mnih, 2018)."""
    shape = cast(concentration.detach(), paddle.float64).clone()
    drawn = paddle.standard_gamma(shape).clip(paddle.finfo(concentration.dtype).tiny)
    sample = cast(drawn, concentration.dtype)
    if not needs_gradient(concentration):
        return sample
    nudge = paddle.minimum(shape, shape.sqrt()) * 1e-4
    rise = paddle.gammaincc(shape + nudge, drawn) - paddle.gammaincc(shape - nudge, drawn)
    density = ((shape - 1) * drawn.log() - drawn - shape.lgamma()).exp()
    slope = cast(paddle.nan_to_num(rise / (2 * nudge * density), 0.0, 0.0, 0.0), sample.dtype)
    return sample + (concentration - concentration.detach()) * slope


def log_beta(concentration: Tensor) -> Tensor:
    return concentration.lgamma().sum(-1) - concentration.sum(-1).lgamma()


class Gamma(Distribution):
    arg_constraints: ClassVar = {
        "concentration": constraints.positive,
        "rate": constraints.positive,
    }
    support, has_rsample = constraints.nonnegative, True

    def __init__(self, concentration: Any, rate: Any, validate_args: bool | None = None) -> None:
        self.concentration, self.rate = floating(concentration, rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def mode(self) -> Tensor:
        return ((self.concentration - 1) / self.rate).clip(0.0)

    @property
    def variance(self) -> Tensor:
        return self.mean / self.rate

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        return _standard_gamma(expanded(self.concentration, shape)) / self.rate

    def log_prob(self, value: Tensor) -> Tensor:
        value, shape = self._taken(value, self.rate), self.concentration
        scaling = shape * self.rate.log() - shape.lgamma()
        return times_log(shape - 1, value) - self.rate * value + scaling

    def cdf(self, value: Tensor) -> Tensor:
        shape, scaled = floating(self.concentration, self.rate * self._taken(value, self.rate))
        return paddle.gammainc(shape, scaled)

    def entropy(self) -> Tensor:
        shape = self.concentration
        return shape + shape.lgamma() + (1 - shape) * shape.digamma() - self.rate.log()


class Chi2(Gamma):
    def __init__(self, df: Any, validate_args: bool | None = None) -> None:
        super().__init__(floating(df)[0] / 2, 0.5, validate_args)

    @property
    def df(self) -> Tensor:
        return self.concentration * 2


class Dirichlet(Distribution):
    arg_constraints: ClassVar = {"concentration": constraints.independent(constraints.positive, 1)}
    support, has_rsample = constraints.simplex, True

    def __init__(self, concentration: Tensor, validate_args: bool | None = None) -> None:
        if concentration.ndim < 1:
            raise ValueError("the concentration needs at least one dimension")
        self.concentration = concentration
        super().__init__(concentration.shape[:-1], concentration.shape[-1:], validate_args)

    @property
    def _total(self) -> Tensor:
        return self.concentration.sum(-1, keepdim=True)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self._total

    @property
    def mode(self) -> Tensor:
        """Where every concentration is below 1, PyTorch names the first corner."""
        excess = (self.concentration - 1).clip(0.0)
        corner = paddle.eye(1, excess.shape[-1], dtype=excess.dtype, device=excess.place)[0]
        excess = excess + corner * cast(
            (self.concentration < 1).all(-1, keepdim=True), excess.dtype
        )
        return excess / excess.sum(-1, keepdim=True)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self._total + 1)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        parts = _standard_gamma(expanded(self.concentration, self._extended_shape(sample_shape)))
        limits = paddle.finfo(parts.dtype)
        return (parts / parts.sum(-1, keepdim=True)).clip(limits.tiny, 1 - limits.eps / 2)

    def log_prob(self, value: Tensor) -> Tensor:
        powers = times_log(self.concentration - 1, self._taken(value, self.concentration))
        return powers.sum(-1) - log_beta(self.concentration)

    def expected_logarithms(self) -> Tensor:
        return self.concentration.digamma() - self._total.digamma()

    def entropy(self) -> Tensor:
        powers = (self.concentration - 1) * self.expected_logarithms()
        return log_beta(self.concentration) - powers.sum(-1)


class Beta(Distribution):
    arg_constraints: ClassVar = {
        "concentration1": constraints.positive,
        "concentration0": constraints.positive,
    }
    support, has_rsample = constraints.unit_interval, True

    def __init__(
        self, concentration1: Any, concentration0: Any, validate_args: bool | None = None
    ) -> None:
        self.concentration1, self.concentration0 = floating(concentration1, concentration0)
        super().__init__(self.concentration1.shape, validate_args=validate_args)

    @property
    def as_dirichlet(self) -> Dirichlet:
        return Dirichlet(paddle.stack([self.concentration1, self.concentration0], -1), False)

    @property
    def mean(self) -> Tensor:
        return self.as_dirichlet.mean[..., 0]

    @property
    def mode(self) -> Tensor:
        return self.as_dirichlet.mode[..., 0]

    @property
    def variance(self) -> Tensor:
        return self.as_dirichlet.variance[..., 0]

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.as_dirichlet.rsample(sample_shape)[..., 0].clone()

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._taken(value, self.concentration1)
        return self.as_dirichlet.log_prob(paddle.stack([value, 1 - value], -1))

    def entropy(self) -> Tensor:
        return self.as_dirichlet.entropy()


class StudentT(Distribution):
    arg_constraints: ClassVar = {
        "df": constraints.positive,
        "loc": constraints.real,
        "scale": constraints.positive,
    }
    support, has_rsample = constraints.real, True

    def __init__(
        self, df: Any, loc: Any = 0.0, scale: Any = 1.0, validate_args: bool | None = None
    ) -> None:
        self.df, self.loc, self.scale = floating(df, loc, scale)
        super().__init__(self.df.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return paddle.where(self.df > 1, self.loc, constant_like(self.df, math.nan))

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        is_finite, fill = self.df > 2, constant_like
        finite = self.df / paddle.where(is_finite, self.df - 2, fill(self.df, 1))
        otherwise = paddle.where(self.df > 1, fill(self.df, math.inf), fill(self.df, math.nan))
        return paddle.where(is_finite, self.scale.square() * finite, otherwise)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        spread = Chi2(self.df, False).rsample(sample_shape) / self.df
        return self.loc + self.scale * self._normal(sample_shape, self.df) * spread.rsqrt()

    def _log_normalizer(self) -> Tensor:
        ratio = (self.df / 2).lgamma() - ((self.df + 1) / 2).lgamma()
        return self.scale.log() + (self.df * math.pi).log() / 2 + ratio

    def log_prob(self, value: Tensor) -> Tensor:
        standard = (self._taken(value, self.df) - self.loc) / self.scale
        return (standard.square() / self.df).log1p() * (self.df + 1) / -2 - self._log_normalizer()

    def entropy(self) -> Tensor:
        half = (self.df + 1) / 2
        return half * (half.digamma() - (self.df / 2).digamma()) + self._log_normalizer()
