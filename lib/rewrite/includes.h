#pragma once

#include <vector>

#include "lib/rewrite/decision.h"
#include "lib/rewrite/runtime.h"

namespace opferry {

/// The edits to a file's #include lines: PyTorch's headers are replaced, those that would then
/// repeat are dropped, and what its decisions still lack is added. `decisions` are by file.
std::vector<Rewrite> plan_includes(const Project& project, FileId file,
                                   const std::vector<std::vector<Decision>>& decisions,
                                   const Runtime& runtime);

}  // namespace opferry
