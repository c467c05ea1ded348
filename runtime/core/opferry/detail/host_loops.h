// Copies, casts and fills of host memory.
//
// These are not left to the target, so that they give PyTorch's bits for every dtype on any target.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "opferry/detail/geometry.h"
#include "opferry/dtype.h"

namespace opferry::detail {

struct HostArray {
  char* data;
  DataType dtype;
  IntArrayRef strides;
};

/// Evenly spaced elements; `step` is in bytes.
struct Row {
  char* data;
  int64_t step;

  Row skip(int64_t count) const { return {data + count * step, step}; }
};

using RowCopier = void (*)(Row to, Row from, int64_t count);

// memcpy, since a view as another dtype or a user's blob need not be aligned.
template <typename To, typename From>
void convert_row(Row to, Row from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(static_cast<void*>(&value), from.skip(i).data, sizeof(From));
    const To converted = detail::convert<To>(value);
    std::memcpy(to.skip(i).data, &converted, sizeof(To));
  }
}

template <int64_t kWidth>
void copy_row(Row to, Row from, int64_t count) {
  if (to.step == kWidth && from.step == kWidth) {
    std::memcpy(to.data, from.data, count * kWidth);
    return;
  }
  for (int64_t i = 0; i < count; ++i) std::memcpy(to.skip(i).data, from.skip(i).data, kWidth);
}

inline RowCopier row_copier(size_t width) {
  if (width == 1) return copy_row<1>;
  if (width == 2) return copy_row<2>;
  if (width == 4) return copy_row<4>;
  return width == 8 ? copy_row<8> : copy_row<16>;
}

/// A cast goes through a type that holds the source exactly, which spares every file that
/// includes this one a loop for each pair of dtypes.
class RowCaster {
 public:
  RowCaster(DataType to, DataType from) {
    detail::visit_dtype(from, [&](auto tag) {
      using From = typename decltype(tag)::type;
      using Integer = std::conditional_t<std::is_same_v<From, uint64_t>, uint64_t, int64_t>;
      using Wide = std::conditional_t<std::is_integral_v<From>, Integer, complex<double>>;
      widen_ = convert_row<Wide, From>;
      narrow_ = narrower<Wide>(to);
    });
  }

  void operator()(Row to, Row from, int64_t count) const {
    constexpr int64_t kBatch = 256;
    constexpr int64_t kWidest = sizeof(complex<double>);
    std::array<char, kBatch * kWidest> buffer;
    const Row wide{buffer.data(), kWidest};
    for (int64_t done = 0; done < count; done += kBatch) {
      const int64_t batch = std::min(kBatch, count - done);
      widen_(wide, from.skip(done), batch);
      narrow_(to.skip(done), wide, batch);
    }
  }

 private:
  template <typename Wide>
  static RowCopier narrower(DataType to) {
    return detail::visit_dtype(
        to, [](auto tag) -> RowCopier { return convert_row<typename decltype(tag)::type, Wide>; });
  }

  RowCopier widen_ = nullptr;
  RowCopier narrow_ = nullptr;
};

struct Loop {
  int64_t count;
  int64_t to_step;
  int64_t from_step;
};

/// The fewest nested loops that visit both arrays, innermost first, in the order of `to`'s memory.
inline std::vector<Loop> plan_loops(IntArrayRef sizes, const HostArray& to, const HostArray& from) {
  const auto to_width = static_cast<int64_t>(opferry::elementSize(to.dtype));
  const auto from_width = static_cast<int64_t>(opferry::elementSize(from.dtype));
  std::vector<Loop> loops;
  for (const int64_t d : stride_order(sizes, to.strides)) {
    if (sizes[d] == 1) continue;
    const Loop loop{sizes[d], to.strides[d] * to_width, from.strides[d] * from_width};
    if (!loops.empty() && loop.to_step == loops.back().count * loops.back().to_step &&
        loop.from_step == loops.back().count * loops.back().from_step) {
      loops.back().count *= loop.count;
    } else {
      loops.push_back(loop);
    }
  }
  if (loops.empty()) loops.push_back({1, 0, 0});
  return loops;
}

template <typename Copier>
void run_loops(ArrayRef<Loop> loops, char* to, char* from, const Copier& copier) {
  const Loop& outer = loops.back();
  if (loops.size() == 1) return copier({to, outer.to_step}, {from, outer.from_step}, outer.count);
  const ArrayRef<Loop> inner = loops.slice(0, loops.size() - 1);
  for (int64_t i = 0; i < outer.count; ++i) {
    detail::run_loops(inner, to + i * outer.to_step, from + i * outer.from_step, copier);
  }
}

// In these two, the arrays have the same sizes, at least one element, and no memory in common.

inline void host_copy_of_one_dtype(IntArrayRef sizes, const HostArray& to, const HostArray& from) {
  const RowCopier copier = row_copier(opferry::elementSize(to.dtype));
  detail::run_loops(plan_loops(sizes, to, from), to.data, from.data, copier);
}

inline void host_cast(IntArrayRef sizes, const HostArray& to, const HostArray& from) {
  const RowCaster caster(to.dtype, from.dtype);
  detail::run_loops(plan_loops(sizes, to, from), to.data, from.data, caster);
}

}  // namespace opferry::detail
