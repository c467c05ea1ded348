// The device's half of accumulate.h.
#pragma once

#include <cstdint>
#include <cstdio>

#include "opferry/kernels/detail/accumulate.h"
#include "opferry/kernels/detail/device.cuh"

namespace opferry::kernels::detail {

constexpr uint32_t kNoRow = ~0U;

/// Where an operator's own kernel puts the destination of each of `count` entries.
struct Destinations {
  int64_t count;
  uint32_t* keys;
  uint32_t* payloads;
  /// Keys are 32 bits wide, so a larger output takes one pass for each such range of rows.
  int64_t first_row;
  int64_t end_row;
  /// If not null, a payload is this array's element as 32 bits. Else it is the entry's position.
  const void* carried;
  Dtype dtype;
  unsigned long long* first_bad;
  int64_t reported_step;
  bool asserts;

  __device__ void set(int64_t entry, int64_t row, bool in_range) const {
    if (!in_range) report(entry * reported_step);
    const bool in_pass = in_range && row >= first_row && row < end_row;
    keys[entry] = in_pass ? static_cast<uint32_t>(row - first_row) : kNoRow;
    payloads[entry] = carried == nullptr ? static_cast<uint32_t>(entry) : widened(entry);
  }

 private:
  __device__ void report(int64_t position) const {
    const bool is_earliest = atomicMin(first_bad, position) == ~0ULL;
    if (!asserts || !is_earliest) return;
    printf("opferry: the index at position %lld is out of range\n",
           static_cast<long long>(position));
    __trap();
  }

  __device__ uint32_t widened(int64_t entry) const {
    if (dtype != Dtype::kFloat16 && dtype != Dtype::kBFloat16)
      return static_cast<const uint32_t*>(carried)[entry];
    const uint16_t bits = static_cast<const uint16_t*>(carried)[entry];
    if (dtype == Dtype::kBFloat16) return uint32_t{bits} << 16U;
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return __float_as_uint(value);
  }
};

}  // namespace opferry::kernels::detail
