#pragma once

// C++ can reach PyTorch through the interpreter, by a name in a string that no parse resolves.

#include <vector>

#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"
#include "opferry/finding.h"

namespace opferry {

/// Reports `py::module::import("torch")` and its kin, also for the packages that need PyTorch.
/// That matters only for a target whose Python is converted.
std::vector<Finding> find_python_imports(const SourceFile& file, const RuleTable& rules);

}  // namespace opferry
