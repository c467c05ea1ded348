"""What the recorder hooks in PyTorch itself, once that is imported."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import torch

from ..calls import ELEMENTWISE, FRAMEWORK, OPERATOR, Name
from ..settings import Settings
from .effects import EFFECTS
from .journal import Journal
from .recorder import Recorder
from .wrappers import Function, Wrappers


def attach(wrappers: Wrappers, settings: Settings, journal: bool) -> None:
    recorder = Recorder(wrappers, settings, Journal(settings.folder) if journal else None)
    _name_layers_and_functions(wrappers)
    _hook_autograd_functions(wrappers, recorder)
    _hook_operators(wrappers, recorder)
    EFFECTS.watch()
    wrappers.recorder = recorder


def _name_layers_and_functions(wrappers: Wrappers) -> None:
    """Those that a function of the project may be given as arguments."""
    for key, layer in vars(torch.nn).items():
        if isinstance(layer, type) and issubclass(layer, torch.nn.Module) and key != "Module":
            wrappers.remember(layer, Name(FRAMEWORK, "torch", f"nn.{key}"))
            wrappers.watch_construction(layer)
    for key, function in vars(torch.nn.functional).items():
        if key.islower() and not key.startswith("_") and callable(function):
            wrappers.remember(function, Name(FRAMEWORK, "torch", f"nn.functional.{key}"))
    for key in ELEMENTWISE:
        wrappers.remember(getattr(torch, key), Name(FRAMEWORK, "torch", key))


def _hook_autograd_functions(wrappers: Wrappers, recorder: Recorder) -> None:
    plain_apply = vars(torch.autograd.Function)["apply"].__func__

    @functools.wraps(plain_apply)
    def apply(kind: type, /, *args: Any, **kwargs: Any) -> Any:
        function = wrappers.autograd_functions.get(kind)
        if function is None:
            return plain_apply(kind, *args, **kwargs)
        return recorder.call(function, functools.partial(plain_apply, kind), args, kwargs)

    torch.autograd.Function.apply = classmethod(apply)  # type: ignore[method-assign, assignment]


def _hook_operators(wrappers: Wrappers, recorder: Recorder) -> None:
    """An operator is the project's if PyTorch does not come with it, and the project calls it."""
    built_in = {name.partition("::")[0] for name in torch._C._dispatch_get_all_op_names()}
    built_in |= {"prim", "prims"}

    @functools.cache
    def function_for(qualified: str, file: str) -> Function | None:
        namespace, _, path = qualified.partition("::")
        name = Name(OPERATOR, namespace, path, file)
        return None if namespace in built_in or wrappers.is_skipped(name) else Function(name)

    def hook(kind: Any, name_of: Callable[[Any], str]) -> None:
        plain_call = kind.__call__

        def call(operator: Any, /, *args: Any, **kwargs: Any) -> Any:
            file = _calling_file(sys._getframe(1), wrappers)
            function = None if file is None else function_for(name_of(operator), file)
            if function is None:
                return plain_call(operator, *args, **kwargs)
            return recorder.call(function, functools.partial(plain_call, operator), args, kwargs)

        kind.__call__ = call

    hook(torch._ops.OpOverloadPacket, lambda operator: operator._qualified_op_name)
    hook(torch._ops.OpOverload, lambda operator: operator.name())


def _calling_file(frame: FrameType, wrappers: Wrappers) -> str | None:
    """None unless it is the project's. For `python -c`, and a replay, it has no name."""
    if frame.f_code.co_filename.endswith("_library/custom_ops.py") and frame.f_back:
        frame = frame.f_back
    file = frame.f_code.co_filename
    return "" if file in ("<string>", "<stdin>") else wrappers.relative(file)
