"""The runtime's helpers on tiny tensors, beside Paddle's own calls. Fails if a target is missed."""

import runpy
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import measure, opferry, print_heading, print_row

SLOWEST = 2.0
# PyTorch's statement, and the same written for Paddle. `w` requires a gradient.
STATEMENTS = {
    "x += y": "x.add_(y)",
    "x *= 1.0": "x.scale_(1.0)",
    "z = w * 2; z += y": "z = w * 2; z.add_(y)",
    "x * y": "x * y",
    "x < y": "x < y",
    "x @ y": "x @ y",
    "x.copy_(y)": "paddle.assign(y, x)",
    "x[i]": "x[i]",
    "x[:, i]": "x[:, i]",
    "x[m]": "x[m]",
    "x[0] = 1.0": "x[0] = 1.0",
    "x[i] = y": "x[i] = y",
    "x.view(16)": "x.reshape([16])",
    "x.t().contiguous()": "x.t().contiguous()",
    "x.clone()": "x.clone()",
    "x.flatten()": "x.flatten()",
    "x.to(torch.float64)": "x.astype(paddle.float64)",
    "x.exp()": "x.exp()",
    "x.sum(1)": "x.sum(1)",
    "x.mean()": "x.mean()",
    "x.max(1)": "paddle.compat.max(x, 1)",
    "x.argmax(1)": "x.argmax(1)",
    "x.softmax(1)": "paddle.nn.functional.softmax(x, 1)",
    "x.clamp(0, 1)": "x.clip(0, 1)",
    "x.masked_fill(m, 0.0)": "x.masked_fill(m, 0.0)",
    "x.split(2)": "x.split(2)",
    "x.gather(1, j)": "x.take_along_axis(j, 1)",
    "torch.where(m, x, y)": "paddle.where(m, x, y)",
    "torch.cat([x, y], 1)": "paddle.concat([x, y], 1)",
    "torch.zeros(4, 4)": "paddle.zeros([4, 4])",
    "torch.zeros_like(x)": "paddle.zeros_like(x)",
    "torch.arange(4)": "paddle.arange(4)",
    "torch.tensor([1.0, 2.0])": "paddle.to_tensor([1.0, 2.0])",
}


def module(framework: str, statements: list[str]) -> str:
    head = "\n\ndef run_{}(x, y, w, m, i, j):\n    {}\n"
    return f"import {framework}\n" + "".join(head.format(*each) for each in enumerate(statements))


def microseconds(pair: tuple[Callable[..., Any], ...]) -> list[float]:
    """The two take turns, so that both meet the same disturbances."""
    import paddle

    x, y, w = (paddle.ones([4, 4]) for _ in range(3))
    order = paddle.to_tensor([2, 0, 3, 1])
    given = x, y, w.requires_grad_(), paddle.eye(4) > 0, order, paddle.tile(order, [4, 1])
    rounds = [[timeit.timeit(lambda f=f: f(*given), number=200) for f in pair] for _ in range(15)]  # type: ignore[misc]
    return [min(each) / 200 * 1e6 for each in zip(*rounds, strict=True)]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "source").mkdir()
        (folder / "source" / "calls.py").write_text(module("torch", list(STATEMENTS)))
        (folder / "own.py").write_text(module("paddle", list(STATEMENTS.values())))
        measure(opferry(folder / "cache", "convert", folder / "source", "-o", folder / "port"))
        sys.path.insert(0, str(folder / "port"))
        sides = [
            runpy.run_path(str(each)) for each in (folder / "port" / "calls.py", folder / "own.py")
        ]
        print_heading("Statement", "Converted, µs", "Paddle's own, µs", "Ratio")
        ratios = []
        for number, statement in enumerate(STATEMENTS):
            ours, theirs = microseconds(tuple(side[f"run_{number}"] for side in sides))
            ratios.append(ours / theirs)
            print_row(f"`{statement}`", f"{ours:.1f}", f"{theirs:.1f}", f"{ratios[-1]:.2f}")
    return int(max(ratios) > SLOWEST)


if __name__ == "__main__":
    sys.exit(main())
