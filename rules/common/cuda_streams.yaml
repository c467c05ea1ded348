# Streams, events and launches. Setting the current stream is in each target's own table.
version: 1
rules:
  - id: cuda.launch
    launch: kernel
    params: [grid, block, shared, stream]
    when: {stream: [omitted, "= 0"]}
    defaults: {shared: "0"}
    ignore: [stream]
    to: $grid, $block, $shared, opferry::current_stream()
    include: opferry/cuda/stream.h
    caveat: >-
      The launch relied on PyTorch computing on stream 0, and now runs on the current stream. Under
      a stream guard, CUDA calls that still use stream 0 do not wait for it.
    examples:
      - gpu: "{ auto out = xi.cuda(); store<<<1, 1>>>(out.data_ptr<int>(), 42); return out; }"
      - gpu: "{ auto out = xi.cuda(); store<<<1, 1, 16>>>(out.data_ptr<int>(), 42); return out; }"
      - gpu: "{ auto out = xi.cuda(); store<<<1, 1, 0, 0>>>(out.data_ptr<int>(), 42); return out; }"
      - gpu: "{ auto out = xi.cuda(); store<<<1, 1, 0, nullptr>>>(out.data_ptr<int>(), 42); return out; }"

  - id: cuda.stream.type
    type: [at::cuda::CUDAStream, at::Stream]
    to: opferry::Stream
    include: opferry/cuda/stream.h
    examples:
      - gpu: "{ const at::cuda::CUDAStream stream = at::cuda::getCurrentCUDAStream(); const c10::Stream any = stream; return any.device(); }"

  - id: cuda.stream.id_type
    type: at::StreamId
    to: opferry::StreamId
    include: opferry/cuda/stream.h
    examples:
      - gpu: "{ const c10::StreamId id = at::cuda::getCurrentCUDAStream().id(); return id; }"

  - id: cuda.stream.checked
    constructor: at::cuda::CUDAStream
    params: [stream]
    to: opferry::cuda_stream($stream)
    include: opferry/cuda/stream.h
    examples:
      - gpu: at::cuda::CUDAStream(c10::Stream(c10::Stream::DEFAULT, at::Device("cuda:0"))).query()
      - gpu: at::cuda::CUDAStream(c10::Stream(c10::Stream::DEFAULT, at::kCPU)).query()

  - id: cuda.stream.default_of
    constructor: at::Stream
    overloads: ["Default, Device"]
    keep: true
    examples:
      - gpu: c10::Stream(c10::Stream::DEFAULT, at::kCPU).device()

  - id: cuda.stream.default_tag
    constant: at::Stream::DEFAULT
    to: opferry::Stream::DEFAULT
    include: opferry/cuda/stream.h
    examples:
      - gpu: c10::Stream(c10::Stream::DEFAULT, at::kCPU).id()

  - id: cuda.stream.conversion
    conversion: at::cuda::CUDAStream
    keep: true
    examples:
      - gpu: "{ const cudaStream_t handle = at::cuda::getCurrentCUDAStream(); return cudaStreamSynchronize(handle); }"

  - id: cuda.stream.members
    method:
      - at::cuda::CUDAStream::stream
      - at::cuda::CUDAStream::unwrap
      - at::cuda::CUDAStream::priority
      - at::cuda::CUDAStream::device
      - at::cuda::CUDAStream::device_index
      - at::cuda::CUDAStream::device_type
      - at::cuda::CUDAStream::id
      - at::cuda::CUDAStream::query
      - at::cuda::CUDAStream::synchronize
      - at::Stream::device
      - at::Stream::device_index
      - at::Stream::device_type
      - at::Stream::id
      - at::Stream::query
      - at::Stream::synchronize
    keep: true
    examples:
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); return std::tuple(side.device(), side.device_index(), side.device_type(), side.id() != 0); }"
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); keep_busy(side.stream()); const bool before = side.query(); side.unwrap().synchronize(); return std::pair(before, side.query()); }"

  - id: cuda.stream.operators
    operator:
      - at::cuda::CUDAStream::operator==
      - at::cuda::CUDAStream::operator!=
      - at::cuda::CUDAStream::operator<<
      - at::Stream::operator==
      - at::Stream::operator!=
      - at::Stream::operator<<
    keep: true
    examples:
      - gpu: at::cuda::getCurrentCUDAStream() == at::cuda::getCurrentCUDAStream(0)
      - gpu: at::cuda::getCurrentCUDAStream().unwrap() != at::cuda::getStreamFromPool().unwrap()
      - gpu: "{ std::ostringstream text; text << at::cuda::getCurrentCUDAStream(); return text.str(); }"

  - id: cuda.stream.current
    function: at::cuda::getCurrentCUDAStream
    to: opferry::current_stream($args)
    include: opferry/cuda/stream.h
    examples:
      - gpu: at::cuda::getCurrentCUDAStream().device()
      - gpu: c10::cuda::getCurrentCUDAStream(x.cuda().get_device()).device()
      - gpu: at::cuda::getCurrentCUDAStream(100).device()

  - id: cuda.stream.pool
    function: at::cuda::getStreamFromPool
    to: opferry::stream_from_pool($args)
    include: opferry/cuda/stream.h
    examples:
      - gpu: at::cuda::getStreamFromPool().priority()
      - gpu: at::cuda::getStreamFromPool(true).priority()
      - gpu: at::cuda::getStreamFromPool(-1, 0).priority()
      - gpu: at::cuda::getStreamFromPool(-100).priority()
      - gpu: at::cuda::getStreamFromPool(1).priority()

  - id: cuda.stream.priority_range
    function: at::cuda::CUDAStream::priority_range
    to: opferry::stream_priority_range()
    include: opferry/cuda/stream.h
    examples:
      - gpu: at::cuda::CUDAStream::priority_range()

  - id: cuda.stream.external
    function: at::cuda::getStreamFromExternal
    to: opferry::external_stream($args)
    include: opferry/cuda/stream.h
    examples:
      - gpu: "{ cudaStream_t own; cudaStreamCreate(&own); const bool same = at::cuda::getStreamFromExternal(own, 0).stream() == own; cudaStreamDestroy(own); return same; }"
      - gpu: at::cuda::getStreamFromExternal(nullptr, 0) == at::cuda::getCurrentCUDAStream()

  - id: cuda.stream.helpers
    function: [at::cuda::stream_synchronize, at::cuda::memcpy_and_sync]
    to: opferry::$name($args)
    include: opferry/cuda/stream.h
    examples:
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); keep_busy(side); at::cuda::stream_synchronize(side); return side.query(); }"
      - gpu: "{ auto gpu = xi.cuda(); int first = 0; at::cuda::memcpy_and_sync(&first, gpu.data_ptr(), 4, cudaMemcpyDeviceToHost, at::cuda::getCurrentCUDAStream()); return first; }"

  - id: cuda.stream.packed
    api:
      - at::StreamData3
      - at::Stream::pack3
      - at::Stream::unpack3
      - at::cuda::CUDAStream::pack3
      - at::cuda::CUDAStream::unpack3
    unsupported: A packed stream holds an id that only PyTorch understands.
    hint: Pass the CUDA handle and the device, and wrap them with opferry::external_stream.
    examples:
      - compile: at::cuda::CUDAStream::unpack3(0, 0, at::kCUDA).query()

  - id: cuda.stream.record
    method: at::Tensor::record_stream
    to: opferry::record_stream($self, $args)
    include: opferry/cuda/tensor.h
    examples:
      - gpu: "{ auto gpu = x.cuda(); gpu.record_stream(at::cuda::getStreamFromPool()); return gpu; }"
      - gpu: "{ x.record_stream(at::cuda::getStreamFromPool()); return 1; }"

  - id: cuda.event.type
    type: at::cuda::CUDAEvent
    to: opferry::Event
    include: opferry/cuda/event.h
    examples:
      - gpu: "{ const at::cuda::CUDAEvent event; return std::tuple(event.isCreated(), event.query(), event.device(), event.device_index()); }"

  - id: cuda.event.new
    constructor: at::cuda::CUDAEvent
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAEvent start(cudaEventDefault), end(cudaEventDefault); start.record(); keep_busy(at::cuda::getCurrentCUDAStream()); end.record(); end.synchronize(); return start.elapsed_time(end) > 10; }"

  - id: cuda.event.conversion
    conversion: at::cuda::CUDAEvent
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAEvent event; event.record(); return cudaEventSynchronize(event); }"

  - id: cuda.event.members
    method:
      - at::cuda::CUDAEvent::block
      - at::cuda::CUDAEvent::device
      - at::cuda::CUDAEvent::device_index
      - at::cuda::CUDAEvent::elapsed_time
      - at::cuda::CUDAEvent::event
      - at::cuda::CUDAEvent::ipc_handle
      - at::cuda::CUDAEvent::isCreated
      - at::cuda::CUDAEvent::query
      - at::cuda::CUDAEvent::record
      - at::cuda::CUDAEvent::recordOnce
      - at::cuda::CUDAEvent::synchronize
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAEvent event; event.record(); return std::tuple(event.isCreated(), event.event() != nullptr, event.device()); }"
      - gpu: "{ at::cuda::CUDAEvent start, end; start.record(); end.record(); end.synchronize(); return start.elapsed_time(end); }"
      - gpu: "{ at::cuda::CUDAEvent start(cudaEventDefault), end(cudaEventDefault); return start.elapsed_time(end); }"

  - id: cuda.event.external
    macro: cudaEventExternal
    to: opferry::kEventExternal
    include: opferry/cuda/event.h
    examples:
      - gpu: "{ at::cuda::CUDAEvent event(cudaEventExternal); event.record(); event.synchronize(); return event.query(); }"

  - id: cuda.event.generic
    type: at::Event
    to: opferry::DeviceEvent
    include: opferry/cuda/device_event.h
    examples:
      - gpu: "{ const torch::Event event(torch::kCUDA); event.synchronize(); return std::tuple(event.query(), event.device(), event.eventId() == nullptr); }"

  - id: cuda.event.generic.members
    constructor: at::Event
    method:
      - at::Event::block
      - at::Event::device
      - at::Event::device_index
      - at::Event::device_type
      - at::Event::elapsedTime
      - at::Event::eventId
      - at::Event::flag
      - at::Event::query
      - at::Event::record
      - at::Event::recordOnce
      - at::Event::synchronize
      - at::Event::was_marked_for_recording
    keep: true
    examples:
      - gpu: "{ c10::Event event(at::kCUDA); event.record(at::cuda::getCurrentCUDAStream()); return std::tuple(event.device(), event.device_index(), event.device_type(), event.was_marked_for_recording(), event.eventId() != nullptr); }"
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); c10::Event event(at::kCUDA); event.recordOnce(side); event.synchronize(); keep_busy(side); event.recordOnce(side); const bool once = event.query(); event.record(side); const bool again = event.query(); event.synchronize(); return std::tuple(once, again, side.query()); }"
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); c10::Event start(at::kCUDA), end(at::kCUDA); start.record(side); end.record(side); end.synchronize(); return start.elapsedTime(end); }"
      - gpu: "{ const c10::Event start(at::kCUDA), end(at::kCPU); return start.elapsedTime(end); }"
      - gpu: "{ c10::Event event(at::kCPU); event.record(at::cuda::getCurrentCUDAStream()); return 1; }"
      - gpu: "{ c10::Event event(at::kCPU); event.record(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return 1; }"
      - gpu: "{ c10::Event event(at::kCUDA); event.record(at::cuda::getCurrentCUDAStream()); event.block(c10::Stream(c10::Stream::DEFAULT, at::kCPU)); return 1; }"

  - id: cuda.event.generic.flag_type
    type: at::EventFlag
    to: opferry::EventFlag
    include: opferry/cuda/device_event.h
    examples:
      - gpu: "{ const c10::EventFlag flag = c10::Event(at::kCUDA).flag(); return flag == c10::EventFlag::PYTORCH_DEFAULT; }"

  - id: cuda.event.generic.flags
    constant: [at::EventFlag::PYTORCH_DEFAULT, at::EventFlag::BACKEND_DEFAULT]
    to: opferry::EventFlag::$name
    include: opferry/cuda/device_event.h
    examples:
      - gpu: "{ auto side = at::cuda::getStreamFromPool(); const auto timed = c10::EventFlag::BACKEND_DEFAULT; c10::Event start(at::kCUDA, timed), end(at::kCUDA, timed); start.record(side); keep_busy(side); end.record(side); end.synchronize(); return start.elapsedTime(end) > 10; }"

  - id: cuda.stream.wait
    method: at::Stream::wait
    keep: true
    examples:
      - gpu: "{ auto busy = at::cuda::getStreamFromPool(), waiting = at::cuda::getStreamFromPool(); torch::Event event(torch::kCUDA); keep_busy(busy); event.record(busy); waiting.unwrap().wait(event); const bool before = waiting.query(); waiting.synchronize(); return std::pair(before, event.query()); }"

  - id: cuda.stream.guard.new
    constructor:
      - at::StreamGuard
      - at::OptionalStreamGuard
      - at::MultiStreamGuard
      - at::cuda::CUDAStreamGuard
      - at::cuda::OptionalCUDAStreamGuard
      - at::cuda::CUDAMultiStreamGuard
    keep: true
    examples:
      - gpu: "{ { const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); } return at::cuda::getCurrentCUDAStream().id(); }"

  - id: cuda.stream.guard.members
    method:
      - at::StreamGuard::*
      - at::OptionalStreamGuard::*
      - at::cuda::CUDAStreamGuard::*
      - at::cuda::OptionalCUDAStreamGuard::*
    keep: true
    examples:
      - gpu: "{ at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); const auto next = at::cuda::getStreamFromPool(); guard.reset_stream(next); return std::tuple(guard.current_stream() == next, at::cuda::getCurrentCUDAStream() == next, guard.original_stream().id(), guard.current_device()); }"
      - gpu: "{ at::cuda::OptionalCUDAStreamGuard guard; guard.reset_stream(at::cuda::getStreamFromPool()); guard.reset(); return at::cuda::getCurrentCUDAStream().id(); }"
