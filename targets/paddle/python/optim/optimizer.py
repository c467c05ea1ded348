"""The base class of optimizers: groups, state, hooks, and checkpoints in PyTorch's layout."""

from __future__ import annotations

import collections
import copy
import functools
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from paddle import Tensor

from .. import autograd, tensors
from .._operands import FLOATS, Operation
from ._paddle_state import in_pytorchs_layout

Group = dict[str, Any]
ParamsT = Iterable[Any]
StateDict = dict[str, Any]


class _Required:
    def __repr__(self) -> str:
        return "<required parameter>"


required = _Required()


class _Hook:
    """A registered function, and the handle that removes it."""

    def __init__(self, among: list[_Hook], function: Operation, prepend: bool = False) -> None:
        self.function, self._among = function, among
        among.insert(0 if prepend else len(among), self)

    def remove(self) -> None:
        if self in self._among:
            self._among.remove(self)

    def __enter__(self) -> _Hook:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


_before_any_step: list[_Hook] = []
_after_any_step: list[_Hook] = []


def register_optimizer_step_pre_hook(hook: Operation) -> _Hook:
    return _Hook(_before_any_step, hook)


def register_optimizer_step_post_hook(hook: Operation) -> _Hook:
    return _Hook(_after_any_step, hook)


def _between_hooks(step: Operation) -> Operation:
    @functools.wraps(step)
    def hooked(self: Optimizer, /, *args: Any, **kwargs: Any) -> Any:
        if type(self).step is not hooked:  # Reached through super(), so the hooks have run.
            return step(self, *args, **kwargs)
        args = (self, *args)
        for hook in (*_before_any_step, *self._hooks_by_event["step"]):
            changed = hook.function(self, args, kwargs)
            if changed is not None:
                if not isinstance(changed, tuple) or len(changed) != 2:
                    raise RuntimeError(f"a hook must return None or (args, kwargs), not {changed}")
                args, kwargs = changed
        self._opt_called = True
        result = step(*args, **kwargs)
        for hook in (*self._hooks_by_event["stepped"], *_after_any_step):
            hook.function(self, args, kwargs)
        return result

    return hooked


class Optimizer:
    _opt_called = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "step" in vars(cls):
            cls.step = _between_hooks(cls.step)  # type: ignore[method-assign]

    def __init__(self, params: ParamsT, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("an optimizer takes a list of tensors or of groups, not one tensor")
        self.defaults = defaults
        self.state: dict[Any, Any] = collections.defaultdict(dict)
        self.param_groups: list[Group] = []
        given = list(params)
        if not given:
            raise ValueError("the optimizer was given no parameter")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    @functools.cached_property
    def _hooks_by_event(self) -> dict[str, list[_Hook]]:
        """Made when needed, since wrappers of other optimizers often skip `__init__`."""
        return collections.defaultdict(list)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("defaults", "state", "param_groups")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for number, group in enumerate(self.param_groups):
            lines += [""] * (number > 0) + [f"Parameter Group {number}"]
            lines += [f"    {key}: {group[key]}" for key in sorted(group) if key != "params"]
        return "\n".join([*lines, ")"])

    def add_param_group(self, param_group: Group) -> None:
        if not isinstance(param_group, dict):
            raise TypeError(f"a group must be a dict, not {type(param_group).__name__}")
        _separate_names(param_group)
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"the group has no {name}, and the optimizer has no default")
        own = set(map(id, param_group["params"]))
        if len(own) < len(param_group["params"]):
            warnings.warn("a group holds one parameter more than once", stacklevel=3)
        for other in self.param_groups:
            if ("param_names" in other) != ("param_names" in param_group):
                raise ValueError("either every group names its parameters, or none does")
            if not own.isdisjoint(map(id, other["params"])):
                raise ValueError("a parameter is in more than one group")
        self.param_groups.append(param_group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define step")

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for parameter in group["params"]:
                if set_to_none:
                    autograd.clear_gradient(parameter)
                elif (gradient := parameter.grad) is not None:
                    gradient.detach().zero_()

    def state_dict(self) -> StateDict:
        for hook in tuple(self._hooks_by_event["save"]):
            hook.function(self)
        numbers: dict[int, int] = {}
        in_order = (each for group in self.param_groups for each in group["params"])
        for number, parameter in enumerate(in_order):
            numbers.setdefault(id(parameter), number)
        state = {
            numbers[id(key)] if isinstance(key, Tensor) else key: value
            for key, value in self.state.items()
        }
        groups = [
            {
                **{key: value for key, value in group.items() if key != "params"},
                "params": [numbers[id(each)] for each in group["params"]],
            }
            for group in self.param_groups
        ]
        return self._passed_through("saved", {"state": state, "param_groups": groups})

    def load_state_dict(self, state_dict: StateDict) -> None:
        state_dict = self._passed_through("load", dict(state_dict))
        if "param_groups" not in state_dict:
            state_dict = in_pytorchs_layout(state_dict, self)
        groups = copy.deepcopy(state_dict["param_groups"])
        saved, own = ([len(each["params"]) for each in all] for all in (groups, self.param_groups))
        if saved != own:
            raise ValueError(f"the saved groups have {saved} parameters, the optimizer's {own}")
        owners: dict[int, Tensor] = {}
        for group, present in zip(groups, self.param_groups):
            owners.update(zip(group["params"], present["params"]))
            group["params"] = present["params"]
            if "param_names" in present:
                group.setdefault("param_names", present["param_names"])
        state: dict[Any, Any] = collections.defaultdict(dict)
        for key, value in state_dict["state"].items():
            state[owners.get(key, key)] = _suited(value, owners[key]) if key in owners else value
        self.__setstate__({"state": state, "param_groups": groups})
        for hook in tuple(self._hooks_by_event["loaded"]):
            hook.function(self)

    def _passed_through(self, event: str, state_dict: StateDict) -> StateDict:
        for hook in tuple(self._hooks_by_event[event]):
            changed = hook.function(self, state_dict)
            state_dict = state_dict if changed is None else changed
        return state_dict

    def register_step_pre_hook(self, hook: Operation) -> _Hook:
        return _Hook(self._hooks_by_event["step"], hook)

    def register_step_post_hook(self, hook: Operation) -> _Hook:
        return _Hook(self._hooks_by_event["stepped"], hook)

    def register_state_dict_pre_hook(self, hook: Operation, prepend: bool = False) -> _Hook:
        return _Hook(self._hooks_by_event["save"], hook, prepend)

    def register_state_dict_post_hook(self, hook: Operation, prepend: bool = False) -> _Hook:
        return _Hook(self._hooks_by_event["saved"], hook, prepend)

    def register_load_state_dict_pre_hook(self, hook: Operation, prepend: bool = False) -> _Hook:
        return _Hook(self._hooks_by_event["load"], hook, prepend)

    def register_load_state_dict_post_hook(self, hook: Operation, prepend: bool = False) -> _Hook:
        return _Hook(self._hooks_by_event["loaded"], hook, prepend)


def _separate_names(group: Group) -> None:
    """Leaves a list of leaf tensors in `params`, and their names, if any, in `param_names`."""
    given = group["params"]
    if isinstance(given, set):
        raise TypeError("parameters must come in a fixed order, which a set does not have")
    given = [given] if isinstance(given, Tensor) else list(given)
    names = [each[0] for each in given if isinstance(each, tuple)]
    if names and len(names) != len(given):
        raise ValueError("either every parameter of a group has a name, or none has")
    group["params"] = [each[1] for each in given] if names else given
    if names:
        group["param_names"] = names
    for parameter in group["params"]:
        if not isinstance(parameter, Tensor):
            raise TypeError(f"only tensors can be optimized, not {type(parameter).__name__}")
        if not parameter.is_leaf:
            raise ValueError("a tensor that was computed from others cannot be optimized")


def _suited(value: Any, parameter: Tensor) -> Any:
    """Saved state, on the parameter's device and of its dtype. The count of steps stays as is."""
    if isinstance(value, Tensor):
        dtype = parameter.dtype if parameter.dtype in FLOATS else None
        return tensors.to(value, parameter.place, dtype)
    if isinstance(value, dict):
        return {k: each if k == "step" else _suited(each, parameter) for k, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_suited(each, parameter) for each in value)
    return value
