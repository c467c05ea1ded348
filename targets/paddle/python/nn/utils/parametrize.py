"""Tensors of a module that are worked out from others whenever they are read."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from ..modules.container import ModuleDict, ModuleList
from ..parameter import Parameter, replace_data


def _inverse(step: Any, value: Any) -> Any:
    with paddle.no_grad():
        return step.right_inverse(value) if hasattr(step, "right_inverse") else value


def _parts(value: Any) -> list[Tensor]:
    return [value] if isinstance(value, Tensor) else list(value)


def _put(module: Any, name: str, value: Tensor, like: Tensor) -> None:
    if isinstance(like, Parameter):
        kept = value if value is like else Parameter(value, not like.stop_gradient)
        module.register_parameter(name, kept)
    else:
        module.register_buffer(name, value)


class ParametrizationList(ModuleList):
    def __init__(self, modules: list[Any], original: Tensor, unsafe: bool = False) -> None:
        super().__init__(modules)
        source = original
        for step in reversed(modules):
            source = _inverse(step, source)
        self.is_tensor, self.ntensors = isinstance(source, Tensor), len(_parts(source))
        if self.is_tensor:  # An optimizer may hold the original already.
            replace_data(original, source.detach())
        for name, part in zip(self._names(), [original] if self.is_tensor else source):
            _put(self, name, part, original)

    def _names(self) -> list[str]:
        return ["original"] if self.is_tensor else [f"original{n}" for n in range(self.ntensors)]

    def forward(self) -> Tensor:
        values = [getattr(self, name) for name in self._names()]
        for step in self:
            values = [step(*values)]
        return values[0]

    def right_inverse(self, value: Any) -> None:
        for step in reversed(self):
            value = _inverse(step, value)
        for name, part in zip(self._names(), _parts(value)):
            replace_data(getattr(self, name), part.detach())


def is_parametrized(module: Any, tensor_name: str | None = None) -> bool:
    found = getattr(module, "parametrizations", None)
    if not isinstance(found, ModuleDict):
        return False
    return len(found) > 0 if tensor_name is None else tensor_name in found


def type_before_parametrizations(module: Any) -> type:
    return type(module).__bases__[0] if is_parametrized(module) else type(module)


def register_parametrization(
    module: Any, tensor_name: str, parametrization: Any, *, unsafe: bool = False
) -> Any:
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        module.parametrizations[tensor_name].append(parametrization)
        return module
    if tensor_name not in module._parameters and tensor_name not in module._buffers:
        raise ValueError(f"the module has no parameter or buffer {tensor_name!r}")
    steps = ParametrizationList([parametrization], getattr(module, tensor_name), unsafe)
    delattr(module, tensor_name)
    if not is_parametrized(module):
        module.__class__ = type(f"Parametrized{type(module).__name__}", (type(module),), {})
        module.parametrizations = ModuleDict()
    module.parametrizations[tensor_name] = steps
    computed = property(
        lambda self: self.parametrizations[tensor_name](),
        lambda self, value: self.parametrizations[tensor_name].right_inverse(value),
    )
    setattr(type(module), tensor_name, computed)
    return module


def remove_parametrizations(module: Any, tensor_name: str, leave_parametrized: bool = True) -> Any:
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"the module's {tensor_name!r} is not parametrized")
    steps = module.parametrizations[tensor_name]
    if not steps.is_tensor and not leave_parametrized:
        raise ValueError("a tensor that is made of several has no original to go back to")
    like = steps.original if steps.is_tensor else steps.original0
    value = steps().detach() if leave_parametrized else like.detach()
    if steps.is_tensor:
        replace_data(like, value)
    del module.parametrizations[tensor_name]
    # Copies of the module share its class, so that is replaced and not changed.
    kind = type(module)
    if is_parametrized(module):
        kept = {name: vars(kind)[name] for name in module.parametrizations}
        module.__class__ = type(kind.__name__, kind.__bases__, kept)
    else:
        del module.parametrizations
        module.__class__ = kind.__base__
    _put(module, tensor_name, like if steps.is_tensor else value, like)
    return module
