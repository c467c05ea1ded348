# Random generators, Philox state and CUDA graphs.
version: 1
rules:
  - id: cuda.generator.default
    function: at::cuda::detail::getDefaultCUDAGenerator
    to: opferry::default_cuda_generator($args)
    include: opferry/cuda/generator.h
    examples:
      - gpu: at::cuda::detail::getDefaultCUDAGenerator().device()
      - gpu: at::cuda::detail::getDefaultCUDAGenerator(100).device()

  - id: cuda.generator.create
    function: at::cuda::detail::createCUDAGenerator
    to: opferry::create_cuda_generator($args)
    include: opferry/cuda/generator.h
    examples:
      - gpu: at::cuda::detail::createCUDAGenerator(0).current_seed()

  - id: cuda.generator.new
    constructor: at::Generator
    overloads: [""]
    keep: true
    examples:
      - gpu: at::Generator().defined()

  - id: cuda.generator.impl
    type: at::CUDAGeneratorImpl
    to: opferry::CudaGenerator
    include: opferry/cuda/generator.h
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); return generator.get<at::CUDAGeneratorImpl>()->philox_engine_inputs(8); }"

  - id: cuda.generator.members
    method:
      - at::Generator::current_seed
      - at::Generator::defined
      - at::Generator::device
      - at::Generator::get
      - at::Generator::get_offset
      - at::Generator::mutex
      - at::Generator::seed
      - at::Generator::set_current_seed
      - at::Generator::set_offset
      - at::CUDAGeneratorImpl::current_seed
      - at::CUDAGeneratorImpl::device
      - at::CUDAGeneratorImpl::get_offset
      - at::CUDAGeneratorImpl::philox_engine_inputs
      - at::CUDAGeneratorImpl::philox_offset_per_thread
      - at::CUDAGeneratorImpl::seed
      - at::CUDAGeneratorImpl::set_current_seed
      - at::CUDAGeneratorImpl::set_offset
      - at::CUDAGeneratorImpl::set_philox_offset_per_thread
    keep: true
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); const std::lock_guard lock(generator.mutex()); generator.set_current_seed(7); generator.set_offset(12); return std::pair(generator.current_seed(), generator.get_offset()); }"
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); const uint64_t seed = generator.seed(); return seed == generator.current_seed(); }"
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); generator.set_offset(3); return 1; }"

  - id: cuda.generator.operators
    operator: [at::Generator::operator==, at::Generator::operator!=]
    keep: true
    examples:
      - gpu: at::cuda::detail::getDefaultCUDAGenerator() == at::cuda::detail::getDefaultCUDAGenerator(0)

  - id: cuda.generator.mutex
    field: at::GeneratorImpl::mutex_
    keep: true
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); auto* impl = generator.get<at::CUDAGeneratorImpl>(); const std::lock_guard lock(impl->mutex_); return impl->philox_offset_per_thread(); }"

  - id: cuda.generator.choose
    function: [at::get_generator_or_default, at::check_generator]
    to: opferry::$name<$targs>($args)
    include: opferry/cuda/generator.h
    examples:
      - gpu: "{ auto generator = at::cuda::detail::createCUDAGenerator(); generator.set_current_seed(5); return at::get_generator_or_default<at::CUDAGeneratorImpl>(std::nullopt, generator)->current_seed(); }"
      - gpu: at::check_generator<at::CUDAGeneratorImpl>(std::nullopt)->current_seed()

  - id: cuda.generator.seed
    function: [torch::cuda::manual_seed, torch::cuda::manual_seed_all]
    to: opferry::cuda_$name($args)
    include: opferry/cuda/generator.h
    examples:
      - gpu: "{ torch::cuda::manual_seed(11); return at::cuda::detail::getDefaultCUDAGenerator().current_seed(); }"
      - gpu: "{ torch::cuda::manual_seed_all(12); return at::cuda::detail::getDefaultCUDAGenerator().current_seed(); }"

  - id: cuda.philox.type
    type: at::PhiloxCudaState
    to: opferry::PhiloxState
    include: opferry/cuda/philox.h
    examples:
      - gpu: "{ const at::PhiloxCudaState state; return state.captured_; }"

  - id: cuda.philox.new
    constructor: at::PhiloxCudaState
    keep: true
    examples:
      - gpu: at::PhiloxCudaState(uint64_t{3}, uint64_t{8}).seed_.val

  - id: cuda.philox.fields
    field: at::PhiloxCudaState::*
    keep: true
    examples:
      - gpu: at::PhiloxCudaState(uint64_t{3}, uint64_t{8}).offset_.val

  - id: cuda.philox.unpack
    function: at::cuda::philox::unpack
    to: opferry::unpack($args)
    include: opferry/cuda/philox.h
    examples:
      - gpu: "{ int64_t seed = 3, offset = 8; return at::cuda::philox::unpack(at::PhiloxCudaState(&seed, &offset, 4)); }"

  - id: cuda.graph.type
    type: at::cuda::CUDAGraph
    to: opferry::CudaGraph
    include: opferry/cuda/graph.h
    examples:
      - gpu: "{ auto out = xi.cuda(); const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); at::cuda::CUDAGraph graph; graph.capture_begin(); store<<<1, 1, 0, guard.current_stream()>>>(out.data_ptr<int>(), 42); graph.capture_end(); graph.replay(); return out.cpu(); }"

  - id: cuda.graph.new
    constructor: at::cuda::CUDAGraph
    params: [keep_graph]
    when: {keep_graph: omitted}
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAGraph graph; graph.reset(); return 1; }"

  - id: cuda.graph.members
    method:
      - at::cuda::CUDAGraph::capture_begin
      - at::cuda::CUDAGraph::capture_end
      - at::cuda::CUDAGraph::register_generator_state
      - at::cuda::CUDAGraph::replay
      - at::cuda::CUDAGraph::reset
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAGraph graph; graph.replay(); return 1; }"
      - gpu: "{ at::cuda::CUDAGraph graph; graph.capture_begin(); return 1; }"
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); at::cuda::CUDAGraph graph; graph.capture_begin({0, 0}, cudaStreamCaptureModeRelaxed); keep_busy(guard.current_stream()); graph.capture_end(); return guard.current_stream().query(); }"

  - id: cuda.graph.pool
    method: at::cuda::CUDAGraph::pool
    caveat: &own_pool Graphs do not share memory pools, so together they may need more memory.
    keep: true
    examples:
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); at::cuda::CUDAGraph graph; const auto pool = at::cuda::graph_pool_handle(); graph.capture_begin(pool); keep_busy(guard.current_stream()); graph.capture_end(); return graph.pool() == pool; }"

  - id: cuda.graph.pool_handle
    function: at::cuda::graph_pool_handle
    caveat: *own_pool
    to: opferry::graph_pool_handle()
    include: opferry/cuda/graph.h
    examples:
      - gpu: at::cuda::graph_pool_handle() != at::cuda::graph_pool_handle()

  - id: cuda.graph.pool_type
    type: [at::MempoolId_t, at::cuda::MempoolId_t]
    to: opferry::GraphPool
    include: opferry/cuda/graph.h
    examples:
      - gpu: at::cuda::MempoolId_t{0, 0}

  - id: cuda.capture.status
    function: [at::cuda::currentStreamCaptureStatus, at::cuda::currentStreamCaptureStatusMayInitCtx]
    to: opferry::capture_status()
    include: opferry/cuda/capture.h
    examples:
      - gpu: at::cuda::currentStreamCaptureStatus()
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); at::cuda::CUDAGraph graph; graph.capture_begin(); keep_busy(guard.current_stream()); const auto status = c10::cuda::currentStreamCaptureStatusMayInitCtx(); graph.capture_end(); return status; }"

  - id: cuda.capture.status.type
    type: at::cuda::CaptureStatus
    to: opferry::CaptureStatus
    include: opferry/cuda/capture.h
    examples:
      - gpu: "{ const at::cuda::CaptureStatus status = at::cuda::currentStreamCaptureStatus(); return status; }"

  - id: cuda.capture.status.values
    constant: at::cuda::CaptureStatus::*
    to: opferry::CaptureStatus::$name
    include: opferry/cuda/capture.h
    examples:
      - gpu: std::tuple(at::cuda::CaptureStatus::None, at::cuda::CaptureStatus::Active, at::cuda::CaptureStatus::Invalidated)

  - id: cuda.capture.status.number
    conversion: at::cuda::CaptureStatus
    keep: true
    examples:
      - gpu: static_cast<int>(at::cuda::CaptureStatus::Invalidated)

  - id: cuda.capture.status.print
    operator: at::cuda::CaptureStatus::operator<<
    keep: true
    examples:
      - gpu: "{ std::ostringstream text; text << at::cuda::CaptureStatus::Active; return text.str(); }"

  - id: cuda.capture.assert
    function: at::cuda::assertNotCapturing
    to: opferry::assert_not_capturing($args)
    include: opferry/cuda/capture.h
    examples:
      - gpu: '{ at::cuda::assertNotCapturing("resizing"); return 1; }'

  - id: cuda.capture.mode_guard
    type: at::cuda::CUDAStreamCaptureModeGuard
    to: opferry::CaptureModeGuard
    include: opferry/cuda/capture.h
    examples:
      - gpu: "{ const c10::cuda::CUDAStreamCaptureModeGuard guard(cudaStreamCaptureModeRelaxed); auto mode = cudaStreamCaptureModeGlobal; cudaThreadExchangeStreamCaptureMode(&mode); return mode; }"

  - id: cuda.capture.mode_guard.new
    constructor: at::cuda::CUDAStreamCaptureModeGuard
    keep: true
    examples:
      - gpu: "{ { const c10::cuda::CUDAStreamCaptureModeGuard guard{cudaStreamCaptureModeRelaxed}; } auto mode = cudaStreamCaptureModeGlobal; cudaThreadExchangeStreamCaptureMode(&mode); return mode; }"
