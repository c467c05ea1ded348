"""Tells a wrong gradient from one that rounding alone can change.

Among a million inputs of a ReLU, one is so near 0 that two frameworks put it on different sides.
The result is then the same, and the gradient is not. Moving the inputs by their last bits shows it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..calls import Call
from ..comparator import Tensor, differences
from ..outcome import Outcome
from ..store import Store
from .running import Runner

REASON = "its result is the same, but rounding its inputs moves the gradient as far as it differs"

_TRIALS = 4
_MARGIN = 2  # The difference may be so many times what the trials show.
# For each dtype: the integer of its size, the bits to move, and the bits that are all 0 in a round
# number. That stays as it is, since a fault may lie in how 0 or a limit is treated.
_BITS = {
    "float64": (np.uint64, 0xF, 0xFFF),
    "float32": (np.uint32, 0xF, 0xFFF),
    "float16": (np.uint16, 0x1, 0x3F),
    "bfloat16": (np.uint16, 0x1, 0xF),
}


class _Shaken(Store):
    """Equal values stay equal, since a fault may lie in how ties are treated."""

    def __init__(self, store: Store, call: Call, trial: int) -> None:
        super().__init__(store.folder)
        storages = call.inputs["storages"]
        self._dtypes = {storages[t["storage"]]["data"]: t["dtype"] for t in call.inputs["tensors"]}
        self._factor = np.uint64(0x9E3779B97F4A7C15 * (2 * trial + 1) % 2**64)

    def get(self, name: str) -> bytes:
        data = super().get(name)
        if self._dtypes.get(name) not in _BITS:
            return data
        integer, moved, fine = _BITS[self._dtypes[name]]
        bits = np.frombuffer(data, integer, len(data) // np.dtype(integer).itemsize)
        noise = (bits.astype(np.uint64) * self._factor >> np.uint64(60)).astype(integer)
        shaken = np.where(bits & integer(fine), bits ^ (noise & integer(moved)), bits)
        return shaken.tobytes() + data[bits.nbytes :]


def is_rounding(runner: Runner, call: Call, actual: Outcome, errors: dict[str, float]) -> bool:
    """`errors` has the size of the difference for each gradient that has one, by its label."""

    def moves(other: Outcome) -> Iterator[str]:
        for label, error in errors.items():
            pair = _gradient(actual, label), _gradient(other, label)
            sizes = [each.error.absolute for each in differences(*pair, {}) if each.error]
            if sizes and error <= _MARGIN * sizes[0] < np.inf:
                yield label

    if any(moves(runner.run(call).outcome)):  # It varies by itself, which the original does not.
        return False
    left = set(errors)
    for trial in range(_TRIALS):
        shaken = replace(runner, store=_Shaken(runner.store, call, trial))
        left -= set(moves(shaken.run(call).outcome))
    return not left


def _gradient(outcome: Outcome, label: str) -> Tensor | None:
    return outcome.gradients.get(label) if isinstance(outcome.gradients, dict) else None
