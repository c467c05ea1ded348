// What kernels on strided tensors share: where an element is, and reading one of any dtype.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opferry/cuda/kernel.h"
#include "opferry/cuda/stream.h"
#include "opferry/detail/host_loops.h"
#include "opferry/metadata.h"

namespace opferry::bare {

inline constexpr int kBlockThreads = 256;

/// Divides numbers below 2^31 by multiplying, since a GPU has no instruction that divides.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(uint32_t value) {
    while ((uint64_t{1} << shift_) < value) ++shift_;
    factor_ = static_cast<uint32_t>((((uint64_t{1} << shift_) - value) << 32) / value + 1);
  }

  OPFERRY_HOST_DEVICE uint32_t divide(uint32_t number) const {
    return (static_cast<uint32_t>(uint64_t{number} * factor_ >> 32) + number) >> shift_;
  }

 private:
  uint32_t factor_ = 0;
  uint32_t shift_ = 0;
};

/// Nested loops over two arrays, innermost first, as a kernel's argument.
class Walk {
 public:
  struct Offsets {
    int64_t to;  ///< In bytes, as is `from`.
    int64_t from;
    int64_t index;  ///< In the watched loop.
  };

  explicit Walk(ArrayRef<detail::Loop> loops, size_t watched = 0)
      : depth_(static_cast<int>(loops.size())), watched_(static_cast<int>(watched)) {
    OPFERRY_CHECK(loops.size() <= kMaxDepth, "On a GPU, a tensor may have at most ", kMaxDepth,
                  " dimensions that cannot be merged");
    std::copy(loops.begin(), loops.end(), loops_);
    for (const detail::Loop& loop : loops) count_ *= loop.count;
    for (int d = 0; d < depth_ && count_ > 0 && is_short(); ++d)
      divisors_[d] = Divisor(loops[d].count);
  }

  OPFERRY_HOST_DEVICE int64_t count() const { return count_; }

  OPFERRY_HOST_DEVICE Offsets operator[](uint64_t position) const {
    Offsets offsets{0, 0, 0};
#ifdef __CUDA_ARCH__
#pragma unroll 1  // Few walks are deep, and each copy would hold a 64-bit division.
#endif
    for (int d = 0; d < depth_; ++d) {
      const detail::Loop& loop = loops_[d];
      uint64_t outer = 0;
      if (d + 1 < depth_)
        outer = is_short() ? divisors_[d].divide(position) : position / loop.count;
      const auto index = static_cast<int64_t>(position - outer * loop.count);
      if (d == watched_) offsets.index = index;
      offsets.to += index * loop.to_step;
      offsets.from += index * loop.from_step;
      position = outer;
    }
    return offsets;
  }

 private:
  static constexpr size_t kMaxDepth = 16;

  OPFERRY_HOST_DEVICE bool is_short() const { return count_ <= INT32_MAX; }

  int depth_;
  int watched_;
  int64_t count_ = 1;
  detail::Loop loops_[kMaxDepth]{};
  Divisor divisors_[kMaxDepth];
};

template <typename Wide>
__device__ Wide load(const char* address, DataType dtype) {
  switch (dtype) {
#define OPFERRY_DETAIL_LOAD(Type, Name) \
  case k##Name:                         \
    return detail::convert<Wide>(*reinterpret_cast<const Type*>(address));
    OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_LOAD)
#undef OPFERRY_DETAIL_LOAD
    default:
      return Wide();
  }
}

template <typename Wide>
__device__ void store(char* address, DataType dtype, Wide value) {
  switch (dtype) {
    // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OPFERRY_DETAIL_STORE(Type, Name)                              \
  case k##Name:                                                       \
    *reinterpret_cast<Type*>(address) = detail::convert<Type>(value); \
    return;
    // NOLINTEND(bugprone-macro-parentheses)
    OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_STORE)
#undef OPFERRY_DETAIL_STORE
    default:
      return;
  }
}

/// For a kernel that strides over `count` items, on the current stream.
template <typename... Parameters, typename... Args>
void launch(void (*kernel)(Parameters...), int64_t count, const Args&... args) {
  constexpr int64_t kMaxItemsAtOnce = int64_t{1} << 22;  // Several times what any GPU holds.
  const int blocks = blocks_for(std::min(count, kMaxItemsAtOnce), kBlockThreads);
  kernel<<<blocks, kBlockThreads, 0, opferry::current_stream()>>>(args...);
  OPFERRY_CUDA_KERNEL_LAUNCH_CHECK();
}

}  // namespace opferry::bare
