"""The Kullback-Leibler divergence between two distributions of one family."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor

from .._operands import Operation, broadcast
from .composite import HalfNormal, Independent, LogNormal
from .continuous import Exponential, Laplace, Normal, Uniform
from .discrete import Bernoulli, Categorical, OneHotCategorical, Poisson
from .gamma import Beta, Dirichlet, Gamma, log_beta
from .multivariate_normal import MultivariateNormal
from .utils import constant_like, softplus, sum_last, times_log

_formulas: dict[tuple[type, type], Operation] = {}


def register_kl(type_p: type, type_q: type) -> Callable[[Operation], Operation]:
    def register(formula: Operation) -> Operation:
        _formulas[type_p, type_q] = formula
        return formula

    return register


def kl_divergence(p: Any, q: Any) -> Tensor:
    for pair in ((first, second) for first in type(p).__mro__ for second in type(q).__mro__):
        if pair in _formulas:
            return _formulas[pair](p, q)
    raise NotImplementedError(
        f"there is no formula for {type(p).__name__} and {type(q).__name__}; use register_kl"
    )


@register_kl(Normal, Normal)
def _of_normals(p: Any, q: Any) -> Tensor:
    ratio, offset = p.scale / q.scale, (p.loc - q.loc) / q.scale
    return (ratio.square() + offset.square() - 1) / 2 - ratio.log()


@register_kl(HalfNormal, HalfNormal)
@register_kl(LogNormal, LogNormal)
def _of_bases(p: Any, q: Any) -> Tensor:
    return kl_divergence(p.base_dist, q.base_dist)


@register_kl(Independent, Independent)
def _of_independents(p: Any, q: Any) -> Tensor:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise NotImplementedError("the two join different numbers of dimensions")
    return sum_last(_of_bases(p, q), p.reinterpreted_batch_ndims)


@register_kl(MultivariateNormal, MultivariateNormal)
def _of_multivariate_normals(p: Any, q: Any) -> Tensor:
    if p.event_shape != q.event_shape:
        raise ValueError(f"the events have the shapes {p.event_shape} and {q.event_shape}")
    squares = q.whitened_square(p.scale_tril) + q.whitened_square((p.loc - q.loc).unsqueeze(-1))
    return (squares - p.event_shape[0]) / 2 + q.half_log_determinant() - p.half_log_determinant()


@register_kl(Laplace, Laplace)
def _of_laplaces(p: Any, q: Any) -> Tensor:
    ratio, distance = p.scale / q.scale, (p.loc - q.loc).abs()
    return distance / q.scale + ratio * (-distance / p.scale).exp() - ratio.log() - 1


@register_kl(Exponential, Exponential)
def _of_exponentials(p: Any, q: Any) -> Tensor:
    ratio = q.rate / p.rate
    return ratio - ratio.log() - 1


def _infinite_where(is_impossible: Tensor, value: Tensor) -> Tensor:
    return paddle.where(is_impossible, constant_like(value, math.inf), value)


@register_kl(Uniform, Uniform)
def _of_uniforms(p: Any, q: Any) -> Tensor:
    return _infinite_where((p.low < q.low) | (p.high > q.high), q.entropy() - p.entropy())


@register_kl(Gamma, Gamma)
def _of_gammas(p: Any, q: Any) -> Tensor:
    own, other, ratio = p.concentration, q.concentration, q.rate / p.rate
    shapes = (own - other) * own.digamma() + other.lgamma() - own.lgamma()
    return shapes + own * (ratio - 1) - other * ratio.log()


@register_kl(Dirichlet, Dirichlet)
def _of_dirichlets(p: Any, q: Any) -> Tensor:
    powers = (p.concentration - q.concentration) * p.expected_logarithms()
    return powers.sum(-1) + log_beta(q.concentration) - log_beta(p.concentration)


@register_kl(Beta, Beta)
def _of_betas(p: Any, q: Any) -> Tensor:
    return _of_dirichlets(p.as_dirichlet, q.as_dirichlet)


@register_kl(Poisson, Poisson)
def _of_poissons(p: Any, q: Any) -> Tensor:
    return times_log(p.rate, p.rate / q.rate) + q.rate - p.rate


def _of_outcome(chance: Tensor, other_chance: Tensor, log_ratio: Tensor) -> Tensor:
    chance, other_chance, log_ratio = broadcast(chance, other_chance, log_ratio)
    finite = paddle.where((chance == 0) | (other_chance == 0), constant_like(chance, 0), log_ratio)
    return _infinite_where((chance != 0) & (other_chance == 0), chance * finite)


@register_kl(OneHotCategorical, OneHotCategorical)
@register_kl(Categorical, Categorical)
def _of_categoricals(p: Any, q: Any) -> Tensor:
    return _of_outcome(p.probs, q.probs, p.logits - q.logits).sum(-1)


@register_kl(Bernoulli, Bernoulli)
def _of_bernoullis(p: Any, q: Any) -> Tensor:
    hit = _of_outcome(p.probs, q.probs, softplus(-q.logits) - softplus(-p.logits))
    return hit + _of_outcome(1 - p.probs, 1 - q.probs, softplus(q.logits) - softplus(p.logits))
