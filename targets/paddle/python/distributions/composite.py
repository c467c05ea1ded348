"""Distributions that are made of others."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import paddle
from paddle import Tensor

from .. import indexing
from .._operands import expanded
from . import constraints
from .continuous import Normal
from .discrete import Categorical
from .distribution import Distribution, Shape
from .transforms import ComposeTransform, ExpTransform, Transform
from .utils import log_sum_exp, normalized, sum_last


class Independent(Distribution):
    arg_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        base_distribution: Any,
        reinterpreted_batch_ndims: int,
        validate_args: bool | None = None,
    ) -> None:
        batch = base_distribution.batch_shape
        kept = len(batch) - reinterpreted_batch_ndims
        if kept < 0:
            raise ValueError(f"a batch of {batch} lacks {reinterpreted_batch_ndims} dimensions")
        self.base_dist, self.reinterpreted_batch_ndims = (
            base_distribution,
            reinterpreted_batch_ndims,
        )
        self.has_rsample = base_distribution.has_rsample
        self._batched = {"base_dist": reinterpreted_batch_ndims}
        super().__init__(batch[:kept], batch[kept:] + base_distribution.event_shape, validate_args)

    @property
    def support(self) -> constraints.Constraint:
        return constraints.independent(self.base_dist.support, self.reinterpreted_batch_ndims)

    @property
    def mean(self) -> Tensor:
        return self.base_dist.mean

    @property
    def mode(self) -> Tensor:
        return self.base_dist.mode

    @property
    def variance(self) -> Tensor:
        return self.base_dist.variance

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return sum_last(self.base_dist.log_prob(value), self.reinterpreted_batch_ndims)

    def entropy(self) -> Tensor:
        return sum_last(self.base_dist.entropy(), self.reinterpreted_batch_ndims)


class MixtureSameFamily(Distribution):
    arg_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        mixture_distribution: Any,
        component_distribution: Any,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(mixture_distribution, Categorical):
            raise ValueError("the mixture_distribution must be a Categorical")
        *batch, members = component_distribution.batch_shape
        if mixture_distribution.param_shape[-1] != members:
            raise ValueError(f"the mixture_distribution must have {members} classes")
        self.mixture_distribution = mixture_distribution
        self.component_distribution = component_distribution
        self._batched = {"mixture_distribution": 0, "component_distribution": 1}
        super().__init__(batch, component_distribution.event_shape, validate_args)

    @property
    def _axis(self) -> int:
        """Of the components, in their samples."""
        return -1 - len(self.event_shape)

    def _averaged(self, values: Tensor) -> Tensor:
        weights = self.mixture_distribution.probs
        return (weights.reshape([*weights.shape, *[1] * len(self.event_shape)]) * values).sum(
            self._axis
        )

    @property
    def mean(self) -> Tensor:
        return self._averaged(self.component_distribution.mean)

    @property
    def variance(self) -> Tensor:
        offsets = self.component_distribution.mean - self.mean.unsqueeze(self._axis)
        return self._averaged(self.component_distribution.variance + offsets.square())

    def cdf(self, value: Tensor) -> Tensor:
        return self._averaged(self.component_distribution.cdf(value.unsqueeze(self._axis)))

    def log_prob(self, value: Tensor) -> Tensor:
        each = self.component_distribution.log_prob(value.unsqueeze(self._axis))
        return log_sum_exp(each + normalized(self.mixture_distribution.logits))

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        chosen = self.mixture_distribution.expand(self.batch_shape).sample(sample_shape)
        picks = chosen.reshape([*chosen.shape, *[1] * -self._axis])
        picks = expanded(picks, [*chosen.shape, 1, *self.event_shape])
        samples = self.component_distribution.sample(sample_shape)
        return indexing.gather(samples, self._axis, picks).squeeze(self._axis)


class TransformedDistribution(Distribution):
    arg_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(
        self, base_distribution: Any, transforms: Any, validate_args: bool | None = None
    ) -> None:
        self.transforms = transforms if isinstance(transforms, list) else [transforms]
        if not all(isinstance(each, Transform) for each in self.transforms):
            raise ValueError("transforms must be a Transform, or a list of them")
        base, own_dims = base_distribution, len(base_distribution.event_shape)
        shape = list(self._whole.forward_shape(base.batch_shape + base.event_shape))
        if (batch := shape[: len(shape) - own_dims]) != list(base.batch_shape):
            base = base.expand(batch)
        if self._whole.event_dim > own_dims:
            base = Independent(base, self._whole.event_dim - own_dims)
        self.base_dist, self.has_rsample, self._batched = base, base.has_rsample, {"base_dist": 0}
        super().__init__(base.batch_shape, base.event_shape, validate_args)

    @property
    def _whole(self) -> ComposeTransform:
        return ComposeTransform(self.transforms)

    @property
    def support(self) -> Any:
        own = self._whole.codomain if self.transforms else self.base_dist.support
        return constraints.independent(own, len(self.event_shape) - own.event_dim)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        with paddle.no_grad():
            return self._whole(self.base_dist.sample(sample_shape))

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._whole(self.base_dist.rsample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        stretching = []
        for part in reversed(self.transforms):
            result, value = value, part.inv(value)
            own = part.log_abs_det_jacobian(value, result)
            stretching.append(sum_last(own, len(self.event_shape) - part.event_dim))
        return self.base_dist.log_prob(value) - sum(stretching)

    def _flipped_if_falling(self, share: Tensor) -> Tensor:
        sign = self._whole.sign
        return share if isinstance(sign, int) and sign == 1 else (share - 0.5) * sign + 0.5

    def cdf(self, value: Tensor) -> Tensor:
        return self._flipped_if_falling(self.base_dist.cdf(self._whole.inv(value)))

    def icdf(self, value: Tensor) -> Tensor:
        return self._whole(self.base_dist.icdf(self._flipped_if_falling(value)))


class LogNormal(TransformedDistribution):
    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, validate_args), ExpTransform(), validate_args)

    @property
    def loc(self) -> Tensor:
        return self.base_dist.loc

    @property
    def scale(self) -> Tensor:
        return self.base_dist.scale

    @property
    def mean(self) -> Tensor:
        return (self.loc + self.scale.square() / 2).exp()

    @property
    def mode(self) -> Tensor:
        return (self.loc - self.scale.square()).exp()

    @property
    def variance(self) -> Tensor:
        return self.scale.square().expm1() * self.mean.square()

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() + self.loc


class HalfNormal(Distribution):
    support, has_rsample = constraints.nonnegative, True

    def __init__(self, scale: Any, validate_args: bool | None = None) -> None:
        self.base_dist, self._batched = Normal(0, scale, validate_args), {"base_dist": 0}
        super().__init__(self.base_dist.batch_shape, validate_args=validate_args)

    @property
    def scale(self) -> Tensor:
        return self.base_dist.scale

    @property
    def mean(self) -> Tensor:
        return self.scale * math.sqrt(2 / math.pi)

    @property
    def mode(self) -> Tensor:
        return self.base_dist.loc

    @property
    def variance(self) -> Tensor:
        return self.scale.square() * (1 - 2 / math.pi)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape).abs()

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._taken(value, self.scale)
        doubling = ((value >= 0).astype(value.dtype).detach() * 2).log()
        return self.base_dist.log_prob(value) + doubling

    def cdf(self, value: Tensor) -> Tensor:
        return self.base_dist.cdf(self._taken(value, self.scale)) * 2 - 1

    def icdf(self, value: Tensor) -> Tensor:
        return self.base_dist.icdf((value + 1) / 2)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() - math.log(2)
