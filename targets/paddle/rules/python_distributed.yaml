# Jobs of several processes. The examples have one; tests/python/test_distributed.py has more.
version: 1
rules:
  - id: py.distributed.module
    python_module: [torch.distributed, torch.multiprocessing]
    to: opferry_runtime.$name
    examples:
      - |
        import torch.distributed as dist
        import torch.multiprocessing as mp
        hasattr(dist, "barrier"), hasattr(mp, "spawn")

  - id: py.process_group
    python:
      [torch.distributed.ProcessGroup, torch.distributed.Backend, torch.distributed.group,
       torch.distributed.GroupMember, torch.distributed.init_process_group,
       torch.distributed.destroy_process_group, torch.distributed.new_group,
       torch.distributed.get_rank, torch.distributed.get_world_size, torch.distributed.get_backend,
       torch.distributed.get_global_rank, torch.distributed.get_group_rank,
       torch.distributed.get_process_group_ranks, torch.distributed.is_available,
       torch.distributed.is_initialized, torch.distributed.is_gloo_available,
       torch.distributed.is_nccl_available, torch.distributed.is_mpi_available,
       torch.distributed.is_torchelastic_launched, torch.distributed.distributed_c10d.ProcessGroup,
       torch.distributed.distributed_c10d._get_default_group]
    to: opferry_runtime.distributed.$name
    examples:
      - |
        import datetime, os, tempfile
        import torch.distributed as dist
        os.environ["GLOO_SOCKET_IFNAME"], minute = "lo", datetime.timedelta(minutes=1)
        seen = [dist.is_initialized(), dist.group.WORLD, dist.is_torchelastic_launched()]
        with tempfile.TemporaryDirectory() as folder:
            dist.init_process_group(
                backend=dist.Backend.GLOO, init_method=f"file://{folder}/meeting", timeout=minute,
                world_size=1, rank=0, group_name="", device_id=None,
            )
            team = dist.new_group(ranks=[0], timeout=minute, backend="gloo", group_desc="team")
            world = dist.distributed_c10d._get_default_group()
            seen += world is dist.GroupMember.WORLD, isinstance(team, dist.distributed_c10d.ProcessGroup)
            seen += dist.get_rank(group=team), dist.get_world_size(group=team), team.rank(), team.size()
            seen += dist.get_global_rank(group=team, group_rank=0), dist.get_backend(group=None)
            seen += dist.get_group_rank(group=team, global_rank=0), dist.get_process_group_ranks(group=team)
            dist.destroy_process_group(group=team)
            seen.append(dist.is_initialized())
            dist.destroy_process_group()
        seen, dist.is_initialized(), isinstance(None, dist.ProcessGroup)
      - |
        import torch.distributed as dist
        has_nccl = dist.is_nccl_available()
        dist.is_available(), dist.is_gloo_available(), dist.is_mpi_available(), has_nccl in (True, False)
      - "torch.distributed.get_rank()"

  - id: py.distributed
    python:
      [torch.distributed.ReduceOp, torch.distributed.Work, torch.distributed.all_reduce,
       torch.distributed.reduce, torch.distributed.broadcast, torch.distributed.all_gather,
       torch.distributed.all_gather_into_tensor, torch.distributed.gather, torch.distributed.scatter,
       torch.distributed.reduce_scatter, torch.distributed.reduce_scatter_tensor,
       torch.distributed.all_to_all_single, torch.distributed.barrier,
       torch.distributed.all_gather_object, torch.distributed.gather_object,
       torch.distributed.broadcast_object_list, torch.distributed.scatter_object_list]
    to: opferry_runtime.distributed.$name
    examples:
      - |
        import os, tempfile
        import torch.distributed as dist
        os.environ["GLOO_SOCKET_IFNAME"], most = "lo", dist.ReduceOp.MAX
        with tempfile.TemporaryDirectory() as folder:
            dist.init_process_group("gloo", f"file://{folder}/meeting", rank=0, world_size=1)
            out, objects = [torch.zeros(3, 4) for _ in range(7)], [[None], [None], [None], ["own"]]
            work = dist.all_reduce(tensor=xl, op=dist.ReduceOp.SUM, group=None, async_op=True)
            dist.reduce(tensor=xh, dst=0, op=most, group=None, async_op=False, group_dst=None)
            dist.broadcast(tensor=mask, src=0, group=None, async_op=False, group_src=None)
            dist.all_gather(tensor_list=out[:1], tensor=xt, group=None, async_op=False)
            dist.all_gather_into_tensor(output_tensor=out[1], input_tensor=x, group=None, async_op=False)
            dist.gather(tensor=y, gather_list=[out[2]], dst=0, group=None, async_op=False, group_dst=None)
            dist.scatter(tensor=out[3], scatter_list=[x], src=0, group=None, async_op=False, group_src=None)
            dist.reduce_scatter(output=out[4], input_list=[y], op=most, group=None, async_op=False)
            dist.reduce_scatter_tensor(output=out[5], input=x, op=most, group=None, async_op=False)
            dist.all_to_all_single(
                output=out[6], input=y, output_split_sizes=[3], input_split_sizes=[3], group=None,
                async_op=False,
            )
            dist.all_gather_object(object_list=objects[0], obj={"v": v}, group=None)
            dist.gather_object(obj=1, object_gather_list=objects[1], dst=0, group=None, group_dst=None)
            dist.scatter_object_list(
                scatter_object_output_list=objects[2], scatter_object_input_list=["part"], src=0,
                group=None, group_src=None,
            )
            dist.broadcast_object_list(object_list=objects[3], src=0, group=None, device=None, group_src=None)
            done = work.wait(), dist.barrier(group=None, async_op=False, device_ids=None)
            dist.destroy_process_group()
        out, objects, done, isinstance(work, dist.Work)

  # These need a second rank.
  - id: py.distributed.messages
    python:
      [torch.distributed.send, torch.distributed.recv, torch.distributed.isend,
       torch.distributed.irecv, torch.distributed.P2POp, torch.distributed.batch_isend_irecv,
       torch.distributed.all_to_all]
    to: opferry_runtime.distributed.$name
    examples:
      - compile: torch.distributed.isend(x, 1).wait()

  - id: py.distributed.other
    python: torch.distributed.*
    unsupported: the runtime has only groups, collectives and messages
    hint: rewrite it with those, or with paddle.distributed
    examples: ["torch.distributed.rpc.init_rpc('worker')"]

  - id: py.distributed.data_parallel
    python:
      [torch.nn.parallel.DistributedDataParallel,
       torch.nn.parallel.distributed.DistributedDataParallel]
    to: opferry_runtime.parallel.$name
    examples:
      - |
        import os, tempfile
        import torch.distributed as dist
        from torch.nn.parallel import DistributedDataParallel
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        with tempfile.TemporaryDirectory() as folder:
            dist.init_process_group("gloo", f"file://{folder}/meeting", rank=0, world_size=1)
            model = DistributedDataParallel(
                module=torch.nn.BatchNorm1d(4), device_ids=None, output_device=None, dim=0,
                broadcast_buffers=True, init_sync=True, process_group=None, bucket_cap_mb=1,
                find_unused_parameters=False, check_reduction=False, gradient_as_bucket_view=False,
                static_graph=False,
            )
            (model(x) * y).sum().backward()
            seen = dict(model.state_dict()), model.module.weight.grad.detach().clone()
            other = torch.nn.parallel.distributed.DistributedDataParallel(
                module=torch.nn.BatchNorm1d(4), device_ids=None, output_device=None,
                broadcast_buffers=False, find_unused_parameters=True,
            )
            dist.destroy_process_group()
        seen, type(other) is type(model)

  - id: py.data_parallel
    python:
      [torch.nn.DataParallel, torch.nn.parallel.DataParallel,
       torch.nn.parallel.data_parallel.DataParallel]
    to: opferry_runtime.parallel.$name
    caveat: the whole batch runs on the first GPU
    hint: use DistributedDataParallel for several
    examples:
      - |
        from torch.nn.parallel.data_parallel import DataParallel
        norm = torch.nn.BatchNorm1d(4)
        models = [
            torch.nn.DataParallel(module=norm, device_ids=[0, 1], output_device=0, dim=0),
            torch.nn.parallel.DataParallel(module=norm, device_ids=None, output_device=None, dim=0),
            DataParallel(module=norm, device_ids=None),
        ]
        [(model(x).detach(), list(model.state_dict()), model.device_ids) for model in models]

  - id: py.processes
    python: [torch.multiprocessing.spawn, torch.multiprocessing.start_processes]
    to: opferry_runtime.multiprocessing.$name
    caveat: tensors reach other processes as copies, so what is written to them there stays there
    examples:
      - |
        import operator, os
        import torch.multiprocessing as mp
        def outcome(function, *args):
            try:
                team = mp.start_processes(fn=function, args=args, nprocs=2, join=False, daemon=True, start_method="fork")
                while not team.join():
                    pass
            except mp.ProcessRaisedException as error:
                return error.error_index, "ZeroDivisionError" in str(error)
            except mp.ProcessExitedException as error:
                return error.error_index, error.exit_code
            return len(team.pids()), isinstance(team, mp.ProcessContext)
        ended = mp.spawn(fn=operator.add, args=(1,), nprocs=1, join=True, daemon=False, start_method="spawn")
        ended, outcome(operator.add, 1), outcome(lambda rank: 1 / rank), outcome(os._exit)

  - id: py.processes.channels
    python:
      [torch.multiprocessing.Process, torch.multiprocessing.Queue, torch.multiprocessing.Pool,
       torch.multiprocessing.SimpleQueue, torch.multiprocessing.JoinableQueue,
       torch.multiprocessing.Pipe, torch.multiprocessing.Manager, torch.multiprocessing.get_context]
    to: opferry_runtime.multiprocessing.$name
    caveat: a tensor that another process gets may be a copy, and Paddle may fail to send one twice
    hint: send NumPy arrays
    examples:
      - |
        import torch.multiprocessing as mp
        queues, seen = [mp.Queue(maxsize=1), mp.SimpleQueue(), mp.JoinableQueue(maxsize=1)], []
        near, far = mp.Pipe(duplex=True)
        def work(first, second):
            for queue in queues:
                queue.put(first + second)
            far.send(x * 2)
            far.recv()
        process = mp.Process(group=None, target=work, name="w", args=(1,), kwargs={"second": 2}, daemon=True)
        process.start()
        seen = [queue.get() for queue in queues], near.recv()
        near.send(None)
        process.join()
        with mp.Pool(processes=1, initializer=abs, initargs=(1,), maxtasksperchild=5) as pool, mp.Manager() as manager:
            more = pool.map(abs, [-1]), list(manager.list([1]))
        seen, more, mp.get_context(method="spawn").get_start_method()

  - id: py.processes.other
    python:
      [torch.multiprocessing.ProcessContext, torch.multiprocessing.ProcessExitedException,
       torch.multiprocessing.ProcessRaisedException, torch.multiprocessing.set_sharing_strategy,
       torch.multiprocessing.get_sharing_strategy, torch.multiprocessing.get_all_sharing_strategies,
       torch.multiprocessing.set_start_method, torch.multiprocessing.get_start_method,
       torch.multiprocessing.get_all_start_methods, torch.multiprocessing.cpu_count,
       torch.multiprocessing.current_process, torch.multiprocessing.active_children,
       torch.multiprocessing.freeze_support, torch.multiprocessing.Event, torch.multiprocessing.Lock,
       torch.multiprocessing.Barrier, torch.multiprocessing.Value]
    to: opferry_runtime.multiprocessing.$name
    examples:
      - |
        import torch.multiprocessing as mp
        seen = [mp.get_sharing_strategy(), sorted(mp.get_all_sharing_strategies()), mp.cpu_count()]
        for strategy in ("file_system", "file_descriptor"):
            mp.set_sharing_strategy(new_strategy=strategy)
            seen.append(mp.get_sharing_strategy())
        mp.set_start_method(method="fork", force=True)
        seen += mp.get_start_method(allow_none=True), mp.get_all_start_methods(), mp.freeze_support()
        seen += mp.current_process().is_alive(), type(mp.active_children()).__name__
        with mp.Lock():
            seen += mp.Event().is_set(), mp.Barrier(parties=1).wait(), mp.Value("i", 3, lock=True).value
        seen
