# Devices, streams, graphs and memory. What needs a GPU is only converted here;
# tests/python/test_devices.py checks the calls that it makes to Paddle, and the self-test runs it.
version: 1
rules:
  - id: py.device
    python: [torch.device, torch.get_default_device, torch.set_default_device]
    to: opferry_runtime.devices.$name
    examples:
      - |
        forms = [("cpu",), ("cuda",), ("cuda:1",), ("cuda", 2), ("cpu", 0), (x.device,)]
        [(str(d), f"{d}", repr(d), d.type, d.index) for d in (torch.device(*f) for f in forms)]
      - "x.device == torch.device('cpu'), isinstance(x.device, torch.device)"
      - "isinstance('cpu', torch.device), torch.device('cuda') == torch.device('cuda', 0)"
      - "torch.zeros(2, device=torch.device(type='cpu', index=0))"
      - "torch.set_default_device('cpu'), str(torch.get_default_device())"
      - "torch.device('cuda:0', 1)"
      - "torch.device('cuda:x')"

  - id: py.tensor.moves
    python_method: [torch.Tensor.to, torch.Tensor.cpu, torch.Tensor.type, torch.Tensor.type_as]
    to: opferry_runtime.tensors.$name
    examples:
      - "a.to(xd), a.to(torch.int32), x.to('cpu', torch.float16, True), xl.to(dtype=torch.bool)"
      - "x.to(x.device) is x, x.to(torch.float32, copy=True) is x, x.to(device=None) is x"
      - "xt.to(memory_format=torch.contiguous_format), a.cpu() is a, a.type_as(xd)"
      - "x.type(), xl.type(), a.type(torch.float64), x.type(xl.type())"

  - id: py.tensor.cuda
    python_method: torch.Tensor.cuda
    to: opferry_runtime.tensors.$name
    examples:
      - compile: x.cuda("cuda:0" if mask.any() else "cuda:1")
      - compile: x.cuda(device=0, non_blocking=True)

  - id: py.cuda.presence
    python:
      [torch.cuda.is_available, torch.cuda.device_count, torch.cuda.is_bf16_supported,
       torch.cuda.manual_seed, torch.cuda.manual_seed_all, torch.cuda.empty_cache]
    to: opferry_runtime.cuda.$name
    examples:
      - "torch.cuda.is_available(), torch.cuda.device_count(), torch.cuda.is_bf16_supported()"
      - "torch.cuda.manual_seed(1), torch.cuda.manual_seed_all(1), torch.cuda.empty_cache()"

  - id: py.cuda.devices
    python:
      [torch.cuda.current_device, torch.cuda.set_device, torch.cuda.device, torch.cuda.device_of,
       torch.cuda.synchronize, torch.cuda.get_device_properties, torch.cuda.get_device_name,
       torch.cuda.get_device_capability]
    to: opferry_runtime.cuda.$name
    examples:
      - compile: torch.cuda.set_device(f"cuda:{torch.cuda.current_device()}")
      - compile: torch.cuda.get_device_properties(0).multi_processor_count

  - id: py.cuda.random_state
    python:
      [torch.cuda.get_rng_state, torch.cuda.set_rng_state, torch.cuda.get_rng_state_all,
       torch.cuda.set_rng_state_all]
    to: opferry_runtime.cuda.$name
    examples:
      - "torch.cuda.set_rng_state_all(torch.cuda.get_rng_state_all())"
      - compile: torch.cuda.set_rng_state(torch.cuda.get_rng_state(0), 0)

  - id: py.cuda.out_of_memory
    python: [torch.cuda.OutOfMemoryError, torch.OutOfMemoryError]
    to: opferry_runtime.cuda.$name
    examples:
      - "[issubclass(each, Exception) for each in (torch.cuda.OutOfMemoryError, torch.OutOfMemoryError)]"

  - id: py.cuda.streams
    python:
      [torch.cuda.Stream, torch.cuda.ExternalStream, torch.cuda.current_stream, torch.cuda.default_stream,
       torch.cuda.Event, torch.cuda.streams.Stream, torch.cuda.streams.Event]
    python_attribute: torch.cuda.Stream.cuda_stream
    to: opferry_runtime.cuda.$name
    examples:
      - compile: torch.cuda.Stream(device=1, priority=-1).cuda_stream
      - compile: torch.cuda.Event(enable_timing=True).record(torch.cuda.default_stream())

  - id: py.cuda.set_stream
    python: [torch.cuda.StreamContext, torch.cuda.stream, torch.cuda.set_stream]
    to: opferry_runtime.cuda.$name
    caveat: >-
      Paddle's current stream is the same for all threads. Its cuBLAS, cuDNN and Eigen operators,
      such as matrix products, stay on the default stream; if a side stream has any, set
      OPFERRY_ONE_STREAM=1
    examples:
      - compile: torch.cuda.set_stream(torch.cuda.Stream())

  - id: py.cuda.record_stream
    python_method: torch.Tensor.record_stream
    to: opferry_runtime.cuda.$name
    caveat: it takes effect when this tensor is dropped, not when the last view of it is
    examples:
      - compile: x.record_stream(torch.cuda.current_stream())

  - id: py.cuda.graphs
    python:
      [torch.cuda.CUDAGraph, torch.cuda.graph, torch.cuda.graph_pool_handle,
       torch.cuda.is_current_stream_capturing, torch.cuda.graphs.CUDAGraph, torch.cuda.graphs.graph,
       torch.cuda.graphs.graph_pool_handle]
    to: opferry_runtime.cuda.$name
    caveat: >-
      the default stream does the work of the one that is captured, so a handle of that one must
      be asked for inside the capture. A capture of an ExternalStream lacks Paddle's cuBLAS, cuDNN
      and Eigen operators
    examples:
      - compile: "torch.cuda.graph(torch.cuda.CUDAGraph(), torch.cuda.graph_pool_handle())"

  - id: py.cuda.memory
    python:
      [torch.cuda.memory_allocated, torch.cuda.max_memory_allocated, torch.cuda.memory_reserved,
       torch.cuda.max_memory_reserved, torch.cuda.reset_peak_memory_stats, torch.cuda.mem_get_info]
    to: opferry_runtime.cuda.$name
    examples:
      - compile: "torch.cuda.max_memory_allocated('cuda:0'), torch.cuda.mem_get_info()"

  - id: py.cuda.memory.old_names
    python: [torch.cuda.reset_max_memory_allocated, torch.cuda.reset_max_memory_cached]
    to: opferry_runtime.cuda.reset_peak_memory_stats
    examples:
      - compile: torch.cuda.reset_max_memory_allocated()

  - id: py.cuda.memory_stats
    python: torch.cuda.memory_stats
    to: opferry_runtime.cuda.$name
    caveat: it has only the current and peak values of allocated_bytes.all and reserved_bytes.all
    examples:
      - compile: "torch.cuda.memory_stats()['allocated_bytes.all.peak']"

  - id: py.nvtx
    python: [torch.cuda.nvtx.range, torch.cuda.nvtx.range_push, torch.cuda.nvtx.range_pop]
    to: opferry_runtime.nvtx.$name
    examples:
      - |
        with torch.cuda.nvtx.range("step {} of {n}", 1, n=2):
            torch.cuda.nvtx.range_push("inner {}")
            torch.cuda.nvtx.range_pop()
        x
      - "torch.cuda.nvtx.range('step {}').__enter__()"

  - id: py.nvtx.mark
    python: torch.cuda.nvtx.mark
    to: opferry_runtime.nvtx.$name
    caveat: Paddle has no marks, so this is an empty range
    examples: ["torch.cuda.nvtx.mark('here')"]
