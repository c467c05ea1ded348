"""What recording by `opferry compare` adds to a command's time. Fails if the target is missed."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import measure, opferry, print_heading, print_row

ROUNDS = 3
MAX_RATIO = 3

LIBRARY = """
import torch
from torch import nn

def affine(x, by):
    return x * by + 1

def squashed(x, by):
    return affine(x, by).tanh()

def gram(x):
    return squashed(x @ x.T, 0.01) @ x

class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.inward, self.outward = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x):
        q, k, v = self.inward(x).chunk(3, -1)
        return self.outward((q @ k.mT / 16).softmax(-1) @ v)

class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.attention, self.norm = Attention(width), nn.LayerNorm(width)
        wide = 4 * width
        self.mix = nn.Sequential(nn.Linear(width, wide), nn.GELU(), nn.Linear(wide, width))

    def forward(self, x):
        x = x + self.attention(self.norm(x))
        return x + self.mix(x)

class Model(nn.Module):
    def __init__(self, width, depth):
        super().__init__()
        self.blocks = nn.Sequential(*[Block(width) for _ in range(depth)])

    def forward(self, x):
        return squashed(self.blocks(x), 0.5)
"""
TRAINING = """
model = Model(256, 4)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for _ in range({steps}):
    optimizer.zero_grad()
    model(torch.randn(8, 64, 256)).square().mean().backward()
    optimizer.step()
"""
WORKLOADS = {
    "one call": "squashed(torch.ones(3), 2.0)",
    "400,000 tiny calls": "x = torch.ones(8)\nfor _ in range(200_000): x = squashed(x, 0.5)",
    "3,000 shapes, with gradients": """
for n in range(3000):
    squashed(torch.randn(1 + n % 60, 1 + n // 60, requires_grad=True), 2.0).sum().backward()
""",
    "gradcheck on 30 shapes": """
for n in range(30):
    x = torch.randn(8, 5 + n, dtype=torch.float64, requires_grad=True)
    torch.autograd.gradcheck(gram, [x])
""",
    "12 calls on 9 MiB": "for _ in range(12): gram(torch.randn(1536, 1536))",
    "a transformer of 3 million parameters, 3 steps": TRAINING.format(steps=3),
    "the same, 40 steps": TRAINING.format(steps=40),
}


def main() -> int:
    print_heading("Command", "Plain, s", "Recorded, s", "Ratio", "Recording, MiB")
    worst = 0.0
    os.environ["OMP_NUM_THREADS"] = "1"  # So that processor time is also the time that one waits.
    with tempfile.TemporaryDirectory() as scratch:
        project, saved = Path(scratch, "project"), Path(scratch, "saved")
        project.mkdir()
        (project / "library.py").write_text(LIBRARY)
        script = project / "run.py"
        options: list[str | Path] = ["--source-python", sys.executable, "--save", saved]
        recording = opferry(Path(scratch), "compare", project, *options, "--", script)
        for name, code in WORKLOADS.items():
            script.write_text(f"import torch\nfrom library import *\n{code}")
            rounds = int(sys.argv[1]) if sys.argv[1:] else ROUNDS
            pairs = [(measure([sys.executable, script]), measure(recording)) for _ in range(rounds)]
            sides = zip(*pairs, strict=True)
            plain, recorded = (median(cost.processor_seconds for cost in side) for side in sides)
            worst = max(worst, recorded / plain)
            cells = f"{plain:.1f}", f"{recorded:.1f}", f"{recorded / plain:.1f}"
            print_row(name, *cells, f"{saved.stat().st_size / 2**20:.0f}")
    return int(worst > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
