"""A PyTorch script of which each rank pickles what it sees: `ranks.py FOLDER PORT`."""

import contextlib
import copy
import os
import pickle
import sys

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, DistributedSampler

RANK, SIZE = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
LAST, NEXT, BEFORE = SIZE - 1, (RANK + 1) % SIZE, (RANK - 1) % SIZE


def own(dtype=torch.float32, rows=SIZE):
    return (torch.arange(rows * 3).reshape(rows, 3) + 4 * RANK + 1).to(dtype)


def reductions():
    dtypes = torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.int64, torch.uint8
    ops = dist.ReduceOp.SUM, dist.ReduceOp.MIN, dist.ReduceOp.MAX
    pairs = [(dtype, op) for dtype in dtypes for op in ops]
    pairs += [(torch.int32, op) for op in (dist.ReduceOp.PRODUCT, dist.ReduceOp.BXOR)]
    for dtype, op in [*pairs, (torch.float32, dist.ReduceOp.AVG)]:
        dist.all_reduce(tensor := own(dtype), op)
        yield tensor
    for tensor in (torch.tensor(RANK + 0.5), own()[1], own() > 4, torch.zeros(0), own() * 1j):
        dist.all_reduce(tensor, async_op=True).wait()
        yield torch.view_as_real(tensor) if tensor.is_complex() else tensor
    dist.reduce(tensor := own(), dst=LAST)
    yield tensor if RANK == LAST else None
    dist.reduce_scatter_tensor(part := torch.zeros(1, 3), own())
    dist.reduce_scatter(largest := torch.zeros(3), list(own()), dist.ReduceOp.MAX)
    yield part, largest


def movements():
    dist.broadcast(tensor := own(torch.bfloat16), LAST)
    columns = torch.zeros(3, SIZE)
    dist.all_gather(list(columns.unbind(1)), own()[0], group=dist.group.WORLD)
    dist.all_gather_into_tensor(whole := torch.zeros(SIZE * SIZE, 3), own())
    yield tensor, columns, whole
    parts = [torch.zeros(SIZE, 3) for _ in range(SIZE)] if RANK == LAST else None
    dist.gather(own(), parts, dst=LAST)
    dist.scatter(part := torch.zeros(3), list(own()) if RANK == 0 else None)
    yield parts, part
    dist.all_to_all_single(even := torch.zeros(SIZE, 3), own())
    sent, uneven = list(range(1, SIZE + 1)), torch.zeros(SIZE * (RANK + 1), 3)
    dist.all_to_all_single(uneven, own(rows=sum(sent)), [RANK + 1] * SIZE, sent)
    yield even, uneven
    if "paddle" in sys.modules:  # What PyTorch's Gloo lacks, and one of Paddle's own calls.
        dist.all_to_all(list(listed := torch.zeros(SIZE, 3)), list(own()))
        assert torch.equal(listed, even)
        sys.modules["paddle"].distributed.all_reduce(ones := torch.ones(1), group=dist.group.WORLD)
        assert ones.item() == SIZE


def messages():
    first, second, third = (torch.zeros(SIZE, 3) for _ in range(3))
    works = [dist.isend(own(), NEXT, tag=1), dist.isend(-own(), NEXT, tag=2)]
    works += [dist.irecv(second, BEFORE, tag=2), dist.irecv(first, BEFORE, tag=1)]
    ring = [dist.P2POp(dist.irecv, third, BEFORE), dist.P2POp(dist.isend, own() * 2, NEXT)]
    for work in works + dist.batch_isend_irecv(ring):
        work.wait()
    yield first, second, third
    if RANK == 0:
        dist.send(own(), LAST)
    elif RANK == LAST:
        yield dist.recv(first, 0), first


def objects():
    everyones, shared, part = [None] * SIZE, [RANK, "text" * RANK], [None]
    dist.all_gather_object(everyones, {"rank": "r" * RANK, "tensor": own()})
    dist.broadcast_object_list(shared, src=LAST)
    dist.scatter_object_list(part, [f"for {each}" for each in range(SIZE)], src=0)
    dist.gather_object(RANK, gathered := [None] * SIZE if RANK == 0 else None)
    yield everyones, shared, part, gathered


def groups():
    for ranks in ([LAST], [0, LAST]):
        team = dist.new_group(ranks)
        dist.all_reduce(total := own(), group=team)
        dist.broadcast(copied := own(), LAST, team)
        yield dist.get_rank(team), dist.get_world_size(team), total, copied


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, weight, x):
        ctx.save_for_backward(x)
        return weight * x

    @staticmethod
    def backward(ctx, gradient):
        return (gradient * ctx.saved_tensors[0]).sum(0), None


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale, self.of_first, self.idle = (nn.Parameter(own()[0] / 4) for _ in range(3))
        self.norm = nn.BatchNorm1d(3)

    def scaled(self, x):
        return Scale.apply(self.scale, x).sin()

    def forward(self, x):
        x = self.norm(checkpoint(self.scaled, x, use_reentrant=False))
        return x * self.of_first if RANK == 0 else x


def data_parallel():
    model = DistributedDataParallel(Model(), find_unused_parameters=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, weight_decay=0.1)
    rows = list(torch.arange(SIZE * 48.0).reshape(-1, 3).cos())
    for step, batch in enumerate(DataLoader(rows, 4, sampler=DistributedSampler(rows))):
        with contextlib.nullcontext() if step % 2 else model.no_sync():
            (model(batch) * batch).mean().backward()
        yield [None if p.grad is None else p.grad.clone() for p in model.parameters()]
        if step % 2:
            optimizer.step()
            optimizer.zero_grad()
    twin = copy.deepcopy(model)
    (twin(batch) * batch).sum().backward()
    yield twin.module.scale.grad
    yield {name: value.clone() for name, value in model.state_dict().items()}


def shared_statistics():
    """PyTorch shares them only between GPUs, so it normalises the rows of all ranks instead."""
    whole, rows = torch.arange(SIZE * 12.0).reshape(-1, 3).cos(), slice(4 * RANK, 4 * RANK + 4)
    is_port = "paddle" in sys.modules
    layer = nn.SyncBatchNorm(3) if is_port else nn.BatchNorm1d(3)
    x = (whole[rows] if is_port else whole).clone().requires_grad_()
    result = layer(x)
    result.exp().sum().backward()
    yield [each if is_port else each[rows] for each in (result, x.grad)]
    yield dict(layer.state_dict())


def plain(value):
    if isinstance(value, torch.Tensor):
        return str(value.dtype).rpartition(".")[2], value.detach().float().numpy().copy()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, (list, tuple)) else value


def main(folder, port):
    seen = {}
    for url in (f"tcp://127.0.0.1:{port}", f"file://{folder}/meeting"):
        dist.init_process_group("gloo", url, rank=RANK, world_size=SIZE)
        seen[url.partition(":")[0]] = plain(list(objects()))
        dist.barrier()
        dist.destroy_process_group()
    dist.init_process_group("gloo")
    for part in (reductions, movements, messages, groups, data_parallel, shared_statistics):
        seen[part.__name__] = [plain(each) for each in part()]
    with open(f"{folder}/rank{dist.get_rank()}.pickle", "wb") as file:
        pickle.dump(seen, file)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
