# Profiler ranges. CUDA 13 dropped NVTX 2 and its library; NVTX 3 has the same calls, in headers.
version: 1
rules:
  - id: nvtx.header.record_function
    header: ATen/record_function.h
    to: opferry/nvtx.h
    examples:
      - compile: "#include <ATen/record_function.h>"

  - id: nvtx.user_scope
    macro: RECORD_USER_SCOPE
    to: OPFERRY_NVTX_RANGE
    include: opferry/nvtx.h
    caveat: The range goes to NVTX profilers such as Nsight, and not to the framework's profiler.
    examples:
      - compile: '{ RECORD_USER_SCOPE("step"); return 1; }'

  # PyTorch evaluates the inputs only while its own profiler runs.
  - id: nvtx.record_function
    macro: [RECORD_FUNCTION, RECORD_USER_SCOPE_WITH_INPUTS]
    params: [label, inputs]
    ignore: [inputs]
    to: OPFERRY_NVTX_RANGE($label)
    include: opferry/nvtx.h
    caveat: &no_inputs >-
      The range goes to NVTX profilers such as Nsight, without its inputs, and not to the
      framework's profiler.
    examples:
      - compile: '{ RECORD_FUNCTION("step", std::vector<c10::IValue>({x, y})); return 1; }'

  - id: nvtx.record_function.numbered
    macro: RECORD_FUNCTION
    params: [label, inputs, sequence_number]
    ignore: [inputs, sequence_number]
    to: OPFERRY_NVTX_RANGE($label)
    include: opferry/nvtx.h
    caveat: *no_inputs
    examples:
      - compile: '{ RECORD_FUNCTION("step", std::vector<c10::IValue>(), 7); return 1; }'

  - id: nvtx.header.core
    header: nvToolsExt.h
    external: true
    to: nvtx3/nvToolsExt.h
    examples:
      - compile: "#include <nvToolsExt.h>"

  - id: nvtx.header.driver
    header: nvToolsExtCuda.h
    external: true
    to: nvtx3/nvToolsExtCuda.h
    examples:
      - compile: "#include <nvToolsExtCuda.h>"

  - id: nvtx.header.runtime
    header: nvToolsExtCudaRt.h
    external: true
    to: nvtx3/nvToolsExtCudaRt.h
    examples:
      - compile: "#include <nvToolsExtCudaRt.h>"

  # The declarations may have come through a PyTorch header that is now gone.
  - id: nvtx.call
    function: [nvtxRange*, nvtxMark*, nvtxDomain*]
    external: true
    keep: true
    include: <nvtx3/nvToolsExt.h>
    examples:
      - compile: '{ nvtxRangePushA("step"); nvtxMarkA("half way"); return nvtxRangePop(); }'
