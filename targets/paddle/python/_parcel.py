"""Handing objects to a new process, with their tensors as copies."""

from __future__ import annotations

import pickle
from multiprocessing import reduction
from typing import Any

from paddle import Tensor


class _Copying(reduction.ForkingPickler):
    """Paddle's own way is a file in shared memory, which is gone once one process has used it."""

    def reducer_override(self, value: Any) -> Any:
        is_tensor = isinstance(value, Tensor)
        return value.__reduce_ex__(pickle.HIGHEST_PROTOCOL) if is_tensor else NotImplemented


class Parcel:
    """It is only pickled if the process is not forked."""

    def __init__(self, *contents: Any) -> None:
        self.contents = contents

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (bytes(_Copying.dumps(self.contents)),)


def _unpacked(pickled: bytes) -> Parcel:
    return Parcel(*pickle.loads(pickled))
