// CUB's device-wide sort, instantiated once for all kernels: it is slow to compile.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels::detail {

/// An array, and a spare one of the same size.
template <typename T>
struct Buffers {
  T* current;
  T* spare;
};

/// Sorts stably by the low `bits` of the keys, less the lowest `ignored_bits`. Either buffer may
/// end up as `current`. `Key` is uint32_t or uint64_t, and `count` is below 2^31.
template <typename Key>
void sort_pairs(const Context& context, Buffers<Key>& keys, Buffers<uint32_t>& values,
                int64_t count, int bits, int ignored_bits = 0);

}  // namespace opferry::kernels::detail
