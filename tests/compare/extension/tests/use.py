"""It never runs a backward pass, and makes some of its calls in a child process."""

import contextlib
import multiprocessing

import decay
import torch

x = torch.arange(12.0).reshape(3, 4).sin()
decay.average(x.clone().requires_grad_())
decay.average(x.T, 0.25)
for wrong in (-1.0, 2.0):
    with contextlib.suppress(ValueError, RuntimeError):
        decay.average(x, wrong)
child = multiprocessing.get_context("fork").Process(target=decay.halved_in_place, args=[x[:, 1:]])
child.start()
child.join()
