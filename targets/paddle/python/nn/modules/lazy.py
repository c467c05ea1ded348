"""Layers that take the number of their input's features from the first call."""

from __future__ import annotations

from typing import Any

from paddle import Tensor

from ..functional._shared import split_shape
from ..module import Module
from ..parameter import UninitializedParameter, is_lazy
from . import conv
from .linear import Linear


class LazyModuleMixin:
    """Once the parameters have their shapes, the layer turns into `cls_to_become`."""

    cls_to_become: Any = None

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._initialize_hook = self.register_forward_pre_hook(_on_first_call, with_kwargs=True)

    def has_uninitialized_params(self: Any) -> bool:
        return any(map(is_lazy, self._parameters.values()))

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no initialize_parameters method")


def _on_first_call(layer: Any, args: Any, kwargs: Any) -> None:
    layer.initialize_parameters(*args, **kwargs)
    if layer.has_uninitialized_params():
        raise RuntimeError(f"{type(layer).__name__} has left a parameter without a shape")
    vars(layer).pop("_initialize_hook").remove()
    layer.__class__ = layer.cls_to_become or type(layer)


class _Lazy(LazyModuleMixin, Module):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for name, each in self._parameters.items():
            if each is not None:
                setattr(self, name, UninitializedParameter(True, each.place, each.dtype))

    def _materialize(self, weights: Any, biases: int) -> None:
        """They may have come from a checkpoint already."""
        if self.has_uninitialized_params():
            for parameter, shape in ((self.weight, weights), (self.bias, [biases])):
                if is_lazy(parameter):
                    parameter.materialize(shape)
            self.reset_parameters()


class LazyLinear(_Lazy, Linear):
    cls_to_become = Linear

    def __init__(
        self, out_features: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(0, out_features, bias, device, dtype)

    def initialize_parameters(self, input: Tensor) -> None:
        self.in_features = input.shape[-1]
        self._materialize((self.out_features, self.in_features), self.out_features)


class _LazyConvNd(_Lazy):
    def initialize_parameters(self, input: Tensor, *args: Any, **kwargs: Any) -> None:
        self.in_channels = split_shape(input, self._rank)[0][-1]
        if self.in_channels % self.groups:
            raise ValueError(f"{self.in_channels} channels cannot form {self.groups} groups")
        first, second = (self.out_channels, self.in_channels)[:: -1 if self.transposed else 1]
        self._materialize((first, second // self.groups, *self.kernel_size), self.out_channels)


class _LazyConvolution(_LazyConvNd):
    def __init__(
        self,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        geometry = kernel_size, stride, padding, dilation
        super().__init__(0, out_channels, *geometry, groups, bias, padding_mode, device, dtype)


class _LazyTransposed(_LazyConvNd):
    def __init__(
        self,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        geometry = kernel_size, stride, padding, output_padding, groups, bias, dilation
        super().__init__(0, out_channels, *geometry, padding_mode, device, dtype)


class LazyConv1d(_LazyConvolution, conv.Conv1d):
    cls_to_become = conv.Conv1d


class LazyConv2d(_LazyConvolution, conv.Conv2d):
    cls_to_become = conv.Conv2d


class LazyConv3d(_LazyConvolution, conv.Conv3d):
    cls_to_become = conv.Conv3d


class LazyConvTranspose1d(_LazyTransposed, conv.ConvTranspose1d):
    cls_to_become = conv.ConvTranspose1d


class LazyConvTranspose2d(_LazyTransposed, conv.ConvTranspose2d):
    cls_to_become = conv.ConvTranspose2d


class LazyConvTranspose3d(_LazyTransposed, conv.ConvTranspose3d):
    cls_to_become = conv.ConvTranspose3d
