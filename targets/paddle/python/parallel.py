"""`torch.nn.parallel`: models whose copies share the work of a batch."""

from __future__ import annotations

import collections
import contextlib
import functools
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import paddle
from paddle import Tensor, _C_ops
from paddle.base import core

from . import devices, distributed, nn, tensors
from ._operands import count, requires_grad
from ._writing import same_memory, write


def _moved(value: Any, device: Any) -> Any:
    if isinstance(value, Tensor):
        return tensors.to(value, device)
    if type(value) is dict:
        return {key: _moved(each, device) for key, each in value.items()}
    if not isinstance(value, (list, tuple)):
        return value
    parts = [_moved(each, device) for each in value]
    return type(value)(*parts) if hasattr(value, "_fields") else type(value)(parts)


class DataParallel(nn.Module):
    """The whole batch runs on the first of the GPUs."""

    def __init__(
        self,
        module: Any,
        device_ids: Sequence[Any] | None = None,
        output_device: Any = None,
        dim: int = 0,
    ) -> None:
        super().__init__()
        gpus = core.get_cuda_device_count() if paddle.is_compiled_with_cuda() else 0
        chosen = range(gpus) if device_ids is None or not gpus else device_ids
        self.module, self.dim, self.device_ids = module, dim, list(map(devices.cuda_index, chosen))
        if self.device_ids:
            self.output_device = self.device_ids[0] if output_device is None else output_device
            tensors.to(module, self.device_ids[0])

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if not self.device_ids:
            return self.module(*inputs, **kwargs)
        inputs, kwargs = _moved((inputs, kwargs), self.device_ids[0])
        return _moved(self.module(*inputs, **kwargs), self.output_device)


def _buckets(members: Iterable[Tensor], megabytes: float) -> Iterator[list[Tensor]]:
    """Tensors that can travel as one."""
    filling: dict[Any, list[Tensor]] = collections.defaultdict(list)
    sizes: collections.Counter[Any] = collections.Counter()
    for tensor in members:
        kind = tensor.dtype, str(tensor.place)
        filling[kind].append(tensor)
        sizes[kind] += count(tensor) * tensor.element_size()
        if sizes[kind] >= megabytes * 2**20:
            del sizes[kind]
            yield filling.pop(kind)
    yield from filling.values()


def _joined(parts: Iterable[Tensor]) -> Tensor:
    return _C_ops.concat([_C_ops.reshape(each.detach(), [-1]) for each in parts], 0)


def _parted(whole: Tensor, like: Sequence[Tensor]) -> Iterator[Tensor]:
    end = 0
    for each in like:
        start, end = end, end + count(each)
        yield _C_ops.reshape(whole[start:end], each.shape)


def _on_gradient(model: weakref.ref[DistributedDataParallel]) -> None:
    """Paddle cannot remove this hook, so it must not keep the model alive."""
    if (alive := model()) is not None and alive._is_sync_due and not alive._is_sync_queued:
        alive._is_sync_queued = True
        core.eager._add_backward_final_hook(alive._average_gradients)


class DistributedDataParallel(nn.Module):
    """Gradients are averaged when a backward pass ends, so any parameter may go unused."""

    def __init__(
        self,
        module: Any,
        device_ids: Sequence[Any] | None = None,
        output_device: Any = None,
        dim: int = 0,
        broadcast_buffers: bool = True,
        init_sync: bool = True,
        process_group: Any = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        check_reduction: bool = False,
        gradient_as_bucket_view: bool = False,
        static_graph: bool = False,
    ) -> None:
        super().__init__()
        self.module, self.dim, self.broadcast_buffers = module, dim, broadcast_buffers
        self.process_group = process_group or distributed._get_default_group()
        self.find_unused_parameters, self.static_graph = find_unused_parameters, static_graph
        self.require_backward_grad_sync = self.require_forward_param_sync = True
        self._megabytes, self._is_sync_due, self._is_sync_queued = bucket_cap_mb or 25, False, False
        self._trained = [
            each for each in module.parameters() if requires_grad(each) and count(each)
        ]
        if not self._trained:
            raise RuntimeError("none of the module's parameters requires a gradient")
        self.device = devices.device(self._trained[0].place)
        if device_ids and (len(device_ids) > 1 or self.device.type == "cpu"):
            raise ValueError("device_ids names the one GPU that the module is on, or is None")
        self.device_ids = [devices.cuda_index(device_ids[0])] if device_ids else None
        self.output_device = (
            device_ids[0] if device_ids and output_device is None else output_device
        )
        if init_sync:
            self._check_same_shapes()
            self._take_from_first(
                [*module.parameters(), *(module.buffers() if broadcast_buffers else ())]
            )
        self._watch_gradients()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._watch_gradients()

    def _watch_gradients(self) -> None:
        for parameter in self._trained:
            parameter._register_backward_hook(functools.partial(_on_gradient, weakref.ref(self)))

    def _check_same_shapes(self) -> None:
        shapes: list[Any] = [None] * self.process_group.size()
        own = [tuple(each.shape) for each in self._trained]
        distributed.all_gather_object(shapes, own, self.process_group)
        if any(each != own for each in shapes):
            raise RuntimeError("the ranks' models differ in the number or shapes of parameters")

    def _take_from_first(self, members: Iterable[Tensor]) -> None:
        for bucket in _buckets(filter(count, members), self._megabytes):
            whole = _joined(bucket)
            distributed.broadcast(whole, group=self.process_group, group_src=0)
            for target, value in zip(bucket, _parted(whole, bucket)):
                write(same_memory(target), value)  # An earlier pass's graph may still hold it.

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self.broadcast_buffers and self.require_forward_param_sync:
            self._take_from_first(self.module.buffers())
        self.require_forward_param_sync = (
            paddle.is_grad_enabled() and self.require_backward_grad_sync
        )
        if paddle.is_grad_enabled():
            self._is_sync_due, self._is_sync_queued = self.require_backward_grad_sync, False
        if self.device_ids:
            inputs, kwargs = _moved((inputs, kwargs), self.device_ids[0])
        return self.module(*inputs, **kwargs)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        earlier, self.require_backward_grad_sync = self.require_backward_grad_sync, False
        try:
            yield
        finally:
            self.require_backward_grad_sync = earlier

    def _average_gradients(self) -> None:
        self._is_sync_queued = False
        with paddle.no_grad():
            for bucket in _buckets(self._trained, self._megabytes):
                self._average(bucket)

    def _average(self, parameters: list[Tensor]) -> None:
        """A flag for each travels along, since one that no rank used must get no gradient."""
        own = [each.grad for each in parameters]
        used = tensors.new_tensor(parameters[0], [each is not None for each in own])
        filled = (paddle.zeros_like(p) if g is None else g for p, g in zip(parameters, own))
        whole = _joined([*filled, used])
        distributed.all_reduce(whole, distributed.ReduceOp.AVG, self.process_group)
        *means, shares = _parted(whole, [*parameters, used])
        for index, (parameter, gradient, mean) in enumerate(zip(parameters, own, means)):
            if gradient is not None:
                write(gradient, mean)
            elif shares[index].item():
                parameter.grad = mean.clone()
