"""Saving a module's state and loading it. Paddle's own layers may be anywhere in the tree."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

import paddle
from paddle import Tensor

from .. import tensors
from .._writing import write
from .parameter import Parameter, is_lazy


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if self.missing_keys or self.unexpected_keys:
            missing, unexpected = self
            return f"_IncompatibleKeys(missing_keys={missing}, unexpected_keys={unexpected})"
        return "<All keys matched successfully>"


EXTRA_STATE = "_extra_state"


def own_tensors(layer: Any) -> dict[str, Tensor]:
    """The parameters and persistent buffers, without those of the children."""
    passing = layer._non_persistable_buffer_names_set
    both = {**layer._parameters, **layer._buffers}
    return {name: each for name, each in both.items() if each is not None and name not in passing}


def load_tensor(layer: Any, name: str, saved: Any, assign: bool) -> str | None:
    """Returns what is wrong with `saved`, if anything is."""
    current = layer._parameters[name] if name in layer._parameters else layer._buffers[name]
    if not isinstance(saved, Tensor):
        return f"expected a tensor, but the checkpoint has {type(saved).__name__}"
    if is_lazy(current):
        current.materialize(saved.shape)
    if current.ndim == 0 and list(saved.shape) == [1]:  # PyTorch before 0.4 had no 0-d tensors.
        saved = saved.reshape([])
    if saved.shape != current.shape:
        return f"the checkpoint has shape {tuple(saved.shape)}, the model {tuple(current.shape)}"
    if not assign:
        with paddle.no_grad():
            write(current, tensors.to(saved.detach(), current.place))
    elif isinstance(current, Parameter):
        adopted = saved if isinstance(saved, Parameter) else Parameter(saved, False)
        adopted.stop_gradient = current.stop_gradient
        setattr(layer, name, adopted)
    else:
        layer._buffers[name] = saved
    return None


def load_own(
    layer: Any,
    state: Mapping[str, Any],
    prefix: str,
    metadata: Mapping[str, Any],
    strict: bool,
    missing: list[str],
    unexpected: list[str],
    errors: list[str],
    other_names: tuple[str, ...] = (),
) -> None:
    own = own_tensors(layer)
    assign = metadata.get("assign_to_params_buffers", False)
    for name in own:
        if prefix + name in state:
            if problem := load_tensor(layer, name, state[prefix + name], assign):
                errors.append(f"size mismatch for {prefix}{name}: {problem}")
        elif strict:
            missing.append(prefix + name)
    for key in state if strict else ():
        if key.startswith(prefix):
            name, dot, _ = key[len(prefix) :].partition(".")
            if name not in (layer._sub_layers if dot else (*own, *other_names)):
                unexpected.append(key)


def load_tree(root: Any, state: Any, strict: bool, assign: bool) -> _IncompatibleKeys:
    if not isinstance(state, Mapping):
        raise TypeError(f"a state dict is a mapping, not {type(state).__name__}")
    versions = getattr(state, "_metadata", None) or {}
    keys, errors = _IncompatibleKeys([], []), []  # type: ignore[var-annotated]

    def visit(layer: Any, given: Any, prefix: str) -> None:
        metadata = dict(versions.get(prefix[:-1], {}))
        if assign:
            metadata["assign_to_params_buffers"] = True
        arguments = given, prefix, metadata, True, *keys, errors
        if hasattr(type(layer), "_load_from_state_dict"):
            layer._load_from_state_dict(*arguments)
        else:
            load_own(layer, *arguments)
        for name, child in layer._sub_layers.items():
            if child is not None:
                inner = f"{prefix}{name}."
                visit(child, {k: v for k, v in given.items() if k.startswith(inner)}, inner)
        for hook in vars(layer).get("_load_state_dict_post_hooks", {}).values():
            hook(layer, keys)

    visit(root, OrderedDict(state), "")
    # Scripts match these headings to decide on another attempt, so they are PyTorch's.
    for kind, names in zip(("Unexpected", "Missing"), reversed(keys)) if strict else ():
        if names:
            quoted = ", ".join(f'"{name}"' for name in names)
            errors.insert(0, f"{kind} key(s) in state_dict: {quoted}.")
    if errors:
        raise RuntimeError("\n\t".join([f"cannot load the {type(root).__name__}:", *errors]))
    return keys
