#pragma once

#include <map>
#include <vector>

#include "lib/parse/frontend.h"
#include "lib/rewrite/render.h"
#include "opferry/convert.h"

namespace opferry {

/// Compiles the converted `texts` of `project`, in each of `configurations`, against the target's
/// headers alone. Returns a finding for each error, at the place in the input that it stems from,
/// unless that line is among `reported`.
std::vector<Finding> verify(const Options& options, const Project& project,
                            const std::map<FileId, Rendering>& texts, const Frontend& frontend,
                            const std::vector<Configuration>& configurations,
                            const std::vector<Finding>& reported);

}  // namespace opferry
