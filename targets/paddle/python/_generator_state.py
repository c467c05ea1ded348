"""Saving and restoring one of Paddle's generators, for the CPU and for a GPU."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

SEEDS = 2**63 - 1  # Paddle takes a signed number.
_STATE_MARK = b"paddle\0"


def mixed(*numbers: int) -> int:
    return int(np.random.SeedSequence(list(numbers)).generate_state(1, np.uint64)[0]) % SEEDS


def state_of(paddles: Any) -> Tensor:
    """That of one of Paddle's generators, as bytes that hold no code."""
    state = _STATE_MARK + repr(paddles.get_state().__getstate__()).encode()
    return paddle.to_tensor(np.frombuffer(state, np.uint8), place="cpu")


def restore(paddles: Any, state: Tensor) -> None:
    """A state that PyTorch saved gives numbers of its own, the same each time."""
    saved = state.numpy().tobytes()
    if not saved.startswith(_STATE_MARK):
        paddles.manual_seed(mixed(*saved))
        return
    kind = paddle.base.core.GeneratorState
    restored = kind.__new__(kind)
    restored.__setstate__(ast.literal_eval(saved.removeprefix(_STATE_MARK).decode()))
    paddles.set_state(restored)
