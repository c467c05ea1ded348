#pragma once

// Export learns what an operator returns by running it on the CPU, unless a fake kernel says it.

#include <map>
#include <vector>

#include "lib/discover/project.h"
#include "opferry/finding.h"

namespace opferry {

/// A caveat for each operator or bound function that has neither way, by the file that registers
/// it.
std::map<FileId, std::vector<Finding>> find_unknown_shapes(const Project& project);

}  // namespace opferry
