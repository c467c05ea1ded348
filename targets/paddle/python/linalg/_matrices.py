"""What the functions of matrices share."""

from __future__ import annotations

from paddle import Tensor

from .. import creation
from .._operands import COMPLEXES, broadcast_shapes, dense, expanded, float32, float64


def check_matrix(name: str, a: Tensor, *, is_square: bool = False) -> None:
    if a.ndim < 2 or (is_square and a.shape[-1] != a.shape[-2]):
        raise RuntimeError(f"{name} takes {'square ' * is_square}matrices, not {list(a.shape)}")
    if a.dtype not in (float32, float64, *COMPLEXES):
        raise RuntimeError(f"{name} does not take {a.dtype}")


def identity(like: Tensor, rows: int, columns: int | None = None) -> Tensor:
    """One for each of the batch."""
    columns = rows if columns is None else columns
    one = creation.eye(rows, columns, dtype=like.dtype, device=like.place)
    return expanded(one, [*like.shape[:-2], rows, columns])


def in_batches(*matrices: Tensor) -> list[Tensor]:
    batch = broadcast_shapes(*(each.shape[:-2] for each in matrices))
    return [dense(expanded(each, [*batch, *each.shape[-2:]])) for each in matrices]


class LinAlgError(RuntimeError):
    pass
