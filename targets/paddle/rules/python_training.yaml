# What the training scripts and the tests that come with an extension use.
version: 1
rules:
  - id: py.optimizers
    python: [torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW]
    to: opferry_runtime.optim.$name
    caveat: this is Paddle's optimizer, which has no param_groups and a state_dict of its own
    hint: use its get_lr and set_lr
    examples:
      - |
        def trained(kind, grouped, **options):
            p, q = torch.nn.Parameter(x.clone()), torch.nn.Parameter(y.clone())
            groups = [{"params": [p]}, {"params": q, "lr": 0.03, "weight_decay": 0.5}]
            optimizer = kind(groups if grouped else iter([p, q]), lr=0.1, **options)
            for _ in range(3):
                optimizer.zero_grad()
                (p * q * pos).sum().backward()
                optimizer.step()
            return p.detach(), q.detach()
        kinds = [
            (torch.optim.SGD, {}),
            (torch.optim.SGD, {"momentum": 0.9, "weight_decay": 0.1, "foreach": False}),
            (torch.optim.SGD, {"momentum": 0.5, "nesterov": True, "weight_decay": 0}),
            (torch.optim.Adam, {"betas": (0.5, 0.75), "eps": 0.01, "weight_decay": 0.1}),
            (torch.optim.Adam, {"betas": (0.5, 0.5), "amsgrad": True}),
            (torch.optim.AdamW, {"betas": (0.5, 0.75)}),
        ]
        [trained(kind, grouped, **options) for kind, options in kinds for grouped in (False, True)]
      - "torch.optim.SGD([], lr=0.1)"

  - id: py.schedules
    python:
      [torch.optim.lr_scheduler.ExponentialLR, torch.optim.lr_scheduler.LambdaLR,
       torch.optim.lr_scheduler.MultiStepLR, torch.optim.lr_scheduler.StepLR]
    to: opferry_runtime.optim.$name
    examples:
      - |
        from torch.optim import lr_scheduler
        def rates(*makers):
            p, q = torch.nn.Parameter(x.clone()), torch.nn.Parameter(y.clone())
            optimizer = torch.optim.SGD([{"params": [p]}, {"params": [q], "lr": 0.25}], lr=0.5)
            schedules, seen = [make(optimizer) for make in makers], []
            for epoch in (None, None, None, None, 1, None):
                optimizer.zero_grad()
                (p + q).sum().backward()
                optimizer.step()
                for schedule in schedules:
                    schedule.load_state_dict(schedule.state_dict())
                    schedule.step(epoch)
                seen.append((schedule.last_epoch, schedule.get_last_lr()))
            return seen, p.detach(), q.detach()
        makers = [
            lambda each: lr_scheduler.StepLR(each, **{"step_size": 2, "gamma": 0.5}),
            lambda each: lr_scheduler.ExponentialLR(each, 0.75),
            lambda each: lr_scheduler.MultiStepLR(each, [3, 1, 3], gamma=0.5),
            lambda each: lr_scheduler.LambdaLR(each, lambda epoch: epoch / 4),
        ]
        [rates(make) for make in makers], rates(*makers[:2])

  - id: py.data.loader
    python: [torch.utils.data.DataLoader, torch.utils.data.dataloader.DataLoader]
    to: opferry_runtime.loading.$name
    caveat: Paddle's loader shuffles otherwise, and makes tensors of the arrays that collate_fn gives
    examples:
      - |
        from torch.utils.data import DataLoader
        items = [(row, index, {"name": str(index), "weight": 0.5}) for index, row in enumerate(x)]
        sampled = DataLoader(items, 2, sampler=[2, 0, 2], pin_memory=True)
        rows = DataLoader(list(y), batch_size=2, drop_last=True)
        own = DataLoader(items, batch_sampler=[[1], [2, 0]], collate_fn=lambda batch: batch[0][0])
        batches = [(row, index, more["name"], more["weight"]) for row, index, more in sampled]
        batches, len(sampled), sampled.sampler, sampled.batch_size, list(rows), list(own)

  - id: py.data.distributed_sampler
    python: [torch.utils.data.DistributedSampler, torch.utils.data.distributed.DistributedSampler]
    to: opferry_runtime.loading.$name
    caveat: a seed gives another order than in PyTorch
    examples:
      - |
        from torch.utils.data.distributed import DistributedSampler
        def shares(size, epoch=0, **options):
            samplers = [DistributedSampler(range(size), 3, rank, **options) for rank in range(3)]
            for sampler in samplers:
                sampler.set_epoch(epoch)
            return [index for sampler in samplers for index in sampler], len(sampler)
        plain = [shares(n, shuffle=False, drop_last=d) for n in (1, 6, 7) for d in (False, True)]
        plain, sorted(shares(30)[0]), shares(30) == shares(30), shares(30) == shares(30, epoch=1)

  - id: py.distributed
    python: [torch.distributed.group, torch.distributed.all_gather]
    to: opferry_runtime.distributed.$name
    examples:
      - "torch.distributed.group.WORLD"
      - compile: torch.distributed.all_gather([x], y)

  - id: py.distributed.data_parallel
    python:
      [torch.nn.parallel.DistributedDataParallel,
       torch.nn.parallel.distributed.DistributedDataParallel]
    to: opferry_runtime.distributed.$name
    caveat: Paddle shares buffers only at the start, and moves no input to device_ids
    hint: start the script with paddle.distributed.launch
    examples:
      - compile: torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))

  - id: py.jacobians
    python: [torch.func.jacfwd, torch.func.jacrev]
    to: opferry_runtime.func.$name
    caveat: each row takes a backward pass, no jvp or vmap is called, and the result has no gradient
    examples:
      - "torch.func.jacfwd(lambda p: (p * v).sin().sum(1))(x)"
      - "torch.func.jacrev(lambda p, q, r: (p * q, q.sum()), argnums=(0, 1, 2))(v, v, f0)"
      - "torch.func.jacfwd(torch.func.jacrev(lambda p: (p * p * p).sum()))(v)"
      - "torch.func.jacrev(lambda p: (p * 2, y), has_aux=True)(f0)"
      - "torch.func.jacfwd(lambda p: p * 2)(xl)"

  - id: py.zero_grad
    python_method: torch.optim.Optimizer.zero_grad
    to: opferry_runtime.layers.$name
    examples:
      - |
        layer = torch.nn.Linear(4, 3)
        with torch.no_grad():
            layer.weight.copy_(x)
            layer.bias.zero_()
        optimizers = [
            torch.optim.SGD(layer.parameters(), lr=0.1),
            torch.optim.Adam(layer.parameters(), lr=0.1),
        ]
        for optimizer in optimizers * 2:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(layer(y), pos[:, :3]).backward()
            optimizer.step()
        layer.zero_grad()
        layer.weight, layer.bias

  - id: py.data
    python:
      [torch.utils.data.Dataset, torch.utils.data.IterableDataset, torch.utils.data.ChainDataset,
       torch.utils.data.ConcatDataset, torch.utils.data.Subset, torch.utils.data.Sampler,
       torch.utils.data.get_worker_info]
    to: paddle.io.$name
    examples:
      - |
        from torch.utils import data
        both = data.ConcatDataset([data.Subset([5, 6, 7], [2, 0]), data.Subset([8], [0])])
        kinds = data.Dataset, data.IterableDataset, data.ChainDataset, data.Sampler
        [both[i] for i in range(3)], [isinstance(both, k) for k in kinds], data.get_worker_info()

  - id: py.process_group
    python: torch.distributed.ProcessGroup
    to: paddle.distributed.collective.Group
    examples: ["isinstance(None, torch.distributed.ProcessGroup)"]
