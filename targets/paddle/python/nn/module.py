"""`torch.nn.Module`, as one of Paddle's layers."""

from __future__ import annotations

import functools
import textwrap
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import paddle
from paddle import Tensor
from paddle.base.dygraph.base import _convert_into_variable, in_to_static_mode
from paddle.nn import Layer

from .. import _graph, autograd, devices, tensors
from .._operands import FLOATS, Operation, cast, is_differentiable
from . import _hooks, _state
from ._hooks import RemovableHandle, register
from .parameter import Buffer, NativeParameter, replace_data

Self = TypeVar("Self", bound="Module")

_STORES = ("_parameters", "_sub_layers", "_buffers")
_HOOK_TABLES = (
    "_backward_hooks",
    "_backward_pre_hooks",
    "_state_dict_pre_hooks",
    "_state_dict_post_hooks",
    "_load_state_dict_pre_hooks",
    "_load_state_dict_post_hooks",
)
# Names that PyTorch's modules are free to use for a child, and Layer has for a method.
_PADDLES_METHODS = frozenset(
    ("astype", "backward", "create_tensor", "float16", "full", "full_name", "sublayers")
)


class Module(Layer):  # type: ignore[misc]
    _version = 1
    call_super_init = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _graph.rewriting.serve_module_of(cls)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"{type(self).__name__}.__init__() takes no arguments")
        # Layer's constructor assigns through __setattr__, which a subclass may have taken over.
        self.__dict__.update(vars(Layer(type(self).__name__.lower())))
        self.__dict__.update({name: OrderedDict() for name in _HOOK_TABLES})
        if self.call_super_init:
            super(Layer, self).__init__(*args, **kwargs)

    def forward(self, *input: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no forward method")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        own = self.__dict__
        if own["_backward_hooks"] or own["_backward_pre_hooks"]:
            return _hooks.call_with_backward_hooks(self, self._dygraph_call_func, args, kwargs)
        if own["_forward_pre_hooks"] or own["_forward_post_hooks"]:
            return self._dygraph_call_func(*args, **kwargs)
        if _graph.mode._dygraph_tracer_ is None and "forward" not in own:
            return _graph.rewritten(self.forward)(*args, **kwargs)  # As when a lambda calls it.
        return self.forward(*args, **kwargs)

    # Attributes.

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        if "_buffers" in own:
            if name in own["_sub_layers"]:
                return own["_sub_layers"][name]
            store = own["_parameters"] if name in own["_parameters"] else own["_buffers"]
            if name in store:
                return _convert_into_variable(store[name]) if in_to_static_mode() else store[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if isinstance(value, NativeParameter):
            self._forget(name, but="_parameters")
            self.register_parameter(name, value)
        elif name in own.get("_parameters", ()):
            self.register_parameter(name, value)
        elif isinstance(value, Layer):
            self._forget(name, but="_sub_layers")
            self._keep("_sub_layers", name, value)
        elif name in own.get("_sub_layers", ()):
            self.add_module(name, value)
        elif isinstance(value, Buffer):
            self.register_buffer(name, value, value.persistent)  # type: ignore[attr-defined]
        elif name not in own.get("_buffers", ()):
            object.__setattr__(self, name, value)
        elif isinstance(value, paddle.pir.Value):
            from .._graph import views

            views.refuse_saved_state(f"the assignment to {name} cannot be exported: ")
            super().__setattr__(name, value)
        else:
            self.register_buffer(name, value, name not in self._non_persistent_buffers_set)

    def __delattr__(self, name: str) -> None:
        if any(name in vars(self).get(store, ()) for store in _STORES):
            self._forget(name)
        else:
            object.__delattr__(self, name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_modules" in state:  # PyTorch pickled it.
            Module.__init__(self)
            state = {name: each for name, each in state.items() if not name.endswith("_hooks")}
            self._modules = state.pop("_modules")
            self._non_persistent_buffers_set = state.pop("_non_persistent_buffers_set", set())
        self.__dict__.update(state)

    def _forget(self, name: str, but: str = "") -> None:
        own = self.__dict__
        if "_buffers" not in own:
            raise AttributeError(f"call Module.__init__() before assigning {name!r}")
        for store in (own, *(own[each] for each in _STORES if each != but)):
            store.pop(name, None)
        own["_non_persistable_buffer_names_set"].discard(name)

    def _keep(self, store: str, name: str, value: Any) -> None:
        vars(self)[store][name] = value
        if name in _PADDLES_METHODS:
            self.__dict__[name] = value

    def _register(self, store: str, kind: type, name: str, value: Any) -> None:
        if store not in vars(self):
            raise AttributeError(f"call Module.__init__() before registering {name!r}")
        if not isinstance(name, str):
            raise TypeError(f"a name is a string, not {type(name).__name__}")
        if value is not None and not isinstance(value, kind):
            wanted = {"_parameters": "Parameter", "_sub_layers": "Module"}.get(store, "tensor")
            raise TypeError(f"{name!r} takes a {wanted} or None, not {type(value).__name__}")
        if not name or "." in name:
            raise KeyError(f"the name {name!r} is empty or has a dot")
        if name not in vars(self)[store] and name not in _PADDLES_METHODS and hasattr(self, name):
            raise KeyError(f"the module has an attribute {name!r} already")
        self._keep(store, name, value)

    def register_parameter(self, name: str, param: Any) -> None:
        self._register("_parameters", NativeParameter, name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        self._register("_buffers", Tensor, name, tensor)
        passing = self._non_persistent_buffers_set
        (passing.discard if persistent else passing.add)(name)

    def add_module(self, name: str, module: Any) -> None:
        self._register("_sub_layers", Layer, name, module)

    def register_module(self, name: str, module: Any) -> None:
        self.add_module(name, module)

    def get_submodule(self, target: str) -> Any:
        return self.get_sublayer(target)

    def set_submodule(self, target: str, module: Any, strict: bool = False) -> None:
        self.set_sublayer(target, module, strict)

    def get_parameter(self, target: str) -> Any:
        found = super().get_parameter(target)
        if not isinstance(found, NativeParameter):
            raise AttributeError(f"{target!r} is not a parameter")
        return found

    # The tree. Paddle's own code says `include_sublayers` for `recurse`.

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        memo = set() if memo is None else memo
        if self in memo:
            return
        if remove_duplicate:
            memo.add(self)
        yield prefix, self
        for name, child in self._sub_layers.items():
            if child is not None:
                yield from child.named_modules(memo, _dotted(prefix, name), remove_duplicate)

    def _named_tensors(
        self, store: str, prefix: str, recurse: bool, remove_duplicate: bool
    ) -> Iterator[tuple[str, Tensor]]:
        seen = set()
        owners = self.named_modules(None, prefix, remove_duplicate) if recurse else [(prefix, self)]
        for path, owner in owners:
            for name, tensor in list(vars(owner)[store].items()):
                if tensor is not None and not (remove_duplicate and id(tensor) in seen):
                    seen.add(id(tensor))
                    yield _dotted(path, name), tensor

    def named_parameters(
        self,
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
        *,
        include_sublayers: bool = True,
    ) -> Iterator[tuple[str, Tensor]]:
        recurse = recurse and include_sublayers
        return self._named_tensors("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(
        self,
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
        *,
        include_sublayers: bool = True,
    ) -> Iterator[tuple[str, Tensor]]:
        recurse = recurse and include_sublayers
        return self._named_tensors("_buffers", prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True, *, include_sublayers: bool = True) -> Iterator[Any]:
        return (each for _, each in self.named_parameters(recurse=recurse and include_sublayers))

    def buffers(self, recurse: bool = True, *, include_sublayers: bool = True) -> Iterator[Any]:
        return (each for _, each in self.named_buffers(recurse=recurse and include_sublayers))

    def train(self: Self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ValueError(f"the mode is True or False, not {mode!r}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self: Self) -> Self:
        return self.train(False)

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            if set_to_none:
                autograd.clear_gradient(parameter)
            elif parameter.grad is not None:
                parameter.grad.detach().zero_()

    # Devices and dtypes.

    def _apply(self: Self, fn: Operation, recurse: Any = True, *paddles: Any) -> Self:
        if paddles:  # A parent of Paddle's passes a device, a dtype and more.
            super()._apply(fn, recurse, *paddles)
        else:
            _transform(self, fn, recurse)
        return self

    def to(self: Self, *args: Any, **kwargs: Any) -> Self:
        wanted = _destination(*args, **kwargs)
        device, dtype = wanted["device"], wanted["dtype"]
        if dtype is not None and not is_differentiable(dtype):
            raise TypeError(f"a module can be cast to a floating or complex type, not to {dtype}")

        def convert(tensor: Tensor) -> Any:
            own = dtype if is_differentiable(tensor.dtype) else None
            return tensors.to(tensor, device=device, dtype=own)

        return self._apply(convert)

    def to_empty(self: Self, *, device: Any, recurse: bool = True) -> Self:
        place = None if device is None else devices.place_of(device)
        return self._apply(
            lambda each: paddle.empty(each.shape, each.dtype, device=place or each.place), recurse
        )

    def cuda(self: Self, device: Any = None) -> Self:
        return self._apply(lambda each: tensors.cuda(each, device))

    def cpu(self: Self) -> Self:
        return self._apply(tensors.cpu)

    def type(self: Self, dst_type: Any) -> Self:
        return self._apply(lambda each: tensors.type(each, dst_type))

    def float(self: Self) -> Self:
        return self._apply(functools.partial(_cast_real, paddle.float32))

    def double(self: Self) -> Self:
        return self._apply(functools.partial(_cast_real, paddle.float64))

    def half(self: Self) -> Self:
        return self._apply(functools.partial(_cast_real, paddle.float16))

    def bfloat16(self: Self) -> Self:
        return self._apply(functools.partial(_cast_real, paddle.bfloat16))

    def compile(self, *args: Any, **kwargs: Any) -> None:
        warnings.warn("converted modules are not compiled: they run eagerly", stacklevel=2)

    # Hooks.

    @property
    def _forward_hooks(self) -> Any:
        return self._forward_post_hooks

    @_forward_hooks.setter
    def _forward_hooks(self, hooks: Any) -> None:
        self._forward_post_hooks = hooks

    def register_forward_pre_hook(
        self, hook: Operation, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        flags = [self._forward_pre_hooks_with_kwargs_flag] * with_kwargs
        return register(self._forward_pre_hooks, hook, prepend, flags)

    def register_forward_hook(
        self,
        hook: Operation,
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> RemovableHandle:
        flags = [self._forward_post_hooks_with_kwargs_flag] * with_kwargs
        flags += [self._forward_post_hooks_always_called] * always_call
        return register(self._forward_post_hooks, hook, prepend, flags)

    def register_full_backward_hook(self, hook: Operation, prepend: bool = False) -> Any:
        return register(self._backward_hooks, hook, prepend)

    def register_backward_hook(self, hook: Operation) -> Any:
        return register(self._backward_hooks, hook)

    def register_full_backward_pre_hook(self, hook: Operation, prepend: bool = False) -> Any:
        return register(self._backward_pre_hooks, hook, prepend)

    def register_state_dict_pre_hook(self, hook: Operation) -> RemovableHandle:
        return register(self._state_dict_pre_hooks, hook)

    def register_state_dict_post_hook(self, hook: Operation) -> RemovableHandle:
        return register(self._state_dict_post_hooks, hook)

    _register_state_dict_hook = register_state_dict_post_hook

    def register_load_state_dict_pre_hook(self, hook: Operation) -> Any:
        return self._register_load_state_dict_pre_hook(hook, with_module=True)

    def _register_load_state_dict_pre_hook(self, hook: Operation, with_module: bool = False) -> Any:
        bound = functools.partial(hook, self) if with_module else hook
        return register(self._load_state_dict_pre_hooks, bound)

    def register_load_state_dict_post_hook(self, hook: Operation) -> RemovableHandle:
        return register(self._load_state_dict_post_hooks, hook)

    # State.

    def _has_extra_state(self) -> bool:
        return type(self).get_extra_state is not Layer.get_extra_state

    def state_dict(
        self, destination: Any = None, prefix: str = "", keep_vars: bool = False, **paddles: Any
    ) -> Any:
        if paddles:
            return super().state_dict(destination, **paddles)
        if destination is None:
            destination = OrderedDict()
            destination._metadata = OrderedDict()
        metadata = {"version": self._version}
        getattr(destination, "_metadata", {})[prefix[:-1]] = metadata
        for hook in self._state_dict_pre_hooks.values():
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._sub_layers.items():
            if child is not None:
                child.state_dict(
                    destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars
                )
        for hook in self._state_dict_post_hooks.values():
            changed = hook(self, destination, prefix, metadata)
            destination = destination if changed is None else changed
        return destination

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        for name, tensor in _state.own_tensors(self).items():
            destination[prefix + name] = tensor if keep_vars else tensor.detach()
        if self._has_extra_state():
            destination[prefix + _state.EXTRA_STATE] = self.get_extra_state()

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        return _state.load_tree(self, state_dict, strict, assign)

    def _load_from_state_dict(
        self,
        state_dict: Any,
        prefix: str,
        local_metadata: Any,
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        given = state_dict, prefix, local_metadata, strict
        reports = missing_keys, unexpected_keys, error_msgs
        for hook in self._load_state_dict_pre_hooks.values():
            hook(*given, *reports)
        extra = (_state.EXTRA_STATE,) * hasattr(type(self), "set_extra_state")
        _state.load_own(self, *given, *reports, extra)
        for key in (prefix + name for name in extra):
            if key in state_dict:
                self.set_extra_state(state_dict[key])
            elif strict:
                missing_keys.append(key)

    # Printing.

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._sub_layers.items()]

    def __repr__(self) -> str:
        own, children = self.extra_repr().splitlines(), self._child_lines()
        body = "\n".join(own + children)
        if children or len(own) > 1:
            body = f"\n{textwrap.indent(body, '  ')}\n"
        return f"{self._get_name()}({body})"


def _dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _cast_real(dtype: Any, tensor: Tensor) -> Tensor:
    return cast(tensor, dtype) if tensor.dtype in FLOATS else tensor


def _destination(
    device: Any = None,
    dtype: Any = None,
    non_blocking: bool = False,
    *,
    tensor: Tensor | None = None,
    memory_format: Any = None,
    blocking: bool | None = None,
) -> dict[str, Any]:
    """Of `to`, whose first argument is a device, a dtype or a tensor that has both."""
    tensor = device if isinstance(device, Tensor) else tensor
    if tensor is not None:
        device, dtype = tensor.place, tensor.dtype
    elif isinstance(device, paddle.dtype):
        device, dtype = None, device
    return {"device": device, "dtype": getattr(paddle, dtype) if isinstance(dtype, str) else dtype}


def _transform_parameter(parameter: Tensor, change: Callable[[Tensor], Tensor]) -> None:
    data, gradient = parameter.detach(), parameter.grad
    if (changed := change(data)) is not data:
        replace_data(parameter, changed)
        if gradient is not None:  # That object is not the one which the parameter holds.
            changed = change(gradient.detach())
            gradient.get_tensor()._share_data_with(changed.get_tensor())


def _transform(layer: Any, change: Callable[[Tensor], Tensor], recurse: bool) -> None:
    """Parameters stay the objects that they were, since optimizers hold them."""
    for child in layer.children() if recurse else ():
        if isinstance(child, Module):
            child._apply(change)
        else:
            _transform(child, change, recurse)
    with paddle.no_grad():
        for parameter in layer._parameters.values():
            if parameter is not None:
                _transform_parameter(parameter, change)
    for name, buffer in layer._buffers.items():
        if buffer is not None:
            setattr(layer, name, change(buffer))
