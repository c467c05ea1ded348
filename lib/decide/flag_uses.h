#pragma once

// `-DSCALAR=at::Half` is PyTorch code too, and stands in no source that a rule could edit.

#include <vector>

#include "lib/discover/project.h"
#include "opferry/finding.h"

namespace opferry {

/// A finding, at the place that declares the target, for each flag of the build that names PyTorch.
std::vector<Finding> torch_names_in_flags(const Project& project);

}  // namespace opferry
