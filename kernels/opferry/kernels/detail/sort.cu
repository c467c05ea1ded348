#include "opferry/kernels/detail/sort.h"

#include <cub/device/device_radix_sort.cuh>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {

template <typename Key>
void sort_pairs(const Context& context, Buffers<Key>& keys, Buffers<uint32_t>& values,
                int64_t count, int bits, int ignored_bits) {
  if (count < 2 || bits <= ignored_bits) return;
  cub::DoubleBuffer<Key> key_buffers(keys.current, keys.spare);
  cub::DoubleBuffer<uint32_t> value_buffers(values.current, values.spare);
  size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, key_buffers, value_buffers,
                                          static_cast<uint32_t>(count), ignored_bits, bits,
                                          context.stream),
          "radix sort");
  };
  sort(nullptr);
  Scratch scratch(context);
  sort(scratch.take<char>(static_cast<int64_t>(bytes)));
  keys = {key_buffers.Current(), key_buffers.Alternate()};
  values = {value_buffers.Current(), value_buffers.Alternate()};
}

template void sort_pairs(const Context&, Buffers<uint32_t>&, Buffers<uint32_t>&, int64_t, int, int);
template void sort_pairs(const Context&, Buffers<uint64_t>&, Buffers<uint32_t>&, int64_t, int, int);

}  // namespace opferry::kernels::detail
