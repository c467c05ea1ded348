"""PyTorch's `optim_db` as a suite, and every scheduler with each of its options."""

import contextlib
import functools
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from conformance.cases import Case, Groups, UnspellableError

# Each step's gradient depends on the steps before. The optimizer is made again half way.
_TRAINING = """\
import copy
ps = [torch.nn.Parameter(each) for each in {start}]
def make():
    return torch.optim.{name}({arguments})
def closure():
    optimizer.zero_grad()
    loss = torch.stack([({error}).sum() for p, weights in zip(ps, {weights})]).sum()
    loss.backward()
    return loss.detach()
optimizer, losses = make(), []
for step in range({steps}):
    losses.append(optimizer.step(closure))
    if step == 2:
        saved, optimizer = copy.deepcopy(optimizer.state_dict()), make()
        optimizer.load_state_dict(saved)
state = optimizer.state_dict()
[p.detach() for p in ps], losses, state["param_groups"], {state}"""
_ERRORS = {
    "complex64": "(torch.view_as_real(p) - torch.view_as_real(weights)) ** 2",
    "bfloat16": "((p.float() + 8 * weights.float().sign()) ** 2 / 16).bfloat16()",
}
# PyTorch's `t` is a tensor or a number, and a history that has converged is noise.
_STATES = {"LBFGS": 'sorted(state["state"][0]), state["state"][0]["func_evals"]'}
_TOLERANCES = {"Muon": 300.0, "LBFGS": 10.0}  # Muon computes in bfloat16.


def _training(info: Any, form: str, options: dict[str, Any], dtype: str = "float32") -> Case:
    import torch

    name = info.name
    shapes = [(3, 4), (5, 2)] + ([] if name == "Muon" else [(2, 3, 2), (3,), ()])
    start, weights = (
        [torch.randn(shape, dtype=getattr(torch, dtype)) for shape in shapes] for _ in range(2)
    )
    if form == "strided":
        start[0] = start[0].T.contiguous().T
    case = Case(form, "", tolerance=_TOLERANCES.get(name, 1.0))
    if name == "Muon" and dtype == "float64":
        case.tolerance *= 300
    options = {**options, "max_iter": 3, "max_eval": 9} if name == "LBFGS" else options
    given = "params=ps" if form == "keywords" else "ps"
    if form == "groups":
        given = "[{'params': ps[:1], 'lr': 0.002}, {'params': ps[1:]}]"
    case.code = _TRAINING.format(
        name=name,
        start=case.spell(start),
        weights=case.spell(weights),
        arguments=", ".join(filter(None, [given, case.arguments((), options)])),
        error=_ERRORS.get(dtype, "(p * weights - 1) ** 2 + (p * p) ** 2"),
        steps=4 if name == "LBFGS" else 8,
        state=_STATES.get(name, 'state["state"]'),
    )
    return case


def _error(info: Any, sample: Any) -> Case:
    given, case = sample.optimizer_error_input, Case("errors", "", must_raise=True)
    params = "[torch.ones(2, 2)]" if given.params is None else case.spell(given.params)
    case.code = textwrap.dedent(f"""\
        optimizer = torch.optim.{info.name}({params}, {case.arguments((), given.kwargs)})
        for p in optimizer.param_groups[0]["params"]:
            p.grad = torch.ones_like(p)
        optimizer.step(lambda: 1.0)""")
    return case


def _optimizer_cases(info: Any) -> Iterator[Case]:
    import torch

    samples = [each.kwargs for each in info.optim_inputs_func("cpu")]
    for options in samples:
        yield _training(info, "float32", options)
        if not any("tensor(" in repr(each) for each in options.values()):
            yield _training(info, "float64", options, "float64")
    for flag in info.supported_impls:
        yield _training(info, "implementations", {flag: True})
    defaults = list(inspect.signature(info.optim_cls).parameters.values())[1:]
    for flag in sorted({"capturable", "differentiable"} & {each.name for each in defaults}):
        yield Case(
            "implementations", f"torch.optim.{info.name}([torch.ones(1)], {flag}=True).defaults"
        )
    yield _training(info, "keywords", {each.name: each.default for each in defaults})
    yield _training(info, "strided", samples[-1])
    yield _training(info, "bfloat16", {"lr": 0.01}, "bfloat16")
    if info.supports_complex:
        yield _training(info, "complex64", samples[-1], "complex64")
    if info.supports_param_groups:
        yield _training(info, "groups", samples[-1])
    for sample in info.optim_error_inputs_func("cpu", torch.float32):
        with contextlib.suppress(UnspellableError):
            yield _error(info, sample)


_SCHEDULING = """\
import copy
from torch.optim import lr_scheduler
def make():
    groups = [{{"params": [torch.ones(1)]}}, {{"params": [torch.ones(1)], "lr": 0.25}}]
    o = torch.optim.{optimizer}
    return o, {scheduler}
(optimizer, scheduler), seen = make(), []
for step in range(14):
    optimizer.step()
    scheduler.step({argument})
    seen.append((scheduler.get_last_lr(), copy.deepcopy(optimizer.state_dict()["param_groups"])))
    if step == 5:
        saved = copy.deepcopy((optimizer.state_dict(), scheduler.state_dict()))
        optimizer, scheduler = make()
        optimizer.load_state_dict(saved[0])
        scheduler.load_state_dict(saved[1])
seen, scheduler.state_dict()"""
_PARTS = "[lr_scheduler.LinearLR(o, 0.1, total_iters=3), lr_scheduler.ExponentialLR(o, 0.9), {}]"
_RESTARTS = _PARTS.format("lr_scheduler.CosineAnnealingWarmRestarts(o, 3)")
_COSINE = _PARTS.format("lr_scheduler.CosineAnnealingLR(o, 5)")
_SCHEDULERS = {
    "LambdaLR": ["lr_lambda=lambda n: n / 4", "lr_lambda=[lambda n: n, lambda n: 0.5**n]"],
    "MultiplicativeLR": ["lr_lambda=lambda n: 1 - n / 20"],
    "StepLR": ["step_size=3", "step_size=1, gamma=0.5"],
    "MultiStepLR": ["milestones=[9, 2, 9, 0]", "milestones=range(3, 9), gamma=0.5"],
    "ExponentialLR": ["gamma=0.75"],
    "ConstantLR": ["", "factor=0.5, total_iters=8"],
    "LinearLR": ["", "start_factor=1.0, end_factor=0.0, total_iters=10"],
    "PolynomialLR": ["", "total_iters=9, power=2.5"],
    "CosineAnnealingLR": ["T_max=20", "T_max=4, eta_min=0.01"],
    "CosineAnnealingWarmRestarts": ["T_0=4", "T_0=2, T_mult=2, eta_min=0.01"],
    "CyclicLR": [
        "base_lr=0.1, max_lr=[1.0, 2.0], step_size_up=3",
        "base_lr=0.1, max_lr=1.0, step_size_up=2, step_size_down=3, mode='triangular2'",
        "base_lr=0.1, max_lr=1, step_size_up=2, mode='exp_range', gamma=0.9, cycle_momentum=False",
        "base_lr=0.1, max_lr=1.0, step_size_up=2, scale_fn=lambda n: 1 / (n + 1),"
        " scale_mode='iterations', base_momentum=0.5, max_momentum=[0.6, 0.7]",
    ],
    "OneCycleLR": [
        "max_lr=1.0, total_steps=14",
        "max_lr=[1, 2], epochs=4, steps_per_epoch=5, pct_start=0.25, anneal_strategy='linear',"
        " three_phase=True, div_factor=10, final_div_factor=5, base_momentum=0.5, max_momentum=0.6",
        "max_lr=1.0, total_steps=15, cycle_momentum=False",
    ],
    "ReduceLROnPlateau": [
        "patience=1",
        "mode='max', factor=0.5, patience=0, threshold=1.5, threshold_mode='abs', cooldown=2,"
        " min_lr=[0.1, 0.0], eps=0.04",
    ],
    "SequentialLR": [
        f"schedulers={_RESTARTS}, milestones=[3, 7]",
        f"schedulers={_COSINE}, milestones=[2, 4]",
    ],
    "ChainedScheduler": [f"schedulers={_COSINE}"],
    "SWALR": ["swa_lr=0.05", "swa_lr=[1.0, 0.1], anneal_epochs=4, anneal_strategy='linear'"],
}
_WITHOUT_EPOCHS = ("ReduceLROnPlateau", "ChainedScheduler", "SequentialLR")


def _scheduler_cases(name: str) -> Iterator[Case]:
    kind = f"torch.optim.{'swa_utils' if name == 'SWALR' else 'lr_scheduler'}.{name}"
    usual = "torch.tensor([float(step * 7 % 5)])" if name == "ReduceLROnPlateau" else ""

    def case(form: str, options: str, optimizer: str, argument: str = usual) -> Case:
        scheduler = f"{kind}(optimizer=o, {options})"
        code = _SCHEDULING.format(optimizer=optimizer, scheduler=scheduler, argument=argument)
        return Case(form, code)

    plain = "SGD(groups, lr=0.5, momentum=0.9)"
    for options in _SCHEDULERS[name]:
        yield case("schedulers", options, plain)
        yield case("schedulers", options, "Adam(groups, lr=0.5)")
        if name not in _WITHOUT_EPOCHS:
            epoch = "step * 1.25" if name == "CosineAnnealingWarmRestarts" else "step * 5 % 13"
            yield case("schedulers", options, plain, epoch)
        if name == "SequentialLR":
            yield case("schedulers", f"{options}, last_epoch=-1", plain)
        elif name not in _WITHOUT_EPOCHS:
            resumed = "SGD([{**each, 'initial_lr': 0.75} for each in groups], 0.5, 0.9)"
            for last in (-1, 0) if name == "OneCycleLR" else (-1, 2):
                yield case("schedulers", f"{options}, last_epoch={last}".lstrip(", "), resumed)


def groups() -> Groups:
    from torch.testing._internal.common_optimizers import optim_db

    return {
        **{f"optim.{each.name}": functools.partial(_optimizer_cases, each) for each in optim_db},
        **{
            f"lr_scheduler.{name}": functools.partial(_scheduler_cases, name)
            for name in _SCHEDULERS
        },
    }
