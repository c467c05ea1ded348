#pragma once

// The summaries count these apart: nothing is known against them, and nothing speaks for them.

#include <algorithm>

#include "opferry/convert.h"

namespace opferry {

/// The caveats about Python that no test has run under both frameworks.
inline auto count_unproved(const Conversion& conversion) {
  return std::ranges::count(conversion.findings, "unproved", &Finding::code);
}

}  // namespace opferry
