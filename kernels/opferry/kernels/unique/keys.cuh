// Elements of any dtype as unsigned keys in the same order, so that each kernel is compiled once.
#pragma once

#include <cstdint>

#include "opferry/kernels/detail/device.cuh"
#include "opferry/kernels/unique/methods.h"

namespace opferry::kernels::detail {

class Elements {
 public:
  Elements(const void* data, Dtype dtype)
      : data_(data),
        size_(size_of(dtype)),
        sign_(dtype <= Dtype::kUInt8 ? 0 : uint64_t{1} << (8 * size_ - 1)),
        infinity_(infinity_of(dtype)) {}

  __device__ uint64_t bits(int64_t i) const {
    if (size_ == 8) return static_cast<const uint64_t*>(data_)[i];
    if (size_ == 4) return static_cast<const uint32_t*>(data_)[i];
    if (size_ == 2) return static_cast<const uint16_t*>(data_)[i];
    return static_cast<const uint8_t*>(data_)[i];
  }

  /// Both zeros have one key. So have all NaNs, just above infinity's.
  __device__ uint64_t key_of(uint64_t bits) const {
    if (infinity_ == 0) return bits ^ sign_;
    const uint64_t magnitude = bits & (sign_ - 1);
    if (magnitude > infinity_) return sign_ + infinity_ + 1;
    return (bits & sign_) != 0 ? sign_ - magnitude : sign_ + magnitude;
  }
  __device__ uint64_t key(int64_t i) const { return key_of(bits(i)); }
  __device__ bool is_nan(uint64_t key) const { return infinity_ != 0 && key > sign_ + infinity_; }

  /// The bits of element `i`. Its key mostly gives them, which saves a random read.
  __device__ uint64_t bits_from(uint64_t key, int64_t i) const {
    if (infinity_ == 0) return key ^ sign_;
    if (key == sign_ || is_nan(key)) return bits(i);
    return key > sign_ ? key - sign_ : sign_ + (sign_ - key);
  }

  /// Writes into another array of this dtype.
  __device__ void write(void* array, int64_t i, uint64_t bits) const {
    if (size_ == 8) static_cast<uint64_t*>(array)[i] = bits;
    if (size_ == 4) static_cast<uint32_t*>(array)[i] = static_cast<uint32_t>(bits);
    if (size_ == 2) static_cast<uint16_t*>(array)[i] = static_cast<uint16_t>(bits);
    if (size_ == 1) static_cast<uint8_t*>(array)[i] = static_cast<uint8_t>(bits);
  }

 private:
  static constexpr uint64_t infinity_of(Dtype dtype) {
    if (dtype == Dtype::kFloat16) return 0x7C00;
    if (dtype == Dtype::kBFloat16) return 0x7F80;
    if (dtype == Dtype::kFloat32) return 0x7F80'0000;
    return dtype == Dtype::kFloat64 ? 0x7FF0'0000'0000'0000 : 0;
  }

  const void* data_;
  int size_;
  uint64_t sign_;      ///< 0 for an unsigned dtype
  uint64_t infinity_;  ///< 0 for an integer
};

struct Outputs {
  void* values;
  Indices first;
  Indices inverse;
  Indices counts;

  Outputs(const UniqueResults& results, Dtype index_dtype)
      : values(results.values),
        first{results.first, index_dtype == Dtype::kInt64},
        inverse{results.inverse, index_dtype == Dtype::kInt64},
        counts{results.counts, index_dtype == Dtype::kInt64} {}
};

}  // namespace opferry::kernels::detail
