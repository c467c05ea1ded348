# The current device, its guards and properties, and the switch for determinism.
version: 1
rules:
  - id: cuda.device_of
    function: at::device_of
    to: opferry::device_of($args)
    include: opferry/device_of.h
    examples:
      - at::device_of(x)
      - at::device_of(undefined)
      - at::device_of(std::optional<at::Tensor>())
      - gpu: at::device_of(x.cuda())

  - id: cuda.guard.generic
    type: [at::DeviceGuard, at::OptionalDeviceGuard]
    to: opferry::$name
    include: opferry/device_guard.h
    examples:
      - "{ const at::DeviceGuard guard(x.device()); return guard.current_device(); }"
      - "{ const at::OptionalDeviceGuard guard(at::device_of(undefined)); return guard.current_device(); }"

  - id: cuda.guard
    type: at::cuda::CUDAGuard
    to: opferry::CudaGuard
    include: opferry/device_guard.h
    examples:
      - gpu: "{ const at::cuda::CUDAGuard guard(0); return guard.current_device(); }"
      - gpu: "{ const at::cuda::CUDAGuard guard(x.device()); return 1; }"

  - id: cuda.guard.optional
    type: at::cuda::OptionalCUDAGuard
    to: opferry::OptionalCudaGuard
    include: opferry/device_guard.h
    examples:
      - gpu: "{ const at::cuda::OptionalCUDAGuard guard(device_of(x.cuda())); return guard.current_device(); }"
      - gpu: "{ const at::cuda::OptionalCUDAGuard guard(device_of(x)); return 1; }"

  - id: cuda.guard.new
    constructor: [at::DeviceGuard, at::OptionalDeviceGuard, at::cuda::CUDAGuard, at::cuda::OptionalCUDAGuard]
    overloads: ["", Device, DeviceIndex, optional<Device>, optional<DeviceIndex>]
    keep: true
    examples:
      - "{ const at::OptionalDeviceGuard guard; return guard.original_device(); }"
      - gpu: "{ const at::cuda::CUDAGuard guard(at::kCUDA); return guard.current_device(); }"
      - gpu: "{ const at::cuda::OptionalCUDAGuard guard(0); return guard.original_device(); }"
      - gpu: "{ const at::cuda::CUDAGuard guard(100); return 1; }"

  - id: cuda.guard.members
    method:
      - at::DeviceGuard::reset_device
      - at::DeviceGuard::set_index
      - at::DeviceGuard::original_device
      - at::DeviceGuard::current_device
      - at::OptionalDeviceGuard::reset_device
      - at::OptionalDeviceGuard::original_device
      - at::OptionalDeviceGuard::current_device
      - at::cuda::CUDAGuard::*
      - at::cuda::OptionalCUDAGuard::*
    overloads: ["", Device, DeviceIndex]
    keep: true
    examples:
      - "{ at::OptionalDeviceGuard guard; guard.reset_device(x.device()); return guard.current_device(); }"
      - gpu: "{ at::cuda::OptionalCUDAGuard guard; guard.set_index(0); return guard.current_device(); }"
      - gpu: "{ at::cuda::OptionalCUDAGuard guard(0); guard.reset(); return guard.current_device(); }"
      - gpu: "{ at::cuda::CUDAGuard guard(0); guard.set_device(x.device()); return 1; }"

  - id: cuda.device.current
    function: [at::cuda::device_count, at::cuda::current_device, at::cuda::set_device]
    to: opferry::$name($args)
    include: opferry/device_guard.h
    examples:
      - gpu: c10::cuda::device_count()
      - gpu: torch::cuda::device_count()
      - gpu: "{ c10::cuda::set_device(0); return at::cuda::current_device(); }"
      - gpu: "{ c10::cuda::set_device(100); return 1; }"
      - gpu: "{ c10::cuda::set_device(-1); return 1; }"

  - id: cuda.device.count_wide
    function: at::cuda::getNumGPUs
    to: static_cast<int64_t>(opferry::device_count())
    include: opferry/device_guard.h
    examples:
      - gpu: at::cuda::getNumGPUs()

  - id: cuda.device.available
    function: at::cuda::is_available
    to: opferry::cuda_is_available()
    include: opferry/device_guard.h
    examples:
      - gpu: torch::cuda::is_available()
      - gpu: at::cuda::is_available()

  - id: cuda.device.exchange
    function: [at::cuda::ExchangeDevice, at::cuda::MaybeExchangeDevice]
    to: opferry::exchange_device($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: c10::cuda::ExchangeDevice(0)

  - id: cuda.device.try_set
    function: [at::cuda::SetDevice, at::cuda::MaybeSetDevice]
    to: opferry::try_set_device($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: c10::cuda::MaybeSetDevice(0)
      - gpu: "{ const cudaError_t status = c10::cuda::SetDevice(100); cudaGetLastError(); return status; }"

  - id: cuda.device.try_get
    function: at::cuda::GetDevice
    to: opferry::try_get_device($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: "{ c10::DeviceIndex index = -1; C10_CUDA_CHECK(c10::cuda::GetDevice(&index)); return index; }"

  - id: cuda.device.synchronize
    function: [at::cuda::device_synchronize, torch::cuda::synchronize]
    to: opferry::synchronize($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); keep_busy(side); c10::cuda::device_synchronize(); return side.query(); }"
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); keep_busy(side); torch::cuda::synchronize(0); return side.query(); }"
      - gpu: "{ torch::cuda::synchronize(100); return 1; }"

  - id: cuda.device.properties
    function: [at::cuda::getCurrentDeviceProperties, at::cuda::getDeviceProperties]
    to: opferry::device_properties($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: "{ const auto* gpu = at::cuda::getCurrentDeviceProperties(); return std::tuple(gpu->major, gpu->minor, gpu->multiProcessorCount); }"
      - gpu: std::string(at::cuda::getDeviceProperties(-1)->name)
      - gpu: at::cuda::getDeviceProperties(100)->major

  - id: cuda.device.warp_size
    function: at::cuda::warp_size
    to: opferry::warp_size()
    include: opferry/cuda/device.h
    examples:
      - gpu: at::cuda::warp_size()

  - id: cuda.device.peer
    function: at::cuda::canDeviceAccessPeer
    to: opferry::can_access_peer($args)
    include: opferry/cuda/device.h
    examples:
      - gpu: at::cuda::canDeviceAccessPeer(0, 0)

  - id: cuda.device.check
    function: at::cuda::check_device
    to: opferry::on_current_device($args)
    include: opferry/cuda/tensor.h
    examples:
      - gpu: at::cuda::check_device({x.cuda(), y.cuda()})
      - gpu: at::cuda::check_device({x.cuda(), y})

  - id: cuda.context
    function: at::globalContext
    to: opferry::global_context()
    include: opferry/context.h
    examples:
      - at::globalContext().deterministicAlgorithms()
      - gpu: at::globalContext().deterministicAlgorithms()

  - id: cuda.context.type
    type: at::Context
    to: opferry::Context
    include: opferry/context.h
    examples:
      - "{ const at::Context& context = at::globalContext(); return context.deterministicCuDNN(); }"

  - id: cuda.context.ask
    method:
      - at::Context::deterministicAlgorithms
      - at::Context::deterministicAlgorithmsWarnOnly
      - at::Context::deterministicCuDNN
      - at::Context::alertNotDeterministic
    keep: true
    examples:
      - at::globalContext().deterministicAlgorithmsWarnOnly()
      - '{ at::globalContext().alertNotDeterministic("scatter"); return 1; }'

  - id: cuda.context.alert
    function: at::Context::alertNotDeterministic
    to: opferry::Context::alertNotDeterministic($args)
    include: opferry/context.h
    examples:
      - '{ at::Context::alertNotDeterministic("scatter"); return 1; }'

  - id: cuda.context.other
    api: at::Context::*
    unsupported: Only the switches for determinism are converted.
    hint: Take the setting as an argument of your function, or read the target's own flag.
    examples:
      - compile: at::globalContext().allowTF32CuBLAS()

  - id: cuda.other
    api: at::cuda::*
    unsupported: The runtime has no counterpart for this part of PyTorch's CUDA support.
    hint: Call CUDA or the library directly, on opferry::current_stream().
    examples:
      - compile: c10::cuda::hasPrimaryContext(0)
