// How PyTorch lays out the result of an elementwise operation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "opferry/tensor.h"

namespace opferry::detail {

/// The order in memory of an elementwise result, fastest dimension first. Of two dimensions, the
/// first input that moves along both decides.
inline Dims result_order(IntArrayRef sizes, TensorList inputs) {
  std::vector<Dims> strides;
  for (const Tensor& input : inputs) {
    Dims& own = strides.emplace_back(opferry::strides(opferry::expand(input, sizes)).vec());
    std::fill(own.begin(), own.end() - opferry::dim(input), 0);
  }
  const auto compare = [&](int64_t a, int64_t b) {
    for (const Dims& own : strides) {
      if (own[a] == 0 || own[b] == 0) continue;
      if (own[a] != own[b]) return own[a] < own[b] ? -1 : 1;
      if (sizes[a] > sizes[b]) return 1;
    }
    return 0;
  };
  Dims order = detail::row_major_order(sizes.size());
  for (size_t next = 1; next < order.size(); ++next) {
    for (size_t moving = next, other = next; other-- > 0;) {
      const int verdict = compare(order[other], order[moving]);
      if (verdict < 0) break;
      if (verdict > 0) std::swap(order[other], order[std::exchange(moving, other)]);
    }
  }
  return order;
}

}  // namespace opferry::detail
