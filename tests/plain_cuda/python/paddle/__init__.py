"""The Python half of the double in ../../paddle_gpu.h, for the self-test's scenarios on a GPU.

It has what those call, and shares its streams, memory and graphs with the C++ half. Any other name
can be mentioned, and raises if it is called.
"""

import sys
from types import SimpleNamespace

from . import _core, _tensors
from . import device as device
from ._absent import Absent, namespace
from ._tensors import Tensor, dtype


def _ignore(*_):
    """Nothing is compiled here."""


def __getattr__(name):
    return getattr(Absent("paddle"), name)


def is_compiled_with_cuda():
    return True


def is_grad_enabled():
    return True


def get_default_dtype():
    return "float32"


def empty(shape, dtype, device):
    return Tensor(shape, dtype, device)


CPUPlace = _core.Place
base = namespace(
    "paddle.base",
    core=namespace(
        "paddle.base.core",
        Place=_core.Place,
        CUDAStream=_core.CUDAStream,
        XPUStream=type("XPUStream", (), {}),
        CustomDeviceStream=type("CustomDeviceStream", (), {}),
        set_cuda_current_device_id=_core.set_cuda_current_device_id,
        eval_frame_skip_file_prefix=_ignore,
    ),
    framework=namespace("paddle.base.framework", global_var=SimpleNamespace(_dygraph_tracer_=True)),
)
jit = namespace("paddle.jit", not_to_static=_ignore, marker=SimpleNamespace(force_dynamic=_ignore))
sys.modules["paddle.jit"] = jit
pir = namespace("paddle.pir", Value=type("Value", (), {}))
autograd = namespace("paddle.autograd", PyLayer=type("PyLayer", (), {}))
_OPERATORS = "full", "fill_", "assign_out_", "add_", "matmul", "conv2d"
_C_ops = namespace("paddle._C_ops", empty=Tensor, **{n: getattr(_tensors, n) for n in _OPERATORS})
globals().update(dtype.__members__)
