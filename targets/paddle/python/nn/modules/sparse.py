"""Embedding tables."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from .. import functional as F
from .. import init
from ..functional._embeddings import padding_row
from ..module import Module
from ..parameter import Parameter, new_parameter
from .utils import listed, settings


class _Table(Module):
    def __init__(
        self, shape: tuple[int, int], given: Tensor | None, device: Any, dtype: Any, **options: Any
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = shape
        self.__dict__.update(options, padding_idx=padding_row(options["padding_idx"], shape[0]))
        if given is None:
            self.weight = new_parameter(shape, device, dtype)
            self.reset_parameters()
        elif given.shape != list(shape):
            raise AssertionError(f"the weight's shape is {tuple(given.shape)}, not {shape}")
        else:
            self.weight = Parameter(given, given.is_floating_point())

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        self._fill_padding_idx_with_zero()

    def _fill_padding_idx_with_zero(self) -> None:
        if self.padding_idx is not None:
            init.zeros_(self.weight.detach()[self.padding_idx])

    def _renorm_options(self) -> tuple[Any, Any, Any]:
        return self.max_norm, self.norm_type, self.scale_grad_by_freq

    def _unusual(self) -> list[str]:
        return settings(self, max_norm=None, norm_type=2, scale_grad_by_freq=False)


def _matrix_shape(embeddings: Tensor) -> tuple[int, int]:
    if embeddings.ndim != 2:
        raise AssertionError(f"embeddings are a matrix, not of shape {tuple(embeddings.shape)}")
    return embeddings.shape[0], embeddings.shape[1]


class Embedding(_Table):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            (num_embeddings, embedding_dim),
            *(_weight, device, dtype),
            padding_idx=padding_idx,
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
        )
        self.weight.stop_gradient = bool(_freeze)

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> Embedding:
        options = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse
        rows, width = _matrix_shape(embeddings)
        return cls(rows, width, *options, embeddings, freeze)

    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(input, self.weight, self.padding_idx, *self._renorm_options())

    def extra_repr(self) -> str:
        options = *settings(self, padding_idx=None), *self._unusual(), *settings(self, sparse=False)
        return listed(self.num_embeddings, self.embedding_dim, *options)


class EmbeddingBag(_Table):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            (num_embeddings, embedding_dim),
            *(_weight, device, dtype),
            padding_idx=padding_idx,
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
            mode=mode,
            include_last_offset=include_last_offset,
        )

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
    ) -> EmbeddingBag:
        options = max_norm, norm_type, scale_grad_by_freq, mode, sparse
        rows, width = _matrix_shape(embeddings)
        bag = cls(rows, width, *options, embeddings, include_last_offset, padding_idx)
        bag.weight.stop_gradient = bool(freeze)
        return bag

    def forward(
        self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None
    ) -> Tensor:
        options = *self._renorm_options(), self.mode, self.sparse, per_sample_weights
        return F.embedding_bag(
            input, self.weight, offsets, *options, self.include_last_offset, self.padding_idx
        )

    def extra_repr(self) -> str:
        options = *self._unusual(), f"mode={self.mode!r}", *settings(self, padding_idx=None)
        return listed(self.num_embeddings, self.embedding_dim, *options)
