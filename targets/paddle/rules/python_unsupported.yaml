# Names that libraries use and that nothing converts, with what to do about each.
version: 1
rules:
  - id: py.other_devices
    python: [torch.hpu.*, torch.mlu.*, torch.mps.*, torch.mtia.*, torch.musa.*, torch.npu.*,
             torch.xpu.*, torch.version.xpu]
    unsupported: only the CPU and CUDA devices are converted
    hint: leave it if it runs only on that device; to serve that device too, use paddle.device
    examples: ["torch.xpu.get_device_properties(0)", "torch.npu.synchronize()"]

  - id: py.distributed.sharded_tensors
    python: [torch.distributed.tensor.*, torch.distributed.tensor, torch.distributed._tensor.*,
             torch.distributed.device_mesh.*, torch.distributed.DeviceMesh]
    unsupported: tensors that are spread over a mesh of devices are not converted
    hint: >-
      leave it if it only tests a type, which gives False; else use paddle.distributed.shard_tensor
      and ProcessMesh
    examples: ["torch.distributed.tensor.distribute_tensor(x)"]

  - id: py.distributed.sharded_models
    python: torch.distributed.fsdp.*
    unsupported: a model's parameters are not sharded
    hint: >-
      use DistributedDataParallel, which converts, or
      paddle.distributed.sharding.group_sharded_parallel
    examples: ["torch.distributed.fsdp.FullyShardedDataParallel"]

  - id: py.graph_hints
    python: [torch._dynamo.mark_dynamic, torch._dynamo.mark_static, torch._dynamo.maybe_mark_dynamic]
    unsupported: this is a hint for torch.compile, and the port runs eagerly
    hint: delete the call; no result depends on it
    examples: ["torch._dynamo.mark_dynamic(x, 0)"]

  - id: py.compiler_internals
    python: torch._inductor.*
    unsupported: PyTorch's compiler is not converted
    hint: delete what only tunes torch.compile, since the port runs eagerly
    examples: ["torch._inductor.config.triton.cudagraphs"]

  - id: py.dispatch_modes
    python: [torch.utils._python_dispatch.*, torch._subclasses.*]
    unsupported: Paddle has no way to intercept each operator from Python
    hint: wrap the functions that you want to watch, or use a layer's forward hooks
    examples: ["torch.utils._python_dispatch.TorchDispatchMode"]

  - id: py.usage_log
    python: torch._C._log_api_usage_once
    unsupported: Paddle keeps no log of the APIs that were used
    hint: delete the call; no result depends on it
    examples: ["torch._C._log_api_usage_once('mine')"]

  - id: py.assert_async
    python: torch._assert_async
    unsupported: Paddle cannot check a value without waiting for the device
    hint: write `assert condition.item()`, which waits, or check it in your kernel
    examples: ["torch._assert_async(x.sum() > 0)"]

  - id: py.cuda.sleep
    python: torch.cuda._sleep
    unsupported: Paddle has no kernel that only waits
    hint: keep the stream busy with a large matrix product
    examples: ["torch.cuda._sleep(1000)"]

  - id: py.convolution_gradients
    python: torch.nn.grad.*
    unsupported: the gradients of a convolution have no functions of their own
    hint: run the convolution with gradients on, and call torch.autograd.grad, which converts
    examples: ["torch.nn.grad.conv2d_input((1, 1, 2, 2), x, y)"]

  - id: py.storages
    python: [torch.ByteStorage, torch.FloatStorage, torch.Storage, torch.TypedStorage,
             torch.UntypedStorage]
    unsupported: Paddle has no object for a tensor's memory
    hint: to make a tensor of bytes, pass the result of numpy.frombuffer to torch.tensor
    examples: ["torch.ByteStorage.from_buffer(b'a')"]

  - id: py.own_test_tools
    python: torch.testing._internal.*
    unsupported: these are the tools of PyTorch's own tests
    hint: use unittest or pytest, with torch.testing.assert_close, which converts
    examples: ["torch.testing._internal.common_utils.run_tests()"]

  - id: py.environment_report
    python: torch.utils.collect_env.*
    unsupported: this describes an installation of PyTorch
    hint: print paddle.version.show(), and ask nvidia-smi for the driver
    examples: ["torch.utils.collect_env.get_pretty_env_info()"]

  - id: py.internals
    python: torch._C.*
    unsupported: this is a private part of PyTorch
    hint: use the public function that it stands for, or keep only the branch for plain eager code
    examples: ["torch._C._are_functorch_transforms_active()"]

  - id: py.mkldnn
    python: torch.backends.mkldnn.*
    unsupported: PyTorch's settings for oneDNN mean nothing to Paddle
    hint: keep only the branch for a machine without oneDNN
    examples: ["torch.backends.mkldnn.is_available()"]

  - id: py.flat_tensors
    python: [torch._utils._flatten_dense_tensors, torch._utils._unflatten_dense_tensors]
    unsupported: this is a private helper of PyTorch
    hint: join the flattened tensors with torch.cat, and take them apart with split and view_as
    examples: ["torch._utils._flatten_dense_tensors([x, y])"]
