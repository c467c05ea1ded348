# The uses of CUDA in which Paddle cannot match PyTorch.
version: 1
rules:
  - id: cuda.stream.default
    function: at::cuda::getDefaultCUDAStream
    to: opferry::default_stream($args)
    include: opferry/cuda/stream.h
    caveat: This is Paddle's main stream. It synchronises with CUDA's stream 0, but its handle is not null.
    examples:
      - gpu: at::cuda::getDefaultCUDAStream() == at::cuda::getCurrentCUDAStream()
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); return at::cuda::getDefaultCUDAStream(0) == guard.original_stream(); }"

  - id: cuda.stream.set
    function: at::cuda::setCurrentCUDAStream
    to: opferry::set_current_stream($args)
    include: opferry/cuda/stream.h
    caveat: &shared_stream >-
      Paddle's current stream is per process, not per thread, so other threads see the change.
      Paddle's own cuBLAS and cuDNN operators stay on the default stream.
    examples:
      - gpu: "{ const auto before = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool(); at::cuda::setCurrentCUDAStream(side); const bool set = at::cuda::getCurrentCUDAStream() == side; at::cuda::setCurrentCUDAStream(before); return set; }"

  - id: cuda.stream.guard
    type: at::cuda::CUDAStreamGuard
    to: opferry::CudaStreamGuard
    include: opferry/cuda/stream_guard.h
    caveat: *shared_stream
    examples:
      - gpu: "{ const auto side = at::cuda::getStreamFromPool(); const at::cuda::CUDAStreamGuard guard(side); return at::cuda::getCurrentCUDAStream() == side; }"
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return 1; }"

  - id: cuda.stream.guard.optional
    type: at::cuda::OptionalCUDAStreamGuard
    to: opferry::OptionalCudaStreamGuard
    include: opferry/cuda/stream_guard.h
    caveat: *shared_stream
    examples:
      - gpu: "{ const at::cuda::OptionalCUDAStreamGuard guard; return guard.current_stream().has_value(); }"

  - id: cuda.stream.guard.multi
    type: [at::cuda::CUDAMultiStreamGuard, at::MultiStreamGuard]
    to: opferry::MultiStreamGuard
    include: opferry/cuda/stream_guard.h
    caveat: *shared_stream
    examples:
      - gpu: "{ const std::vector sides{at::cuda::getStreamFromPool()}; const at::cuda::CUDAMultiStreamGuard guard(sides); return at::cuda::getCurrentCUDAStream() == sides[0]; }"

  - id: cuda.stream.guard.generic
    type: [at::StreamGuard, at::OptionalStreamGuard]
    to: opferry::$name
    include: opferry/cuda/stream_guard.h
    caveat: *shared_stream
    examples:
      - gpu: "{ const c10::StreamGuard guard(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return guard.current_device(); }"
      - gpu: "{ const c10::Stream side = at::cuda::getStreamFromPool(); const c10::OptionalStreamGuard guard(side); return at::cuda::getCurrentCUDAStream().unwrap() == side; }"

  - id: cuda.context.set
    method: [at::Context::setDeterministicAlgorithms, at::Context::setDeterministicCuDNN]
    keep: true
    caveat: >-
      Both switches are Paddle's FLAGS_cudnn_deterministic. Paddle's own operators do not throw
      when they have no deterministic form.
    examples:
      - "{ auto& context = at::globalContext(); context.setDeterministicAlgorithms(true, false); const bool on = context.deterministicAlgorithms(); context.setDeterministicAlgorithms(false, false); return std::pair(on, context.deterministicAlgorithms()); }"

  - id: cuda.generator.type
    type: at::Generator
    to: opferry::Generator
    include: opferry/cuda/generator.h
    caveat: Only CUDA generators exist, and Python can pass none to C++ but None.
    examples:
      - gpu: "{ const at::Generator generator; return generator.defined(); }"

  - id: cuda.generator.philox
    method: at::CUDAGeneratorImpl::philox_cuda_state
    keep: true
    caveat: It throws during a graph capture begun by Paddle, whose replays would repeat the numbers.
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); auto* impl = generator.get<at::CUDAGeneratorImpl>(); impl->philox_cuda_state(5); return at::cuda::philox::unpack(impl->philox_cuda_state(1)); }"

  - id: cuda.memory.stats
    function: at::cuda::CUDACachingAllocator::getDeviceStats
    to: opferry::device_stats($args)
    include: opferry/cuda/memory.h
    caveat: The figures are those of Paddle's allocator, which rounds and reserves differently.
    examples:
      - gpu: "{ const auto block = at::cuda::getCUDADeviceAllocator()->allocate(4096); return c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0].current >= 4096; }"
