#pragma once

// One missing library makes thousands of errors. The user needs the cause, and what to do about it.

#include <set>
#include <vector>

#include "lib/decide/configuration_explorer.h"

namespace opferry {

/// Leaves one problem for each missing submodule or library, in place of its missing headers and of
/// the errors in the files that need them. Returns those files.
std::set<FileId> gather_missing_headers(const Project& project,
                                        const ConfigurationExplorer& explorer,
                                        std::vector<ParseProblem>& problems);

}  // namespace opferry
