"""Trains each model for 100 steps, and stops half way to resume: `train.py STARTS OUTPUT`.

STARTS has the first weights and the data. What it lacks is made, so the first run decides them.
"""

import itertools
import json
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
from lstm import Lstm
from resnet import ResNet
from torch import optim
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader, TensorDataset
from transformer import Transformer

STEPS = 100
RECIPES = {
    "resnet": (
        # In float32, rounding now and then moves a ReLU's input across zero, and the runs part.
        # So do two runs of PyTorch with different kernels.
        lambda: ResNet().double(),
        lambda groups: optim.SGD(groups, lr=0.01, momentum=0.9, nesterov=True),
        lambda optimizer: lr_scheduler.OneCycleLR(optimizer, [0.02, 0.01], total_steps=STEPS),
    ),
    "transformer": (
        Transformer,
        lambda groups: optim.AdamW(groups, lr=3e-3, betas=(0.9, 0.95)),
        lambda optimizer: lr_scheduler.CosineAnnealingLR(optimizer, STEPS, 1e-4),
    ),
    "lstm": (
        Lstm,
        lambda groups: optim.Adam(groups, lr=1e-2),
        lambda optimizer: lr_scheduler.StepLR(optimizer, 30, 0.5),
    ),
}


def make_data(name):
    if name == "resnet":
        labels = torch.randint(10, (160,))
        images = torch.randn(10, 3, 12, 12)[labels] + torch.randn(160, 3, 12, 12)
        return images.double(), labels
    tokens = (torch.randint(20, (160, 1)) + torch.arange(13) * torch.randint(1, 3, (160, 1))) % 20
    return tokens[:, :-1], tokens[:, 1:]


class Run:
    def __init__(self, name, checkpoint):
        kind, make_optimizer, make_scheduler = RECIPES[name]
        model = kind()
        groups = [
            {"params": [p for p in model.parameters() if p.dim() > 1], "weight_decay": 0.01},
            {"params": [p for p in model.parameters() if p.dim() < 2], "lr": 5e-3},
        ]
        optimizer = make_optimizer(groups)
        self.parts = {"model": model, "optimizer": optimizer, "schedule": make_scheduler(optimizer)}
        saved = torch.load(checkpoint, map_location="cpu")
        self.data = saved.pop("data")
        for key, state in saved.items():
            self.parts[key].load_state_dict(state)

    def loss(self, inputs, labels):
        logits = self.parts["model"](inputs)
        return F.cross_entropy(logits.reshape(-1, logits.size(-1)), labels.reshape(-1))

    def train(self, steps):
        """The loss of each step, and then that of all the data in evaluation mode."""
        model, optimizer, schedule = self.parts.values()
        loader, losses = DataLoader(TensorDataset(*self.data), batch_size=16), []
        model.train()
        for inputs, labels in itertools.islice(itertools.cycle(loader), steps):
            optimizer.zero_grad()
            loss = self.loss(inputs, labels)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        model.eval()
        with torch.no_grad():
            return [*losses, self.loss(*self.data).item()]

    def save(self, path):
        states = {key: part.state_dict() for key, part in self.parts.items()}
        torch.save({"data": self.data, **states}, path)


def main(starts, output):
    losses = {}
    for name, (kind, _, _) in RECIPES.items():
        start, half = starts / f"{name}.pt", f"{name}-half.pt"
        if not start.exists():
            torch.manual_seed(0)
            torch.save({"data": make_data(name), "model": kind().state_dict()}, start)
        first = Run(name, start)
        losses[name] = first.train(STEPS // 2)
        first.save(output / half)
        # From this run's checkpoint, and from that of the run that made STARTS.
        for folder in dict.fromkeys((output, starts)):
            losses[name] += Run(name, folder / half).train(STEPS // 2)
    (output / "losses.json").write_text(json.dumps(losses))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
