# Languages that compile Python functions into GPU kernels. The kernels themselves are never edited.
version: 1
rules:
  - id: py.triton.jit
    python: [triton.jit, triton.runtime.jit.jit]
    to: opferry_runtime.triton.jit
    examples:
      - compile: |
          import triton
          triton.jit(debug=True)

  - id: py.triton.driver
    python: [triton.runtime.driver, triton.runtime.driver.driver]
    to: opferry_runtime.triton.driver
    examples:
      - compile: |
          import triton
          triton.runtime.driver.active.get_current_target()

  - id: py.triton.descriptor
    python: triton.tools.tensor_descriptor.TensorDescriptor
    to: opferry_runtime.triton.TensorDescriptor
    examples:
      - compile: |
          from triton.tools.tensor_descriptor import TensorDescriptor
          TensorDescriptor.from_tensor(x, [1, 4])

  - id: py.triton.needs_torch
    python:
      [triton.testing.do_bench_cudagraph, triton.testing.assert_close,
       triton.testing.get_max_tensorcore_tflops, triton.testing.get_max_simd_tflops]
    unsupported: this function of Triton's imports PyTorch
    hint: use triton.testing.do_bench, or torch.testing.assert_close, which convert
    examples:
      - |
        import triton.testing
        triton.testing.assert_close(x, y)

  - id: py.triton.gluon
    python_import: triton.experimental.gluon
    keep: true
    caveat: Gluon's kernels have not been tried, and use Paddle's stream only once a converted triton.jit is imported

  - id: py.package.cute_dsl
    python_import: cutlass.cute
    keep: true
    caveat: CuTe DSL's kernels get no stream from Paddle, and run on stream 0 unless they are given one
    hint: pass torch.cuda.current_stream().cuda_stream, which converts, and tensors by from_dlpack

  - id: py.package.tilelang
    python_import: tilelang
    python_requirement: tilelang
    unsupported: TileLang imports PyTorch, and takes its device, stream and outputs from it
    hint: write these kernels in Triton or CUDA
