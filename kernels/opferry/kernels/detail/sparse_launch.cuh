// The host's checks and launches that sparse attention and the indexer share.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

inline void require_sparse_shape(const char* operation, int64_t queries, int64_t heads,
                                 int64_t keys, int64_t slots) {
  const auto require_within = [&](const char* what, int64_t count, int64_t least, int64_t most) {
    require(count >= least && count <= most, operation, ": the number of ", what, " is ", count,
            ", but must be from ", least, " to ", most);
  };
  require_within("queries", queries, 0, 1 << 28);
  require_within("heads", heads, 1, 128);
  require_within("keys", keys, 0, 1 << 28);
  require_within("slots in a row", slots, 0, 1 << 20);
}

/// Hopper's. The device is not asked wherever the answer would decide the order of a sum.
constexpr int64_t kNominalMultiprocessors = 132;

/// How many queries go at a time, if `most` fit. Whole rounds of blocks are best, unless they
/// make one more wave.
constexpr int64_t queries_in_wave(int64_t queries, int64_t most) {
  most = std::max<int64_t>(most, 1);
  if (most >= queries) return queries;
  const int64_t rounds = most / kNominalMultiprocessors * kNominalMultiprocessors;
  return rounds > 0 && ceil_div(queries, rounds) == ceil_div(queries, most)
             ? rounds
             : ceil_div(queries, ceil_div(queries, most));
}

/// Calls `body` with a value of the type that a 16-bit dtype stands for.
template <typename Body>
void with_16_bit_type(Dtype dtype, Body body) {
  dtype == Dtype::kFloat16 ? body(__half()) : body(__nv_bfloat16());
}

template <typename... Parameters, typename... Arguments>
void launch_on_tensor_cores(const char* operation, const Context& context,
                            void (*kernel)(Parameters...), int64_t blocks, int threads,
                            int shared_bytes, const Arguments&... arguments) {
  cudaFuncAttributes attributes = {};
  check(cudaFuncGetAttributes(&attributes, kernel), operation);
  const int available = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (attributes.ptxVersion < 80 || shared_bytes > available)
    fail<std::runtime_error>(
        operation, ": needs code for sm_80 or later and ", shared_bytes,
        " bytes of shared memory in a block, as on an A100 or H100, but has sm_",
        attributes.ptxVersion, " and ", available);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        operation);
  kernel<<<blocks, threads, shared_bytes, context.stream>>>(arguments...);
  check_launch(operation);
}

}  // namespace opferry::kernels::detail
