// The extremes of an element type, for host and device code.
#pragma once

#include <limits>

#include "opferry/macros.h"

namespace opferry {

template <typename T>
struct numeric_limits {
  using Standard = std::numeric_limits<T>;

  static OPFERRY_HOST_DEVICE T lowest() { return Standard::lowest(); }
  static OPFERRY_HOST_DEVICE T max() { return Standard::max(); }

  /// The identities of max and min: the infinities, where T has them.
  static OPFERRY_HOST_DEVICE T lower_bound() {
    if constexpr (Standard::has_infinity) {
      return -Standard::infinity();
    } else {
      return lowest();
    }
  }
  static OPFERRY_HOST_DEVICE T upper_bound() {
    if constexpr (Standard::has_infinity) {
      return Standard::infinity();
    } else {
      return max();
    }
  }
};

}  // namespace opferry
