"""The saved state of Paddle's own optimizers, which is what earlier ports had."""

from __future__ import annotations

import math
import re
from typing import Any

from .._operands import requires_grad

_KEY = re.compile(r"(.+)_(velocity|moment1|moment2_max|moment2|moment|beta[12]_pow_acc)_0")
_NAMES = {
    "velocity": "momentum_buffer",
    "moment": "sum",
    "moment1": "exp_avg",
    "moment2": "exp_avg_sq",
    "moment2_max": "max_exp_avg_sq",
}
_OF_A_SCHEDULE = "LR_Scheduler"


def in_pytorchs_layout(saved: dict[str, Any], optimizer: Any) -> dict[str, Any]:
    """Paddle saves no options, and has its parameters in their order under names of its own."""
    by_name: dict[str, dict[str, Any]] = {}
    for key, value in saved.items():
        if found := _KEY.fullmatch(key):
            by_name.setdefault(found[1], {})[found[2]] = value
        elif key != _OF_A_SCHEDULE:
            raise KeyError(
                f"the state has no param_groups, and {key!r} is not one of Paddle's keys"
            )
    groups = optimizer.state_dict()["param_groups"]
    trained = [
        (number, parameter, group)
        for group, own in zip(groups, optimizer.param_groups)
        for number, parameter in zip(group["params"], own["params"])
        if requires_grad(parameter)
    ]
    if by_name and len(by_name) != len(trained):
        raise ValueError(f"Paddle saved the state of {len(by_name)} parameters, not {len(trained)}")
    state: dict[int, dict[str, Any]] = {}
    for (number, parameter, group), entries in zip(trained, by_name.values()):
        state[number] = {_NAMES[name]: entries[name] for name in entries.keys() & _NAMES}
        if any(each.shape != parameter.shape for each in state[number].values()):
            raise ValueError(f"the state that Paddle saved does not fit parameter {number}")
        if "beta2_pow_acc" in entries:  # It is the power for the next step.
            power = max(entries["beta2_pow_acc"].item(), 1e-45)
            state[number]["step"] = round(math.log(power, group["betas"][1])) - 1
        elif "moment" in entries:
            state[number]["step"] = 0
    for group in groups if _OF_A_SCHEDULE in saved else ():
        group["lr"] = saved[_OF_A_SCHEDULE]["last_lr"]
    return {"state": state, "param_groups": groups}
