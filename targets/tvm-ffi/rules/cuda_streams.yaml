# The uses of CUDA that depend on the target. A caller lends only its streams and its allocator.
version: 1
rules:
  - id: ffi.cuda.stream.default
    function: at::cuda::getDefaultCUDAStream
    to: opferry::default_stream($args)
    include: opferry/cuda/stream.h
    examples:
      - gpu: at::cuda::getDefaultCUDAStream() == at::cuda::getCurrentCUDAStream()
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); return at::cuda::getDefaultCUDAStream(0) == guard.original_stream(); }"

  - id: ffi.cuda.stream.set
    function: at::cuda::setCurrentCUDAStream
    to: opferry::set_current_stream($args)
    include: opferry/cuda/stream.h
    caveat: The stream is current until the exported function returns, and the caller's does not change.
    examples:
      - gpu: "{ const auto before = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool(); at::cuda::setCurrentCUDAStream(side); const bool set = at::cuda::getCurrentCUDAStream() == side; at::cuda::setCurrentCUDAStream(before); return set; }"

  - id: ffi.cuda.stream.guard
    type: at::cuda::CUDAStreamGuard
    to: opferry::CudaStreamGuard
    include: opferry/cuda/stream_guard.h
    examples:
      - gpu: "{ const auto side = at::cuda::getStreamFromPool(); const at::cuda::CUDAStreamGuard guard(side); return at::cuda::getCurrentCUDAStream() == side; }"
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return 1; }"

  - id: ffi.cuda.stream.guard.optional
    type: at::cuda::OptionalCUDAStreamGuard
    to: opferry::OptionalCudaStreamGuard
    include: opferry/cuda/stream_guard.h
    examples:
      - gpu: "{ const at::cuda::OptionalCUDAStreamGuard guard; return guard.current_stream().has_value(); }"

  - id: ffi.cuda.stream.guard.multi
    type: [at::cuda::CUDAMultiStreamGuard, at::MultiStreamGuard]
    to: opferry::MultiStreamGuard
    include: opferry/cuda/stream_guard.h
    examples:
      - gpu: "{ const std::vector sides{at::cuda::getStreamFromPool()}; const at::cuda::CUDAMultiStreamGuard guard(sides); return at::cuda::getCurrentCUDAStream() == sides[0]; }"

  - id: ffi.cuda.stream.guard.generic
    type: [at::StreamGuard, at::OptionalStreamGuard]
    to: opferry::$name
    include: opferry/cuda/stream_guard.h
    examples:
      - gpu: "{ const c10::StreamGuard guard(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return guard.current_device(); }"
      - gpu: "{ const c10::Stream side = at::cuda::getStreamFromPool(); const c10::OptionalStreamGuard guard(side); return at::cuda::getCurrentCUDAStream().unwrap() == side; }"

  - id: ffi.cuda.context.set
    method: [at::Context::setDeterministicAlgorithms, at::Context::setDeterministicCuDNN]
    keep: true
    caveat: Both switches are the module's one switch. The caller's framework does not see it.
    examples:
      - "{ auto& context = at::globalContext(); context.setDeterministicAlgorithms(true, false); const bool on = context.deterministicAlgorithms(); context.setDeterministicAlgorithms(false, false); return std::pair(on, context.deterministicAlgorithms()); }"

  - id: ffi.cuda.generator.type
    type: at::Generator
    to: opferry::Generator
    include: opferry/cuda/generator.h
    caveat: Only CUDA generators exist, and an exported function cannot take one.
    examples:
      - gpu: "{ const at::Generator generator; return generator.defined(); }"

  - id: ffi.cuda.generator.philox
    method: at::CUDAGeneratorImpl::philox_cuda_state
    keep: true
    caveat: It throws during a graph capture begun by the caller, whose replays would repeat the numbers.
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); auto* impl = generator.get<at::CUDAGeneratorImpl>(); impl->philox_cuda_state(5); return at::cuda::philox::unpack(impl->philox_cuda_state(1)); }"

  - id: ffi.cuda.memory.stats
    function: at::cuda::CUDACachingAllocator::getDeviceStats
    to: opferry::device_stats($args)
    include: opferry/cuda/memory.h
    caveat: The figures are those of the module's own pool, and leave out what the caller allocates.
    examples:
      - gpu: "{ const auto block = at::cuda::getCUDADeviceAllocator()->allocate(4096); return c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0].current >= 4096; }"

  - id: ffi.cuda.generator.default
    function: at::cuda::detail::getDefaultCUDAGenerator
    to: opferry::default_cuda_generator($args)
    include: opferry/cuda/generator.h
    caveat: &own_generator >-
      The default generator is the module's own. It starts from the seed 0, and shares no state
      with the caller's.
    examples:
      - gpu: at::cuda::detail::getDefaultCUDAGenerator().device()

  - id: ffi.cuda.generator.seed
    function: [torch::cuda::manual_seed, torch::cuda::manual_seed_all]
    to: opferry::cuda_$name($args)
    include: opferry/cuda/generator.h
    caveat: *own_generator
    examples:
      - gpu: "{ torch::cuda::manual_seed(11); return at::cuda::detail::getDefaultCUDAGenerator().current_seed(); }"
      - gpu: "{ torch::cuda::manual_seed_all(12); return at::cuda::detail::getDefaultCUDAGenerator().current_seed(); }"

  - id: ffi.cuda.context.alert
    function: at::Context::alertNotDeterministic
    to: opferry::Context::alertNotDeterministic($args)
    include: opferry/context.h
    caveat: &warn_only The module follows PyTorch's switch, but not its warn_only.
    examples:
      - '{ at::Context::alertNotDeterministic("scatter"); return 1; }'

  - id: ffi.cuda.context.warn_only
    method: [at::Context::deterministicAlgorithmsWarnOnly, at::Context::alertNotDeterministic]
    keep: true
    caveat: *warn_only
    examples:
      - at::globalContext().deterministicAlgorithmsWarnOnly()
