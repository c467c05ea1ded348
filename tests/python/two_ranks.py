"""A PyTorch script for test_distributed.py, which converts it and runs it as two processes."""

import json

import torch
import torch.distributed as dist


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, weight, x):
        ctx.save_for_backward(x)
        return weight * x

    @staticmethod
    def backward(ctx, gradient):
        return gradient * ctx.saved_tensors[0], None


class Model(torch.nn.Module):
    def __init__(self, first):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.tensor([first, 2.0]))

    def forward(self, x):
        return Scale.apply(self.weight, x)


dist.init_process_group("gloo")
rank = dist.get_rank()
columns = torch.zeros(2, 2)
mine = torch.tensor([1.0, 2.0]) + 10 * rank
dist.all_gather(list(columns.unbind(1)), mine, group=dist.group.WORLD, async_op=True).wait()
model = torch.nn.parallel.DistributedDataParallel(Model(rank + 1.0))
model(mine).sum().backward()
seen = {
    "ranks": dist.get_world_size(dist.group.WORLD),
    "gathered": columns.tolist(),
    "state": {name: value.tolist() for name, value in model.state_dict().items()},
    "gradient": model.module.weight.grad.tolist(),
}
print(json.dumps(seen))
dist.barrier()
