#pragma once

// Macros leave no node in the tree, so their uses come from the preprocessor.

#include "matchers/collector.h"

namespace opferry {

/// Collects each expansion and `defined` test of one of PyTorch's macros.
void match_macros(clang::Preprocessor& preprocessor, UseCollector& collector);

}  // namespace opferry
