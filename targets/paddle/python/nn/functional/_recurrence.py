"""Recurrent networks: one step of a cell, and whole sequences."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops

from ..._operands import cast, count, needs_gradient
from ._dropout import dropout
from ._linear import linear
from ._shared import choose, floating, real, shaped, table

# The hidden state and, for an LSTM, the cell's.
State = tuple[Tensor, ...]
# Of one direction of a layer: two matrices, two biases or None, and a projection or None.
Weights = tuple[Any, ...]

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


@floating
def step(input: Tensor, state: State, weights: Weights, mode: str) -> State:
    from_input, from_state, input_bias, state_bias, projection = weights
    fresh, carried = linear(input, from_input, input_bias), linear(state[0], from_state, state_bias)
    if mode == "GRU":
        fresh, carried = paddle.split(fresh, 3, -1), paddle.split(carried, 3, -1)
        reset, keep = (_C_ops.sigmoid(fresh[gate] + carried[gate]) for gate in (0, 1))
        new = _C_ops.tanh(fresh[2] + reset * carried[2])
        return (new + keep * (state[0] - new),)
    if mode != "LSTM":
        return ((_C_ops.tanh if mode == "RNN_TANH" else _C_ops.relu)(fresh + carried),)
    admit, keep, new, emit = paddle.split(fresh + carried, 4, -1)
    cell = _C_ops.sigmoid(keep) * state[1] + _C_ops.sigmoid(admit) * _C_ops.tanh(new)
    hidden = _C_ops.sigmoid(emit) * _C_ops.tanh(cell)
    return hidden if projection is None else linear(hidden, projection), cell


def _stepped(
    input: Tensor, state: State, weights: Sequence[Weights], lengths: Any, mode: str
) -> tuple[Tensor, State]:
    """One direction of one layer, a step at a time."""
    current, outputs = tuple(each[0] for each in state), []
    for time, x in enumerate(input.unbind(0)):
        following = step(x, current, weights[0], mode)
        if lengths is not None:
            is_running = (lengths > time).unsqueeze(1)
            following = tuple(choose(is_running, *pair) for pair in zip(following, current))
        current = following
        outputs.append(current[0])
    return paddle.stack(outputs), tuple(each.unsqueeze(0) for each in current)


def _reversed(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence backwards. Its padding stays behind it."""
    if lengths is None:
        return x.flip(0)
    steps, batch, width = x.shape
    times = table(x, np.arange, steps).unsqueeze(1)
    sources = (cast(lengths, paddle.int64) + (steps - 1) - times) % steps
    rows = (sources * batch + table(x, np.arange, batch)).flatten()
    return paddle.gather(x.reshape([steps * batch, width]), rows).reshape(x.shape)


@functools.cache
def _dropout_state(place: Any) -> Tensor:
    """One for each device, without memory. cuDNN fills it once, even if nothing is dropped."""
    kinds = paddle.base.core.VarDesc.VarType
    return paddle.Tensor(kinds.UINT8, [], "dropout_state", kinds.DENSE_TENSOR, False)


def _entangled(tensors: list[Tensor]) -> list[Tensor]:
    """Copies that all need a gradient if one does, as the backward kernel writes every one."""
    dtype = tensors[-1].dtype
    lengths = list(map(count, tensors))
    joined = _C_ops.concat([shaped(cast(x, dtype), [n]) for x, n in zip(tensors, lengths)], 0)
    return [shaped(x, each.shape) for x, each in zip(_C_ops.split(joined, lengths, 0), tensors)]


def _fused(
    input: Tensor,
    state: State,
    weights: Sequence[Weights],
    lengths: Any,
    mode: str,
    both: bool = False,
) -> tuple[Tensor, State]:
    matrices = [each for own in weights for each in own[:2]]
    biases = [each for own in weights for each in own[2:4]]
    if biases[0] is None:
        biases = [real(input, 0).expand(each.shape[:1]).clone() for each in matrices]
    is_recorded, flat = needs_gradient(input, *state, *matrices, *biases), matrices + biases
    if is_recorded:
        tracked = state if needs_gradient(*state) else ()
        input, *rest = _entangled([input, *tracked, *flat])
        state, flat = tuple(rest[: len(tracked)]) or state, rest[len(tracked) :]
    output, _, finals = _C_ops.rnn(
        *(input, list(state), flat, lengths, _dropout_state(input.place), 0.0, both),
        *(input.shape[2], state[0].shape[2], len(weights) // (1 + both), mode, 0),
        not is_recorded,
    )
    return output, tuple(finals)


@floating
def run(
    input: Tensor,
    state: State,
    weights: tuple[Weights, ...],
    lengths: Tensor | None,
    mode: str,
    directions: int,
    dropout_p: float,
) -> tuple[Tensor, State]:
    """Time is the input's first dimension. With `lengths`, the rest of each sequence is padding."""
    has_kernel = (
        weights[0][4] is None and 0 not in input.shape and input.dtype is not paddle.bfloat16
    )
    # With lengths, the kernel's gradient for the second direction is wrong.
    if has_kernel and not dropout_p and (directions == 1 or lengths is None):
        return _fused(input, state, weights, lengths, mode, directions == 2)
    sweep, finals = _fused if has_kernel else _stepped, []
    for first in range(0, len(weights), directions):
        x, outputs = dropout(input, dropout_p) if first else input, []
        for index in range(first, first + directions):
            own, is_backward = slice(index, index + 1), index > first
            given = tuple(each[own] for each in state), weights[own], lengths, mode
            output, final = sweep(_reversed(x, lengths) if is_backward else x, *given)
            outputs.append(_reversed(output, lengths) if is_backward else output)
            finals.append(final)
        input = paddle.concat(outputs, 2)
    return input, tuple(map(paddle.concat, zip(*finals)))
