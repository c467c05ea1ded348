// Padding with a constant, or with elements from near the edges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "opferry/ops/constant_pad.h"
#include "opferry/ops/gather.h"

namespace opferry {
namespace detail {

/// For each element of a padded dimension, the element of the original that it repeats.
inline Tensor padded_positions(const Tensor& self, int64_t dim, int64_t front, int64_t back,
                               std::string_view mode) {
  const int64_t size = opferry::size(self, dim);
  const int64_t most = mode == "reflect" ? size - 1 : size;
  OPFERRY_CHECK(
      size > 0 && size + front + back > 0 && (mode == "replicate" || std::max(front, back) <= most),
      "A size of ", size, " cannot be padded by ", front, " and ", back, " in the mode ", mode);
  const Tensor positions =
      opferry::arange(-front, size + back, opferry::options(self).dtype(kLong));
  if (mode == "replicate") return opferry::clamp(positions, 0, size - 1);
  if (mode == "reflect") {
    return opferry::rsub(opferry::abs(opferry::rsub(opferry::abs(positions), most)), most);
  }
  // What a negative padding cuts off does not come round again.
  const int64_t first = std::max<int64_t>(-front, 0);
  const int64_t kept = size - first + std::min<int64_t>(back, 0);
  return opferry::add(opferry::remainder(opferry::sub(positions, first), kept), first);
}

}  // namespace detail

inline Tensor pad(const Tensor& self, IntArrayRef pad, std::string_view mode = "constant",
                  std::optional<double> value = std::nullopt) {
  if (mode == "constant") return opferry::constant_pad_nd(self, pad, value.value_or(0));
  OPFERRY_CHECK_NOT_IMPLEMENTED(mode == "reflect" || mode == "replicate" || mode == "circular",
                                "There is no padding mode ", mode);
  OPFERRY_CHECK(value.value_or(0) == 0, "The padding mode ", mode, " takes no value");
  const auto padded = static_cast<int64_t>(pad.size() / 2);
  const int64_t leading = opferry::dim(self) - padded;
  OPFERRY_CHECK(pad.size() % 2 == 0 && leading >= 0, "The padding ", pad,
                " does not fit the sizes ", opferry::sizes(self));
  OPFERRY_CHECK_NOT_IMPLEMENTED(padded >= 1 && padded <= 3 && (leading == 1 || leading == 2),
                                "The mode ", mode, " pads up to 3 dimensions after 1 or 2 others");
  Tensor result = self;
  for (int64_t i = 0; i < padded; ++i) {
    const Tensor positions =
        detail::padded_positions(self, -1 - i, pad[2 * i], pad[2 * i + 1], mode);
    result = opferry::index_select(result, -1 - i, positions);
  }
  const bool keeps_format = mode != "circular" && leading == 2 && opferry::is_cpu(self);
  return keeps_format ? opferry::contiguous(result, opferry::suggest_memory_format(self)) : result;
}

inline Tensor pad(const Tensor& self, const PadFuncOptions& options) {
  return opferry::pad(self, options.pad(), options.mode(), options.value());
}

}  // namespace opferry
