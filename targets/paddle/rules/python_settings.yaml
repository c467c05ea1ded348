# Switches for the whole process, profilers and logs.
version: 1
rules:
  - id: py.determinism
    python: torch.use_deterministic_algorithms
    to: opferry_runtime.settings.$name
    caveat: Paddle's operators do not raise when they have no deterministic form
    examples:
      - |
        torch.use_deterministic_algorithms(True, warn_only=True)
        during = (
            torch.are_deterministic_algorithms_enabled(),
            torch.is_deterministic_algorithms_warn_only_enabled(),
        )
        torch.use_deterministic_algorithms(mode=False)
        during, torch.are_deterministic_algorithms_enabled()

  - id: py.determinism.state
    python:
      - torch.are_deterministic_algorithms_enabled
      - torch.is_deterministic_algorithms_warn_only_enabled
    to: opferry_runtime.settings.$name
    examples: ["torch.are_deterministic_algorithms_enabled()"]

  - id: py.backends.cudnn
    python: [torch.backends.cudnn, torch.backends.cuda.matmul]
    to: opferry_runtime.backends.$name
    examples:
      - |
        import torch.backends.cudnn as cudnn
        def flags():
            return cudnn.enabled, cudnn.benchmark, cudnn.deterministic, cudnn.allow_tf32
        before = flags()
        torch.backends.cudnn.benchmark = torch.backends.cudnn.deterministic = True
        cudnn.enabled = cudnn.allow_tf32 = False
        changed = flags()
        with cudnn.flags(enabled=True):
            inside = flags()
        after = flags()
        cudnn.enabled, cudnn.benchmark, cudnn.deterministic, cudnn.allow_tf32 = before
        before, changed, inside, after
      - |
        before = torch.backends.cuda.matmul.allow_tf32
        torch.backends.cuda.matmul.allow_tf32 = True
        changed = torch.backends.cuda.matmul.allow_tf32, torch.get_float32_matmul_precision()
        torch.backends.cuda.matmul.allow_tf32 = before
        before, changed

  - id: py.backends.precision
    python: [torch.set_float32_matmul_precision, torch.get_float32_matmul_precision]
    to: opferry_runtime.backends.$name
    examples:
      - |
        seen = []
        for level in ("medium", "high", "highest"):
            torch.set_float32_matmul_precision(precision=level)
            seen.append((torch.get_float32_matmul_precision(), torch.backends.cuda.matmul.allow_tf32))
        seen

  - id: py.backends.attention
    python:
      [torch.backends.cuda.enable_flash_sdp, torch.backends.cuda.flash_sdp_enabled,
       torch.backends.cuda.enable_mem_efficient_sdp, torch.backends.cuda.mem_efficient_sdp_enabled,
       torch.backends.cuda.enable_math_sdp, torch.backends.cuda.math_sdp_enabled,
       torch.backends.cuda.enable_cudnn_sdp, torch.backends.cuda.cudnn_sdp_enabled,
       torch.backends.cuda.sdp_kernel]
    to: opferry_runtime.backends.$name
    examples:
      - |
        from torch.backends import cuda
        def allowed():
            fused = cuda.flash_sdp_enabled(), cuda.mem_efficient_sdp_enabled(), cuda.cudnn_sdp_enabled()
            return fused, cuda.math_sdp_enabled()
        with cuda.sdp_kernel(enable_flash=False, enable_math=True, enable_mem_efficient=False, enable_cudnn=True):
            seen = [allowed()]
            cuda.enable_flash_sdp(enabled=True), cuda.enable_mem_efficient_sdp(enabled=True)
            cuda.enable_math_sdp(enabled=False), cuda.enable_cudnn_sdp(enabled=False)
            seen.append(allowed())
        seen, allowed()

  - id: py.threads
    python:
      [torch.set_num_threads, torch.get_num_threads, torch.set_num_interop_threads,
       torch.get_num_interop_threads, torch.__config__.parallel_info, torch.__config__.show]
    to: opferry_runtime.settings.$name
    examples:
      - |
        torch.set_num_threads(2)
        during = torch.get_num_threads()
        torch.set_num_threads(1)
        texts = torch.__config__.parallel_info(), torch.__config__.show()
        during, torch.get_num_threads(), "OMP_NUM_THREADS" in texts[0], "CUDA" in texts[1]
      - "torch.set_num_interop_threads(3), torch.get_num_interop_threads()"
      - "torch.set_num_threads(0)"

  - id: py.printing
    python: torch.set_printoptions
    to: opferry_runtime.settings.$name
    examples:
      - |
        values = torch.arange(30) / 7
        torch.set_printoptions(precision=2, threshold=10, edgeitems=2, linewidth=200, sci_mode=False)
        short = str(values)
        torch.set_printoptions(profile="full")
        full = str(values)
        torch.set_printoptions(profile="default")
        [(word in short, word in full) for word in ("0.14,", "0.1429", "...", "0.29")]

  - id: py.anomalies
    python:
      [torch.autograd.set_detect_anomaly, torch.autograd.detect_anomaly, torch.is_anomaly_enabled]
    to: opferry_runtime.settings.$name
    caveat: Paddle does not look for NaN in the backward pass, so this only keeps the setting
    hint: set FLAGS_check_nan_inf=1, which checks every operator
    examples:
      - |
        with torch.autograd.detect_anomaly(check_nan=False):
            seen = [torch.is_anomaly_enabled()]
            with torch.autograd.set_detect_anomaly(mode=False, check_nan=True):
                seen.append(torch.is_anomaly_enabled())
        seen, torch.is_anomaly_enabled()

  - id: py.profiler.module
    python_module: torch.profiler
    to: opferry_runtime.profiler
    examples:
      - |
        from torch import profiler
        hasattr(profiler, "schedule")

  - id: py.profiler.ranges
    python:
      [torch.profiler.record_function, torch.autograd.profiler.record_function,
       torch.profiler.schedule, torch.profiler.ProfilerActivity, torch.profiler.ProfilerAction,
       torch.profiler.supported_activities, torch.profiler.tensorboard_trace_handler]
    to: opferry_runtime.profiler.$name
    examples:
      - |
        @torch.autograd.profiler.record_function(name="twice", args="none")
        def twice(t):
            return t * 2
        with torch.profiler.record_function(name="outer", args="none"):
            result = twice(a)
        result, torch.profiler.ProfilerActivity.CPU in torch.profiler.supported_activities()
      - |
        from torch.profiler import ProfilerAction, ProfilerActivity, schedule
        plans = [
            schedule(wait=1, warmup=1, active=2),
            schedule(wait=2, warmup=1, active=1, repeat=2, skip_first=3, skip_first_wait=1),
        ]
        [plan(n).name for plan in plans for n in range(12)], ProfilerAction.RECORD.value, ProfilerActivity.CUDA.name

  - id: py.profiler
    python: torch.profiler.profile
    to: opferry_runtime.profiler.$name
    caveat: &events the events are Paddle's operators, and have no shapes, memory, stacks or flops
    examples:
      - |
        import json, os, tempfile
        from torch import profiler
        with tempfile.TemporaryDirectory() as folder:
            write, seen = profiler.tensorboard_trace_handler(dir_name=folder, worker_name="w", use_gzip=False), []
            def ready(done):
                write(done)
                counts = {each.key: each.count for each in done.key_averages()}
                seen.append((done.step_num, counts["work"], counts["ProfilerStep*"]))
            with profiler.profile(
                activities=[profiler.ProfilerActivity.CPU], on_trace_ready=ready, acc_events=False,
                schedule=profiler.schedule(wait=1, warmup=1, active=2), record_shapes=True,
                profile_memory=True, with_stack=False, with_flops=True, with_modules=False, use_cuda=None,
            ) as running:
                for _ in range(8):
                    with profiler.record_function("work"):
                        x @ y.T
                    running.step()
            traces = [json.load(open(f"{folder}/{name}"))["traceEvents"] for name in os.listdir(folder)]
        table = running.key_averages().table(sort_by="self_cpu_time_total", row_limit=20)
        seen, [sum(e["name"] == "work" for e in each) for each in traces], "work" in table, "matmul" in table

  - id: py.profiler.autograd
    python: torch.autograd.profiler.profile
    to: opferry_runtime.profiler.autograd_profile
    caveat: *events
    examples:
      - |
        from torch.autograd import profiler
        with profiler.profile(
            enabled=True, use_cuda=False, use_device=None, record_shapes=False, with_flops=False,
            profile_memory=False, with_stack=False, with_modules=False, use_kineto=False, use_cpu=True,
        ) as running, profiler.record_function("work"):
            x @ y.T
        with profiler.profile(False) as absent:
            (work,) = (each for each in running.function_events if each.name == "work")
        absent, work.cpu_time_total > work.self_cpu_time_total > 0, "work" in running.table()

  - id: py.tensorboard.module
    python_module: torch.utils.tensorboard
    to: opferry_runtime.tensorboard
    examples:
      - compile: "hasattr(torch.utils.tensorboard, 'SummaryWriter')"

  # PyTorch's needs TensorBoard itself, so tests/python/test_training.py reads the log back.
  - id: py.tensorboard
    python: [torch.utils.tensorboard.SummaryWriter, torch.utils.tensorboard.writer.SummaryWriter]
    to: opferry_runtime.tensorboard.$name
    caveat: this needs the package tensorboardX, and add_graph writes nothing
    hint: add tensorboardX to the requirements
    examples:
      - compile: "torch.utils.tensorboard.SummaryWriter('runs').add_scalar('loss', f0, 1)"
