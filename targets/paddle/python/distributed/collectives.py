"""Calls that every rank of a group makes. Each has finished, or is queued, when it returns."""

from __future__ import annotations

import enum
import functools
from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle.base import core

from .. import tensors
from .._operands import COMPLEXES, cast, count, is_differentiable, widened
from .groups import ProcessGroup, joined, peer
from .messages import Work, as_bytes, expect, post, put


class ReduceOp(enum.Enum):
    SUM, AVG, PRODUCT, MIN, MAX, BAND, BOR, BXOR = range(8)


_BITWISE = {
    ReduceOp.BAND: paddle.bitwise_and,
    ReduceOp.BOR: paddle.bitwise_or,
    ReduceOp.BXOR: paddle.bitwise_xor,
}


def _staged(group: ProcessGroup, tensor: Tensor) -> Tensor:
    return tensor if group.uses_nccl(tensor) else tensors.to(tensor, "cpu")


def _done(async_op: bool, *results: Tensor) -> Work | None:
    return Work(results) if async_op else None


def gathered(group: ProcessGroup, tensor: Tensor) -> Tensor:
    """A row of bytes from each rank."""
    own = _staged(group, as_bytes(tensor))
    rows = paddle.empty([group.size() * own.shape[0]], paddle.uint8, device=own.place)
    if count(own):
        group.engine(own).all_gather_into_tensor(rows, own, True).wait()
    return rows.reshape([group.size(), own.shape[0]]) if count(own) else [own] * group.size()


def _as_workable(group: ProcessGroup, tensor: Tensor) -> Tensor:
    """A flat copy, of a dtype that both libraries can reduce."""
    own = _staged(group, tensor.detach())
    return (
        widened(paddle.as_real(own.clone()) if own.dtype in COMPLEXES else own)
        .clone()
        .reshape([-1])
    )


def _finished(group: ProcessGroup, total: Tensor, like: Tensor, op: ReduceOp) -> Tensor:
    if op is ReduceOp.AVG:
        total = total / group.size() if is_differentiable(total.dtype) else total // group.size()
    return as_bytes(total if like.dtype in COMPLEXES else cast(total, like.dtype))


def _paddles(op: ReduceOp, tensor: Tensor) -> Any:
    if tensor.dtype in COMPLEXES and op not in (ReduceOp.SUM, ReduceOp.AVG):
        raise ValueError(f"complex numbers cannot be reduced with {op.name}")
    return getattr(core.ReduceOp, "SUM" if op is ReduceOp.AVG else op.name)


def _reduced(group: ProcessGroup, tensor: Tensor, op: ReduceOp) -> Tensor:
    """The bytes of the result."""
    if count(tensor) == 0:
        return as_bytes(tensor)
    if op in _BITWISE:
        return functools.reduce(_BITWISE[op], gathered(group, tensor))
    total = _as_workable(group, tensor)
    group.engine(total).all_reduce(total, _paddles(op, tensor), True).wait()
    return _finished(group, total, tensor, op)


def all_reduce(
    tensor: Tensor, op: ReduceOp = ReduceOp.SUM, group: Any = None, async_op: bool = False
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    put(tensor, _reduced(members, tensor, op))
    return _done(async_op, tensor)


def reduce(
    tensor: Tensor,
    dst: int | None = None,
    op: ReduceOp = ReduceOp.SUM,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    receiver, result = peer(members, dst, group_dst), _reduced(members, tensor, op)
    if members.rank == receiver:
        put(tensor, result)
    return _done(async_op, tensor)


def broadcast(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    sender, data = peer(members, src, group_src), _staged(members, as_bytes(tensor)).clone()
    if count(data):
        members.engine(data).broadcast(data, sender, True).wait()
        put(tensor, data)
    return _done(async_op, tensor)


def _check_one_each(group: ProcessGroup, parts: Sequence[Tensor] | None, like: Tensor) -> None:
    if parts is None or len(parts) != group.size():
        raise RuntimeError(f"there are {len(parts or ())} tensors for {group.size()} ranks")
    if any(each.dtype != like.dtype for each in parts):
        raise ValueError(f"the tensors of the list must be of {like.dtype}")


def all_gather(
    tensor_list: Sequence[Tensor], tensor: Tensor, group: Any = None, async_op: bool = False
) -> Work | None:
    """Writes into the tensors of the list, which are often views of one."""
    if (members := joined(group)) is None:
        return None
    _check_one_each(members, tensor_list, tensor)
    if len(set(map(count, tensor_list))) == 1:
        for target, row in zip(tensor_list, gathered(members, tensor)):
            put(target, row)
    else:
        put(tensor_list[members.rank], as_bytes(tensor))
        for rank, target in enumerate(tensor_list):
            broadcast(target, group=members, group_src=rank)
    return _done(async_op, *tensor_list)


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: Any = None, async_op: bool = False
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    if count(input_tensor):
        put(output_tensor, as_bytes(gathered(members, input_tensor)))
    return _done(async_op, output_tensor)


def gather(
    tensor: Tensor,
    gather_list: Sequence[Tensor] | None = None,
    dst: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    is_receiver = members.rank == peer(members, 0 if dst is group_dst is None else dst, group_dst)
    if is_receiver != bool(gather_list):
        raise ValueError("the rank that gathers needs a gather_list, and no other may have one")
    if is_receiver:
        _check_one_each(members, gather_list, tensor)
    rows = gathered(members, tensor)
    for target, row in zip(gather_list or (), rows):
        put(target, row)
    return _done(async_op, *(gather_list or ()))


def scatter(
    tensor: Tensor,
    scatter_list: Sequence[Tensor] | None = None,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    sender = peer(members, 0 if src is group_src is None else src, group_src)
    if (members.rank == sender) != bool(scatter_list):
        raise ValueError("the rank that scatters needs a scatter_list, and no other may have one")
    if scatter_list:
        _check_one_each(members, scatter_list, tensor)
    whole = paddle.stack(list(map(as_bytes, scatter_list or [tensor] * members.size())))
    broadcast(whole, group=members, group_src=sender)
    put(tensor, whole[members.rank])
    return _done(async_op, tensor)


def reduce_scatter_tensor(
    output: Tensor,
    input: Tensor,
    op: ReduceOp = ReduceOp.SUM,
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    if count(input) != count(output) * members.size():
        raise RuntimeError(f"the input must have {members.size()} times the output's elements")
    if members.uses_nccl(input) and op not in _BITWISE:
        whole, part = _as_workable(members, input), _as_workable(members, output)
        members.engine(whole).reduce_scatter_tensor(part, whole, _paddles(op, input), True).wait()
        put(output, _finished(members, part, output, op))
    elif count(output):  # Paddle's Gloo has no such call.
        put(output, _reduced(members, input, op).reshape([members.size(), -1])[members.rank])
    return _done(async_op, output)


def reduce_scatter(
    output: Tensor,
    input_list: Sequence[Tensor],
    op: ReduceOp = ReduceOp.SUM,
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    whole = paddle.concat([each.detach().reshape([-1]) for each in input_list])
    return reduce_scatter_tensor(output, whole, op, group, async_op)


def all_to_all(
    output_tensor_list: Sequence[Tensor],
    input_tensor_list: Sequence[Tensor],
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    for parts in (input_tensor_list, output_tensor_list):
        _check_one_each(members, parts, input_tensor_list[0])
    if members.uses_nccl(input_tensor_list[0]):
        sent, room = (list(map(as_bytes, each)) for each in (input_tensor_list, output_tensor_list))
        sizes, arrived = [list(map(count, each)) for each in (room, sent)], paddle.concat(room)
        members.engine(arrived).all_to_all_single(arrived, paddle.concat(sent), *sizes, True).wait()
        for target, part in zip(output_tensor_list, tensors.split(arrived, sizes[0])):
            put(target, part)
    else:  # Paddle's Gloo has no such call.
        for rank, part in enumerate(input_tensor_list):
            post(members, part, rank, "all")
        for rank, target in enumerate(output_tensor_list):
            expect(members, target, rank, "all").wait()
        barrier(members)
    return _done(async_op, *output_tensor_list)


def all_to_all_single(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None,
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    outputs, inputs = (
        tensors.split(each.detach(), list(sizes or [len(each) // members.size()] * members.size()))
        for each, sizes in ((output, output_split_sizes), (input, input_split_sizes))
    )
    all_to_all(outputs, inputs, members)
    return _done(async_op, output)


def barrier(
    group: Any = None, async_op: bool = False, device_ids: Sequence[int] | None = None
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    device = (
        device_ids[0] if device_ids and members.usual_device == "cuda" else members.usual_device
    )
    # Reading the sum makes this thread wait for it, and not only the stream.
    _reduced(members, tensors.to(paddle.zeros([1], device="cpu"), device), ReduceOp.SUM).numpy()
    return _done(async_op)
