#pragma once

// Clang accepts much that g++ and nvcc do not, so only they can say whether a port builds.

#include <map>
#include <vector>

#include "lib/cache/cache.h"
#include "lib/decide/decided_project.h"
#include "lib/rewrite/render.h"
#include "opferry/convert.h"

namespace opferry {

/// Compiles `conversion` to objects, as its build would. `drafts` are its sources before they were
/// formatted. Returns a finding for each error, at the place in the input that it stems from,
/// unless that line is already reported. Throws Error if the build cannot be set up.
std::vector<Finding> verify(const DecidedProject& decided, const RuntimeFiles& runtime,
                            const Conversion& conversion, const std::map<FileId, Rendering>& drafts,
                            const Cache& cache);

}  // namespace opferry
