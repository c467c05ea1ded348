#include "opferry/kernels/detail/key_tiles.h"

#include "opferry/kernels/detail/fragments.cuh"

namespace opferry::kernels::detail {
namespace {

constexpr int kThreads = 128;

__global__ void __launch_bounds__(kThreads)
    add_key_parts(const float2* sums, int parts, int64_t pairs, void* gradient, Dtype dtype) {
  const int64_t pair = int64_t{block_index()} * kThreads + thread_index();
  if (pair >= pairs) return;
  float2 sum = {};
#pragma unroll 16
  for (int part = 0; part < parts; ++part) {
    const float2 term = __ldcs(sums + part * pairs + pair);
    sum = {sum.x + term.x, sum.y + term.y};
  }
  store_pair(gradient, pair, dtype, sum);
}

}  // namespace

void KeyTiles::add_parts(const Context& context, int64_t count, void* gradient, Dtype dtype) const {
  add_key_parts<<<ceil_div(count / 2, kThreads), kThreads, 0, context.stream>>>(
      reinterpret_cast<const float2*>(sums), parts, count / 2, gradient, dtype);
  check_launch("writing the keys' gradient");
}

}  // namespace opferry::kernels::detail
