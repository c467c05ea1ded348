#pragma once

#include <vector>

#include "lib/parse/frontend.h"
#include "opferry/convert.h"

namespace opferry {

/// Compiles `conversion` of `project`, in each of `configurations`, against the target's headers
/// alone. Returns a finding for each error, at the line of the input that it stems from.
std::vector<Finding> verify(const Options& options, const Project& project,
                            const Conversion& conversion, const Frontend& frontend,
                            const std::vector<Configuration>& configurations);

}  // namespace opferry
