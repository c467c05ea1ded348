"""Limited-memory BFGS, over all the parameters as one vector."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor

from .._operands import COMPLEXES, count, dense, widened
from .._writing import write
from ._line_search import LineSearch, Point
from ._options import check_not_negative, number
from ._stepping import Options, State, filled
from .optimizer import Optimizer, ParamsT


def _as_vector(tensors: list[Tensor]) -> Tensor:
    real = (paddle.as_real(dense(each)) if each.dtype in COMPLEXES else each for each in tensors)
    return paddle.concat([dense(widened(each)).reshape([-1]) for each in real])


def _all_widened(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_all_widened, value))
    return widened(value) if isinstance(value, Tensor) else value


def _largest(vector: Tensor) -> float:
    return float(vector.abs().max().item())


class LBFGS(Optimizer):
    def __init__(
        self,
        params: ParamsT,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        check_not_negative(lr=lr)
        defaults = {
            "lr": lr,
            "max_iter": max_iter,
            "max_eval": max_iter * 5 // 4 if max_eval is None else max_eval,
            "tolerance_grad": tolerance_grad,
            "tolerance_change": tolerance_change,
            "history_size": history_size,
            "line_search_fn": line_search_fn,
        }
        super().__init__(params, defaults)
        if len(self.param_groups) > 1:
            raise ValueError("LBFGS takes one group of parameters")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Loading gives the history the parameters' dtype, which may have no kernels."""
        super().__setstate__(state)
        for saved in self.state.values():
            saved.update({name: _all_widened(each) for name, each in saved.items()})

    @property
    def _params(self) -> list[Tensor]:
        return list(self.param_groups[0]["params"])

    def step(self, closure: Callable[[], Any]) -> Any:  # type: ignore[override]
        options, state = Options(self.param_groups[0]), self.state[self._params[0]]
        if options["line_search_fn"] not in (None, "strong_wolfe"):
            raise RuntimeError(f"there is no line search called {options['line_search_fn']!r}")
        state.setdefault("func_evals", 0)
        state.setdefault("n_iter", 0)
        last_evaluation = state["func_evals"] + options["max_eval"]

        def evaluate() -> tuple[Any, Tensor]:
            state["func_evals"] += 1
            with paddle.enable_grad():
                loss = closure()
            gradients = [filled(each) if each.grad is None else each.grad for each in self._params]
            return loss, _as_vector(gradients)

        with paddle.no_grad():
            first_loss, gradient = evaluate()
            loss, least_change = number(first_loss), options["tolerance_change"]
            for remaining in reversed(range(options["max_iter"])):
                if _largest(gradient) <= options["tolerance_grad"]:
                    break
                _choose_direction(state, gradient, options)
                state.update(prev_flat_grad=gradient, prev_loss=loss)
                start = Point(0.0, loss, gradient.dot(state["d"]).item(), gradient)
                if start.slope > -least_change:
                    break
                if options["line_search_fn"]:
                    budget = last_evaluation - state["func_evals"]
                    state["t"], loss, _, gradient = self._search(evaluate, start, state, budget)
                else:
                    self._move_to(_as_vector(self._params) + state["d"] * state["t"])
                    if remaining:
                        returned, gradient = evaluate()
                        loss = number(returned)
                is_stuck = _largest(state["d"] * state["t"]) <= least_change
                is_level = abs(loss - start.loss) < least_change
                if is_stuck or is_level or state["func_evals"] >= last_evaluation:
                    break
        return first_loss

    def _search(
        self, evaluate: Callable[[], tuple[Any, Tensor]], start: Point, state: State, budget: int
    ) -> Point:
        origin, direction = _as_vector(self._params), state["d"]

        def at(distance: float) -> Point:
            self._move_to(origin + direction * distance)
            loss, gradient = evaluate()
            return Point(distance, number(loss), gradient.dot(direction).item(), gradient)

        found = LineSearch(at, start, _largest(direction), budget).run(state["t"])
        self._move_to(origin + direction * found.distance)
        return found

    def _move_to(self, vector: Tensor) -> None:
        end = 0
        for parameter in self._params:
            is_complex = parameter.dtype in COMPLEXES
            start, end = end, end + count(parameter) * (2 if is_complex else 1)
            part = vector[start:end]
            part = paddle.as_complex(part.clone().reshape([-1, 2])) if is_complex else part
            write(parameter, part.reshape(parameter.shape))


def _choose_direction(state: State, gradient: Tensor, options: Options) -> None:
    """Sets the direction `d`, by the two-loop recursion, and the distance `t` to try first."""
    state["n_iter"] += 1
    if state["n_iter"] == 1:
        distance = min(1.0, 1.0 / gradient.abs().sum().item()) * options["lr"]
        state.update(d=-gradient, t=distance, old_dirs=[], old_stps=[], ro=[], H_diag=1)
        return
    history = state["old_dirs"], state["old_stps"], state["ro"]
    change, move = gradient - state["prev_flat_grad"], state["d"] * number(state["t"])
    curvature = change.dot(move)
    if curvature.item() > 1e-10:
        for kept, newest in zip(history, (change, move, 1.0 / curvature)):
            kept.append(newest)
            del kept[: -options["history_size"]]
        state["H_diag"] = curvature / change.dot(change)
    weights = state.setdefault("al", [None] * options["history_size"])
    direction, pairs = -gradient, list(enumerate(zip(*history)))
    for index, (change, move, inverse) in reversed(pairs):
        weights[index] = move.dot(direction) * inverse
        direction = direction - change * weights[index]
    direction = direction * state["H_diag"]
    for index, (change, move, inverse) in pairs:
        direction = direction + move * (weights[index] - change.dot(direction) * inverse)
    state.update(d=direction, t=options["lr"])
