"""Layers that compare two batches of vectors."""

from __future__ import annotations

from paddle import Tensor

from .. import functional as F
from ._configured import Configured


class _Comparison(Configured, shows=""):
    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:  # type: ignore[override]
        return self._call(x1, x2)


class PairwiseDistance(_Comparison, function=F.pairwise_distance, passes="norm eps keepdim"):
    def __init__(self, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> None:
        self._configure(p, eps, keepdim)


class CosineSimilarity(_Comparison, function=F.cosine_similarity, passes="dim eps"):
    def __init__(self, dim: int = 1, eps: float = 1e-8) -> None:
        self._configure(dim, eps)
