# How a plan ranks caveats. One is taken to change a result, unless it is about the build or about
# something that is not converted. These are the exceptions, by rule, or with no rule by message.
version: 1
can_change_a_result:
  - py.package.cute_dsl
  - py.triton.gluon
  - the port's types do not print as PyTorch's do
mild:
  # These raise an error.
  - cuda.generator.philox
  - cuda.generator.type
  - device.hip
  - device.meta
  - device.mps
  - device.privateuse1
  - device.xla
  - device.xpu
  - dispatch.header_only_switch
  - ffi.cuda.generator.philox
  - ffi.cuda.generator.type
  - ffi.pad.by_mode
  - maths.linalg_norm_of_order
  - py.cann.module
  - py.cudnn.attention_backward
  - py.cudnn.dsa
  - py.distributions.divergence
  - stable.header
  - storage.set_
  # These change speed or memory, or only tell a version.
  - cuda.graph.pool
  - cuda.graph.pool_handle
  - py.eager
  - py.version
  # These change what is printed or measured.
  - cuda.memory.stats
  - dtype.print
  - ffi.cuda.memory.stats
  - ffi.dtype.print_meta
  - helper.dtype_name
  - log.line
  - log.line_if
  - log.verbose
  - log.verbose_if
  - nvtx.record_function
  - nvtx.record_function.numbered
  - nvtx.user_scope
  - print.options
  - print.vector
  - py.anomalies
  - py.cuda.memory_stats
  - py.nvtx.mark
  - py.profiler
  - py.profiler.autograd
  - py.tensorboard
  - tensor.print
