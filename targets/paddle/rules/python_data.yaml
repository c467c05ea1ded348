# Datasets, samplers and loaders.
version: 1
rules:
  - id: py.data.module
    python_module: torch.utils.data
    to: opferry_runtime.data
    examples:
      - |
        from torch.utils import data
        hasattr(data, "DataLoader")

  - id: py.data
    python:
      [torch.utils.data.Dataset, torch.utils.data.IterableDataset, torch.utils.data.ChainDataset,
       torch.utils.data.ConcatDataset, torch.utils.data.Subset, torch.utils.data.TensorDataset,
       torch.utils.data.StackDataset, torch.utils.data.get_worker_info,
       torch.utils.data.dataset.Dataset, torch.utils.data.dataset.IterableDataset,
       torch.utils.data.dataset.ChainDataset, torch.utils.data.dataset.ConcatDataset,
       torch.utils.data.dataset.Subset, torch.utils.data.dataset.TensorDataset]
    to: opferry_runtime.data.$name
    examples:
      - |
        from torch.utils import data
        rows = data.TensorDataset(x, idx)
        both = data.ConcatDataset(datasets=[data.Subset(dataset=rows, indices=[2, 0]), rows])
        stacked = data.StackDataset(rows, "abc")[1], data.StackDataset(row=x, name="abc")[2]
        list(both), both[-4], both.cumulative_sizes, len(rows + rows), rows[[2, 1]], rows[1:], stacked
      - |
        from torch.utils.data import ChainDataset, Dataset, IterableDataset, get_worker_info
        class Counting(IterableDataset[int]):
            __iter__ = lambda self: iter(range(2))
        chained = ChainDataset(datasets=[Counting(), Counting() + Counting()])
        [each for each in chained], isinstance(chained, Dataset), get_worker_info()
      - |
        from torch.utils.data import dataset
        rows = dataset.ConcatDataset(datasets=[dataset.Subset(dataset=dataset.TensorDataset(x), indices=[1])])
        kinds = dataset.Dataset, dataset.IterableDataset
        rows[0], [isinstance(dataset.ChainDataset(datasets=[]), kind) for kind in kinds]
      - "torch.utils.data.TensorDataset(x, v)"

  - id: py.data.split
    python: [torch.utils.data.random_split, torch.utils.data.dataset.random_split]
    to: opferry_runtime.data.$name
    caveat: a seed gives other parts than in PyTorch, so a model trained there has seen some of each
    examples:
      - |
        from torch.utils.data import random_split
        def parts(lengths, seed=1):
            generator = torch.Generator().manual_seed(seed)
            return [list(each) for each in random_split(dataset=range(23), lengths=lengths, generator=generator)]
        split = parts([0.3, 0.3, 0.4])
        same = split == parts([7, 7, 9]), split == parts([7, 7, 9], 2)
        list(map(len, split)), sorted(sum(split, [])), same
      - "len(torch.utils.data.dataset.random_split(dataset='abc', lengths=[1, 2], generator=torch.Generator())[1])"
      - "torch.utils.data.random_split('abc', [1, 1])"

  - id: py.data.samplers
    python:
      [torch.utils.data.Sampler, torch.utils.data.SequentialSampler, torch.utils.data.BatchSampler,
       torch.utils.data.sampler.Sampler, torch.utils.data.sampler.SequentialSampler,
       torch.utils.data.sampler.BatchSampler, torch.utils.data.RandomSampler,
       torch.utils.data.SubsetRandomSampler, torch.utils.data.WeightedRandomSampler,
       torch.utils.data.sampler.RandomSampler, torch.utils.data.sampler.SubsetRandomSampler,
       torch.utils.data.sampler.WeightedRandomSampler]
    to: opferry_runtime.data.$name
    examples:
      - |
        from torch.utils import data
        own, plain = torch.Generator().manual_seed(1), data.SequentialSampler(data_source="abcde")
        batches = [data.BatchSampler(sampler=plain, batch_size=2, drop_last=d) for d in (False, True)]
        drawn = [
            data.RandomSampler(data_source="abc", num_samples=6, generator=own),
            data.RandomSampler("a", replacement=True, num_samples=3),
            data.SubsetRandomSampler(indices=[7, 3, 5], generator=own),
            data.WeightedRandomSampler(weights=[0, 2, 0, 1], num_samples=2, replacement=False, generator=own),
            data.WeightedRandomSampler(torch.tensor([0, 3.0]), 4),
        ]
        [(len(e), list(e)) for e in batches], [sorted(e) for e in drawn], isinstance(plain, data.Sampler)
      - |
        from torch.utils.data import sampler as s
        own, plain = torch.Generator(), s.SequentialSampler(data_source="abc")
        drawn = [
            s.BatchSampler(sampler=plain, batch_size=2, drop_last=False),
            s.RandomSampler(data_source="a", replacement=True, num_samples=2, generator=own),
            s.SubsetRandomSampler(indices=[7, 3], generator=own),
            s.WeightedRandomSampler(weights=[0, 2], num_samples=2, replacement=True, generator=own),
        ]
        [sorted(each) for each in drawn], isinstance(plain, s.Sampler)
      - "torch.utils.data.RandomSampler([])"

  - id: py.data.distributed_sampler
    python: [torch.utils.data.DistributedSampler, torch.utils.data.distributed.DistributedSampler]
    to: opferry_runtime.data.$name
    examples:
      - |
        from torch.utils.data.distributed import DistributedSampler
        def share(size, rank, shuffle, drop_last):
            sampler = DistributedSampler(
                dataset=range(size), num_replicas=3, rank=rank, shuffle=shuffle, seed=5,
                drop_last=drop_last,
            )
            sampler.set_epoch(size)
            return list(sampler), len(sampler)
        flags = False, True
        [share(n, rank, s, d) for n in (1, 6, 31) for rank in (0, 2) for s in flags for d in flags]
      - |
        from torch.utils.data import DistributedSampler
        list(DistributedSampler(dataset="abcde", num_replicas=2, rank=1, shuffle=True, seed=0, drop_last=False))

  - id: py.data.collate
    python:
      [torch.utils.data.default_collate, torch.utils.data.default_convert,
       torch.utils.data.dataloader.default_collate, torch.utils.data._utils.collate.default_collate]
    to: opferry_runtime.data.$name
    examples:
      - |
        import collections
        import numpy as np
        Pair = collections.namedtuple("Pair", "left right")
        def item(n):
            arrays = np.full((2, 1), n, np.uint8), np.float32(n), np.bool_(n)
            return {"row": a[n], "numbers": (n, n / 2, n > 0), "pair": Pair("text", [arrays, xh[n]])}
        batch = torch.utils.data.default_collate(batch=[item(0), item(2)])
        batch, batch["pair"].left, torch.utils.data.default_convert(data=item(1))
      - "torch.utils.data.dataloader.default_collate(batch=[xl, x])"
      - "torch.utils.data._utils.collate.default_collate(batch=[[f0], [f0]])"
      - "torch.utils.data.default_collate([x, v])"
      - "torch.utils.data.default_collate([None])"

  - id: py.data.loader
    python: [torch.utils.data.DataLoader, torch.utils.data.dataloader.DataLoader]
    to: opferry_runtime.data.$name
    examples:
      - |
        from torch.utils.data import DataLoader
        items = [(row, index, {"name": str(index), "weight": 0.5}) for index, row in enumerate(x)]
        sampled = DataLoader(items, 2, sampler=[2, 0, 2], pin_memory=True, pin_memory_device="")
        rows = DataLoader(dataset=list(y), batch_size=2, drop_last=True)
        own = DataLoader(items, batch_sampler=[[1], [2, 0]], collate_fn=lambda batch: batch[0][0])
        single = DataLoader(items, batch_size=None)
        [(len(e), e.batch_size, list(e)) for e in (sampled, rows, own, single)], next(iter(rows))
      - |
        from torch.utils.data import DataLoader  # A seed fixes the order, with or without workers.
        def order(seed, generator=None, **options):
            generator.manual_seed(seed) if generator else torch.manual_seed(seed)
            loader = DataLoader(range(40), 40, shuffle=True, generator=generator, **options)
            return [batch.tolist() for _ in range(2) for batch in loader]
        own, first = torch.Generator(), order(1)
        same = first == order(1, num_workers=1), first == order(2), first[0] == first[1]
        same, order(1, own) == order(1, own), sorted(first[0])
      - |
        from torch.utils.data import DataLoader, Dataset, get_worker_info
        class Rows(Dataset):
            offset = 0
            def __len__(self):
                return 7
            def __getitem__(self, index):
                return (xb[index % 3], xt[:, 1] + self.offset, mask[0, 0], get_worker_info().id)
        def prepare(worker):
            get_worker_info().dataset.offset = 10 * worker
        loader = DataLoader(
            Rows(), 2, num_workers=2, worker_init_fn=prepare, timeout=60, prefetch_factor=1,
            persistent_workers=True, multiprocessing_context="fork", in_order=True,
        )
        next(iter(loader)), list(loader), list(loader)
      - |
        from torch.utils.data import IterableDataset, get_worker_info
        from torch.utils.data.dataloader import DataLoader
        class Stream(IterableDataset):
            def __iter__(self):
                info = get_worker_info()
                return iter(range(5) if info is None else range(info.id * 10, info.id * 14 + 3))
        loaders = [
            DataLoader(dataset=Stream(), batch_size=2, shuffle=False, sampler=None, batch_sampler=None),
            DataLoader(Stream(), 2, num_workers=2, collate_fn=tuple, pin_memory=False, timeout=0),
            DataLoader(Stream(), 2, num_workers=2, drop_last=True, worker_init_fn=None, generator=None),
            DataLoader(Stream(), None, num_workers=1, prefetch_factor=4, persistent_workers=True),
        ]
        [list(loader) for loader in loaders]
      - |
        class Broken(torch.utils.data.Dataset):
            def __len__(self):
                return 4
            def __getitem__(self, index):
                return {0: 0, 2: 2}[index] if index < 3 else torch.randint(2**30, [])
        batches, seen = iter(torch.utils.data.DataLoader(Broken(), num_workers=2)), []
        for _ in range(4):
            try:
                seen.append(next(batches).shape)
            except KeyError as error:
                seen.append("__getitem__" in str(error))
        seen, next(batches, None)
      - |
        from torch.utils.data import DataLoader, TensorDataset  # A worker that is not forked.
        rows = TensorDataset(x, xb)
        list(DataLoader(rows, 2, sampler=idx, num_workers=1, multiprocessing_context="spawn"))
      - "torch.utils.data.DataLoader(x, 1, True, [0])"

  - id: py.data.other
    python: torch.utils.data.*
    unsupported: the runtime's loaders do not have this
    hint: use a Dataset or an IterableDataset
    examples: ["torch.utils.data.IterDataPipe"]
