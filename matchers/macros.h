#pragma once

#include "matchers/collector.h"

namespace opferry {

/// Collects each expansion and `defined` test of one of PyTorch's macros.
void match_macros(clang::Preprocessor& preprocessor, Collector& collector);

}  // namespace opferry
