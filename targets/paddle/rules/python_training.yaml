# Optimizers, schedulers and mixed precision. tests/conformance/optimizers.py has more cases.
version: 1
rules:
  - id: py.optim.module
    python_module: torch.optim
    to: opferry_runtime.optim
    examples:
      - |
        from torch import optim
        hasattr(optim, "AdamW"), getattr(optim, "SGD")([a], lr=0.5).defaults

  - id: py.optim.submodules
    python_module: [torch.optim.lr_scheduler, torch.optim.optimizer, torch.optim.swa_utils]
    to: opferry_runtime.optim.$name
    examples:
      - |
        from torch.optim import lr_scheduler
        getattr(lr_scheduler, "StepLR")(torch.optim.SGD([a]), 2).get_last_lr()

  - id: py.optimizers
    python:
      [torch.optim.SGD, torch.optim.ASGD, torch.optim.Adam, torch.optim.AdamW, torch.optim.Adamax,
       torch.optim.NAdam, torch.optim.RAdam, torch.optim.Adagrad, torch.optim.RMSprop,
       torch.optim.Adadelta, torch.optim.Rprop, torch.optim.Adafactor, torch.optim.LBFGS,
       torch.optim.Muon, torch.optim.sgd.SGD, torch.optim.adam.Adam, torch.optim.adamw.AdamW,
       torch.optim.adagrad.Adagrad, torch.optim.rmsprop.RMSprop]
    to: opferry_runtime.optim.$name
    examples:
      - |
        def trained(kind, **options):
            p, q, idle = (torch.nn.Parameter(each.clone()) for each in (x, y, v))
            groups = [{"params": [p, idle]}, {"params": q, "lr": 0.03, "weight_decay": 0.5}]
            optimizer = kind(groups, lr=0.1, **options)
            for step in range(4):
                optimizer.zero_grad(set_to_none=step != 2)
                (p * q * pos).sum().backward()
                optimizer.param_groups[0]["lr"] /= 2
                optimizer.step()
            return p.detach(), q.detach(), idle.grad, optimizer.state_dict(), repr(optimizer)
        [
            trained(torch.optim.SGD),
            trained(torch.optim.SGD, momentum=0.5, nesterov=True),
            trained(torch.optim.SGD, momentum=0.9, dampening=0.5, maximize=True),
            trained(torch.optim.Adam, betas=(0.5, 0.75), eps=0.01, amsgrad=True),
            trained(torch.optim.AdamW, betas=(0.5, 0.75)),
            trained(torch.optim.RMSprop, alpha=0.5, momentum=0.5),
        ]
      - |
        optimizer = torch.optim.SGD([a], lr=1)  # What was kept of a gradient outlives zero_grad.
        (a * a).sum().backward()
        kept = a.grad.detach()
        optimizer.step(lambda: optimizer.zero_grad() or (a * 3).sum().backward())
        optimizer.zero_grad()
        kept, a.grad
      - |
        import copy
        def run(optimizer, p):
            for _ in range(3):
                optimizer.zero_grad()
                (p * p * p).sum().backward()
                optimizer.step()
            return p.detach().clone()
        first = torch.optim.Adam([("weight", a)], lr=0.25, betas=(0.5, 0.75))
        p = torch.nn.Parameter(run(first, a).double())
        resumed, twin = torch.optim.Adam([("other", p)]), copy.deepcopy(first)
        resumed.load_state_dict(copy.deepcopy(first.state_dict()))
        ends = run(resumed, p).float(), run(twin, twin.param_groups[0]["params"][0])
        ends, resumed.param_groups[0]["param_names"], resumed.state[p]["exp_avg"].dtype
      - |
        from torch.optim import adagrad, adam, adamw, rmsprop, sgd
        made = [
            sgd.SGD(params=[a], lr=1, momentum=0.5, dampening=0, weight_decay=1, nesterov=True),
            adam.Adam(params=[a], lr=1, betas=(0.5, 0.5), eps=1, weight_decay=1, amsgrad=True),
            adamw.AdamW(params=[a], lr=1, betas=(0.5, 0.5), eps=1, weight_decay=1, amsgrad=True),
            adagrad.Adagrad(params=[a], lr=1, lr_decay=1, weight_decay=1),
            rmsprop.RMSprop(params=[a], lr=1, alpha=0.5, eps=1, weight_decay=1, momentum=0.5),
        ]
        [each.defaults for each in made]
      - "torch.optim.SGD([], lr=0.1)"

  - id: py.optimizers.base
    python:
      [torch.optim.Optimizer, torch.optim.optimizer.Optimizer, torch.optim.optimizer.required,
       torch.optim.optimizer.ParamsT, torch.optim.optimizer.StateDict,
       torch.optim.optimizer.register_optimizer_step_pre_hook,
       torch.optim.optimizer.register_optimizer_step_post_hook]
    to: opferry_runtime.optim.optimizer.$name
    examples:
      - |
        from torch.optim.optimizer import Optimizer, ParamsT, StateDict, required
        class Signs(Optimizer):
            def __init__(self, params: ParamsT, lr=required):
                super().__init__(params, {"lr": lr})
            @torch.no_grad()
            def step(self, closure=None):
                for group in self.param_groups:
                    for p in group["params"]:
                        total = self.state[p].setdefault("total", torch.zeros_like(p))
                        p.sub_(total.add_(p.grad).sign(), alpha=group["lr"])
        optimizer = Signs([{"params": [a], "lr": 0.5}])
        optimizer.add_param_group({"params": b, "lr": 0.25})
        (a * b).sum().backward()
        optimizer.step()
        saved: StateDict = optimizer.state_dict()
        saved, isinstance(torch.optim.SGD([a]), torch.optim.Optimizer), repr(required)
      - "torch.optim.Optimizer(params=[a], defaults={'lr': 1}).state_dict()"
      - |
        from torch.optim.optimizer import Optimizer
        Optimizer(params=[a], defaults={}).param_groups
      - |
        from torch.optim import optimizer as base
        optimizer, seen = torch.optim.SGD([a]), []
        def note(name):
            return lambda own, *given: seen.append((name, own is optimizer, len(given)))
        handles = [
            base.register_optimizer_step_pre_hook(hook=note("before any")),
            base.register_optimizer_step_post_hook(hook=note("after any")),
            optimizer.register_step_pre_hook(note("before")),
            optimizer.register_step_post_hook(note("after")),
            optimizer.register_state_dict_pre_hook(note("save")),
            optimizer.register_state_dict_pre_hook(note("first"), prepend=True),
            optimizer.register_state_dict_post_hook(lambda own, state: {**state, "more": 1}),
            optimizer.register_load_state_dict_pre_hook(lambda own, state: seen.append([*state])),
            optimizer.register_load_state_dict_post_hook(note("loaded")),
        ]
        for _ in range(2):
            optimizer.step()
            optimizer.load_state_dict(optimizer.state_dict())
            while handles:
                handles.pop().remove()
        seen

  - id: py.optimizers.other
    python: torch.optim.*
    unsupported: the runtime's optimizers do not have this
    hint: use one of the classes that take dense gradients
    examples: ["torch.optim.SparseAdam([a])"]

  # The runtime's optimizers and modules both have it.
  - id: py.zero_grad
    python_method: torch.optim.Optimizer.zero_grad
    keep: true
    examples:
      - |
        optimizer = torch.optim.SGD([a, b])
        a.sum().backward()
        optimizer.zero_grad(set_to_none=False)
        zeros = a.grad.detach()
        optimizer.zero_grad()
        zeros, a.grad, b.grad

  - id: py.schedules
    python:
      [torch.optim.lr_scheduler.LRScheduler, torch.optim.lr_scheduler._LRScheduler,
       torch.optim.lr_scheduler.LambdaLR, torch.optim.lr_scheduler.MultiplicativeLR,
       torch.optim.lr_scheduler.StepLR, torch.optim.lr_scheduler.MultiStepLR,
       torch.optim.lr_scheduler.ExponentialLR, torch.optim.lr_scheduler.ConstantLR,
       torch.optim.lr_scheduler.LinearLR, torch.optim.lr_scheduler.PolynomialLR,
       torch.optim.lr_scheduler.CosineAnnealingLR, torch.optim.lr_scheduler.CyclicLR,
       torch.optim.lr_scheduler.CosineAnnealingWarmRestarts, torch.optim.lr_scheduler.OneCycleLR,
       torch.optim.lr_scheduler.SequentialLR, torch.optim.lr_scheduler.ChainedScheduler,
       torch.optim.lr_scheduler.ReduceLROnPlateau]
    to: opferry_runtime.optim.lr_scheduler.$name
    examples:
      - |
        from torch.optim import lr_scheduler
        optimizer = torch.optim.SGD([{"params": [a]}, {"params": [b], "lr": 0.25}], lr=0.5)
        both = lr_scheduler.ExponentialLR(optimizer, 0.5), lr_scheduler.StepLR(optimizer, 2, 0.25)
        for _ in range(4):
            optimizer.zero_grad()
            (a + b).sum().backward()
            optimizer.step()
            for schedule in both:
                schedule.step()
        schedule.state_dict()
      - |
        from torch.optim.lr_scheduler import LRScheduler, _LRScheduler
        class Warmup(_LRScheduler):
            def __init__(self, optimizer, steps):
                self.steps = steps
                super().__init__(optimizer, last_epoch=-1)
            def get_lr(self):
                return [rate * min(1, self._step_count / self.steps) for rate in self.base_lrs]
        schedule = Warmup(torch.optim.SGD([a], lr=1.0), 4)
        schedule.step()
        schedule.state_dict(), isinstance(schedule, LRScheduler)

  - id: py.averaging
    python:
      [torch.optim.swa_utils.AveragedModel, torch.optim.swa_utils.SWALR,
       torch.optim.swa_utils.update_bn, torch.optim.swa_utils.get_ema_avg_fn,
       torch.optim.swa_utils.get_swa_avg_fn, torch.optim.swa_utils.get_ema_multi_avg_fn,
       torch.optim.swa_utils.get_swa_multi_avg_fn]
    to: opferry_runtime.optim.swa_utils.$name
    examples:
      - |
        from torch.optim import swa_utils as swa
        model = torch.nn.BatchNorm1d(4)
        averages = [
            swa.AveragedModel(model=model, device="cpu"),
            swa.AveragedModel(model, avg_fn=swa.get_ema_avg_fn(decay=0.75), use_buffers=True),
            swa.AveragedModel(model, avg_fn=swa.get_swa_avg_fn()),
            swa.AveragedModel(model, multi_avg_fn=swa.get_ema_multi_avg_fn(decay=0.5)),
            swa.AveragedModel(model, multi_avg_fn=swa.get_swa_multi_avg_fn()),
        ]
        for row in y:
            with torch.no_grad():
                model.weight.add_(row)
                model(x * row)
            for average in averages:
                average.update_parameters(model)
        swa.update_bn(loader=[x, (y, None)], model=averages[0], device="cpu")
        [dict(average.state_dict()) for average in averages], averages[0].eval()(pos).detach()

  - id: py.amp.module
    python_module: torch.amp
    to: opferry_runtime.amp
    examples: ["hasattr(torch.amp, 'GradScaler')"]

  - id: py.amp.cuda_module
    python_module: torch.cuda.amp
    to: opferry_runtime.cuda_amp
    examples: ["hasattr(torch.cuda.amp, 'GradScaler')"]

  - id: py.autograd.amp
    python: [torch.amp.custom_fwd, torch.amp.custom_bwd]
    to: opferry_runtime.amp.$name
    examples:
      - |
        seen = []
        class Twice(torch.autograd.Function):
            @staticmethod
            @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float64)
            def forward(ctx, p):
                seen.append((p.dtype, torch.is_autocast_enabled("cpu")))
                return p * 2
            backward = staticmethod(torch.amp.custom_bwd(bwd=lambda ctx, g: g * 2, device_type="cpu"))
        with torch.autocast("cpu"):
            inside = Twice.apply(a)
        inside, Twice.apply(a), seen, callable(torch.amp.custom_fwd(fwd=abs, device_type="cpu"))

  - id: py.autocast
    python: [torch.autocast, torch.amp.autocast, torch.amp.autocast_mode.autocast]
    to: opferry_runtime.amp.$name
    caveat: &lists Paddle has its own lists of the operators to run in low precision, and none on the CPU
    examples:
      - |
        with torch.autocast(device_type="cpu", dtype=torch.float16, enabled=False, cache_enabled=True):
            result = a @ b.T
        region = torch.amp.autocast_mode.autocast(device_type="cpu", dtype=torch.half, enabled=False)
        result, region(torch.get_autocast_dtype)("cpu")
      - |
        region = torch.amp.autocast(device_type="cpu", dtype=torch.half, enabled=True, cache_enabled=False)
        @region
        def state():
            return torch.is_autocast_enabled("cpu"), torch.get_autocast_dtype("cpu")
        with torch.amp.autocast("cpu"), torch.amp.autocast("cpu", enabled=False):
            nested = state(), torch.is_autocast_enabled("cpu")
        nested, state(), state.__wrapped__()

  - id: py.autocast.cuda
    python: [torch.cuda.amp.autocast, torch.cuda.amp.autocast_mode.autocast]
    to: opferry_runtime.cuda_amp.autocast
    caveat: *lists
    examples:
      - "torch.cuda.amp.autocast(enabled=False)(lambda t: t @ t.T)(a)"
      - |
        with torch.cuda.amp.autocast(enabled=True, dtype=torch.bfloat16, cache_enabled=False):
            result = a @ b.T, torch.is_autocast_enabled(), torch.get_autocast_gpu_dtype()
        region = torch.cuda.amp.autocast_mode.autocast(enabled=False, dtype=torch.bfloat16)
        result, region(torch.get_autocast_gpu_dtype)()

  - id: py.autocast.cpu
    python: torch.cpu.amp.autocast
    to: opferry_runtime.amp.cpu_autocast
    caveat: *lists
    examples:
      - |
        region = torch.cpu.amp.autocast(enabled=True, dtype=torch.float16, cache_enabled=True)
        region(torch.get_autocast_cpu_dtype)()

  - id: py.autocast.state
    python:
      [torch.is_autocast_enabled, torch.is_autocast_cpu_enabled, torch.is_autocast_cache_enabled,
       torch.get_autocast_dtype, torch.get_autocast_cpu_dtype, torch.get_autocast_gpu_dtype,
       torch.clear_autocast_cache, torch.amp.is_autocast_available]
    to: opferry_runtime.amp.$name
    examples:
      - |
        def state():
            on = torch.is_autocast_enabled(), torch.is_autocast_enabled(device_type="cpu")
            dtypes = torch.get_autocast_cpu_dtype(), torch.get_autocast_gpu_dtype()
            more = torch.is_autocast_cpu_enabled(), torch.is_autocast_cache_enabled()
            return on, dtypes, more, torch.get_autocast_dtype(device_type="cuda")
        with torch.autocast("cpu", cache_enabled=False):
            inside = state()
        inside, state(), torch.clear_autocast_cache(), torch.amp.is_autocast_available(device_type="cpu")

  - id: py.loss_scaling
    python: [torch.GradScaler, torch.amp.GradScaler, torch.amp.grad_scaler.GradScaler]
    to: opferry_runtime.amp.GradScaler
    examples:
      - |
        scaler = torch.amp.GradScaler(
            device="cpu", init_scale=8.0, growth_factor=4.0, backoff_factor=0.25, growth_interval=2,
            enabled=True,
        )
        optimizer, seen = torch.optim.SGD([a, ad], lr=0.1), []
        for step, factor in enumerate((1, 1, float("inf"), 1, 3e38, 1, 1)):
            optimizer.zero_grad()
            loss = scaler.scale((a * a).sum() * factor + ad.sum().float())
            loss.backward()
            if step % 2:
                scaler.unscale_(optimizer)
                seen.append((a.grad.detach().clone(), loss.item() / scaler.get_scale() > 0))
            scaler.step(optimizer)
            scaler.update()
            seen.append(scaler.state_dict())
        resumed = torch.GradScaler(device="cpu", init_scale=2.0, growth_interval=9, enabled=True)
        resumed.load_state_dict(scaler.state_dict())
        scaler.update(2.0)
        seen, resumed.scale([f0, (x,)]), scaler.get_scale(), torch.amp.grad_scaler.GradScaler("cpu").get_scale()
      - |
        scaler, optimizer = torch.amp.GradScaler("cpu"), torch.optim.SGD([a])
        scaler.scale(a.sum()).backward()
        scaler.unscale_(optimizer)
        scaler.unscale_(optimizer)  # Raises.

  - id: py.loss_scaling.cuda
    python:
      [torch.cuda.amp.GradScaler, torch.cuda.amp.grad_scaler.GradScaler, torch.cuda.amp.custom_fwd,
       torch.cuda.amp.custom_bwd]
    to: opferry_runtime.cuda_amp.$name
    examples:
      - |
        scaler = torch.cuda.amp.GradScaler(
            init_scale=4.0, growth_factor=3.0, backoff_factor=0.25, growth_interval=5, enabled=True
        )
        optimizer = torch.optim.SGD([a], lr=0.5)
        scaler.scale(a.sum()).backward()
        scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
        scaler.get_scale(), scaler.state_dict(), torch.cuda.amp.grad_scaler.GradScaler(enabled=True).is_enabled()
      - |
        class Twice(torch.autograd.Function):
            @staticmethod
            @torch.cuda.amp.custom_fwd(cast_inputs=torch.float16)
            def forward(ctx, p):
                return p * 2
            @staticmethod
            @torch.cuda.amp.custom_bwd
            def backward(ctx, g):
                return g * 2
        Twice.apply(a), callable(torch.cuda.amp.custom_fwd(abs)), callable(torch.cuda.amp.custom_bwd(abs))

  - id: py.recomputing.module
    python_module: torch.utils.checkpoint
    to: opferry_runtime.checkpoint
    examples:
      - |
        import torch.utils.checkpoint as module
        hasattr(module, "checkpoint")

  - id: py.recomputing
    python:
      [torch.utils.checkpoint.checkpoint, torch.utils.checkpoint.checkpoint_sequential,
       torch.utils.checkpoint.CheckpointError, torch.utils.checkpoint.noop_context_fn]
    to: opferry_runtime.checkpoint.$name
    examples:
      - |
        from torch.utils.checkpoint import CheckpointError, checkpoint, noop_context_fn
        def inner(t, by=1):
            return {"value": (t.T[1:] * b.T[:3].double()).tanh() * by}
        def outer(t):
            return checkpoint(inner, t.exp(), by=3, use_reentrant=False)["value"].sin(), "text"
        nested = checkpoint(
            outer, a.double(), use_reentrant=False, context_fn=noop_context_fn, determinism_check="default",
            debug=False, early_stop=True,
        )
        no_input = checkpoint(function=lambda: (x * b).sin(), use_reentrant=False)
        nested, no_input, checkpoint(lambda t: t * b, x, use_reentrant=True), CheckpointError.__name__
      - |
        from torch.utils.checkpoint import checkpoint  # The second run draws the same numbers.
        calls = []
        def noisy(t):
            calls.append(1)
            return t * torch.rand(3, 4)
        p = x.clone().requires_grad_()
        result = checkpoint(noisy, p, use_reentrant=True, preserve_rng_state=True)
        result.sum().backward()
        len(calls), torch.allclose(p.grad * x, result)
      - |
        from torch.utils.checkpoint import checkpoint_sequential
        steps = [torch.tanh, lambda t: t * b, torch.sin, torch.exp, torch.cos]
        checkpoint_sequential(functions=steps, segments=2, input=a, use_reentrant=False, preserve_rng_state=False)
