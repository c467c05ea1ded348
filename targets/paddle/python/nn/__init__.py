"""`torch.nn`: modules with PyTorch's protocol, which are also layers of Paddle's."""

from . import aten_forms, attention, common_types, functional, init, modules, utils
from .modules import *  # noqa: F403
from .parameter import Buffer, Parameter, UninitializedParameter

__all__ = [
    "Buffer",
    "Parameter",
    "UninitializedParameter",
    "aten_forms",
    "attention",
    "common_types",
    "functional",
    "init",
    "modules",
    "utils",
]
__all__ += modules.__all__
