"""Recurrent layers and their cells."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from ..._graph import traced
from ..._operands import filled
from ..functional import _recurrence
from ..module import Module
from ..parameter import new_parameter
from ..utils.rnn import PackedSequence, packed_rows, padded_rows, sorted_lengths
from .utils import listed, settings, spread_by_fan

_KINDS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr")


@traced
def _state(given: Any, shapes: list[list[int]], like: Tensor) -> tuple[Tensor, ...]:
    if given is None:
        return tuple(filled(shape, 0.0, like.dtype, like.place) for shape in shapes)
    state = tuple(given) if len(shapes) > 1 else (given,)
    found = [list(each.shape) for each in state]
    if found != shapes:
        raise RuntimeError(f"the hidden state has the shapes {found}, not {shapes}")
    return state


@traced
def _check_input(input: Tensor, ranks: tuple[int, int], features: int) -> None:
    if input.ndim not in ranks:
        raise ValueError(f"expected {ranks[0]} or {ranks[1]} dimensions, not {input.ndim}")
    if input.shape[-1] != features:
        raise RuntimeError(f"expected {features} features, not {input.shape[-1]}")


def _plain_mode(nonlinearity: str) -> str:
    if nonlinearity not in ("tanh", "relu"):
        raise ValueError(f"the nonlinearity is 'tanh' or 'relu', not {nonlinearity!r}")
    return f"RNN_{nonlinearity.upper()}"


class RNNBase(Module):
    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if mode not in _recurrence.GATES or isinstance(dropout, bool) or not 0 <= dropout <= 1:
            raise ValueError(f"there is no recurrent layer {mode!r} with a dropout of {dropout}")
        if min(input_size, hidden_size, num_layers) <= 0 or not 0 <= proj_size < hidden_size:
            raise ValueError("the sizes must be positive, and proj_size less than hidden_size")
        self.mode, self.input_size, self.hidden_size = mode, input_size, hidden_size
        self.num_layers, self.bias, self.batch_first = num_layers, bias, batch_first
        self.dropout, self.bidirectional, self.proj_size = float(dropout), bidirectional, proj_size
        gates, emitted = _recurrence.GATES[mode] * hidden_size, proj_size or hidden_size
        self._all_weights = []
        for index, suffix in enumerate(self._suffixes()):
            is_first = index < self._directions
            inputs = input_size if is_first else emitted * self._directions
            shapes = (gates, inputs), (gates, emitted), (gates,), (gates,), (proj_size, hidden_size)
            wanted = zip(_KINDS, shapes, (True, True, bias, bias, proj_size))
            named = {kind + suffix: shape for kind, shape, is_wanted in wanted if is_wanted}
            for name, shape in named.items():
                self.register_parameter(name, new_parameter(shape, device, dtype))
            self._all_weights.append(list(named))
        self._flat_weights_names = [name for names in self._all_weights for name in names]
        self.reset_parameters()

    @property
    def _directions(self) -> int:
        return 2 if self.bidirectional else 1

    def _suffixes(self) -> list[str]:
        ways = ("", "_reverse")[: self._directions]
        return [f"_l{layer}{way}" for layer in range(self.num_layers) for way in ways]

    @property
    def all_weights(self) -> list[list[Tensor]]:
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    def reset_parameters(self) -> None:
        spread_by_fan(self.hidden_size, *self.parameters())

    def flatten_parameters(self) -> None:
        """Paddle's kernel lays the weights out for cuDNN by itself."""

    def _run(self, x: Tensor, state: Any, lengths: Tensor | None = None) -> Any:
        weights: Any = tuple(
            (
                *own[:2],
                *(own[2:4] if self.bias else (None, None)),
                own[-1] if self.proj_size else None,
            )
            for own in self.all_weights
        )
        if weights[0][0].dtype != x.dtype and not paddle.is_autocast_enabled():
            raise ValueError(f"the input is of {x.dtype} and the weights of {weights[0][0].dtype}")
        dropout = self.dropout if self.training and self.num_layers > 1 else 0.0
        return _recurrence.run(x, state, weights, lengths, self.mode, self._directions, dropout)

    def _initial(self, hx: Any, batch: list[int], like: Tensor) -> tuple[Tensor, ...]:
        widths = [self.proj_size or self.hidden_size] + [self.hidden_size] * (self.mode == "LSTM")
        return _state(hx, [[len(self._all_weights), *batch, width] for width in widths], like)

    def _run_packed(self, input: PackedSequence, hx: Any) -> Any:
        data, batch_sizes, order, unsorting = input
        _check_input(data, (2, 2), self.input_size)
        lengths = sorted_lengths(batch_sizes)
        state = self._initial(hx, [len(lengths)], data)
        state = state if order is None else tuple(paddle.gather(each, order, 1) for each in state)
        placed = paddle.to_tensor(lengths.astype(np.int32), place=data.place)
        output, state = self._run(padded_rows(data, lengths, len(batch_sizes), 0.0), state, placed)
        if unsorting is not None:
            state = tuple(paddle.gather(each, unsorting, 1) for each in state)
        return input._replace(data=packed_rows(output, lengths)), state

    def forward(self, input: Any, hx: Any = None) -> Any:
        if isinstance(input, PackedSequence):
            output, state = self._run_packed(input, hx)
            return output, state if len(state) > 1 else state[0]
        _check_input(input, (2, 3), self.input_size)
        if input.ndim == 2:
            state = tuple(each.unsqueeze(1) for each in self._initial(hx, [], input))
            output, state = self._run(input.unsqueeze(1), state)
            output, state = output.squeeze(1), tuple(each.squeeze(1) for each in state)
        else:
            x = input.transpose([1, 0, 2]) if self.batch_first else input
            output, state = self._run(x, self._initial(hx, [x.shape[1]], x))
            output = output.transpose([1, 0, 2]) if self.batch_first else output
        return output, state if len(state) > 1 else state[0]

    def extra_repr(self) -> str:
        usual = {"bias": True, "batch_first": False, "dropout": 0, "bidirectional": False}
        options = settings(self, proj_size=0, num_layers=1, **usual)
        return listed(self.input_size, self.hidden_size, *options)


class RNN(RNNBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        options = num_layers, bias, batch_first, dropout, bidirectional, 0, device, dtype
        super().__init__(_plain_mode(nonlinearity), input_size, hidden_size, *options)
        self.nonlinearity = nonlinearity


class LSTM(RNNBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        options = num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype
        super().__init__("LSTM", input_size, hidden_size, *options)


class GRU(RNNBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        options = num_layers, bias, batch_first, dropout, bidirectional, 0, device, dtype
        super().__init__("GRU", input_size, hidden_size, *options)


class RNNCellBase(Module):
    _mode: str

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool,
        num_chunks: int,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias
        gates = num_chunks * hidden_size
        for name, shape in zip(
            _KINDS, ([gates, input_size], [gates, hidden_size], [gates], [gates])
        ):
            is_wanted = bias or name.startswith("weight")
            self.register_parameter(
                name, new_parameter(shape, device, dtype) if is_wanted else None
            )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        spread_by_fan(self.hidden_size, *self.parameters())

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        _check_input(input, (1, 2), self.input_size)
        shapes = [[*input.shape[:-1], self.hidden_size]] * (1 + (self._mode == "LSTM"))
        weights = self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh, None
        state = _recurrence.step(input, _state(hx, shapes, input), weights, self._mode)
        return state if len(state) > 1 else state[0]

    def extra_repr(self) -> str:
        return listed(self.input_size, self.hidden_size, *settings(self, bias=True))


class RNNCell(RNNCellBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity, self._mode = nonlinearity, _plain_mode(nonlinearity)

    def extra_repr(self) -> str:
        return listed(super().extra_repr(), *settings(self, nonlinearity="tanh"))


class _GatedCell(RNNCellBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            input_size, hidden_size, bias, _recurrence.GATES[self._mode], device, dtype
        )


class LSTMCell(_GatedCell):
    _mode = "LSTM"


class GRUCell(_GatedCell):
    _mode = "GRU"
