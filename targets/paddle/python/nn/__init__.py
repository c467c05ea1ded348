"""`torch.nn`: modules with PyTorch's protocol, which are also layers of Paddle's."""

from . import attention, common_types, functional, init, modules, twins, utils
from .modules import *  # noqa: F403
from .parameter import Buffer, Parameter, UninitializedParameter

__all__ = [
    "Buffer",
    "Parameter",
    "UninitializedParameter",
    "attention",
    "common_types",
    "functional",
    "init",
    "modules",
    "twins",
    "utils",
]
__all__ += modules.__all__
