"""Where PyTorch keeps `Module`."""

from .._state import _IncompatibleKeys
from ..module import Module

__all__ = ["Module", "_IncompatibleKeys"]
