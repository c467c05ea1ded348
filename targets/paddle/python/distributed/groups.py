"""Groups of processes: making them, and asking about them."""

from __future__ import annotations

import collections
import datetime
import itertools
import os
from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle.base import core

from .. import devices
from ._meeting import meet

_PaddlesGroup = paddle.distributed.collective.Group
# Every rank makes every group, so the numbers agree. They begin well above Paddle's own.
_numbers = itertools.count(10_000)


class Backend(str):
    GLOO, NCCL, MPI, UNDEFINED = "gloo", "nccl", "mpi", "undefined"

    def __new__(cls, name: str) -> Any:
        return name.lower()


class _Rank(int):
    """Paddle reads a group's `rank`, and PyTorch calls it."""

    def __call__(self) -> int:
        return int(self)


class ProcessGroup(_PaddlesGroup):  # type: ignore[misc, valid-type]
    """Paddle's own calls take it as their `group`, and so does converted C++."""

    def __init__(
        self, store: Any, number: int, rank: int, ranks: list[int], backend: str, seconds: int
    ) -> None:
        self.store, self.backend_name, self.seconds = store, backend, seconds
        self.messages: collections.Counter[str] = collections.Counter()
        self._gloo = self._nccl = None
        wants_both = backend == Backend.UNDEFINED
        if "gloo" in backend or wants_both:
            # Paddle looks a group up by its number, which belongs to the GPU's if there are two.
            self._gloo = core.ProcessGroupGloo.create(store, rank, len(ranks), number + 10**6)
        if "nccl" in backend or (wants_both and is_nccl_available()):
            core.CommContextManager.set_device_id(devices.current_index())
            self._nccl = core.ProcessGroupNCCL.create(
                store, rank, len(ranks), number, seconds * 1000
            )
        super().__init__(rank, number, ranks, self._nccl or self._gloo, f"group{number}")

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a model belongs to the same job."""
        if self is not GroupMember.WORLD:
            raise RuntimeError("only the default group of processes can be pickled")
        return _get_default_group, ()

    def __deepcopy__(self, memo: dict[int, Any]) -> ProcessGroup:
        return self

    @property
    def rank(self) -> _Rank:
        return _Rank(self._rank_in_group)

    def size(self) -> int:
        return len(self.ranks)

    @property
    def usual_device(self) -> str:
        """Where data travel that have no device of their own."""
        return "cpu" if self._gloo else "cuda"

    def uses_nccl(self, tensor: Tensor) -> bool:
        is_on_gpu = tensor.place.is_gpu_place()
        if not is_on_gpu and not self._gloo:
            raise RuntimeError("NCCL takes only tensors on a GPU")
        return bool(is_on_gpu and self._nccl)

    def engine(self, tensor: Tensor) -> Any:
        return self._nccl if self.uses_nccl(tensor) else self._gloo


class _Groups:
    """`WORLD` is None until `init_process_group`."""

    WORLD: ProcessGroup | None = None
    NON_GROUP_MEMBER = -100


group = GroupMember = _Groups()


def _get_default_group() -> ProcessGroup:
    if GroupMember.WORLD is None:
        raise ValueError("there is no group of processes; call init_process_group first")
    return GroupMember.WORLD


def joined(group: Any) -> Any:
    """The group that a call's argument means, or None if this process is not in it."""
    if isinstance(group, int) and group == GroupMember.NON_GROUP_MEMBER:
        return None
    return _get_default_group() if group is None else group


def is_available() -> bool:
    return True


def is_gloo_available() -> bool:
    return hasattr(core, "ProcessGroupGloo")


def is_nccl_available() -> bool:
    return hasattr(core, "ProcessGroupNCCL")


def is_mpi_available() -> bool:
    return False


def is_initialized() -> bool:
    return GroupMember.WORLD is not None


def is_torchelastic_launched() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def _checked(backend: str) -> str:
    """It may name one for each device, as "cpu:gloo,cuda:nccl" does."""
    names = {part.rpartition(":")[2] for part in Backend(backend).split(",")}
    if not names <= {Backend.GLOO, Backend.NCCL, Backend.UNDEFINED}:
        raise ValueError(f"the backends are 'gloo' and 'nccl', not {backend!r}")
    if Backend.NCCL in names and not is_nccl_available():
        raise RuntimeError("this build of Paddle has no NCCL; use the backend 'gloo'")
    return backend.lower()


def _seconds(timeout: datetime.timedelta | None) -> int:
    if timeout is not None and not isinstance(timeout, datetime.timedelta):
        raise TypeError(f"timeout must be a timedelta, not {type(timeout).__name__}")
    return 1800 if timeout is None else max(int(timeout.total_seconds()), 1)


def init_process_group(
    backend: str | None = None,
    init_method: str | None = None,
    timeout: datetime.timedelta | None = None,
    world_size: int = -1,
    rank: int = -1,
    *,
    group_name: str = "",
    device_id: Any = None,
) -> None:
    if is_initialized():
        raise ValueError("init_process_group has been called already")
    backend, seconds = _checked(backend or Backend.UNDEFINED), _seconds(timeout)
    if device_id is not None and devices.device(device_id).type == "cuda":
        paddle.device.set_device(devices.gpu_name(device_id))
    store, rank, size = meet(init_method or "env://", rank, world_size, seconds)
    os.environ["PADDLE_TRAINER_ID"] = str(rank)  # Paddle's groups refuse to start without it.
    GroupMember.WORLD = ProcessGroup(store, next(_numbers), rank, [*range(size)], backend, seconds)


def new_group(
    ranks: Sequence[int] | None = None,
    timeout: datetime.timedelta | None = None,
    backend: str | None = None,
    *,
    group_desc: str | None = None,
) -> Any:
    world = _get_default_group()
    members = sorted(world.ranks if ranks is None else ranks)
    if len(set(members)) < len(members) or not set(members) <= set(world.ranks):
        raise ValueError(f"{ranks} are not distinct ranks of the {world.size()} that there are")
    backend, number = _checked(backend or world.backend_name), next(_numbers)
    if world.rank not in members:
        return GroupMember.NON_GROUP_MEMBER
    rank = members.index(world.rank)
    return ProcessGroup(world.store, number, rank, members, backend, _seconds(timeout))


def destroy_process_group(group: Any = None) -> None:
    if joined(group) is GroupMember.WORLD:
        GroupMember.WORLD = None


def get_rank(group: Any = None) -> int:
    return -1 if joined(group) is None else int(joined(group).rank)


def get_world_size(group: Any = None) -> int:
    return -1 if joined(group) is None else len(joined(group).ranks)


def _own(group: Any) -> Any:
    if joined(group) is None:
        raise ValueError("this process is not in that group")
    return joined(group)


def get_backend(group: Any = None) -> str:
    return str(_own(group).backend_name)


def get_process_group_ranks(group: Any) -> list[int]:
    return list(_own(group).ranks)


def get_group_rank(group: Any, global_rank: int) -> int:
    if global_rank not in _own(group).ranks:
        raise ValueError(f"rank {global_rank} is not in the group of {_own(group).ranks}")
    return get_process_group_ranks(group).index(global_rank)


def get_global_rank(group: Any, group_rank: int) -> int:
    if not 0 <= group_rank < get_world_size(group):
        raise ValueError(f"there is no rank {group_rank} among {get_world_size(group)}")
    return get_process_group_ranks(group)[group_rank]


def peer(group: ProcessGroup, global_rank: int | None, group_rank: int | None) -> int:
    """The rank within the group that a call names in either way."""
    if global_rank is not None and group_rank is None:
        return get_group_rank(group, global_rank)
    if group_rank is not None and global_rank is None:
        return get_group_rank(group, get_global_rank(group, group_rank))
    raise ValueError("name the other rank once, either in the world or in the group")
