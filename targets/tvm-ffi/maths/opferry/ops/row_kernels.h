// What reductions.h does along a row, on either kind of device.
#pragma once

#include <cstdint>

#include "opferry/macros.h"
#include "opferry/ops/computed_types.h"
#include "opferry/target/gpu.h"

namespace opferry::detail {

/// A contiguous matrix of one of the computed types, with at least one element.
struct Rows {
  void* data;
  DataType dtype;
  int64_t count;
  int64_t length;
};

template <typename T>
struct Candidate {
  T value;
  int64_t index;
};

/// NaN wins, and of equals the first. The order in which candidates meet makes no difference.
struct Extreme {
  bool is_largest;

  template <typename T>
  OPFERRY_HOST_DEVICE Candidate<T> operator()(const Candidate<T>& a, const Candidate<T>& b) const {
    if (detail::is_not_a_number(a.value) != detail::is_not_a_number(b.value))
      return detail::is_not_a_number(a.value) ? a : b;
    if (a.value < b.value) return is_largest ? b : a;
    if (b.value < a.value) return is_largest ? a : b;
    return a.index < b.index ? a : b;
  }

  /// Of every `step`th element from `first` on, which is in the row.
  template <typename T>
  OPFERRY_HOST_DEVICE Candidate<T> among(const T* row, int64_t first, int64_t length,
                                         int64_t step) const {
    Candidate<T> best{row[first], first};
    for (int64_t i = first + step; i < length; i += step) best = (*this)(best, {row[i], i});
    return best;
  }
};

/// Calls `visitor` with a zero of the type in which int64 or double is summed, so as to wrap.
template <typename Visitor>
void visit_summed(DataType dtype, const Visitor& visitor) {
  return dtype == kLong ? visitor(uint64_t{}) : visitor(double{});
}

#ifdef OPFERRY_WITH_CUDA

/// All is on the current GPU. There is a value, of the rows' type, and an index for each row.
void find_extremes_on_gpu(const Rows& rows, Extreme extreme, void* values, int64_t* indices);
/// Replaces each element with the sum up to it.
void accumulate_on_gpu(const Rows& rows);

#else

inline void find_extremes_on_gpu(const Rows&, Extreme, void*, int64_t*) {
  target::gpu::fail_without_cuda();
}
inline void accumulate_on_gpu(const Rows&) { target::gpu::fail_without_cuda(); }

#endif

}  // namespace opferry::detail
