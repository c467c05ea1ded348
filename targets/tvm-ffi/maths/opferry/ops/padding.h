// Padding, which here is only with a constant.
#pragma once

#include <optional>
#include <string_view>

#include "opferry/ops/constant_pad.h"

namespace opferry {

inline Tensor pad(const Tensor& self, IntArrayRef pad, std::string_view mode = "constant",
                  std::optional<double> value = std::nullopt) {
  OPFERRY_CHECK_NOT_IMPLEMENTED(mode == "constant", "The padding mode ", mode,
                                " is not supported; only constant is");
  return opferry::constant_pad_nd(self, pad, value.value_or(0));
}

inline Tensor pad(const Tensor& self, const PadFuncOptions& options) {
  return opferry::pad(self, options.pad(), options.mode(), options.value());
}

}  // namespace opferry
