"""Collectives on GPU tensors. A ring id is that of the framework's group, or a registered one."""

from __future__ import annotations

from typing import Any

from . import _adjoint, _bindings


def _module() -> Any:
    return _bindings.module("opferry/bindings/collectives.cpp")


def new_ring_token() -> str:
    """One rank makes it, and passes it to the others by any means."""
    return str(_module().new_ring_token())


def register_ring(
    ring_id: int, rank: int, nranks: int, token: str = "", timeout: float = 300.0
) -> None:
    """Serves every converted module of the process. A ring of one rank needs no token.

    A collective that has waited `timeout` seconds for the other ranks to connect raises.
    """
    _module().register_ring(ring_id, rank, nranks, token, timeout)


def forget_ring(ring_id: int) -> None:
    _module().forget_ring(ring_id)


def all_gather(x: Any, ring_id: int = 0) -> Any:
    """The ranks' tensors, joined along the first axis."""
    return _module().all_gather(x, ring_id)


def all_reduce(x: Any, op: str = "sum", ring_id: int = 0) -> Any:
    """A new tensor. `op` is "sum", "avg", "product", "min" or "max"."""
    return _module().all_reduce(x, op, ring_id)


def c_concat(x: Any, rank: int, nranks: int, ring_id: int = 0) -> Any:
    """The ranks' tensors, joined along the last axis. Its gradient is c_split."""
    return _adjoint.apply(_module().c_concat, _module().c_split, x, rank, nranks, ring_id)


def c_split(x: Any, rank: int, nranks: int, ring_id: int = 0) -> Any:
    """This rank's share of the last axis. Its gradient is c_concat."""
    return _adjoint.apply(_module().c_split, _module().c_concat, x, rank, nranks, ring_id)
