#include "opferry/kernels/detail/sort.h"

#include "entry.h"

using namespace opferry::kernels;

// Each array holds both of its buffers. `side`, on the host, tells which has the result.
KERNEL_ENTRY(sort_pairs, uint32_t* keys, uint32_t* values, int64_t count, int bits, int64_t* side) {
  detail::Buffers<uint32_t> key_buffers = {keys, keys + count};
  detail::Buffers<uint32_t> value_buffers = {values, values + count};
  detail::sort_pairs(context, key_buffers, value_buffers, count, bits);
  *side = key_buffers.current == keys ? 0 : 1;
}
