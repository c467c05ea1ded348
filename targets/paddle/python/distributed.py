"""What layers and training scripts use of `torch.distributed`, and Paddle's own lacks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import paddle
from paddle import Tensor

from ._operands import dense
from ._writing import write


class _Groups:
    @property
    def WORLD(self) -> Any:
        """None until there are several processes."""
        return paddle.distributed.get_group() if paddle.distributed.is_initialized() else None


group = _Groups()


class _Finished:
    """The work of an asynchronous call, which has been done at once."""

    def wait(self, timeout: object = None) -> bool:
        return True

    def is_completed(self) -> bool:
        return True


def all_gather(
    tensor_list: Sequence[Tensor], tensor: Tensor, group: Any = None, async_op: bool = False
) -> _Finished | None:
    """Writes into the tensors of the list, which are often views of one."""
    ranks = paddle.distributed.get_world_size(group)
    if len(tensor_list) != ranks:
        raise RuntimeError(f"all_gather was given {len(tensor_list)} tensors for {ranks} ranks")
    with paddle.no_grad():
        gathered = [tensor] if ranks == 1 else []
        if ranks > 1:
            paddle.distributed.all_gather(gathered, dense(tensor).reshape([-1]), group)
        for target, value in zip(tensor_list, gathered):
            write(target, value.reshape(target.shape))
    return _Finished() if async_op else None


class DistributedDataParallel(paddle.nn.Layer):  # type: ignore[misc]
    """Paddle's DataParallel, with the layer in `module`, where scripts and checkpoints look."""

    def __init__(
        self,
        module: Any,
        device_ids: Sequence[Any] | None = None,
        output_device: Any = None,
        *,
        broadcast_buffers: bool = True,
        process_group: Any = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        gradient_as_bucket_view: bool = False,
        static_graph: bool = False,
    ) -> None:
        super().__init__()
        self.module = module
        parallel = paddle.DataParallel(
            module,
            comm_buffer_size=bucket_cap_mb or 25,
            find_unused_parameters=find_unused_parameters or static_graph,
            group=process_group,
        )
        # Not a sublayer, or each parameter would have two names.
        object.__setattr__(self, "_parallel", parallel)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._parallel(*args, **kwargs)

    def no_sync(self) -> AbstractContextManager[None]:
        manager: AbstractContextManager[None] = self._parallel.no_sync()
        return manager
