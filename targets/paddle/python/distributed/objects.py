"""The collectives of Python objects. Like PyTorch's, they unpickle what the other ranks send."""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np
import paddle

from .. import devices
from .collectives import gathered
from .groups import ProcessGroup, joined, peer


def _exchanged(group: ProcessGroup, value: Any) -> list[bytes]:
    """Each rank's value, pickled."""

    def rows(data: Any) -> list[Any]:
        own = paddle.to_tensor(data, place=devices.place_of(group.usual_device))
        return [row.numpy() for row in gathered(group, own)]

    pickled = np.frombuffer(pickle.dumps(value), np.uint8)
    longest = max(row.view(np.int64)[0] for row in rows(np.array([len(pickled)], np.int64)))
    # A pickle knows where it ends.
    return [row.tobytes() for row in rows(np.pad(pickled, (0, longest - len(pickled))))]


def all_gather_object(object_list: list[Any], obj: Any, group: Any = None) -> None:
    if members := joined(group):
        for rank, pickled in enumerate(_exchanged(members, obj)):
            object_list[rank] = pickle.loads(pickled)


def gather_object(
    obj: Any,
    object_gather_list: list[Any] | None = None,
    dst: int | None = None,
    group: Any = None,
    group_dst: int | None = None,
) -> None:
    if members := joined(group):
        receiver = peer(members, 0 if dst is group_dst is None else dst, group_dst)
        if (members.rank == receiver) != bool(object_gather_list):
            raise ValueError("the rank that gathers needs a list, and no other may have one")
        for rank, pickled in enumerate(_exchanged(members, obj)):
            if object_gather_list:
                object_gather_list[rank] = pickle.loads(pickled)


def broadcast_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Any = None,
    device: Any = None,
    group_src: int | None = None,
) -> None:
    if members := joined(group):
        sender = peer(members, 0 if src is group_src is None else src, group_src)
        pickled = _exchanged(members, object_list if members.rank == sender else None)[sender]
        if members.rank != sender:
            object_list[:] = pickle.loads(pickled)


def scatter_object_list(
    scatter_object_output_list: list[Any],
    scatter_object_input_list: list[Any] | None = None,
    src: int | None = None,
    group: Any = None,
    group_src: int | None = None,
) -> None:
    if members := joined(group):
        everyones = list(scatter_object_input_list or ())
        broadcast_object_list(everyones, src, members, group_src=group_src)
        scatter_object_output_list[0] = everyones[members.rank]
