"""Tensors that go from one rank to another, and the handles of calls that may not have finished."""

from __future__ import annotations

import concurrent.futures
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from .. import tensors
from .._operands import Operation, count, dense, refuse
from .._writing import same_memory, write
from ._meeting import UNREAD
from .groups import ProcessGroup, joined, peer


class _Future(concurrent.futures.Future[Any]):
    def wait(self) -> Any:
        return self.result()

    value = wait


class Work:
    def __init__(self, results: Sequence[Tensor] = (), finish: Callable[[], Any] | None = None):
        self._results, self._finish = list(results), finish

    def wait(self, timeout: object = None) -> bool:
        finish, self._finish = self._finish, None
        if finish is not None:
            finish()
        return True

    def is_completed(self) -> bool:
        """Paddle cannot ask without waiting."""
        return self.wait()

    def result(self) -> list[Tensor]:
        return self._results

    def get_future(self) -> _Future:
        self.wait()
        future = _Future()
        future.set_result(self._results)
        return future


def _viewed(tensor: Tensor, dtype: Any) -> Tensor:
    """Paddle's view as another dtype miscounts an offset."""
    return (tensor.clone() if tensor.offset else dense(tensor)).reshape([-1]).view(dtype)


def as_bytes(tensor: Tensor) -> Tensor:
    """The libraries need not know a dtype to move it."""
    if count(tensor) == 0:
        return paddle.empty([0], paddle.uint8, device=tensor.place)
    return _viewed(tensor.detach(), paddle.uint8)


def put(target: Tensor, bytes: Tensor) -> None:
    """As in PyTorch, a collective's write is not one that the graph notices."""
    if bytes.shape[0] != count(target) * target.element_size():
        raise RuntimeError(f"{bytes.shape[0]} bytes came for a tensor of {list(target.shape)}")
    if count(target):
        value = _viewed(tensors.to(bytes, target.place), target.dtype).reshape(target.shape)
        write(same_memory(target), value)


def _key(group: ProcessGroup, role: str, source: int, destination: int, tag: object) -> str:
    """The sender and the receiver each count the messages of a route."""
    route = f"message/{group.id}/{source}/{destination}/{tag}"
    group.messages[role + route] += 1
    return f"{route}/{group.messages[role + route]}"


def post(group: ProcessGroup, tensor: Tensor, destination: int, tag: object) -> Work:
    """Paddle's Gloo blocks in each send and has no tags, so on the CPU the store carries it."""
    if group.uses_nccl(tensor):
        return Work(finish=group.engine(tensor).send(as_bytes(tensor), destination, False).wait)
    group.store.add(UNREAD, 1)
    key = _key(group, "sender", group.rank, destination, tag)
    group.store.set(key, as_bytes(tensor).numpy().tobytes())
    return Work()


def expect(group: ProcessGroup, tensor: Tensor, source: int, tag: object) -> Work:
    if group.uses_nccl(tensor):
        arriving = paddle.empty_like(as_bytes(tensor))
        task = group.engine(tensor).recv(arriving, source, False)
        return Work([tensor], lambda: (task.wait(), put(tensor, arriving)))  # type: ignore[func-returns-value]
    key = _key(group, "receiver", source, group.rank, tag)

    def finish() -> None:
        data = np.frombuffer(group.store.get(key), np.uint8)
        group.store.set(key, b"")
        group.store.add(UNREAD, -1)
        put(tensor, paddle.to_tensor(data, place="cpu"))

    return Work([tensor], finish)


def isend(
    tensor: Tensor,
    dst: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_dst: int | None = None,
) -> Work | None:
    members = joined(group)
    return members and post(members, tensor, peer(members, dst, group_dst), tag)


def irecv(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_src: int | None = None,
) -> Work | None:
    if (members := joined(group)) is None:
        return None
    if src is None and group_src is None:
        if members.size() != 2:
            refuse("src", None)
        group_src = 1 - members.rank
    return expect(members, tensor, peer(members, src, group_src), tag)


def send(
    tensor: Tensor,
    dst: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_dst: int | None = None,
) -> None:
    if work := isend(tensor, dst, group, tag, group_dst):
        work.wait()


def recv(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_src: int | None = None,
) -> int:
    if (work := irecv(tensor, src, group, tag, group_src)) is None:
        return -1
    work.wait()
    members = joined(group)
    return (
        int(members.ranks[1 - members.rank if group_src is None else group_src])
        if src is None
        else src
    )


class P2POp:
    def __init__(
        self,
        op: Operation,
        tensor: Tensor,
        peer: int | None = None,
        group: Any = None,
        tag: int = 0,
        group_peer: int | None = None,
    ) -> None:
        if op not in (isend, irecv):
            raise ValueError("the operation must be isend or irecv")
        self.op, self.tensor, self.peer = op, tensor, peer
        self.group, self.tag, self.group_peer = joined(group), tag, group_peer


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Work]:
    first = p2p_op_list[0]
    engine = first.group.engine(first.tensor) if first.group.uses_nccl(first.tensor) else None
    if engine:  # Or two ranks that both send first would wait for each other.
        engine._start_coalescing()
    started = [e.op(e.tensor, e.peer, e.group, e.tag, e.group_peer) for e in p2p_op_list]
    if engine:
        engine._end_coalescing()
    return started
