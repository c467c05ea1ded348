"""`torch.utils.tensorboard`, over tensorboardX, which writes the same files without PyTorch."""

from __future__ import annotations

import functools
import warnings
from typing import Any

import paddle
from paddle import Tensor

from ._operands import HALVES, Operation, cast


def _as_arrays(value: Any) -> Any:
    if isinstance(value, Tensor):
        return (cast(value, paddle.float32) if value.dtype in HALVES else value).detach().numpy()
    if isinstance(value, dict):
        return {key: _as_arrays(each) for key, each in value.items()}
    return type(value)(map(_as_arrays, value)) if type(value) in (list, tuple) else value


class SummaryWriter:
    def __init__(
        self,
        log_dir: Any = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: int = 120,
        filename_suffix: str = "",
    ) -> None:
        import tensorboardX  # type: ignore[import-untyped]  # Only a program that logs needs it.

        self._writer = tensorboardX.SummaryWriter(
            str(log_dir) if log_dir else None,
            comment,
            purge_step,
            max_queue,
            flush_secs,
            filename_suffix,
        )
        self.log_dir = log_dir or self._writer.logdir

    def __getattr__(self, name: str) -> Operation:
        """The methods that have the same parameters in both."""
        if not name.startswith("add_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return functools.partial(self._add, name)

    def _add(self, method: str, /, *args: Any, **kwargs: Any) -> None:
        getattr(self._writer, method)(*_as_arrays(args), **_as_arrays(kwargs))

    def add_scalar(
        self,
        tag: str,
        scalar_value: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
    ) -> None:
        self._add("add_scalar", tag, scalar_value, global_step, walltime)

    def add_hparams(
        self,
        hparam_dict: dict[str, Any],
        metric_dict: dict[str, Any],
        hparam_domain_discrete: Any = None,
        run_name: str | None = None,
        global_step: int | None = None,
    ) -> None:
        self._add("add_hparams", hparam_dict, metric_dict, run_name, global_step)

    def add_graph(
        self, model: Any, input_to_model: Any = None, *options: Any, **named: Any
    ) -> None:
        warnings.warn("add_graph needs TorchScript, so no graph is written", stacklevel=2)

    def get_logdir(self) -> Any:
        return self.log_dir

    def flush(self) -> None:
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def __enter__(self) -> SummaryWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
