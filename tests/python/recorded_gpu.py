"""Runs a module of examples as if Paddle had two GPUs, and prints what each asks of Paddle.

No GPU build of Paddle runs here, so its device functions are replaced. Each replacement accepts
only what the real one's signature does.
"""

import inspect
import itertools
import json
import runpy
import sys
from collections import UserDict
from types import SimpleNamespace

import paddle
from paddle.device.cuda import graphs

calls = []
state = SimpleNamespace()


class Handle:
    """In place of Paddle's core.CUDAStream."""

    def __init__(self, number):
        self.cuda_stream = number

    def wait_event(self, event):
        calls.append(f"wait_event({self.cuda_stream})")

    def wait_stream(self, other):
        calls.append(f"{self.cuda_stream} waits for {other.cuda_stream}")


class Flags(UserDict):
    """The GPU build has more of them."""

    def __init__(self, real):
        self.data = real

    def is_public(self, name):
        return "deterministic" in name or self.data.is_public(name)


def shown(value):
    return f"stream {value.stream_base.cuda_stream}" if hasattr(value, "stream_base") else value


def record(owner, name, effect=lambda *_, **__: None, *, is_listed=True):
    signature = inspect.signature(getattr(owner, name))
    label = owner.__name__ if name == "__init__" else name

    def replacement(*args, **kwargs):
        given = signature.bind(*args, **kwargs).arguments
        if is_listed:
            texts = [f"{key}={shown(value)}" for key, value in given.items() if key != "self"]
            calls.append(f"{label}({', '.join(texts)})")
        return effect(*args, **kwargs)

    setattr(owner, name, replacement)


def stream_with(number):
    stream = object.__new__(paddle.device.Stream)
    stream.stream_base = Handle(number)
    return stream


def install():
    device = paddle.device
    paddle.base.core.CUDAStream = Handle
    paddle.base.core.set_cuda_current_device_id = lambda index: vars(state).update(launching=index)
    for owner, name, effect in [
        (paddle, "is_compiled_with_cuda", lambda: True),
        (device.cuda, "device_count", lambda: 2),
        (device, "get_device", lambda: state.device),
        (device, "is_current_stream_capturing", lambda: False),
        (device, "device_to_place", lambda name: name),
        (device, "current_stream", lambda name: stream_with(state.streams[name])),
    ]:
        record(owner, name, effect, is_listed=False)
    record(device, "set_device", lambda name: setattr(state, "device", name))
    record(device, "set_stream", lambda s: state.streams.update({state.device: s.cuda_stream}))
    record(device, "get_stream_from_external", lambda pointer, name: stream_with(pointer))
    record(
        device.Stream, "__init__", lambda s, **_: setattr(s, "stream_base", Handle(next(state.new)))
    )
    record(device.Event, "__init__", lambda event, *_: setattr(event, "event_base", None))
    record(device.Event, "query", lambda event: True)
    record(device.cuda, "get_device_properties", lambda n: SimpleNamespace(major=7 + n, minor=0))
    record(paddle.cuda, "mem_get_info", lambda n: (1, 2))
    for name in ("memory_allocated", "memory_reserved"):
        record(device.cuda, name, lambda n: 512)
        record(device.cuda, f"max_{name}", lambda n: 1024)
        record(device.cuda, f"reset_max_{name}")
    for owner, names in [
        (paddle, ["set_flags"]),
        (device, ["synchronize"]),
        (device.cuda, ["empty_cache"]),
        (device.Event, ["record"]),
        (paddle.cuda.nvtx, ["range_push", "range_pop"]),
        (graphs.CUDAGraph, ["__init__", "capture_begin", "capture_end", "replay"]),
    ]:
        for name in names:
            record(owner, name)

    def copy_to(tensor, place, blocking):
        calls.append(f"_copy_to({place}, blocking={blocking})")
        return tensor.clone()

    def eye(rows, columns, dtype, place):
        calls.append(f"eye({place})")
        return paddle.ones([rows, columns], dtype)

    def full(shape, value, dtype, place, real=paddle._C_ops.full):
        return real(shape, value, dtype, paddle.CPUPlace())

    paddle._C_ops.full = full
    paddle.Tensor._copy_to, paddle._C_ops.eye = copy_to, eye
    flags = paddle.base.core.globals()
    paddle.base.core.globals = lambda: Flags(flags)


class OnGpu(paddle.Tensor):
    place = SimpleNamespace(is_gpu_place=lambda: True)


def main(module):
    install()
    outcomes = {}
    for name, example in runpy.run_path(module).items():
        if name.startswith("example_"):
            vars(state).update(device="gpu:0", streams={"gpu:0": 100, "gpu:1": 101})
            state.new, state.launching, evaluated = itertools.count(1), 0, []
            sys.modules["opferry_runtime._gpu_streams"]._stream_pools.clear()
            calls.clear()

            def once(value, evaluated=evaluated):
                evaluated.append(value)
                return value

            try:
                value = example(paddle.ones([2]), once, OnGpu)
            except Exception as error:
                value = f"{type(error).__name__}: {error}"
            # Paddle's set_device alone leaves CUDA on the GPU where it was.
            if state.device != f"gpu:{state.launching}":
                value = f"Paddle is on {state.device}, but CUDA launches on {state.launching}"
            outcomes[name] = {"calls": list(calls), "value": value, "evaluated": len(evaluated)}
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(sys.argv[1])
