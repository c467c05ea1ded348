# Scratch memory and the allocator's statistics.
version: 1
rules:
  - id: cuda.memory.allocator
    function: [at::cuda::CUDACachingAllocator::get, at::cuda::getCUDADeviceAllocator]
    to: opferry::cuda_allocator()
    include: opferry/cuda/memory.h
    examples:
      - gpu: c10::cuda::CUDACachingAllocator::get()->allocate(64).device()

  - id: cuda.memory.allocator.type
    type: [at::Allocator, at::cuda::CUDACachingAllocator::CUDAAllocator]
    to: opferry::Allocator
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ c10::Allocator* allocator = at::cuda::getCUDADeviceAllocator(); return allocator->allocate(0).get() == nullptr; }"

  - id: cuda.memory.allocator.members
    method:
      - at::Allocator::allocate
      - at::Allocator::raw_allocate
      - at::Allocator::raw_deallocate
      - at::cuda::CUDACachingAllocator::CUDAAllocator::raw_alloc
      - at::cuda::CUDACachingAllocator::CUDAAllocator::raw_delete
    keep: true
    examples:
      - gpu: "{ auto& allocator = *c10::cuda::CUDACachingAllocator::get(); void* block = allocator.raw_allocate(64); const cudaError_t status = cudaMemset(block, 0, 64); allocator.raw_deallocate(block); return status; }"

  - id: cuda.memory.block
    type: at::DataPtr
    to: opferry::DataPtr
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ at::DataPtr block = c10::cuda::CUDACachingAllocator::get()->allocate(64); return cudaMemset(block.get(), 0, 64); }"

  - id: cuda.memory.block.new
    constructor: at::DataPtr
    overloads: [""]
    keep: true
    examples:
      - gpu: "{ const at::DataPtr block; return block.device(); }"

  - id: cuda.memory.block.members
    method: [at::DataPtr::get, at::DataPtr::mutable_get, at::DataPtr::device, at::DataPtr::clear]
    keep: true
    examples:
      - gpu: "{ auto block = c10::cuda::CUDACachingAllocator::get()->allocate(64); block.clear(); return block.mutable_get() == nullptr; }"

  - id: cuda.memory.block.conversion
    conversion: at::DataPtr
    keep: true
    examples:
      - gpu: "{ const auto block = c10::cuda::CUDACachingAllocator::get()->allocate(64); return block ? 1 : 0; }"

  - id: cuda.memory.raw
    function:
      - at::cuda::CUDACachingAllocator::raw_alloc
      - at::cuda::CUDACachingAllocator::raw_alloc_with_stream
      - at::cuda::CUDACachingAllocator::raw_delete
    to: opferry::$name($args)
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ void* block = c10::cuda::CUDACachingAllocator::raw_alloc(64); const cudaError_t status = cudaMemset(block, 0, 64); c10::cuda::CUDACachingAllocator::raw_delete(block); return status; }"
      - gpu: c10::cuda::CUDACachingAllocator::raw_alloc_with_stream(0, at::cuda::getStreamFromPool()) == nullptr
      - gpu: "{ int local = 0; c10::cuda::CUDACachingAllocator::raw_delete(&local); return 1; }"

  - id: cuda.memory.record
    function: at::cuda::CUDACachingAllocator::recordStream
    to: opferry::record_stream($args)
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ const auto block = c10::cuda::CUDACachingAllocator::get()->allocate(64); c10::cuda::CUDACachingAllocator::recordStream(block, at::cuda::getStreamFromPool()); return block.device(); }"

  - id: cuda.memory.empty_cache
    function: at::cuda::CUDACachingAllocator::emptyCache
    params: [pool]
    when: {pool: omitted}
    ignore: [pool]
    to: opferry::empty_cache()
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ c10::cuda::CUDACachingAllocator::get()->allocate(1 << 28); const auto before = c10::cuda::CUDACachingAllocator::getDeviceStats(0).reserved_bytes[0].current; c10::cuda::CUDACachingAllocator::emptyCache(); return before - c10::cuda::CUDACachingAllocator::getDeviceStats(0).reserved_bytes[0].current >= 1 << 28; }"

  - id: cuda.memory.reset_peak
    function: at::cuda::CUDACachingAllocator::resetPeakStats
    to: opferry::reset_peak_stats($args)
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ c10::cuda::CUDACachingAllocator::get()->allocate(1 << 20); c10::cuda::CUDACachingAllocator::resetPeakStats(0); const auto bytes = c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0]; return bytes.peak - bytes.current; }"

  - id: cuda.memory.stats.types
    type:
      - at::CachingDeviceAllocator::DeviceStats
      - at::cuda::CUDACachingAllocator::DeviceStats
      - at::CachingAllocator::StatType
    to: opferry::$name
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ const c10::CachingDeviceAllocator::DeviceStats stats; return stats.allocated_bytes[0].peak; }"

  - id: cuda.memory.stats.new
    constructor: at::CachingDeviceAllocator::DeviceStats
    keep: true
    examples:
      - gpu: "{ const c10::CachingDeviceAllocator::DeviceStats stats; return stats.reserved_bytes[0].current; }"

  - id: cuda.memory.stats.aggregate
    constant: at::CachingAllocator::StatType::AGGREGATE
    to: opferry::StatType::AGGREGATE
    include: opferry/cuda/memory.h
    examples:
      - gpu: static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE)

  - id: cuda.memory.stats.index
    conversion: at::CachingAllocator::StatType
    keep: true
    examples:
      - gpu: static_cast<int>(c10::CachingAllocator::StatType::AGGREGATE)

  - id: cuda.memory.stats.fields
    field:
      - at::CachingDeviceAllocator::DeviceStats::allocated_bytes
      - at::CachingDeviceAllocator::DeviceStats::reserved_bytes
      - at::CachingAllocator::Stat::current
      - at::CachingAllocator::Stat::peak
    keep: true
    examples:
      - gpu: "{ const auto stats = c10::cuda::CUDACachingAllocator::getDeviceStats(0); return stats.reserved_bytes[0].peak >= stats.allocated_bytes[0].current; }"

  - id: cuda.memory.thrust
    type: at::cuda::ThrustAllocator
    to: opferry::ThrustAllocator
    include: opferry/cuda/memory.h
    examples:
      - gpu: "{ at::cuda::ThrustAllocator allocator; char* block = allocator.allocate(64); const cudaError_t status = cudaMemset(block, 0, 64); allocator.deallocate(block, 64); return status; }"

  - id: cuda.memory.thrust.new
    constructor: at::cuda::ThrustAllocator
    keep: true
    examples:
      - gpu: "{ at::cuda::ThrustAllocator allocator; return allocator.allocate(0) == nullptr; }"

  - id: cuda.memory.thrust.members
    method: at::cuda::ThrustAllocator::*
    keep: true
    examples:
      - gpu: "{ at::cuda::ThrustAllocator allocator; allocator.deallocate(allocator.allocate(64), 64); return 1; }"
