#pragma once

// Which headers a file needs is known only when all of its uses are decided.

#include <vector>

#include "lib/decide/decision.h"
#include "lib/target/runtime_files.h"

namespace opferry {

/// The edits to a file's #include lines: PyTorch's headers are replaced, those that would then
/// repeat are dropped, and what its decisions still lack is added. `decisions` are by file.
std::vector<Rewrite> plan_includes(const Project& project, FileId file,
                                   const std::vector<std::vector<Decision>>& decisions,
                                   const RuntimeFiles& runtime);

}  // namespace opferry
