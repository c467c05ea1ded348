#pragma once

// load_inline takes C++ as Python strings. They are converted as C++, before the Python around
// them.

#include "lib/driver/cpp_files.h"
#include "lib/python/python_files.h"

namespace opferry {

/// With the rules and flags of `options`. `bundle` gets what the sources include.
InlineResults convert_inline_sources(const InlineSources& sources, const Options& options,
                                     const TargetData& data, const Cache& cache, Bundle& bundle);

}  // namespace opferry
