"""The normal distribution of vectors."""

from __future__ import annotations

import functools
from typing import ClassVar

import paddle
from paddle import Tensor

from .._operands import broadcast_shapes, expanded
from . import constraints
from .continuous import LOG_ROOT_OF_TAU
from .distribution import Distribution, Shape


class MultivariateNormal(Distribution):
    arg_constraints: ClassVar = {
        "loc": constraints.real_vector,
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
    }
    support, has_rsample = constraints.real_vector, True

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = zip(
            list(self.arg_constraints)[1:], (covariance_matrix, precision_matrix, scale_tril)
        )
        given = [(name, matrix) for name, matrix in forms if matrix is not None]
        if len(given) != 1:
            raise ValueError("give one of covariance_matrix, precision_matrix and scale_tril")
        ((name, matrix),) = given
        if loc.ndim < 1 or matrix.ndim < 2:
            raise ValueError(f"loc needs at least one dimension, and {name} two")
        batch, size = broadcast_shapes(loc.shape[:-1], matrix.shape[:-2]), loc.shape[-1]
        self.loc = expanded(loc, [*batch, size])
        setattr(self, name, expanded(matrix, [*batch, size, size]))
        super().__init__(batch, [size], validate_args)
        # Not broadcast, so that one matrix for a whole batch is factored once.
        matrix = paddle.linalg.inv(matrix) if name == "precision_matrix" else matrix
        symmetric = (matrix + matrix.mT) / 2
        self._factor = matrix if name == "scale_tril" else paddle.linalg.cholesky(symmetric)

    def _for_each(self, matrix: Tensor) -> Tensor:
        return expanded(matrix, [*self.batch_shape, *matrix.shape[-2:]])

    @functools.cached_property
    def scale_tril(self) -> Tensor:
        return self._for_each(self._factor)

    @functools.cached_property
    def covariance_matrix(self) -> Tensor:
        return self._for_each(paddle.matmul(self._factor, self._factor, transpose_y=True))

    @functools.cached_property
    def precision_matrix(self) -> Tensor:
        return paddle.linalg.inv(self.covariance_matrix)

    @property
    def mean(self) -> Tensor:
        return self.loc

    mode = mean

    @property
    def variance(self) -> Tensor:
        return expanded(self._factor.square().sum(-1), self.loc.shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = self._normal(sample_shape, self.loc).unsqueeze(-1)
        return self.loc + paddle.matmul(self._factor, noise).squeeze(-1)

    def half_log_determinant(self) -> Tensor:
        return self._factor.diagonal(0, -2, -1).log().sum(-1)

    def whitened_square(self, columns: Tensor) -> Tensor:
        """The sum of the columns' squared Mahalanobis lengths."""
        # The gradient of Paddle's triangular_solve is wrong.
        inverse = paddle.linalg.inv(self._factor.tril())
        return paddle.matmul(inverse, columns).square().sum([-2, -1])

    def _log_normalizer(self) -> Tensor:
        return self.half_log_determinant() + self.event_shape[0] * LOG_ROOT_OF_TAU

    def log_prob(self, value: Tensor) -> Tensor:
        offset = (self._taken(value, self.loc) - self.loc).unsqueeze(-1)
        return self.whitened_square(offset) / -2 - self._log_normalizer()

    def entropy(self) -> Tensor:
        return expanded(self._log_normalizer() + self.event_shape[0] / 2, self.batch_shape)
